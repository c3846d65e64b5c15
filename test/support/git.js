import { execFileSync } from 'node:child_process';

/** Runs git in a folder, and gives its output. */
export function git(cwd, ...args) {
  const settings = ['user.name=Test', 'user.email=test@example.com', 'init.defaultBranch=main'];
  const options = { cwd, encoding: 'utf8', stdio: 'pipe' };
  return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], options).trim();
}

/** Commits all that is in a folder, ignored or not, and makes it a repository first if need be. */
export function commitAll(cwd, ...initOptions) {
  git(cwd, 'init', '-q', ...initOptions);
  git(cwd, 'add', '--all', '--force');
  git(cwd, 'commit', '-qm', 'Change', '--allow-empty');
  return cwd;
}
