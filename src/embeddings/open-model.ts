import { rm } from 'node:fs/promises';
import type { Embedder } from './embedder.ts';
import { cachedHubModel, fetchHubModel, type HubChoice, type HubModel, type HubOptions } from './local/hub-cache.ts';
import { ModelProcess } from './local/model-process.ts';
import { programFile } from './local/program.ts';
import { readModel } from './local/read-model.ts';
import type { ModelChoice } from './model-choice.ts';

export interface OpenModelOptions extends HubOptions {
  /** The model will get one request, so a quick start counts for more than a quick answer. Default: false. */
  isForOneRequest?: boolean;
}

/** Opens a model, and fetches it first if need be. A local one is not run until it is used. */
export async function openModel(choice: ModelChoice, options: OpenModelOptions): Promise<Embedder> {
  if (choice.kind === 'provider') {
    const { openProviderModel } = await import('./provider-model.ts');
    return openProviderModel(choice.model, choice.settings, options.signal);
  }
  const here = await openModelIfHere(choice, options);
  return here ?? openFiles(choice, await fetchHubModel(choice as HubChoice, options), options);
}

/** Opens a model only if it is on this machine already. It makes no request to anyone. */
export async function openModelIfHere(choice: ModelChoice, options: OpenModelOptions): Promise<Embedder | undefined> {
  if (choice.kind === 'provider') return undefined;
  // In a bundle this fails, and says what to do.
  programFile('run-model');
  const files = choice.kind === 'folder' ? choice : await cachedHubModel(choice, options.root, options.isForOneRequest);
  return files && openFiles(choice, files, options);
}

async function openFiles(
  choice: ModelChoice,
  { folder, digests, isTemporary }: Partial<HubModel> & { folder: string },
  { onNotice, isForOneRequest }: OpenModelOptions,
): Promise<Embedder> {
  const model = await readModel(folder, choice.settings, digests);
  if (model.isPoolingAssumed) {
    onNotice?.(
      `${choice.name} does not say how it pools its tokens, so their mean is used. ` +
        'Its model card tells which is right: add ?pooling=mean, ?pooling=cls or ?pooling=last to its name.',
    );
  }
  return new ModelProcess(
    { ...model, isForOneRequest },
    isTemporary ? () => rm(folder, { recursive: true, force: true }) : undefined,
  );
}
