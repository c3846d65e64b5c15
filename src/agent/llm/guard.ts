import type { LanguageModelMiddleware } from 'ai';
import { abortable } from '../../abortable.ts';
import { SkillwayError } from '../../errors.ts';
import type { Endpoint } from '../../providers/endpoint.ts';
import { isLasting, modelFailure } from './failures.ts';

/**
 * Middleware that times out one request. Its clock runs only while the model is silent. The SDK's own timeouts would
 * either miss the wait for the first byte, or cut off a long answer and count the pauses between retries.
 */
export function guard(endpoint: Endpoint, timeoutMs: number): LanguageModelMiddleware {
  return {
    specificationVersion: 'v3',
    async wrapStream({ model, params }) {
      const silence = new AbortController();
      const abortSignal = AbortSignal.any([silence.signal, ...(params.abortSignal ? [params.abortSignal] : [])]);
      const giveUp = () =>
        silence.abort(
          new SkillwayError('model-timeout', `${endpoint.label} sent nothing for ${timeoutMs / 1000} s.`, {
            hint: 'Set LLM_TIMEOUT to more seconds.',
          }),
        );

      async function inTime<T>(work: PromiseLike<T>): Promise<T> {
        const timer = setTimeout(giveUp, timeoutMs);
        try {
          return await abortable(work, abortSignal);
        } catch (error) {
          // The SDK retries only its own kinds of error.
          throw isLasting(error) ? modelFailure(error, endpoint) : error;
        } finally {
          clearTimeout(timer);
        }
      }

      const result = await inTime(model.doStream({ ...params, abortSignal }));
      const reader = result.stream.getReader();
      const stream: typeof result.stream = new ReadableStream({
        async pull(controller) {
          const { done, value } = await inTime(reader.read());
          if (done) controller.close();
          // Warnings are about settings that a model ignores, such as temperature, and the SDK logs to stdout.
          else controller.enqueue(value.type === 'stream-start' ? { ...value, warnings: [] } : value);
        },
        cancel: (reason) => reader.cancel(reason),
      });
      return { ...result, stream };
    },
  };
}
