import type { Diagnostic } from '../errors.ts';
import type { Grant } from './access/policy.ts';
import type { ExtraOptions } from './api.ts';
import type { Definitions } from './definitions.ts';
import { PromptLibrary } from '../prompt-files/prompt-library.ts';
import { withPromptResources } from './prompts/prompt-resources.ts';
import { withPromptTools } from './prompts/prompt-tools.ts';
import { toolSearchSettings } from './tool-search/settings.ts';
import { withToolSearch } from './tool-search/with-tool-search.ts';

export interface Extras {
  /** The prompts of `promptFolders`. */
  library: PromptLibrary | undefined;
  /**
   * Turns an author's definitions into those that are offered. The added search and list tools see only the granted
   * ones.
   */
  extend(definitions: Definitions, grant?: Grant): Definitions;
}

/** `takenPrompts` gives the names that a prompt file may not have. */
export function extrasOf(options: ExtraOptions, takenPrompts: () => string[]): Extras {
  const { promptResources = true, promptTools = false, onDiagnostic = warn } = options;
  const search = toolSearchSettings(options);
  const folders = [options.promptFolders ?? []].flat();
  const library = folders.length > 0 ? new PromptLibrary(folders, { taken: takenPrompts, onDiagnostic }) : undefined;
  return {
    library,
    extend(definitions, grant) {
      const all = { ...definitions, prompts: [...(definitions.prompts ?? []), ...(library?.prompts ?? [])] };
      let offered = withToolSearch(grant?.narrow(all) ?? all, search);
      if (promptResources) offered = withPromptResources(offered);
      return promptTools ? withPromptTools(offered) : offered;
    },
  };
}

function warn({ code, path, message }: Diagnostic): void {
  process.emitWarning(`Not loaded: ${path}: ${message}`, { code });
}
