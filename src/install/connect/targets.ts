import { SkillwayError } from '../../errors.ts';
import { type Host, hosts, isInUse, type McpConfig, requireHost } from '../../hosts/index.ts';
import type { WiredServer, ConfigScope } from './ledger.ts';

export interface WiringOptions extends ConfigScope {
  /** Ids of hosts. */
  hosts?: readonly string[];
  /** What hosts call the server. Default: `skillway`. */
  name?: string;
  /** Replaces or removes what `connect` wrote even if it has been edited since. Default: false. */
  force?: boolean;
}

/** A host that can be wired, with the files that may be its config. */
export interface Target {
  host: Host;
  config: McpConfig;
  files: readonly string[];
}

export function serverName({ name = 'skillway' }: WiringOptions): string {
  // It is a bare key in TOML, and part of a skill's name and of file names.
  if (name.length <= 32 && /^[a-z][a-z0-9]*(-[a-z0-9]+)*$/.test(name)) return name;
  throw new SkillwayError('usage', 'A name is up to 32 lowercase letters, digits and single hyphens.');
}

export function allTargets({ user }: ConfigScope): Target[] {
  return hosts.flatMap((host) => {
    const config = host.mcp?.value;
    return config ? [{ host, config, files: user ? config.userFiles : config.projectFiles }] : [];
  });
}

/** Undefined when the options name no host. */
export function namedTargets(options: WiringOptions): Target[] | undefined {
  const ids = options.hosts?.flatMap((id) => (isSource(id) ? [id] : id.split(',').filter(Boolean))) ?? [];
  if (ids.length === 0) return undefined;
  const targets = allTargets(options);
  const named = new Set(ids.map((id) => wirableHost(id, targets)));
  // In the order of the facts, so that hosts which share a file always choose the same one.
  return targets.filter(({ host }) => named.has(host));
}

export function detectedTargets(scope: ConfigScope): Target[] {
  const targets = allTargets(scope);
  const detected = targets.filter(({ host }) => isInUse(host));
  if (detected.length > 0) return detected;
  throw new SkillwayError('no-host', 'No agent host was found here.', { hint: nameOneOf(targets) });
}

export function connectedTargets(scope: ConfigScope, { entries }: WiredServer): Target[] {
  return allTargets(scope).filter(({ host, files }) => files.some((file) => entries[file]?.hosts.includes(host.id)));
}

/** Adds the hosts that share an entry with one of the targets, since whatever happens to the entry happens to them. */
export function withSharers(targets: Target[], scope: ConfigScope, { entries }: WiredServer): Target[] {
  const ids = targets.flatMap(({ host, files }) => [host.id, ...files.flatMap((file) => entries[file]?.hosts ?? [])]);
  const sharesFile = ({ files }: Target): boolean =>
    targets.some((each) => each.files.some((file) => files.includes(file)));
  return allTargets(scope).filter((target) => ids.includes(target.host.id) && sharesFile(target));
}

function wirableHost(id: string, targets: Target[]): Host {
  if (isSource(id))
    throw new SkillwayError('usage', 'The arguments are hosts.', { hint: 'Give a source with --from.' });
  const host = requireHost(id);
  if (host.mcp) return host;
  throw new SkillwayError('unknown-host', `${host.name} cannot be connected.`, { hint: nameOneOf(targets) });
}

const isSource = (text: string): boolean => /[/\\:.]/.test(text);
const nameOneOf = (targets: Target[]): string => `Name any of ${targets.map(({ host }) => host.id).join(', ')}.`;
