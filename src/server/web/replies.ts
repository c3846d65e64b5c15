import { isUtf8 } from 'node:buffer';
import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { digestOf } from '../../catalog/digest.ts';
import { explain, SkillwayError } from '../../errors.ts';
import type { SkillView } from '../../skills/api.ts';
import { mediaTypeOf } from '../catalog/media-types.ts';
import { forCaller } from '../catalog/source-failures.ts';

export type WebEnv = { Variables: { view: SkillView } };

const HEADERS = {
  // What a caller sees can depend on who they are, and a skill can change at any moment.
  'cache-control': 'private, no-cache',
  // A skill may hold a page or an SVG image, which must not run as this site.
  'content-security-policy': "default-src 'none'; sandbox",
  'x-content-type-options': 'nosniff',
};

const STATUSES: Record<string, ContentfulStatusCode> = {
  'invalid-parameter': 400,
  'query-too-long': 400,
  'skill-not-found': 404,
  'file-not-found': 404,
  'file-too-large': 422,
  'skill-too-large': 422,
};

export function send(c: Context, body: Uint8Array | string, type: string): Response {
  const bytes = typeof body === 'string' ? Buffer.from(body) : body;
  const headers = {
    ...HEADERS,
    'content-type': type,
    'content-length': String(bytes.length),
    etag: `"${digestOf(bytes)}"`,
  };
  return c.body(bytes as Uint8Array<ArrayBuffer>, 200, headers);
}

export function sendJson(c: Context, value: unknown): Response {
  return send(c, JSON.stringify(value), 'application/json');
}

export function sendFile(c: Context, path: string, bytes: Uint8Array): Response {
  const isText = isUtf8(bytes) && !bytes.includes(0);
  const type = mediaTypeOf(path) ?? (isText ? 'text/plain' : 'application/octet-stream');
  return send(c, bytes, isText && type.startsWith('text/') ? `${type}; charset=utf-8` : type);
}

/** Any other coded failure is a source's. An error without a code is for the server's own handler. */
export function sendFailure(error: Error, c: Context): Response {
  if (!SkillwayError.is(error)) throw error;
  const shown = forCaller(error);
  return c.json({ error: { code: shown.code, message: explain(shown) } }, STATUSES[shown.code] ?? 503, HEADERS);
}
