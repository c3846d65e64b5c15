import { publicProvenance } from '../catalog/provenance.ts';
import type { Skill } from '../catalog/skill.ts';
import { MAIN_FILE } from '../catalog/source.ts';
import { skillUri } from '../catalog/uri.ts';
import { namedIn, WITHHELD_BECAUSE, type WithheldFile } from '../catalog/withheld.ts';
import { explain } from '../errors.ts';
import { escapeXml } from '../format/escape-xml.ts';
import type { SkillView } from './api.ts';
import { pageOf } from './paging.ts';
import { type Filling, fillPlaceholders } from './placeholders.ts';
import { localFolderOf } from './skill-folder.ts';

/** Who a skill is presented to. */
export interface Reader {
  /** What the reader may see. */
  skills: SkillView;
  /** The reader is on another machine, and must learn no path on this one. */
  remote?: boolean;
  /** The folder to name for a skill that is loaded. Default: its own, if it is on this machine. */
  folderOf?: (skill: Skill) => Promise<string | undefined>;
  /** Tells a remote reader how to get a skill's files onto its own machine, where there is a way. */
  howToFetch?: (skill: Skill) => string | undefined;
}

export interface Presentation extends Pick<Filling, 'arguments' | 'request'> {
  /** Where the page starts. Without it the instructions come whole, as a prompt takes them. */
  offset?: number;
}

/** Of the list of supporting files, in characters. */
const LONGEST_FILE_LIST = 8000;
const MOST_WITHHELD = 10;

/** A skill as a model reads it: its instructions, tagged with where they come from, and its other files. */
export async function presentSkill(id: string, reader: Reader, presentation: Presentation = {}): Promise<string> {
  const { remote, folderOf = async (skill) => localFolderOf(skill), howToFetch } = reader;
  const { offset } = presentation;
  const notes: string[] = [];
  const wanted = reader.skills.require(id);
  // The instructions are useful even if the skill's folder is not available.
  const withoutFolder = (error: unknown): undefined =>
    void notes.push(`The skill's files could not be put in a folder, so its scripts cannot be run. ${explain(error)}`);
  const folder = remote ? undefined : await folderOf(wanted).catch(withoutFolder);

  const skills = reader.skills.steady();
  const skill = await skills.load(wanted.id);
  const pluginRoot = remote ? undefined : skill.plugin?.root;
  const filled = fillPlaceholders(skill, { ...presentation, folder, pluginRoot });
  // The body must not be able to close the tag that wraps it.
  const body = filled.text.trim().replace(/<(?=\/?skill_content\b)/gi, '&lt;');
  notes.push(...filled.notes);
  if (!offset) {
    const { files, withheld } = await skills.bundle(skill.id);
    const paths = [...files.keys()].filter((path) => path !== MAIN_FILE);
    const fetching = remote && paths.some((path) => !/\.md$/i.test(path)) && howToFetch?.(skill);
    if (fetching) notes.push(fetching);
    if (body.includes('](../')) {
      const outside =
        folder && folder === localFolderOf(skill) ? ' If it is in no skill, open it from the folder.' : '';
      notes.push(`For a link to ../other/file.md, read ${skillUri(skill.id)}/../other/file.md.${outside}`);
    }
    notes.push(
      ...fileList(skill.id, paths),
      ...namedIn(skill.body, withheld).slice(0, MOST_WITHHELD).map(withheldNote),
    );
  }

  const provenance = remote ? publicProvenance(skill.provenance) : skill.provenance;
  const attributes = Object.entries({ id: skill.id, uri: skill.uri, origin: skill.origin, ...provenance, folder })
    .flatMap(([key, value]) => (value ? ` ${key}="${escapeXml(value)}"` : []))
    .join('');
  const quote = (text: string): string =>
    [`<skill_content${attributes}>`, text, '</skill_content>', ...notes].join('\n');
  return quote(offset === undefined ? body : pageOf(body, offset, quote('')));
}

function withheldNote({ path, reason }: WithheldFile): string {
  return `The instructions name ${JSON.stringify(path)}, which is withheld, as ${WITHHELD_BECAUSE[reason]}.`;
}

function fileList(id: string, paths: string[]): string[] {
  if (paths.length === 0) return [];
  let room = LONGEST_FILE_LIST;
  const shown = paths.map((path) => skillUri(id, path)).filter((uri) => (room -= uri.length + 1) >= 0);
  const more = paths.length - shown.length;
  const rest = more > 0 ? [`…and ${more} more, at the paths that the instructions name.`] : [];
  return ['Supporting files, for read_resource when you need one:', ...shown, ...rest];
}
