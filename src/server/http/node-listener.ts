import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { type Monitor, Visit } from '../observe/monitor.ts';
import type { ServerRuntime } from '../runtime.ts';
import type { McpEndpoint } from './endpoint.ts';
import { errorResponse } from './error-response.ts';
import type { Guard } from './guard.ts';
import { type Post, serveNodePost } from './post.ts';

type Fetch = (request: Request) => Response | Promise<Response>;

/**
 * Serves MCP's POSTs on bare `node:http`, since building a web request and response costs more than answering. Every
 * other request goes to the app through `fetch`, and so does a POST that the app would refuse before sign-in.
 */
export function nodeListener(
  { access, catalog, onError }: ServerRuntime,
  endpoint: McpEndpoint,
  guard: Guard,
  monitor: Monitor,
  fetch: (request: Request, visit: Visit) => Promise<Response>,
): RequestListener {
  function serve(post: Post): void {
    try {
      endpoint.post(post);
    } catch (error) {
      onError(error);
      post.respond(errorResponse(400, 'The request could not be read.'));
    }
  }

  return (request, response) => {
    const { method, url, headers } = request;
    const visit = new Visit(request.socket.remoteAddress);
    const answerWith = (answer: Fetch) => void serveWeb(answer, request, response).catch(onError);
    if (method !== 'POST' || url !== '/mcp' || catalog?.isWaiting || guard.refusal(headers.host, headers.origin))
      return answerWith((web) => fetch(web, visit));

    const record = (status: number): void => monitor.answered(visit, status);
    const respond = (answer: Response): void => {
      record(answer.status);
      answerWith(() => answer);
    };
    const enter = (refusal: Response | undefined): void =>
      refusal ? respond(refusal) : serveNodePost(request, response, { visit, respond, onJson: record }, serve);
    const admitted = access.admit(visit, headers.authorization, headers.host ?? '');
    if (admitted instanceof Promise) admitted.then(enter, onError);
    else enter(admitted);
  };
}

export async function serveWeb(fetch: Fetch, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { getRequestListener } = await import('@hono/node-server');
  await getRequestListener((web) => fetch(web), { overrideGlobalObjects: false })(request, response);
}
