// The lock files of the `skills` command. They are read, and never written.
import { createHash, hash } from 'node:crypto';
import { isAbsolute, join } from 'node:path';
import type { Bundle } from '../catalog/bundle.ts';
import { isMapping } from '../format/yaml.ts';
import { isGitSpec, withoutCredentials } from '../sources/git/spec.ts';
import { entriesOf, entryFrom, type Lock, type LockEntry } from './lock.ts';
import type { Place } from './place.ts';
import { type Fields, readStored } from './stored-file.ts';

/** Its entries are not pinned: that lock has neither commits nor the digests of files. */
export function importLock({ root, isUser }: Place): (Lock & { file: string }) | undefined {
  const { XDG_STATE_HOME: state } = process.env;
  const userFile = join(state ? join(state, 'skills') : join(root, '.agents'), '.skill-lock.json');
  const file = isUser ? userFile : join(root, 'skills-lock.json');
  return readStored(file, isUser ? 3 : 1, ({ skills }) => {
    const byFolder = Object.entries(skills).map(([id, json]) => [folderOf(id), isMapping(json) && { ...json, id }]);
    return { file, skills: entriesOf({ skills: Object.fromEntries(byFolder) }, convert), followed: new Map() };
  });
}

function folderOf(name: string): string {
  const words = name.toLowerCase().match(/[a-z0-9._]+/g) ?? [];
  return words.join('-').replace(/^[.-]+/, '') || 'unnamed-skill';
}

function convert(json: Fields): LockEntry {
  const { id, skillPath, computedHash, skillFolderHash } = json;
  const importedHash = computedHash || skillFolderHash || undefined;
  const entry = entryFrom({ source: sourceOf(json), id, location: skillPath, importedHash });
  // A walk does not enter a folder such as `.drafts`, unless it starts there.
  const [, folder, location] = /^((?:.*\/)?\.[^/]+)\/(.+)$/.exec(entry.location ?? '') ?? [];
  if (!folder || !isGitSpec(entry.source)) return entry;
  return { ...entry, source: `${entry.source}${entry.source.includes('#') ? '' : '#'}:${folder}`, location };
}

function sourceOf({ source, sourceType, sourceUrl, sourceBaseUrl, ref }: Fields): string | undefined {
  if (typeof source !== 'string') return undefined;
  const given = [sourceBaseUrl, sourceUrl].find((each) => typeof each === 'string');
  const address = withoutCredentials(given ?? source);
  const fragment = typeof ref === 'string' ? `#${ref}` : '';
  switch (sourceType) {
    case 'local':
      return isAbsolute(source) || source.startsWith('.') ? source : `./${source}`;
    case 'node_modules':
      return `./node_modules/${source}`;
    case 'well-known':
      return (address.includes('://') ? address : `https://${address}`).replace(/\/\.well-known\/.*/s, '');
    default:
      if (!address.includes(':') && sourceType === 'github') return `github:${address}${fragment}`;
      return (/^(https?|file):/.test(address) && !address.endsWith('.git') ? 'git+' : '') + address + fragment;
  }
}

/** Whether these are the files that such a lock recorded: by a hash of its own, or by git's id of their folder. */
export async function hasImportedHash({ files, read }: Bundle, importedHash: string | undefined): Promise<boolean> {
  if (importedHash?.length === 40) return (await treeId({ files, read }, '')).toString('hex') === importedHash;
  const sum = createHash('sha256');
  for (const path of [...files.keys()].sort((a, b) => a.localeCompare(b))) sum.update(path).update(await read(path));
  return sum.digest('hex') === importedHash;
}

async function treeId(version: Bundle, folder: string): Promise<Buffer> {
  const inside = [...version.files.keys()].filter((path) => path.startsWith(folder));
  // A folder's name keeps its slash, which is how git sorts it.
  const names = new Set(inside.map((path) => /^[^/]*\/?/.exec(path.slice(folder.length))![0]));
  const parts: Uint8Array[] = [];
  for (const name of [...names].sort((a, b) => Buffer.compare(Buffer.from(a), Buffer.from(b)))) {
    const file = version.files.get(folder + name);
    const id = file ? objectId('blob', await version.read(folder + name)) : await treeId(version, folder + name);
    const label = file ? `${file.executable ? 100_755 : 100_644} ${name}` : `40000 ${name.slice(0, -1)}`;
    parts.push(Buffer.from(`${label}\0`), id);
  }
  return objectId('tree', Buffer.concat(parts));
}

function objectId(type: string, content: Uint8Array): Buffer {
  return hash('sha1', Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]), 'buffer');
}
