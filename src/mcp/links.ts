import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { codeOf } from '../model/errors.ts';
import { LIMITS, megabytes } from '../model/limits.ts';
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

/** It ends a process group once its stdin closes, as that does even when the proxy is killed outright. */
const REAPER = 'read _; for s in 0 TERM 0 0 KILL; do kill -s $s -- "-$0" || exit; sleep 0.2; done';

export function linkToChild(child: ChildProcessByStdio<Writable, Readable, null>, lost: (cause: string) => void): Link {
  const reaper = child.pid
    ? spawn('/bin/sh', ['-c', REAPER, String(child.pid)], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] })
    : undefined;
  reaper?.on('error', () => {}).stdin.on('error', () => {});
  const reaped = new Promise((done) => (reaper ? reaper.on('close', done) : done(0)));
  const transport = overStreams(child.stdout, child.stdin);
  transport.onclose = () => lost(TOO_LARGE);
  child.on('error', (error) =>
    lost(`could not be started (${child.spawnfile}: ${codeOf(error) === 'ENOENT' ? 'not found' : codeOf(error)})`),
  );
  // What it wrote last may still be on its way, and a grandchild may keep the pipe open for ever.
  child.on('exit', (code, signal) =>
    setTimeout(lost, 50, signal ? `was ended by ${signal}` : `exited with code ${code}`),
  );
  return {
    transport,
    async close() {
      await transport.close();
      child.stdin.end();
      reaper?.stdin.end();
      await reaped;
      child.stdout.destroy();
    },
  };
}

function linkToUrl(url: URL, headers: Readonly<Record<string, string>>, lost: (cause: string) => void): Link {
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

export const openLink: OpenLink = async (server, lost) => {
  if ('url' in server) return linkToUrl(server.url, server.headers, lost);
  const [program = '', ...args] = server.argv;
  const options = { cwd: server.cwd, env: { ...process.env, ...server.env }, detached: true };
  return linkToChild(spawn(program, args, { ...options, stdio: ['pipe', 'pipe', 'inherit'] }), lost);
};
