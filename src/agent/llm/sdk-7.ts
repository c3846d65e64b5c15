// AI SDK 7 needs Node 22, so the package stays on version 6. For text and tool calls, a model of version 7 (`v4`) takes
// the same requests as one of version 6 (`v3`), and only says more in its replies.
import type { wrapLanguageModel } from 'ai';
import type { ModelObject } from '../../providers/providers.ts';

export type SdkModel = ReturnType<typeof wrapLanguageModel>;

/** Parts that version 6 would refuse, and that no answer in text needs. */
const NEWER_PARTS = new Set(['ping', 'custom', 'reasoning-file', 'file']);

/** The model as version 6 takes it. */
export function forSdk6(given: ModelObject): SdkModel {
  const model = given as unknown as SdkModel;
  if (given.specificationVersion !== 'v4') return model;
  return {
    specificationVersion: 'v3',
    provider: model.provider,
    modelId: model.modelId,
    supportedUrls: {},
    doGenerate: (request) => model.doGenerate(request),
    async doStream(request) {
      const { stream, ...rest } = await model.doStream(request);
      const older: typeof stream = stream.pipeThrough(
        new TransformStream({
          transform(part, controller) {
            // Pass it on as a raw part, so that it still resets the timeout.
            if (NEWER_PARTS.has(part.type)) controller.enqueue({ type: 'raw', rawValue: part });
            else if (part.type === 'finish' && String(part.finishReason.unified) === 'interrupted')
              controller.enqueue({ ...part, finishReason: { unified: 'error', raw: 'it was interrupted' } });
            else controller.enqueue(part);
          },
        }),
      );
      return { ...rest, stream: older };
    },
  };
}
