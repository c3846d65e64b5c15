// A project's config and the user's can each have a server of one name, and a host then sees both.
import { join } from 'node:path';
import { isMapping } from '../../format/yaml.ts';
import { hostPath, type McpConfig } from '../../hosts/index.ts';
import { ConfigText } from './config-text.ts';
import { Disk } from './disk.ts';
import { connectedProjects } from './named-sources.ts';
import { isToolHook, settingsOf } from './settings.ts';
import type { Target } from './targets.ts';

type ServerKind = 'local' | 'remote';

/** What the user's own config of this host has under the name. */
export function kindForUser({ config }: Target, name: string): ServerKind | undefined {
  return kindIn(config.userFiles, config, name);
}

/** If the other scope has a server of this name that the host cannot keep apart from this one, says why. */
export function clashOf(target: Target, name: string, kind: ServerKind, user = false): string | undefined {
  const { host, config } = target;
  const clashes = (other?: ServerKind): boolean => Boolean(config.mergesEntries && other && other !== kind);
  const advice = `choose another with --name${kind === 'remote' ? ', or add --local' : ''}`;
  const wouldFail = (where: string): string =>
    `${where} has a server named "${name}" of another kind, and ${host.name} does not start with both; ${advice}`;
  if (!user) return clashes(kindForUser(target, name)) ? wouldFail(hostPath(config.userFiles[0])) : undefined;

  const { promptHook } = settingsOf(host, name);
  for (const project of connectedProjects()) {
    const files = config.projectFiles.map((file) => join(project, file));
    if (clashes(kindIn(files, config, name))) return wouldFail(project);
    if (kind === 'local' || !promptHook) continue;
    const hook = valueIn(join(project, promptHook.file), promptHook.format, (text) => {
      const found = promptHook.find(text);
      return found && text.get(found.path);
    });
    // While a project's server is not approved, a host falls back on the user's server of that name.
    if (isToolHook(hook)) return `the hook in ${project} could send its prompts to a server named "${name}"; ${advice}`;
  }
  return undefined;
}

function kindIn(files: readonly string[], { format, key }: McpConfig, name: string): ServerKind | undefined {
  const entry = files.map((file) => valueIn(file, format, (text) => text.get([key, name]))).find(isMapping);
  return entry && ('command' in entry ? 'local' : 'remote');
}

/** A config that cannot be read counts as empty, since its host cannot read it either. */
function valueIn(file: string, format: McpConfig['format'], pick: (text: ConfigText) => unknown): unknown {
  try {
    return pick(new ConfigText(new Disk().read(file) ?? '', format));
  } catch {
    return undefined;
  }
}
