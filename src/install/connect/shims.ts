import { SkillwayError } from '../../errors.ts';
import { quote } from '../../format/header/quote.ts';
import type { Skill, SkillView } from '../../skills/index.ts';

/** Has Copilot load a skill whenever it works on a file that matches. */
export interface Shim {
  glob: string;
  skill: string;
}

const SHIM_FOLDER = '.github/instructions';

/** The hosts that read that folder. */
export const shimHosts = ['copilot', 'vscode'];

/**
 * With more skills than this that have `paths`, the catalog is a library and not a project's rules, so none gets a shim
 * automatically.
 */
export const MOST_OWN_SHIMS = 25;

/** Reads `GLOB=skill`. */
export function parseShim(text: string): Shim {
  const at = text.lastIndexOf('=');
  const [glob, skill] = [text.slice(0, Math.max(0, at)).trim(), text.slice(at + 1).trim()];
  if (glob && skill) return { glob, skill };
  throw new SkillwayError('usage', `"${text}" is not GLOB=skill.`, { hint: "For example: --shim 'docs/**=style'." });
}

/** Throws unless a model can load the skill. */
export function resolveShim({ glob, skill }: Shim, skills: SkillView): Shim {
  const { id, manualOnly } = skills.require(skill);
  if (manualOnly) throw new SkillwayError('usage', `No model may load "${id}": it has disable-model-invocation.`);
  return { glob, skill: id };
}

/** The shims that a skill asks for with `paths`, or with `globs`, its older name. */
export function ownShims({ id, frontmatter, manualOnly }: Skill): Shim[] {
  const globs = manualOnly ? [] : [frontmatter.paths ?? frontmatter.globs].flat();
  return globs.flatMap((glob) => (typeof glob === 'string' && glob.trim() ? [{ glob, skill: id }] : []));
}

/** One file for each skill that the catalog still offers, by its path. */
export function shimFiles(server: string, shims: readonly Shim[], skills: SkillView): Map<string, string> {
  const files = new Map<string, string>();
  for (const id of new Set(shims.map(({ skill }) => skill))) {
    const skill = skills.get(id);
    if (!skill || skill.manualOnly) continue;
    // `applyTo` is a list with commas and no spaces.
    const distinct = new Set(shims.filter((shim) => shim.skill === id).map(({ glob }) => glob));
    const globs = [...distinct].flatMap((glob) => glob.split(/[,\r\n]/));
    const applyTo = globs
      .map((glob) => glob.trim())
      .filter(Boolean)
      .join(',');
    files.set(
      `${SHIM_FOLDER}/${server}.${skill.id.replace('/', '.')}.instructions.md`,
      shimText(server, skill, applyTo),
    );
  }
  return files;
}

export function isShimFile(path: string): boolean {
  return path.startsWith(`${SHIM_FOLDER}/`) && /^[\w.-]+\.instructions\.md$/.test(path.slice(SHIM_FOLDER.length + 1));
}

function shimText(server: string, { id, uri }: Skill, applyTo: string): string {
  return `---
name: ${quote(id)}
description: Leads work on these files to the ${id} skill.
applyTo: ${quote(applyTo)}
---

Before you work on these files, load \`${uri}\` from the MCP server \`${server}\`: call \`load_skill\` with \`${id}\`, or read that resource.
Open its \`_manifest\` and supporting files only if you need more detail. Check what it says against this repository.
`;
}
