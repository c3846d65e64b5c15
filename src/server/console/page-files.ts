import type { Context } from 'hono';
import { sendFile } from '../web/replies.ts';

/** Trusted Types with no policy leave the page no way to turn a string into markup. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "font-src 'self'",
  // A skill's own pictures are fetched with the caller's token, and shown from memory.
  "img-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join('; ');

export async function sendPageFile(c: Context, name: string): Promise<Response> {
  const { default: files } = await import('#built/console');
  if (!Object.hasOwn(files, name)) return c.notFound();
  const response = sendFile(c, name, Buffer.from(files[name], 'base64'));
  response.headers.set('content-security-policy', POLICY);
  response.headers.set('referrer-policy', 'no-referrer');
  return response;
}
