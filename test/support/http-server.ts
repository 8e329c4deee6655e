import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http';
import { text } from 'node:stream/consumers';

export interface Received {
  method: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
}

/** `hang` never answers, and `reset` drops the connection. */
export type Reply = { status?: number; headers?: OutgoingHttpHeaders; body?: string | Uint8Array } | 'hang' | 'reset';

export interface LocalServer {
  url: string;
  close(): Promise<void>;
}

/** An HTTP server on a free loopback port. */
export async function serve(answer: (request: Received) => Reply | Promise<Reply>): Promise<LocalServer> {
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const reply = await answer({ method, url: new URL(request.url, url), headers, body: await text(request) });
    if (reply === 'reset') request.socket.destroy();
    else if (reply !== 'hang') response.writeHead(reply.status ?? 200, reply.headers).end(reply.body);
  });
  // A client that tries only once must not meet an idle connection as it is closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}
