// Claude Code's plugin and marketplace manifests.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PLUGIN_FOLDER } from '../../catalog/layout.ts';
import { checkFileSize } from '../../catalog/refusals.ts';
import { MAIN_FILE, type Plugin, type RemotePlugin } from '../../catalog/source.ts';
import { type Diagnostic, explain } from '../../errors.ts';
import { decode } from '../../format/decode.ts';
import { isMapping } from '../../format/yaml.ts';
import { isWithin, upwardsFrom } from '../../paths.ts';
import { isGitSpec, withoutCredentials } from '../git/spec.ts';
import { statOf } from './stamp.ts';

type Fields = Record<string, unknown>;

const MOST_NAMED = 5;

/** What the manifests that a walk has met declare. Every path is a real one. */
export class Plugins {
  /** By each skill or folder of skills that a manifest names. */
  readonly #declared = new Map<string, Plugin>();
  readonly remote: RemotePlugin[] = [];
  /** By the plugin's root and by its `skills` folder, which need no declaration. */
  readonly #usual = new Map<string, Plugin>();

  /** Reads the manifests of a folder, if it has any. */
  read(folder: string): Diagnostic[] {
    const diagnostics: Diagnostic[] = [];
    const manifest = (name: string): Fields | undefined => {
      const path = join(folder, PLUGIN_FOLDER, name);
      try {
        return readManifest(path);
      } catch (error) {
        const message = `The manifest is not read, so the skills that only it names are missing: ${explain(error)}`;
        return void diagnostics.push({ code: 'bad-manifest', severity: 'warning', message, path });
      }
    };
    const [market, own] = [manifest('marketplace.json'), manifest('plugin.json')];
    const base = isMapping(market?.metadata) ? textOf(market.metadata.pluginRoot) : undefined;
    const elsewhere: RemotePlugin[] = [];
    for (const listed of [market?.plugins].flat().filter(isMapping)) {
      const { name, source = './' } = listed;
      if (typeof name !== 'string') continue;
      if (typeof source !== 'string' || isGitSpec(source)) {
        elsewhere.push({ name, source: gitSpecOf(isMapping(source) ? source : { url: source }) });
        continue;
      }
      const roots = [resolve(folder, base ?? '', source), resolve(folder, source)];
      const root = roots.find((each) => isWithin(folder, each) && statOf(each));
      if (root) this.#add({ name, root, marketplace: textOf(market!.name) }, listed.skills);
    }
    const name = textOf(own?.name);
    if (name) this.#add({ name, root: folder, marketplace: this.#usual.get(folder)?.marketplace }, own!.skills);
    for (const plugin of elsewhere) this.remote.push(plugin);
    if (elsewhere.length > 0)
      diagnostics.push(remoteWarning(elsewhere, join(folder, PLUGIN_FOLDER, 'marketplace.json')));
    return diagnostics;
  }

  /** Where the plugins' skills may be. Plugins that are read meanwhile are included. */
  *folders(): Generator<string> {
    for (const [path, { root }] of this.#usual)
      if (path !== root || statOf(join(root, MAIN_FILE)) || statOf(join(root, PLUGIN_FOLDER))) yield path;
    yield* this.#declared.keys();
  }

  /** The plugin of the skill whose folder, or lone file, this is. */
  of(home: string): Plugin | undefined {
    if (this.#usual.size === 0) return undefined;
    for (const path of upwardsFrom(home)) {
      const usual = this.#usual.get(path);
      const plugin = this.#declared.get(path) ?? (path === home || usual?.root === dirname(path) ? usual : undefined);
      if (plugin) return plugin;
    }
    return undefined;
  }

  #add(plugin: Plugin, skills: unknown): void {
    this.#usual.set(plugin.root, plugin).set(join(plugin.root, 'skills'), plugin);
    for (const listed of [skills].flat()) {
      const path = typeof listed === 'string' && resolve(plugin.root, listed).replace(/[\\/]SKILL\.md$/, '');
      if (path && isWithin(plugin.root, path) && !this.#declared.has(path)) this.#declared.set(path, plugin);
    }
  }
}

function readManifest(path: string): Fields | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  checkFileSize('The manifest', stats.size);
  try {
    const json: unknown = JSON.parse(decode(readFileSync(path)) ?? '');
    if (isMapping(json)) return json;
  } catch {
    // The parser's own message would quote the file, which a link may have led to.
  }
  throw new Error('It is not a valid JSON object.');
}

function gitSpecOf({ repo, url, path, ref, sha }: Fields): string | undefined {
  const address = textOf(repo) ?? textOf(url);
  if (!address) return undefined;
  const spec = !address.includes(':')
    ? `github:${address}`
    : withoutCredentials(address).replace(/^(?=http.*(?<!\.git)$)/, 'git+');
  const fragment = (textOf(sha) ?? textOf(ref) ?? '') + (textOf(path) ? `:${textOf(path)}` : '');
  return fragment ? `${spec}#${fragment}` : spec;
}

function remoteWarning(plugins: RemotePlugin[], path: string): Diagnostic {
  const named = plugins.slice(0, MOST_NAMED).map(({ name, source }) => (source ? `${name} (${source})` : name));
  if (plugins.length > MOST_NAMED) named.push(`${plugins.length - MOST_NAMED} more`);
  const subject =
    plugins.length === 1
      ? 'One plugin lives in another repository'
      : `${plugins.length} plugins live in other repositories`;
  const message = `${subject}, and must be named as a source to be read: ${named.join(', ')}.`;
  return { code: 'remote-plugins', severity: 'warning', message, path };
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined);
