import type { ImagePart, ModelMessage, ToolResultPart } from 'ai';
import { pictureIn } from '../../skills/pictures.ts';

/**
 * Moves the pictures among tool results into a user message, since the chat completions API takes none in a result.
 * If there were any, it returns the function that takes them out again.
 */
export function showPictures(results: ToolResultPart[], messages: ModelMessage[]): (() => void) | undefined {
  const shown = results.flatMap((result) => {
    const picture = result.output.type === 'text' && pictureIn(result.output.value);
    return picture ? [{ result, picture }] : [];
  });
  if (shown.length === 0) return undefined;
  const say = (value: string): void => shown.forEach(({ result }) => (result.output = { type: 'text', value }));
  say('The file is a picture, which follows.');
  const content = shown.map(({ picture: { data, mediaType } }): ImagePart => ({
    type: 'image',
    image: data,
    mediaType,
  }));
  messages.push({ role: 'user', content });
  return () => {
    say('The file is a picture, which cannot be shown to you.');
    messages.pop();
  };
}
