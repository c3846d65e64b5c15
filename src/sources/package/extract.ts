import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { isToolFolder } from '../../catalog/exclusions.ts';
import { checkFileList } from '../../client/safe-paths.ts';
import type { Diagnostic } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { Download } from '../fetched/fetched-folder.ts';
import { placeLinks } from '../fetched/links.ts';
import type { Member } from '../web/unpack.ts';

/**
 * Writes a package's members under an empty real folder. The one folder that wraps them, whose name often holds a
 * version, becomes the download's top. Without one, the top is called `name`.
 */
export async function extract(
  all: Member[],
  folder: string,
  name: string,
): Promise<{ download: Download; diagnostics: Diagnostic[] }> {
  const wanted = all.filter(({ path }) => path !== '.DS_Store' && !path.split('/').some(isToolFolder));
  checkFileList(wanted);
  const wrapper = /^[^/]+\//.exec(wanted[0]?.path ?? '')?.[0] ?? '';
  const cut = wrapper && wanted.every(({ path }) => path.startsWith(wrapper)) ? wrapper.length : 0;
  const top = join(folder, cut ? wrapper.slice(0, -1) : name);
  mkdirSync(top);

  const links = new Map<string, string>();
  const executables = new Set<string>();
  const pace = new Pace();
  for (const member of wanted) {
    const path = member.path.slice(cut);
    if ('target' in member) links.set(path, posix.relative(`/${posix.dirname(member.path)}`, `/${member.target}`));
    else {
      if (member.executable) executables.add(path);
      mkdirSync(dirname(join(top, path)), { recursive: true });
      writeFileSync(join(top, path), member.bytes, { mode: member.executable ? 0o755 : 0o644 });
    }
    if (pace.due) await pace.rest();
  }
  const diagnostics = await placeLinks(top, [...links.keys()], links, pace);
  return { download: { top, links, executables, isTracked: false }, diagnostics };
}
