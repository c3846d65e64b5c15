import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expandHome } from '../../hosts/index.ts';
import { statOf } from '../folder/stamp.ts';
import { isGitSpec, pageOf } from '../git/spec.ts';

export const ARCHIVE_ENDING = /\.(zip|skill|tar\.gz|tgz)$/i;
const MAIN_FILE_ENDING = /(\/|\.)skill\.md$/i;
/** A repository may be named like a package, so on a forge only these paths lead to one. */
const FORGE_DOWNLOAD = /\/(releases|archive|downloads|get|uploads)\//;

/** The URL or the absolute path of the package that a source names: an archive, or a main file on a plain site. */
export function packageAt(spec: string): URL | string | undefined {
  if (!/^https?:\/\//i.test(spec)) {
    if (!ARCHIVE_ENDING.test(spec)) return undefined;
    const path = spec.startsWith('file:///') ? fileURLToPath(spec) : resolve(expandHome(spec));
    return statOf(path)?.isFile() ? path : undefined;
  }
  const url = URL.parse(spec);
  if (!url) return undefined;
  const isArchive = ARCHIVE_ENDING.test(url.pathname);
  const page = pageOf(spec);
  if (page) {
    if (!isArchive || !page.folder || /\/tree\//.test(url.pathname)) return undefined;
    url.pathname = url.pathname.replace(/\/(blob|src|browse)\//, '/raw/');
    return url;
  }
  const isRepository = isGitSpec(url.origin + url.pathname) || (isArchive && url.hash !== '');
  if (isArchive) return !isRepository || FORGE_DOWNLOAD.test(url.pathname) ? url : undefined;
  return MAIN_FILE_ENDING.test(url.pathname) && !isRepository ? url : undefined;
}
