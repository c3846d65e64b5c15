// The pointer is a small native skill that leads a host's model to a server's tools.
import { readdirSync, statSync } from 'node:fs';
import { sharedSkillFolder, userFoldersOf } from './folders.ts';
import type { Host } from './host.ts';

const DESCRIPTION =
  'Finds expert instructions in a library of skills that are not listed here. Use it before any task that involves a specific tool, format, framework or procedure.';

/** One host shows its model nothing of a skill but the name, so the name says what to do. */
function pointerName(server: string): string {
  return `search-${server}-skills`;
}

/** In the folder that hosts share, if this one reads it. */
export function pointerPath(host: Host, server: string, user = false): string {
  const folders = user ? userFoldersOf(host) : host.projectFolders.value;
  const folder = folders.find((each) => each.endsWith(sharedSkillFolder)) ?? folders[0];
  return `${folder}/${pointerName(server)}/SKILL.md`;
}

export function pointerText(server: string): string {
  return `---
name: ${pointerName(server)}
description: ${DESCRIPTION}
---

The library is on the MCP server \`${server}\`. If its tools are not in view, look them up by name.

1. Call \`search_skills\` with the task in a sentence.
2. If a result fits, call \`load_skill\` with its id and follow it. If none fits, go on without.
3. Read a supporting file with \`read_resource\` only when the task needs it.
`;
}

export function isPointerName(name: string): boolean {
  return /^search-[a-z0-9-]+-skills$/.test(name);
}

/** Whether there is such a folder, with something in it that `connect` did not put there. */
export function holdsMoreThanPointers(folder: string): boolean {
  return (
    Boolean(statSync(folder, { throwIfNoEntry: false })?.isDirectory()) && !readdirSync(folder).every(isPointerName)
  );
}

/** The description is checked too, because somebody's own skill could have the same name. */
export function isPointer({ name, description }: { name: string; description: string }): boolean {
  return description === DESCRIPTION && isPointerName(name);
}
