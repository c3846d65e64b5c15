import { relative } from 'node:path';
import type { CaseResult, TriggerReport } from '../authoring/triggers/index.ts';
import { colour, count, oneLine, print, showStatus } from './output.ts';

/** How many entries of a long list are printed. `--json` has them all. */
const SHOWN = 20;
const QUERY_LENGTH = 100;

export function showTestProgress({ done, total }: { done: number; total: number }): void {
  showStatus(done < total ? `Testing ${done} of ${total}` : '');
}

export function printTriggerReport(report: TriggerReport): void {
  const { red, green, bold } = colour();
  const regressed = new Set(report.regressions);
  const failures = report.results.filter((result) => !result.passed);
  for (const { id, passed, total } of report.skills) {
    print(`${passed === total ? green('pass') : red('FAIL')}  ${id}  ${passed}/${total}`);
    for (const result of failures.filter(({ skills }) => skills.includes(id))) {
      print(
        `        ${quote(result.query)}\n          ${outcome(result)}${regressed.has(result) ? red(' (regression)') : ''}`,
      );
    }
  }

  section(
    'Competing for requests',
    report.competing.map(
      ({ skills, queries }) =>
        `${skills.join(' and ')}: ${count(queries.length, 'request')}, such as ${quote(queries[0])}`,
    ),
  );
  section('Without tests', report.untested);
  section(
    'Not scored',
    report.skipped.map(({ path, query, reason }) => `${place(path)}: ${quote(query)}  ${oneLine(reason)}`),
  );
  section(
    'Unreadable',
    report.diagnostics.map(({ path, severity, message }) => `${place(path)}  ${severity}  ${oneLine(message)}`),
  );

  const { passed, total, score, scoring, model, embeddings, catalogSize } = report;
  const ranking = embeddings ? `words and meaning, with ${oneLine(embeddings)}` : 'words alone';
  const source = {
    lexical: 'lexical: no model was asked',
    meaning: "the ranking's: no language model was asked",
    model: `from the model ${model}`,
  }[scoring];
  const share = `${Math.floor(score * 1000 + 1e-9) / 10}%`;
  if (total > 0) {
    const summary = bold(`${passed} of ${count(total, 'case')} passed (${share})`);
    print(`\n${summary} against ${count(catalogSize, 'skill')}. The score is ${source}.`);
    print(`Skills were ranked by ${ranking}.`);
  }
  for (const problem of report.problems) print(red(oneLine(problem)));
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
