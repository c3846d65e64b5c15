import { existsSync, realpathSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { digestOf } from '../../catalog/digest.ts';
import { slugOf } from '../../catalog/ids.ts';
import { PLUGIN_FOLDER } from '../../catalog/layout.ts';
import type { CheckOptions, Finding } from '../../check/finding.ts';
import { SkillwayError } from '../../errors.ts';
import { isWithin } from '../../paths.ts';
import { DISCOVERY_FOLDER } from '../../sources/web/discovery.ts';
import { inItsSource, useSources } from '../check-skills.ts';
import { chooseSkills, type ChosenSkill, type PackChoice } from './choose-skills.ts';
import { claudeManifests, type Publisher, webIndex } from './manifests.ts';
import { OutputFolder } from './output-folder.ts';
import type { PackedFile } from './zip.ts';

export interface PackOptions extends Pick<CheckOptions, 'ignore' | 'signal'> {
  /** Default: `packed`. */
  out?: string;
  /** Of the marketplace and its plugin. Default: the working folder's name. */
  name?: string;
  /** Who publishes the marketplace. Default: its name. */
  owner?: string;
  /** Works out the files and writes nothing. */
  dryRun?: boolean;
}

export interface PackReport {
  /** False when a finding is an error. Then nothing is written. */
  ok: boolean;
  out: string;
  name: string;
  /** `zip` is a POSIX path in `out`, and `digest` is that file's. */
  skills: { name: string; zip: string; digest: string }[];
  leftOut: PackChoice['leftOut'];
  findings: Finding[];
}

const WEB_FOLDER = DISCOVERY_FOLDER.slice(1);

/**
 * Builds a zip of each skill, a static web index and a Claude Code marketplace. The same skills give the same bytes.
 *
 * @example
 * const { ok, skills } = await packSkills('./skills', { out: 'packed', name: 'harbour' });
 */
export async function packSkills(sources: string | readonly string[], options: PackOptions = {}): Promise<PackReport> {
  const { name = slugOf(basename(process.cwd())) ?? 'skills', ignore, signal, dryRun } = options;
  if (slugOf(name) !== name) {
    const hint = 'Use lowercase letters, digits and hyphens.';
    throw new SkillwayError('invalid-option', `A marketplace cannot be named "${name}".`, { hint });
  }
  const out = resolve(options.out ?? 'packed');
  const spellings = existsSync(out) ? [out, realpathSync(out)] : [out];
  return useSources(sources, async (opened) => {
    const inside = opened.find(({ label }) => spellings.some((folder) => isWithin(folder, label)));
    if (inside) {
      const hint = 'Name another folder with --out.';
      throw new SkillwayError('output-taken', `The output folder holds the source ${inside.label}.`, { hint });
    }
    const choice = await chooseSkills(opened, spellings, { ignore, signal });
    const findings = choice.findings.map((finding) => inItsSource(finding, opened));
    const ok = !findings.some(({ severity }) => severity === 'error');
    const chosen = choice.chosen.toSorted((a, b) => (a.header.name < b.header.name ? -1 : 1));
    const skills = ok ? await build(chosen, out, { name, owner: options.owner || name }, { dryRun, signal }) : [];
    return { ok, out, name, skills, leftOut: choice.leftOut, findings };
  });
}

async function build(
  chosen: ChosenSkill[],
  out: string,
  publisher: Publisher,
  { dryRun, signal }: PackOptions,
): Promise<PackReport['skills']> {
  const { zipOf } = await import('./zip.ts');
  const plugin = `plugins/${publisher.name}`;
  const paths = {
    index: `${WEB_FOLDER}/index.json`,
    marketplace: `${PLUGIN_FOLDER}/marketplace.json`,
    plugin: `${plugin}/${PLUGIN_FOLDER}/plugin.json`,
    // Without it, GitHub Pages leaves out folders whose names start with a dot.
    pages: '.nojekyll',
  };
  const placesOf = (name: string) => ({
    zip: `${name}.zip`,
    web: `${WEB_FOLDER}/${name}.zip`,
    folder: `${plugin}/skills/${name}/`,
  });
  const planned = chosen.flatMap(({ header, bundle }) => {
    const { zip, web, folder } = placesOf(header.name);
    return [zip, web, ...Array.from(bundle.files.keys(), (path) => folder + path)];
  });
  const checkedOutput = new OutputFolder(out, [...planned, ...Object.values(paths)]);
  const output = dryRun ? undefined : checkedOutput;
  output?.prepare();

  const skills: PackReport['skills'] = [];
  const webDigests: string[] = [];
  for (const { header, bundle } of chosen) {
    signal?.throwIfAborted();
    const { name } = header;
    const places = placesOf(name);
    const files: PackedFile[] = [];
    for (const [path, { executable }] of bundle.files) files.push({ path, executable, bytes: await bundle.read(path) });
    // An upload wants the skill's folder in the zip, and the discovery format wants SKILL.md at the top.
    const [zip, web] = [zipOf(files, `${name}/`), zipOf(files)];
    output?.write({ path: places.zip, bytes: zip });
    output?.write({ path: places.web, bytes: web });
    for (const file of files) output?.write({ ...file, path: places.folder + file.path });
    skills.push({ name, zip: places.zip, digest: digestOf(zip) });
    webDigests.push(digestOf(web));
  }

  const manifests = { index: webIndex(chosen, webDigests), ...claudeManifests(chosen, webDigests, publisher) };
  for (const kind of ['index', 'marketplace', 'plugin'] as const)
    output?.write({ path: paths[kind], bytes: Buffer.from(`${JSON.stringify(manifests[kind], undefined, 2)}\n`) });
  output?.write({ path: paths.pages, bytes: new Uint8Array() });
  return skills;
}
