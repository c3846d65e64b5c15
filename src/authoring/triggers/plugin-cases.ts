// The cases of `claude plugin eval`: a folder with `case.yaml` or `prompt.md`, and `graders/*.md`. Nothing in them is run.
import { posix } from 'node:path';
import { explain } from '../../errors.ts';
import { readFrontmatter } from '../../format/read-frontmatter.ts';
import { isMapping, type Mapping, parseYaml } from '../../format/yaml.ts';
import { addTask, type EvalFolder, type Suite } from './trigger-case.ts';

const CASE_FILE = /^evals\/.+\/(case\.ya?ml|prompt\.md)$/;

export interface TestedPlugin {
  /** What the host puts before a skill's name, as in `name:skill`. */
  name: string;
  skills: { id: string; name: string }[];
  /** The skill in whose own folder the cases lie. */
  owner?: string;
}

export async function readPluginCases(suite: Suite, folder: EvalFolder, plugin: TestedPlugin): Promise<void> {
  const files = folder.paths.filter((path) => CASE_FILE.test(path));
  for (const directory of new Set(files.map((file) => posix.dirname(file)))) {
    const path = folder.locate(directory);
    try {
      const { query, expected, graders } = await readCase(folder, directory);
      const checks = graders.filter(({ type, tool }) => type === 'tool_used' && tool === 'Skill');
      if (checks.length === 0 && !plugin.owner) {
        suite.skipped.push({ query, path, reason: 'No grader checks the Skill tool.' });
        continue;
      }
      if (!query) throw new Error('The case has no prompt.');
      if (checks.length === 0 && plugin.owner) addTask(suite, { skills: [plugin.owner], query, path }, expected);

      for (const { min, max, input_match: pattern } of checks) {
        const skills = await skillsMatching(pattern, plugin);
        if (skills.length === 0) suite.skipped.push({ query, path, reason: 'Its input_match names no skill here.' });
        else if (max === '0') suite.cases.push({ skills, query, shouldTrigger: false, path });
        else if (min !== '0') suite.cases.push({ skills, query, shouldTrigger: true, path });
      }
    } catch (error) {
      suite.diagnostics.push({ code: 'invalid-eval-file', severity: 'error', message: explain(error), path });
    }
  }
}

async function readCase(folder: EvalFolder, directory: string) {
  let fields: Mapping = {};
  let prompt = '';
  const graders: Mapping[] = [];
  for (const path of folder.paths.filter((each) => each.startsWith(`${directory}/`))) {
    const name = path.slice(directory.length + 1);
    if (/^case\.ya?ml$/.test(name)) {
      const { value, error } = parseYaml(await folder.text(path));
      if (!isMapping(value)) throw new Error(`${name} is not a YAML map${error ? `: ${error.reason}` : ''}.`);
      fields = { ...value, ...fields };
    } else if (name === 'prompt.md') {
      const markdown = splitMarkdown(name, await folder.text(path));
      fields = { ...fields, ...markdown.fields };
      prompt = markdown.body.trim();
    } else if (/^graders\/[^/]+\.md$/.test(name)) {
      graders.push(splitMarkdown(name, await folder.text(path)).fields);
    }
  }
  const { execution, expected_outcome: expected } = fields;
  const query = prompt || (isMapping(execution) && typeof execution.prompt === 'string' ? execution.prompt.trim() : '');
  if (Array.isArray(fields.graders)) graders.push(...fields.graders.filter(isMapping));
  return { query, expected: typeof expected === 'string' ? expected : '', graders };
}

function splitMarkdown(name: string, text: string): { fields: Mapping; body: string } {
  const { fences, repaired, faults } = readFrontmatter(text);
  const fault = faults.find(({ code, severity }) => severity === 'error' && code !== 'missing-frontmatter');
  if (fault) throw new Error(`${name}: ${fault.message}`);
  return { fields: repaired?.fields ?? {}, body: text.slice(fences?.body) };
}

/** The host tests `input_match` against the call's input, as JSON. */
async function skillsMatching(pattern: unknown, { name: prefix, skills }: TestedPlugin): Promise<string[]> {
  if (typeof pattern !== 'string') return skills.map(({ id }) => id);
  const { RE2JS } = await import('re2js');
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  const fires = (skill: string) => compiled.matcher(JSON.stringify({ skill })).find();
  return skills.filter(({ name }) => fires(name) || fires(`${prefix}:${name}`)).map(({ id }) => id);
}
