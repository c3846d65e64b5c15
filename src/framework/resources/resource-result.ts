import {
  type InputRequiredResult,
  isInputRequiredResult,
  type ReadResourceResult,
  ResourceNotFoundError,
} from '@modelcontextprotocol/server';
import { isMapping } from '../../format/yaml.ts';
import { hasOnly, jsonOf } from '../json.ts';

type Contents = ReadResourceResult['contents'][number];

export function toResult(value: unknown, uri: string, mimeType?: string): ReadResourceResult | InputRequiredResult {
  if (value === undefined) throw new ResourceNotFoundError(uri);
  if (isInputRequiredResult(value)) return value;
  const complete = (part: Record<string, unknown>, usualType?: string): Contents => {
    const blob = part.blob instanceof Uint8Array ? Buffer.from(part.blob).toString('base64') : part.blob;
    const fallback = usualType ?? (blob === undefined ? 'text/plain' : 'application/octet-stream');
    return {
      uri,
      ...part,
      mimeType: part.mimeType ?? mimeType ?? fallback,
      ...(blob !== undefined && { blob }),
    } as Contents;
  };

  if (isResult(value)) return { ...value, contents: value.contents.map((part) => complete(part)) };
  if (typeof value === 'string') return { contents: [complete({ text: value })] };
  if (value instanceof Uint8Array) return { contents: [complete({ blob: value })] };
  if (value instanceof ArrayBuffer) return { contents: [complete({ blob: new Uint8Array(value) })] };
  if (isMapping(value) && ('text' in value || 'blob' in value) && hasOnly(value, ['uri', 'text', 'blob', 'mimeType']))
    return { contents: [complete(value)] };
  return { contents: [complete({ text: jsonOf(value, `The resource ${uri}`) }, 'application/json')] };
}

function isResult(value: unknown): value is ReadResourceResult {
  if (!isMapping(value) || !hasOnly(value, ['contents', '_meta', 'ttlMs', 'cacheScope'])) return false;
  return Array.isArray(value.contents) && value.contents.every(isMapping);
}
