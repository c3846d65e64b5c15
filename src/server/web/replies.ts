import { isUtf8 } from 'node:buffer';
import type { Context } from 'hono';
import type { ContentfulStatusCode } from 'hono/utils/http-status';
import { digestOf } from '../../catalog/digest.ts';
import { explain, SkillwayError } from '../../errors.ts';
import { Pace } from '../../pace.ts';
import type { SkillView } from '../../skills/api.ts';
import { mediaTypeOf } from '../../catalog/media-types.ts';
import { forCaller } from '../catalog/source-failures.ts';
import { LongBody } from './long-body.ts';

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

function headersOf(type: string, length: number, digest: string): Record<string, string> {
  return { ...HEADERS, 'content-type': type, 'content-length': String(length), etag: `"${digest}"` };
}

function send(c: Context, bytes: Uint8Array, type: string): Response {
  return c.body(bytes as Uint8Array<ArrayBuffer>, 200, headersOf(type, bytes.length, digestOf(bytes)));
}

/** For a body that grows with the catalog or with a skill. `produce` shares the thread by `pace`. */
export async function sendLong(
  c: Context,
  type: string,
  produce: (write: LongBody['write'], pace: Pace) => Promise<void>,
): Promise<Response> {
  const body = new LongBody();
  await produce(body.write, new Pace(c.req.raw.signal));
  const { stream, length, digest } = body.end();
  return c.body(stream, 200, headersOf(type, length, digest));
}

/** Each step is slow for a few megabytes, so other requests may go between them. `pace` counts the work so far. */
export async function sendJson(c: Context, value: unknown, pace = new Pace()): Promise<Response> {
  if (pace.due) await pace.rest();
  const json = JSON.stringify(value);
  if (pace.due) await pace.rest();
  const bytes = Buffer.from(json);
  if (pace.due) await pace.rest();
  return send(c, bytes, 'application/json');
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
