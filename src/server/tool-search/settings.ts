import { SkillwayError } from '../../errors.ts';

export const TOOL_SEARCH_MODES = ['none', 'regex', 'bm25'] as const;

export interface ToolSearchOptions {
  /** Lists `search_tools` and `call_tool` in place of the tools. Default: `SKILLWAY_TOOL_SEARCH`, else `none`. */
  toolSearch?: (typeof TOOL_SEARCH_MODES)[number];
  /** Default: `SKILLWAY_TOOL_SEARCH_MAX_RESULTS`, else 5. */
  toolSearchMaxResults?: number;
  /** Tools that stay listed under tool search, as the catalog's own do. */
  alwaysVisible?: readonly string[];
}

export function toolSearchSettings(options: ToolSearchOptions): Required<ToolSearchOptions> {
  const setting = (option: 'toolSearch' | 'toolSearchMaxResults', variable: string, usual: string) =>
    options[option] === undefined
      ? { name: variable, text: process.env[variable]?.trim() || usual }
      : { name: option, text: String(options[option]) };
  const refusal = ({ name, text }: { name: string; text: string }, wanted: string): SkillwayError =>
    new SkillwayError('invalid-option', `${name} must be ${wanted}, not "${text}".`);

  const mode = setting('toolSearch', 'SKILLWAY_TOOL_SEARCH', 'none');
  const toolSearch = TOOL_SEARCH_MODES.find((each) => each === mode.text.toLowerCase());
  if (!toolSearch) throw refusal(mode, 'none, regex or bm25');
  const most = setting('toolSearchMaxResults', 'SKILLWAY_TOOL_SEARCH_MAX_RESULTS', '5');
  if (!/^[1-9]\d*$/.test(most.text)) throw refusal(most, 'a whole number from 1');
  return { toolSearch, toolSearchMaxResults: Number(most.text), alwaysVisible: options.alwaysVisible ?? [] };
}
