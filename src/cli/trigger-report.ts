import { relative } from 'node:path';
import type { CaseResult, TriggerReport } from '../authoring/triggers/index.ts';
import { annotation } from './check/github.ts';
import { colour, count, oneLine, print, say, showStatus } from './output.ts';

/** How many entries of a long list are printed. `--json` has them all. */
const SHOWN = 20;
const QUERY_LENGTH = 100;
const WORDS_SHOWN = 12;

export function showTestProgress({ done, total }: { done: number; total: number }): void {
  showStatus(done < total ? `Testing ${done} of ${total}` : '');
}

export function printTriggerReport(report: TriggerReport): void {
  const { red, green } = colour();
  const regressed = new Set(report.regressions);
  const failures = report.results.filter((result) => !result.passed);
  for (const { id, passed, total } of report.skills) {
    print(`${passed === total ? green('pass') : red('FAIL')}  ${id}  ${passed}/${total}`);
    for (const result of failures.filter(({ skills }) => skills.includes(id))) {
      print(
        `        ${quote(result.query)}\n          ${outcome(result)}${regressed.has(result) ? red(' (regression)') : ''}`,
      );
      for (const line of evidence(result)) print(`          ${line}`);
    }
  }

  section(
    'Competing for requests',
    report.competing.map(
      ({ skills, queries }) =>
        `${skills.join(' and ')}: ${count(queries.length, 'request')}, such as ${quote(queries[0])}`,
    ),
  );
  section(
    'Pasted into the description, so they prove nothing',
    report.results.filter(({ pasted }) => pasted).map(({ skills, query }) => `${skills.join(', ')}: ${quote(query)}`),
  );
  section('Without tests', report.untested);
  section(
    'Not scored',
    report.skipped.map(({ path, query, reason }) => `${place(path)}: ${quote(query)}  ${oneLine(reason)}`),
  );
  section(
    'Unreadable',
    report.diagnostics.map(
      ({ path, line, severity, message }) =>
        `${place(path)}${line ? `:${line}` : ''}  ${severity}  ${oneLine(message)}`,
    ),
  );

  for (const line of summary(report, colour())) print(line);
}

/** Workflow commands for GitHub Actions. A failure is an error only if it fails the run. */
export function printTriggerAnnotations(report: TriggerReport): void {
  const regressed = new Set(report.regressions);
  for (const result of report.results) {
    const { path, line, skills, query, passed, pasted } = result;
    const subject = `${skills.join(', ')}: ${quote(query)}`;
    const severity = regressed.has(result) || report.score < report.threshold ? 'error' : 'warning';
    const failure = [
      `${subject} ${outcome(result)}${regressed.has(result) ? ' (regression)' : ''}`,
      ...evidence(result),
    ];
    if (!passed) print(annotation({ code: 'trigger-failed', severity, message: failure.join('\n'), path, line }));
    const message = `${subject} is pasted into the description, so it proves nothing.`;
    if (pasted) print(annotation({ code: 'pasted-request', severity: 'warning', message, path, line }));
  }
  for (const diagnostic of report.diagnostics) print(annotation(diagnostic));
  for (const line of summary(report, colour(process.stderr))) say(line);
}

function summary(report: TriggerReport, { red, bold }: ReturnType<typeof colour>): string[] {
  const { passed, total, score, scoring, model, embeddings, catalogSize } = report;
  const ranking = embeddings ? `words and meaning, with ${oneLine(embeddings)}` : 'words alone';
  const source = {
    lexical: 'lexical: no model was asked',
    meaning: "the ranking's: no language model was asked",
    model: `from the model ${model}`,
  }[scoring];
  const share = `${Math.floor(score * 1000 + 1e-9) / 10}%`;
  const tally = [
    `\n${bold(`${passed} of ${count(total, 'case')} passed (${share})`)} against ${count(catalogSize, 'skill')}. The score is ${source}.`,
    `Skills were ranked by ${ranking}.`,
  ];
  return [...(total > 0 ? tally : []), ...report.problems.map((problem) => red(oneLine(problem)))];
}

/** Each skill's score, and the words of the request that count for it. */
function evidence({ contenders = [] }: CaseResult): string[] {
  const list = (words: string[]): string =>
    oneLine(words.slice(0, WORDS_SHOWN).join(', ')) + (words.length > WORDS_SHOWN ? ', …' : '');
  return contenders.map(({ id, score, words, decidingWords }) => {
    const shared = words.filter((word) => !decidingWords.includes(word));
    const reasons = [
      decidingWords.length > 0 && `${contenders.length > 1 ? 'it alone has' : 'it has'}: ${list(decidingWords)}`,
      shared.length > 0 && `both have: ${list(shared)}`,
    ];
    return `${id} scores ${score.toFixed(2)}; ${reasons.filter(Boolean).join('; ') || 'it has no word of the request'}`;
  });
}

function outcome({ shouldTrigger, winner }: CaseResult): string {
  if (!shouldTrigger) return 'should not trigger, but it did';
  return `should trigger, but ${winner ?? 'no skill'} won`;
}

function section(title: string, lines: string[]): void {
  if (lines.length === 0) return;
  print(`\n${colour().bold(`${title} (${lines.length})`)}`);
  for (const line of lines.slice(0, SHOWN)) print(`  ${line}`);
  if (lines.length > SHOWN) print(`  and ${lines.length - SHOWN} more, which --json lists`);
}

function quote(query: string): string {
  const line = oneLine(query);
  return `"${line.length > QUERY_LENGTH ? `${line.slice(0, QUERY_LENGTH)}…` : line}"`;
}

const place = (path: string): string => oneLine(relative('.', path));
