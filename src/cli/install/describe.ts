import type { Capability } from '../../check/capabilities.ts';
import type { Finding } from '../../check/finding.ts';
import type { LocalEdit } from '../../install/local-folder.ts';
import type { Outcome } from '../../install/outcome.ts';
import type { Power } from '../../install/outcome.ts';
import { visible } from '../check/terminal.ts';
import { type colour, oneLine } from '../output.ts';

type Colours = ReturnType<typeof colour>;

const PATHS_SHOWN = 8;
const DIFF_LINES_SHOWN = 200;
const EDITS: Record<LocalEdit['kind'], string> = {
  edited: 'edited here',
  added: 'added here',
  deleted: 'deleted here',
  mode: 'executable bit changed here',
};

/** The indented lines that follow a skill's name. */
export function describe(outcome: Outcome, colours: Colours): string[] {
  const {
    status,
    message,
    changed = [],
    edits = [],
    conflicts = [],
    powers = [],
    capabilities = [],
    concerns = [],
    warnings = [],
  } = outcome;
  const kept = ['updated', 'restored', 'removed', 'added'].includes(status) ? 'kept, ' : '';
  const lines = [
    message,
    (status === 'updated' || status === 'restored') && `changed: ${some(changed)}`,
    ...Object.entries(EDITS).map(([kind, label]) => {
      const paths = edits.filter((edit) => edit.kind === kind).map(({ path }) => path);
      return paths.length > 0 && `${kept}${label}: ${some(paths)}`;
    }),
    ...conflicts.map(({ path, line, message: reason }) => `${path}${line ? `:${line}` : ''}: ${reason}`),
    ...describeCapabilities(capabilities),
    ...warnings.map((warning) => `${warning.severity}: ${warning.path}: ${warning.message}`),
  ];
  return [
    ...lines.filter((line) => typeof line === 'string').map((line) => visible(oneLine(line))),
    ...concerns.flatMap((concern) => describeConcern(concern, colours)),
    ...powers.flatMap((power) => describePower(power, colours)),
  ].map((line) => `  ${line}`);
}

function describeCapabilities(capabilities: Capability[]): string[] {
  const scripts = capabilities.filter(({ kind }) => kind === 'script').map(({ path }) => path);
  const declared = capabilities.flatMap(({ kind, path, line, items }) => {
    const place = `${path}:${line}`;
    if (kind === 'allowed-tools') return `${place}: uses without asking: ${some(items)}`;
    if (kind === 'command') return `${place}: runs when it loads: ${some(items.map((item) => item.slice(0, 80)))}`;
    return kind === 'script' ? [] : `${place}: sets "${kind}"`;
  });
  return scripts.length > 0 ? [`scripts: ${some(scripts)}`, ...declared] : declared;
}

function describeConcern({ path, line, code, message, excerpt }: Finding, { yellow, dim }: Colours): string[] {
  const said = `${visible(path)}:${line}: ${yellow(code)}: ${visible(message)}`;
  return excerpt ? [said, `  ${dim('|')} ${visible(excerpt.text.trim())}`] : [said];
}

function describePower({ kind, path, change, diff }: Power, { green, red }: Colours): string[] {
  const lines = diff?.split('\n') ?? [];
  const paint = (line: string): string => (line[0] === '+' ? green(line) : line[0] === '-' ? red(line) : line);
  const more = lines.length - DIFF_LINES_SHOWN;
  return [
    oneLine(kind === 'script' ? `${change} script: ${path}` : `${change} ${kind} in ${path}`),
    ...lines.slice(0, DIFF_LINES_SHOWN).map((line) => `  ${paint(visible(line))}`),
    ...(more > 0 ? [`  … and ${more} more lines, which --dry-run --json prints`] : []),
  ];
}

function some(paths: string[]): string {
  const more = paths.length - PATHS_SHOWN;
  return paths.slice(0, PATHS_SHOWN).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
