import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { codeOf } from '../model/errors.ts';
import { LIMITS, megabytes } from '../model/limits.ts';
import type { Child } from '../sandbox/child.ts';
import type { Server } from './servers.ts';

/** The way to one server. */
export interface Link {
  readonly transport: Transport;
  /** Is told of each whole message. */
  heard?(): void;
  close(): Promise<void>;
}

/** `lost` is given the cause, as the end of a sentence about the server. */
export type OpenLink = (server: Server, lost: (cause: string) => void) => Promise<Link>;

const TOO_LARGE = `sent a message of more than ${megabytes(LIMITS.mcpMessageBytes)}`;

/** The SDK's framing of messages as lines, which is the same in both directions. */
export function overStreams(input: Readable, output: Writable): Transport {
  output.setMaxListeners(0).on('error', () => {});
  return new StdioServerTransport(input, output, { maxBufferSize: LIMITS.mcpMessageBytes });
}

export function linkToChild(child: Child, lost: (cause: string) => void): Link {
  const { stdin, stdout } = child.process as ChildProcessWithoutNullStreams;
  const transport = overStreams(stdout, stdin);
  transport.onclose = () => lost(TOO_LARGE);
  // What it wrote last may still be on its way, and a grandchild may keep the pipe open for ever.
  void child.ended.then(({ cause }) => setTimeout(lost, 50, cause));
  return {
    transport,
    async close() {
      await transport.close();
      stdin.end();
      await child.end();
      stdout.destroy();
    },
  };
}

export function linkToUrl(url: URL, headers: Readonly<Record<string, string>>, lost: (cause: string) => void): Link {
  let unread = 0;
  const counted = (): TransformStream<Uint8Array, Uint8Array> =>
    new TransformStream({
      transform(chunk, controller) {
        unread += chunk.length;
        if (unread > LIMITS.mcpMessageBytes * 2) lost(TOO_LARGE);
        else controller.enqueue(chunk);
      },
    });
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    // Node's fetch leaves a listener on the signal for each request, and the SDK has one signal for the whole session.
    async fetch(target, init) {
      const response = await fetch(target, init?.method === 'POST' ? { ...init, signal: null } : init).catch(
        (error) => {
          if (init?.method === 'POST') lost(`cannot be reached (${codeOf(error.cause) ?? 'no answer'})`);
          throw error;
        },
      );
      if (response.status === 404 && transport.sessionId && init?.method === 'POST') lost('has ended the session');
      return response.ok && response.body ? new Response(response.body.pipeThrough(counted()), response) : response;
    },
  });
  return {
    transport,
    heard() {
      unread = 0;
    },
    async close() {
      await Promise.race([transport.terminateSession().catch(() => {}), new Promise((done) => setTimeout(done, 500))]);
      await transport.close();
    },
  };
}
