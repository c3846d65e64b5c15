import { type Command, InvalidArgumentError, Option } from 'commander';
import { namedSources } from '../../install/connect/named-sources.ts';
import { formatCount } from '../../limits.ts';
import { openUsage, type UsageReportOptions, type SkillUsage, type Top, usagePlace } from '../../usage/index.ts';
import type { UsageReport } from '../../usage/index.ts';
import { DAYS_KEPT } from '../../usage/tally.ts';
import { positiveInteger, useCatalog, withSources } from '../catalog.ts';
import { placeOrSwitch } from '../options.ts';
import { colour, count, fitLine, print, printJson, say } from '../output.ts';
import { resolveSources, type SourceOptions } from '../resolve-sources.ts';

interface Options extends SourceOptions, UsageReportOptions {
  /** `true` or `false` comes from a variable that is meant for `serve`, and names no file. */
  usage?: string | boolean;
  json?: boolean;
}

export function define(command: Command): void {
  withSources(command)
    .addOption(
      new Option('--usage <place>', "a usage file or a postgres:// URL (default: the catalog's own)")
        .env('SKILLWAY_USAGE')
        .argParser(placeOrSwitch),
    )
    .option('--days <number>', `how many days to cover, at most ${DAYS_KEPT}`, days, 30)
    .option('--limit <number>', 'the length of each list', positiveInteger, 10)
    .option('--json', 'print JSON')
    .action(async (options: Options) => {
      const to = typeof options.usage === 'string' ? options.usage : usagePlace(servedSources(options));
      const usage = openUsage({ to });
      const report = await useCatalog(options, (skills) => usage.report(skills, options)).finally(() => usage.close());
      if (options.json) printJson(report);
      else show(report, usage.label);
    });
}

/** Usage is stored per set of sources. If none are given, use those of the server that hosts start in this project. */
function servedSources(options: Options): string[] {
  const usual = resolveSources(options.from, options);
  if (options.from) return usual;
  const [ofUser] = options.user || usual.length === 0 ? namedSources(undefined) : [];
  return (namedSources('.')[0] ?? ofUser)?.from ?? usual;
}

function show(report: UsageReport, label: string): void {
  const { totals, days, mostUsed, shownNeverLoaded, neverShown, unanswered, suggestions } = report;
  const period = `the last ${count(days.length, 'day')}`;
  if (totals.shown + totals.loaded + totals.unanswered + suggestions.suggested === 0) {
    return say(`Nothing is recorded for ${period} in ${label}.
"skillway serve" records usage for each catalog apart, so name the same sources here, with --from.`);
  }
  print(
    `${count(totals.skills, 'skill')} in ${period}: shown ${count(totals.shown, 'time')}, ` +
      `loaded ${count(totals.loaded, 'time')}; ${formatCount(totals.unanswered)} unanswered.`,
  );
  const column = (value: number): string => formatCount(value).padStart(8);
  const both = ({ id, loaded, shown }: SkillUsage): string => `${column(loaded)} loaded ${column(shown)} shown  ${id}`;
  section('Most used', mostUsed, both);
  section(
    'Suggested by the prompt hook',
    suggestions,
    ({ id, suggested, followed }) => `${column(suggested)} suggested ${column(followed)} then loaded  ${id}`,
  );
  section('Shown, but never loaded', shownNeverLoaded, ({ id, shown }) => `${column(shown)} shown  ${id}`);
  section('Never shown', neverShown, ({ id }) => `  ${id}`);
  section('Unanswered', unanswered, ({ query, count }) => `${column(count)}  ${fitLine(query, 10)}`);
  if (totals.unanswered > 0 && unanswered.total === 0)
    say('\nTo see what the unanswered searches asked for, serve with --keep-queries.');
}

function section<Item>(title: string, { total, items }: Top<Item>, line: (item: Item) => string): void {
  if (total === 0) return;
  const extent = `${items.length < total ? `${items.length} of ` : ''}${formatCount(total)}`;
  print(`\n${colour().bold(title)} (${extent})\n${items.map(line).join('\n')}`);
}

function days(value: string): number {
  if (positiveInteger(value) <= DAYS_KEPT) return Number(value);
  throw new InvalidArgumentError(`Usage is kept for ${DAYS_KEPT} days.`);
}
