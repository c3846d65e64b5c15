import { digestOf } from '../catalog/digest.ts';
import { splitTools } from '../format/allowed-tools.ts';
import type { Reading } from '../format/read-skill.ts';
import { isMapping } from '../format/yaml.ts';

/** `hooks` and `shell` run commands. Through YAML's merge key, some hosts would read any field. */
const EXECUTABLE_FIELDS = ['hooks', 'shell', '<<'];
/** Commands that a host runs while it loads the body: !`command`, or a code block opened with ```!. */
const LOAD_COMMAND = /(?<!\S)!`[^`]+`|```![^]*?(?:```|$)/g;

/** What an edit lets a skill do that it could not do before, each as the rest of "The edit …". */
export function widenings(before: Reading, after: Reading): string[] {
  const [was, is] = [before, after].map((reading) => reading.repaired?.fields ?? {});
  const granted = notCovered(splitTools(is['allowed-tools']), splitTools(was['allowed-tools']));
  const unblocked = notCovered(splitTools(was['disallowed-tools']), splitTools(is['disallowed-tools']));
  const executable = EXECUTABLE_FIELDS.filter((key) => added(settingsOf(was[key]), settingsOf(is[key])).length > 0);
  const commands = added(before.body.match(LOAD_COMMAND) ?? [], after.body.match(LOAD_COMMAND) ?? []);
  return [
    ...granted.map((tool) => `adds ${tool} to allowed-tools`),
    ...unblocked.map((tool) => `takes ${tool} out of disallowed-tools`),
    ...executable.map((key) => `adds to or changes "${key}"`),
    ...commands.map((command) => `adds a command that runs when the skill loads: ${command.slice(0, 80)}`),
  ];
}

function added(before: string[], after: string[]): string[] {
  const known = new Set(before);
  return [...new Set(after)].filter((item) => !known.has(item));
}

/** A bare `Bash` covers `Bash(git *)`. */
function notCovered(tools: string[], by: string[]): string[] {
  const known = new Set(by);
  return added(by, tools).filter((tool) => !known.has(/^[\w-]+(?=\([^()]*\)$)/.exec(tool)?.[0] ?? ''));
}

/** Each scalar with its path and its scalar neighbours, since taking a hook's `matcher` away widens it too. */
function settingsOf(value: unknown, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => settingsOf(item, path));
  if (!isMapping(value)) return value ? [`${path} ${JSON.stringify(value)}`] : [];
  const entries = Object.entries(value);
  const neighbours = digestOf(JSON.stringify(entries.filter(([, item]) => typeof item === 'string')));
  return entries.flatMap(([key, item]) => settingsOf(item, digestOf(`${path}${neighbours}${key}`)));
}
