import { dirname, isAbsolute, relative, sep } from 'node:path';
import type { Finding } from '../../authoring/index.ts';
import type { Diagnostic } from '../../errors.ts';
import { isWithin } from '../../paths.ts';
import { repositoryOf } from '../../sources/folder/repository.ts';
import { statOf } from '../../sources/folder/stamp.ts';
import { nearPath } from '../output.ts';
import { describeHosts } from './text.ts';

const escapeData = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const escapeProperty = (text: string): string => text.replace(/[%\r\n:,]/g, encodeURIComponent);

export const fullMessage = ({ message, hint, hosts = [] }: Finding): string =>
  [message, hint, ...describeHosts(hosts)].join(' ');

/** A file as its repository names it. The working folder's repository comes first, as it may hold another. */
export function repositoryPath(path: string): string {
  if (!isAbsolute(path)) return path;
  const topOf = (folder: string): string | undefined => repositoryOf(folder, statOf)?.top;
  const here = topOf(process.cwd());
  const top = here && isWithin(here, path) ? here : topOf(dirname(path));
  return (top ? relative(top, path) || '.' : nearPath(path)).replaceAll(sep, '/');
}

/** A workflow command, which GitHub Actions shows as an annotation. */
export function annotation({ severity, path, line, column, code, message }: Diagnostic): string {
  const file = path && `file=${escapeProperty(repositoryPath(path))},`;
  const position = (line ? `line=${line},` : '') + (column ? `col=${column},` : '');
  return `::${severity} ${file}${position}title=${code}::${escapeData(message)}`;
}

export function asGithub(findings: readonly Finding[]): string {
  return findings.map((finding) => annotation({ ...finding, message: fullMessage(finding) })).join('\n');
}
