import { read } from 'node:fs';
import type { Parts } from '../engine/machine.ts';
import { search } from '../engine/search.ts';
import type { Reply } from '../hosts/host.ts';
import { codeOf } from '../model/errors.ts';
import { LIMITS } from '../model/limits.ts';
import { messageOf } from '../model/text.ts';
import { redeemHandle } from '../state/credentials.ts';
import { deliver, tooLarge, tooSlow } from './output.ts';
import { refusal, respond, surroundingsOf } from './respond.ts';

// The installed hook. The policy compiler is too large to carry, and is loaded from the whole program beside it.

/** Not named `require`, so that the bundler leaves the file out. */
const load = require;

const parts: Parts = {
  assemblePolicy: (...args) => load('./interlock.cjs').assemblePolicy(...args),
  search,
};

export const answer = (input: Uint8Array, declared: string | undefined): Reply =>
  respond(input, surroundingsOf(declared), parts);

/** Prints a credential's value for the shell that holds its handle. */
export function redeem(handle: string): void {
  try {
    deliver({ stdout: redeemHandle(process.env.INTERLOCK_HOME ?? '', handle), code: 0 });
  } catch (error) {
    deliver({ stderr: `Interlock could not fill in a secret: ${messageOf(error)}.\n`, code: 2 });
    process.exitCode = 1;
  }
}

export function main(declared: string | undefined): void {
  const finish = (reply: Reply): void => {
    deliver(reply);
    // All is written. What `process.exit` does before it calls this takes a millisecond.
    (process as unknown as { reallyExit(code: number): never }).reallyExit(reply.code);
  };
  setTimeout(() => {
    deliver(refusal(tooSlow(), declared));
    // `process.exit` would wait for the pending read. The entry turns this death into exit 2.
    process.kill(process.pid, 'SIGKILL');
  }, LIMITS.stdinMs);

  const chunks: Buffer[] = [];
  let size = 0;
  const next = (): void => {
    read(0, Buffer.allocUnsafe(65_536), 0, 65_536, null, (error, count, buffer) => {
      if (codeOf(error) === 'EAGAIN') setTimeout(next, 1);
      else if (error) finish(refusal(error, declared));
      else if (count === 0) finish(answer(Buffer.concat(chunks), declared));
      else {
        size += count;
        chunks.push(buffer.subarray(0, count));
        if (size > LIMITS.payloadBytes) finish(refusal(tooLarge(), declared));
        else next();
      }
    });
  };
  next();
}
