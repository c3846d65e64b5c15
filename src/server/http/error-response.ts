import { formatBytes, limits } from '../../limits.ts';

export function errorResponse(status: number, message: string, code: number = -32_000): Response {
  return Response.json({ jsonrpc: '2.0', error: { code, message }, id: null }, { status });
}

export const bodyTooLarge = (): Response =>
  errorResponse(413, `A request body may hold at most ${formatBytes(limits.httpBodyBytes)}.`);
