import { readFrontmatter } from '../format/read-frontmatter.ts';

interface PromptMarkdown {
  /** With every scalar as typed. */
  fields: Record<string, unknown>;
  body: string;
  /** Why a header at the top could not be read. The body is then the whole text. */
  fault?: { message: string; line?: number; column?: number };
}

/** A document whose frontmatter is optional, read as leniently as a skill's. Its line ends become `\n`. */
export function splitMarkdown(written: string): PromptMarkdown {
  const text = written.replace(/\r\n?/g, '\n');
  const { fences, repaired, faults } = readFrontmatter(text);
  const isAtTop = text.trimStart().startsWith('---');
  // Two `---` lines under a title are horizontal rules, unless the text between them has a header's fields.
  if (fences && repaired && (isAtTop || ['name', 'description', 'arguments'].some((key) => key in repaired.fields)))
    return { fields: repaired.fields, body: text.slice(fences.body) };
  const fault = faults.find(({ severity, code }) => severity === 'error' && code !== 'missing-frontmatter');
  return { fields: {}, body: text, fault: isAtTop ? fault : undefined };
}

/** Stands in for a description. */
export function firstLine(body: string): string {
  const line = /^[#\s]*(?:<!--.*-->[#\s]*)*(.*)/.exec(body.slice(0, 4096))![1];
  return Array.from(line.trim()).slice(0, 200).join('');
}
