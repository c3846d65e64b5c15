import { type Command, Option } from 'commander';
import { SkillwayError } from '../../errors.ts';
import { formatBytes, formatCount } from '../../limits.ts';
import type {
  Dropped,
  PublishResult,
  Publication,
  PublishOptions,
  PublishReport,
  Version,
} from '../../publish/index.ts';
import { dropVersions, listVersions, publish, rollBack } from '../../publish/index.ts';
import { asText } from '../check/text.ts';
import { embeddingsOption, progressDisplay, sayNotice } from '../embeddings.ts';
import { listOption } from '../options.ts';
import { colour, count, oneLine, print, printJson, say, showStatus } from '../output.ts';

interface Options extends PublishOptions {
  list?: boolean;
  rollback?: string | true;
  json?: boolean;
}

const MOST_NAMED = 10;
const FOLDER_ONLY = ['prune', 'skipInvalid', 'embed'];

export function define(command: Command): void {
  const options = [
    new Option('--to <url>', 'the database: postgres://user@host/name').env('SKILLWAY_DATABASE'),
    new Option('--as <name>', "the publisher, which owns its skills (default: the git remote and the folder's path)"),
    new Option('-m, --message <text>', 'a note to keep with the version'),
    new Option('--prune', "remove the publisher's skills that the folder no longer has"),
    new Option('--keep <n>', 'delete all but the newest n versions, and the files that only they hold').argParser(
      Number,
    ),
    new Option('--skip-invalid', 'leave out the skills that have errors, and publish the others'),
    listOption('--ignore <codes>', "turn off these of the check's rules", 'SKILLWAY_IGNORE'),
    new Option('--embed', 'first build the vectors that neither the cache nor the database has'),
    embeddingsOption(),
    new Option('--list', 'list the versions, the newest first').conflicts([
      ...FOLDER_ONLY,
      'rollback',
      'message',
      'keep',
      'as',
    ]),
    new Option(
      '--rollback [version]',
      "restore the publisher's skills as a version had them (default: the one before)",
    ).conflicts(FOLDER_ONLY),
    new Option('--dry-run', 'show what would change, and store nothing'),
    new Option('--json', 'print JSON'),
  ];
  for (const option of options) command.addOption(option);
  command.argument('[folder]', 'the skills to publish').action(run);
}

async function run(folder: string | undefined, options: Options): Promise<void> {
  const { to, list, rollback, keep, json } = options;
  if (!to) throw new SkillwayError('usage', 'Name the database with --to or SKILLWAY_DATABASE.');
  if (rollback !== undefined) {
    const outcome = await rollBack({ ...options, folder, version: rollback === true ? undefined : rollback });
    return json ? printJson(outcome) : showOutcome(outcome, options);
  }
  if (folder && !list) return showReport(await withProgress(folder, options), options);
  if (list && !folder) return (json ? printJson : showVersions)(await listVersions(to));
  // An empty folder argument is probably a variable that failed to expand, so it must not lead to deleting versions.
  if (keep === undefined || folder !== undefined || options.prune || options.embed)
    throw new SkillwayError('usage', 'Give one of a folder to publish, --list, --rollback and --keep.');
  const dropped = await dropVersions({ ...options, keep });
  return json ? printJson({ dropped }) : showDropped(dropped, options);
}

function withProgress(folder: string, options: Options): Promise<PublishReport> {
  const words = { reading: 'Checking skills', storing: 'Storing files' };
  const onProgress: Options['onProgress'] = ({ step, done, total }) => {
    if (total > 1000 && (step !== 'reading' || done % 100 === 0)) showStatus(`${words[step]}: ${done} of ${total}`);
  };
  const vectors = { embeddings: options.embeddings || true, onEmbedProgress: progressDisplay(), onNotice: sayNotice };
  return publish(folder, { ...options, ...vectors, onProgress }).finally(() => showStatus(''));
}

