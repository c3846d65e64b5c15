// Checks a list of files that came from elsewhere. A list that passes can be written alike on every system.
import { checkSkillSize } from '../catalog/refusals.ts';
import { SkillwayError } from '../errors.ts';
import { limits } from '../limits.ts';

const WINDOWS_DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[1-9¹²³]) *(\.|$)/i;
/** Harmless elsewhere. On Windows, these fail or name another file. */
const WINDOWS_MISREADS = /[<>:"|?*]|[. ]$|~\d/;

/** Throws `unsafe-path` unless this POSIX path names a file inside the folder that it is joined to. */
export function checkPath(path: string): void {
  const fault = faultOf(path);
  if (fault) throw new SkillwayError('unsafe-path', `The path ${JSON.stringify(path.slice(0, 200))} ${fault}.`);
}

function faultOf(path: string): string | undefined {
  if (path.length > limits.pathLength) return `is over the limit of ${limits.pathLength} characters`;
  if (/^(\/|[a-z]:)/i.test(path)) return 'is absolute';
  if (path.includes('\\')) return 'holds a backslash';
  if (/[\p{Cc}\p{Cs}]/u.test(path)) return 'holds a control character';
  for (const name of path.split('/')) {
    if (name === '..') return 'leads out of its folder';
    if (/^[. ]*$/.test(name)) return 'has a step with no name';
    if (WINDOWS_DEVICE.test(name)) return 'names a device on Windows';
    if (process.platform === 'win32' && WINDOWS_MISREADS.test(name)) return 'cannot be written on Windows';
    if (Buffer.byteLength(name) > limits.fileNameBytes)
      return `has a name over the limit of ${limits.fileNameBytes} bytes`;
  }
  return undefined;
}

/** Gives the same result for any two paths that macOS or Windows would treat as one. */
export function foldPath(path: string): string {
  return path.normalize('NFD').toUpperCase().toLowerCase();
}

/** Throws `unsafe-path`, `path-clash` or `skill-too-large` unless all of these files can be written as one skill. */
export function checkFileList(files: readonly { path: string; size?: number }[]): void {
  checkSkillSize(
    files.length,
    files.reduce((bytes, { size = 0 }) => bytes + size, 0),
  );
  // Folders are recorded too, with a closing slash.
  const taken = new Map<string, string>();
  for (const { path } of files) {
    checkPath(path);
    for (let place = path; place; place = place.slice(0, place.lastIndexOf('/', place.length - 2) + 1)) {
      const key = foldPath(place.replace(/\/$/, ''));
      const other = taken.get(key);
      if (other === place && place !== path) break;
      if (other !== undefined) throw pathClash(other, place);
      taken.set(key, place);
    }
  }
}

export function pathClash(first: string, second: string): SkillwayError {
  const fault =
    first === second
      ? 'are the same path'
      : first.endsWith('/') === second.endsWith('/')
        ? 'differ only by letter case or Unicode form'
        : 'are a file and a folder of one name';
  return new SkillwayError('path-clash', `${JSON.stringify(first)} and ${JSON.stringify(second)} ${fault}.`);
}
