// A prompt's body is cut into messages and slots before any argument is seen, so an argument can only be text.
import { SkillwayError } from '../errors.ts';
import { formatBytes, limits } from '../limits.ts';

export type Part = { role: 'user' | 'assistant' } & ({ text: string } | { embeds: string });

/** `{{name}}`, which `${{ name }}` is not; VS Code's `${input:name}`; Claude Code's `$ARGUMENTS`. */
const SLOT =
  /(?<!\$)\{\{\p{Zs}{0,8}([\p{L}\p{N}_-]{1,64})\p{Zs}{0,8}\}\}|\$\{input:([\p{L}\p{N}_-]{1,64})(?::[^}\n]{0,200})?\}|\$ARGUMENTS\b/gu;
const ROLE = /^<!-- *(user|assistant) *-->$/i;
/** An image on a line of its own, with a relative path. */
const EMBED = /^!\[[^\]]*\]\((?![a-z][a-z\d+.-]*:|\/)(?:<([^<>]+)>|([^"()]*[^\s"()]))(?: "[^"]*")?\)$/i;
const FENCE = /^(`{3,}(?!.*`)|~{3,})/;

export const ALL_ARGUMENTS = 'arguments';

export function templateParts(body: string): Part[] {
  const parts: Part[] = [];
  let role: Part['role'] = 'user';
  let lines: string[] = [];
  let fence: string | undefined;
  const endText = (): void => {
    const text = lines
      .join('\n')
      .replace(/^\s*\n/, '')
      .trimEnd();
    if (text) parts.push({ role, text });
    lines = [];
  };
  for (const line of body.split('\n')) {
    const bare = line.trim();
    const [speaker, embed] = fence ? [] : [ROLE.exec(bare), EMBED.exec(bare)];
    if (speaker || embed) endText();
    if (speaker) role = speaker[1].toLowerCase() as Part['role'];
    else if (embed) parts.push({ role, embeds: embed[1] ?? embed[2] });
    else lines.push(line);
    if (!fence) fence = FENCE.exec(bare.slice(0, 200))?.[1];
    else if (bare.startsWith(fence) && /^(`+|~+)$/.test(bare)) fence = undefined;
  }
  endText();
  return parts;
}

export function slotsOf(text: string): string[] {
  return Array.from(text.matchAll(SLOT), ([, plain, input]) => plain ?? input ?? ALL_ARGUMENTS);
}

/** Gives a function that fills each text of one prompt, in one pass. A slot that is no argument stays as written. */
export function filler(values: ReadonlyMap<string, string>): (text: string) => string {
  let inserted = 0;
  return (text) =>
    text.replace(SLOT, (slot, plain?: string, input?: string) => {
      const value = values.get(plain ?? input ?? ALL_ARGUMENTS) ?? slot;
      if ((inserted += value.length) <= limits.fileBytes) return value;
      throw new SkillwayError(
        'prompt-too-large',
        `The prompt would pass the limit of ${formatBytes(limits.fileBytes)}.`,
      );
    });
}
