import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage } from '@modelcontextprotocol/sdk/types.js';
import { Fault } from '../model/errors.ts';
import { LIMITS, megabytes } from '../model/limits.ts';
import { overStreams } from './links.ts';
import { CODES } from './peer.ts';
import { Session, type Setup } from './session.ts';

/** Requests that were piped in before the end of input get this long to be answered. */
const DRAIN_MS = 1_500;

/** Serves one client on stdin and stdout, until it goes or `stopped` settles. */
export async function serveStdio(setup: Setup, stopped: Promise<unknown>): Promise<void> {
  const transport = overStreams(process.stdin, process.stdout);
  const session = new Session(transport, setup);
  const error = { code: CODES.parse, message: 'That line is not a JSON-RPC message.' };
  transport.onerror = () => void transport.send({ jsonrpc: '2.0', error } as JSONRPCMessage);
  const ended = new Promise((done, fail) => {
    process.stdin.on('end', done);
    transport.onclose = () =>
      fail(new Fault(`the client sent a message of more than ${megabytes(LIMITS.mcpMessageBytes)}`));
  }).then(async () => {
    for (const end = Date.now() + DRAIN_MS; session.client.isServing && Date.now() < end; ) await sleep(10);
  });
  await transport.start();
  await Promise.race([ended, stopped]).finally(() => session.close());
}
