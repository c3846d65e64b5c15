import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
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

let files: Map<string, Buffer> | undefined;

function readBuiltFiles(): Map<string, Buffer> {
  const folder = join(dirname(createRequire(import.meta.url).resolve('#manifest')), 'dist/console');
  return new Map(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]));
}

export function sendPageFile(c: Context, name: string): Response | Promise<Response> {
  const bytes = (files ??= readBuiltFiles()).get(name);
  if (!bytes) return c.notFound();
  const response = sendFile(c, name, bytes);
  response.headers.set('content-security-policy', POLICY);
  response.headers.set('referrer-policy', 'no-referrer');
  return response;
}
