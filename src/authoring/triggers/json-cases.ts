import { type Diagnostic, explain } from '../../errors.ts';
import { itemLines, readJson } from '../../format/json.ts';
import { isMapping, type Mapping } from '../../format/yaml.ts';
import { addTask, type EvalFolder, type Suite } from './trigger-case.ts';

/** Trigger sets have no fixed name, so every JSON file that could be one is judged by its shape. */
export const JSON_FILE = /^(evals?\/[^/]*|(tests?\/)?[^/]*(eval|trigger)[^/]*)\.json$/i;
/** A file with one of these names is meant for us, so it is a fault if it cannot be read. */
const USUAL_NAME = /(^|\/)(evals|eval[-_](queries|set)|triggers?[-_](evals?|tests?|queries))\.json$/i;

const LISTS = ['evals', 'queries', 'cases', 'tests'];
const REQUESTS = ['query', 'prompt', 'question'];

/** Reads a trigger set or task evals. `idOf` gives the id of a skill that a case names. */
export async function readJsonCases(
  suite: Suite,
  folder: EvalFolder,
  file: string,
  owner: string,
  idOf: (name: string) => string | undefined,
): Promise<void> {
  const path = folder.locate(file);
  const report = (message: string, details?: Partial<Diagnostic>) =>
    void suite.diagnostics.push({ code: 'invalid-eval-file', severity: 'error', message, path, ...details });

  const severity = USUAL_NAME.test(file) || /trigger/i.test(file) ? 'error' : 'warning';
  let json: string;
  try {
    json = await folder.text(file);
  } catch (error) {
    return report(`The file cannot be read as JSON: ${explain(error)}`, { severity });
  }
  const { value, fault } = readJson(json, { lenient: true });
  if (fault) {
    const { reason, ...position } = fault;
    return report(`The file cannot be read as JSON: ${reason}`, { severity, ...position });
  }
  const key = isMapping(value) ? LISTS.find((name) => Array.isArray(value[name])) : undefined;
  const list = key ? (value as Mapping)[key] : value;
  const entries: unknown[] | undefined = Array.isArray(list) ? list : undefined;
  const hasCases = entries?.some(
    (entry) => isMapping(entry) && (verdictOf(entry) !== undefined || 'expected_skill' in entry),
  );
  if (!USUAL_NAME.test(file) && !hasCases) return;
  if (!entries) return report('Write a list of { "query", "should_trigger" }, or { "evals": [{ "prompt" }] }.');

  const lines = itemLines(json, key);
  for (const [index, entry] of entries.entries()) {
    const line = lines[index];
    const fields = isMapping(entry) ? entry : {};
    const query = REQUESTS.map((key) => fields[key])
      .find((text) => typeof text === 'string')
      ?.trim();
    const verdict = verdictOf(fields);
    const named = fields.expected_skill;
    if (!query) {
      report(`Case ${index + 1} has no "query" or "prompt" text.`, { line });
    } else if (verdict !== undefined) {
      const text = JSON.stringify(verdict);
      const shouldTrigger = /^"?(true|yes|1)"?$/i.test(text);
      if (shouldTrigger || /^"?(false|no|0)"?$/i.test(text))
        suite.cases.push({ skills: [owner], query, shouldTrigger, path, line });
      else report(`Case ${index + 1} has "should_trigger": ${text}. Write true or false.`, { line });
    } else if (named !== undefined) {
      const id = typeof named === 'string' && named ? idOf(named) : owner;
      if (id) suite.cases.push({ skills: [id], query, shouldTrigger: Boolean(named), path, line });
      else
        suite.skipped.push({
          query,
          path,
          reason: `It expects ${JSON.stringify(named)}, which is not in the catalog.`,
        });
    } else if (fields.query !== undefined && !/evals\.json$/i.test(file)) {
      report(`Case ${index + 1} has no "should_trigger".`, { line });
    } else {
      addTask(suite, { skills: [owner], query, path, line }, [
        fields.expected_output,
        fields.expectations,
        fields.assertions,
      ]);
    }
  }
}

const verdictOf = (entry: Mapping): unknown => ('should_trigger' in entry ? entry.should_trigger : entry.shouldTrigger);