function showReport({ findings, published }: PublishReport, options: Options): void {
  if (!published) process.exitCode = 1;
  if (options.json) return printJson({ findings, published });
  const errors = findings.filter(({ severity }) => severity === 'error');
  // A secret comes first, and is shown even when its skill was skipped: it needs revoking either way.
  const shown = [...new Set([...findings.filter(({ code }) => code === 'secret'), ...(published ? [] : errors)])];
  if (shown.length > 0) say(asText(shown.slice(0, MOST_NAMED)));
  if (published) showPublication(published, options);
  else {
    const canSkip = !options.skipInvalid && errors.some(({ code }) => code !== 'no-skills');
    const advice = canSkip ? ' Mend them, or leave those skills out with --skip-invalid.' : '';
    say(`Nothing was published: ${count(errors.length, 'error')}.${advice}`);
  }
  const unseen = findings.length - Math.min(shown.length, MOST_NAMED);
  if (unseen > 0) say(`"skillway check" shows ${count(unseen, shown.length > 0 ? 'more finding' : 'finding')}.`);
}

function showPublication(publication: Publication, options: Options): void {
  const { publisher, adopted, skipped, kept, moved, stored, vectors } = publication;
  name('skipped', skipped);
  name('kept', kept);
  showOutcome(publication, options);
  const adoption = adopted.length > 0 ? ` It adopts ${count(adopted.length, 'skill')} that had no publisher.` : '';
  say(oneLine(`The publisher is "${publisher}".${adoption}`));
  if (stored.files > 0) say(`New to the database: ${count(stored.files, 'file')}, ${formatBytes(stored.bytes)}.`);
  if (vectors) {
    const advice =
      vectors.skills < vectors.of && !options.embed ? ' Each replica builds the rest, or --embed does so once.' : '';
    say(`With vectors: ${formatCount(vectors.skills)} of ${count(vectors.of, 'skill')}.${advice}`);
  }
  if (skipped.length > 0) say(`Skipped for errors: ${count(skipped.length, 'skill')}. Any published copy stays.`);
  const why = options.prune ? 'for want of a publisher' : 'without --prune';
  if (kept.length > 0) say(`Kept ${why}, though not in the folder: ${count(kept.length, 'skill')}.`);
  for (const { from, to } of options.prune ? [] : moved.slice(0, MOST_NAMED))
    say(oneLine(`If ${from} has moved to ${to}, use --prune: the old copy is still served, and may hold the id.`));
}

function showOutcome({ version, added, changed, removed, dropped }: PublishResult, options: Options): void {
  for (const [change, locations] of Object.entries({ added, changed, removed })) name(change, locations);
  const title = `version ${version.number} (${shortDigest(version)}), with ${count(version.skills, 'skill')}`;
  const whose = version.publisher ? `those of "${version.publisher}" ` : '';
  const restoring = version.restores ? oneLine(`, ${whose}as in version ${version.restores}`) : '';
  if (added.length + changed.length + removed.length === 0) print(`Nothing differs from ${title}.`);
  else print(`${options.dryRun ? 'Would publish' : 'Published'} ${title}${restoring}.`);
  if (dropped?.versions) showDropped(dropped, options);
}

function showDropped({ versions, files }: Dropped, { dryRun }: Options): void {
  print(`${dryRun ? 'Would drop' : 'Dropped'} ${count(versions, 'older version')} and ${count(files, 'file')}.`);
}

function name(change: string, locations: string[]): void {
  const more = locations.length - MOST_NAMED;
  const lines = [...locations.slice(0, MOST_NAMED), ...(more > 0 ? [`and ${formatCount(more)} more`] : [])];
  for (const line of lines) print(`${colour().dim(change.padEnd(8))} ${oneLine(line)}`);
}

function showVersions(versions: Version[]): void {
  if (versions.length === 0) return say('Nothing has been published yet.');
  const rows = versions.map((version) => [
    String(version.number),
    shortDigest(version),
    version.publishedAt.replace(/T(.{8}).*/, ' $1'),
    oneLine(version.publisher ?? ''),
    oneLine(version.publishedBy),
    formatCount(version.skills),
    `+${version.added} ~${version.changed} -${version.removed}`,
    oneLine(`${version.restores ? `(restores ${version.restores})` : ''} ${version.message ?? ''}`),
  ]);
  rows.unshift(['Version', 'Digest', 'Published (UTC)', 'Publisher', 'By', 'Skills', 'Changes', 'Message']);
  const widths = rows[0].map((_, column) => rows.reduce((widest, row) => Math.max(widest, row[column].length), 0));
  for (const row of rows)
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd(),
    );
}

function shortDigest({ digest }: Version): string {
  return digest.replace('sha256:', '').slice(0, 12);
}
