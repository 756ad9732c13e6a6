import { randomUUID } from 'node:crypto';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { hasLocalOrigin, hasOwnHost, listenOnLoopback } from '../http/loopback.ts';
import { LIMITS } from '../model/limits.ts';
import { CODES } from './peer.ts';
import { Session, type Setup } from './session.ts';

interface Client {
  readonly transport: StreamableHTTPServerTransport;
  readonly session: Session;
  /** Its requests that are still open, and when the last one ended. */
  open: number;
  seen: number;
}

function refuse(response: ServerResponse, status: number, message: string): void {
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ jsonrpc: '2.0', id: null, error: { code: CODES.refused, message } }));
}

/** Serves Streamable HTTP on loopback until `stopped` settles. Each client session has its own servers and leak state. */
export async function serveHttp(setup: Setup, port: number, stopped: Promise<unknown>): Promise<void> {
  const clients = new Map<string, Client>();
  const idle = (ms: number): Client[] =>
    [...clients.values()]
      .filter(({ open, seen }) => open === 0 && Date.now() - seen >= ms)
      .sort((a, b) => a.seen - b.seen);

  function newClient(): Client {
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      maxRequestBodySize: LIMITS.mcpMessageBytes,
      onsessioninitialized: (id) => void clients.set(id, client),
    });
    const client = { transport, session: new Session(transport, setup), open: 0, seen: Date.now() };
    transport.onclose = () => {
      clients.delete(transport.sessionId ?? '');
      void client.session.close();
    };
    return client;
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!hasOwnHost(request) || !hasLocalOrigin(request))
      return refuse(response, 403, 'Only this machine may use the proxy.');
    if (!/^\/(mcp\/?)?(\?|$)/.test(request.url ?? '')) return refuse(response, 404, 'The endpoint is /mcp.');
    const id = request.headers['mcp-session-id'];
    // Most clients leave without ending their session.
    if (id === undefined && clients.size >= LIMITS.mcpSessions) await idle(0)[0]?.transport.close();
    if (id === undefined && clients.size >= LIMITS.mcpSessions)
      return refuse(response, 503, `There are already ${LIMITS.mcpSessions} sessions, which is the limit.`);
    const client = id === undefined ? newClient() : clients.get(String(id));
    if (!client) return refuse(response, 404, 'There is no such session. Start a new one.');
    client.open++;
    response.on('close', () => Object.assign(client, { open: client.open - 1, seen: Date.now() }));
    await client.transport.handleRequest(request, response);
  }

  const server = createServer((request, response) => handle(request, response).catch(() => response.destroy()));
  setup.site.notice(`Listening on ${await listenOnLoopback(server, port)}/mcp`);
  setInterval(() => {
    for (const { transport } of idle(LIMITS.mcpIdleMs)) void transport.close();
  }, 60_000).unref();
  await stopped;
  server.close();
  await Promise.all([...clients.values()].map(({ session }) => session.close()));
}
