import type { Finding, FixReport, HostEffect } from '../../authoring/index.ts';
import { formatCount } from '../../limits.ts';
import { colour, count, nearPath } from '../output.ts';
import { visible } from './terminal.ts';

/** Characters that take two columns of a terminal. */
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60]/g;

/** Hosts that do the same are named together. */
export function describeHosts(effects: readonly HostEffect[]): string[] {
  const phrases = [...new Set(effects.map(({ phrase }) => phrase))];
  return phrases.map((phrase) => {
    const names = effects.filter((effect) => effect.phrase === phrase).map(({ name }) => name);
    return names.length === 1
      ? `${names[0]} ${phrase}.`
      : `Each of ${names.slice(0, -1).join(', ')} and ${names.at(-1)} ${phrase}.`;
  });
}

export function asText(findings: readonly Finding[]): string {
  const { bold, dim, red, yellow } = colour();
  const describe = (finding: Finding) => {
    const { source, path, line, column, severity, code, fixable, message, hint, excerpt, hosts = [] } = finding;
    const paint = severity === 'error' ? red : yellow;
    const place = visible(source ? `${nearPath(source)} ${path}` : nearPath(path)) + (line ? `:${line}:${column}` : '');
    const lines = [`${bold(place)}  ${paint(severity)}  ${code}${fixable ? dim('  (fixable)') : ''}`];
    if (excerpt) {
      const width = visible(excerpt.text.slice(0, excerpt.column - 1)).replace(WIDE, '  ').length;
      lines.push(`${dim(`${line} |`)} ${visible(excerpt.text)}`);
      lines.push(`${dim(`${' '.repeat(String(line).length)} |`)} ${' '.repeat(width)}${paint('^')}`);
    }
    return [...lines, visible(`${message} ${hint}`), ...describeHosts(hosts)].join('\n  ');
  };
  return findings.map((finding) => `${describe(finding)}\n`).join('\n');
}

export function summary({ skills, findings, fixes }: FixReport, dryRun = false): string {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const fixable = findings.filter((finding) => finding.fixable && !finding.source).length;
  const mended = fixes.reduce((sum, { codes }) => sum + codes.length, 0);
  const found =
    findings.length > 0 ? `${count(errors, 'error')}, ${count(findings.length - errors, 'warning')}` : 'no findings';
  return [
    mended > 0 && `${dryRun ? 'Would fix' : 'Fixed'} ${count(mended, 'finding')} in ${count(fixes.length, 'file')}.`,
    `Checked ${count(skills, 'skill')}: ${found}.`,
    fixable > 0 && mended === 0 && `--fix can mend ${formatCount(fixable)}.`,
  ]
    .filter(Boolean)
    .join(' ');
}
