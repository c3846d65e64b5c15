import { sep } from 'node:path';
import type { Finding } from '../../authoring/index.ts';
import { nearPath } from '../output.ts';
import { describeHosts } from './text.ts';

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

export const fullMessage = ({ message, hint, hosts = [] }: Finding): string =>
  [message, hint, ...describeHosts(hosts)].join(' ');

/** Workflow commands, which GitHub Actions shows as annotations. */
export function asGithub(findings: readonly Finding[]): string {
  const annotate = (finding: Finding) => {
    const { severity, path, line, column, code } = finding;
    const file = escapeProperty(nearPath(path).replaceAll(sep, '/'));
    const position = line ? `,line=${line},col=${column}` : '';
    return `::${severity} file=${file}${position},title=${code}::${escapeData(fullMessage(finding))}`;
  };
  return findings.map(annotate).join('\n');
}
