import { Script } from 'node:vm';
import { causeOf, refusalText } from '../engine/failure.ts';
import { handle } from '../engine/handle.ts';
import { type Parts, stateFolder, thisMachine } from '../engine/machine.ts';
import { recordFailure } from '../engine/record.ts';
import type { Reply, Surroundings } from '../hosts/host.ts';
import { hostOf, parsePayload } from '../hosts/payload.ts';
import type { Arguments } from '../model/event.ts';
import { LIMITS } from '../model/limits.ts';
import { requiredText } from '../model/tools.ts';

const noteFailure = (error: unknown, host: string | undefined): void =>
  recordFailure(stateFolder(process.env), host, causeOf(error));

/** For a failure before the event is known. Exit 2 with text on stderr is the one refusal that every host honours. */
export function refusal(error: unknown, declared: string | undefined): Reply {
  const message = refusalText(error);
  noteFailure(error, declared);
  const eventName = declared === 'cursor' ? 'preToolUse' : 'PreToolUse';
  return {
    stdout: hostOf({}, declared).reply({ action: 'refuse', message }, eventName, {}).stdout,
    stderr: `${message}\n`,
    code: 2,
  };
}

/** No timer fires while synchronous code runs, but V8 can end a script that is past its time. */
function withDeadline<T>(work: () => T): T {
  const key = Symbol.for('interlock.work');
  Reflect.set(globalThis, key, work);
  try {
    return new Script("globalThis[Symbol.for('interlock.work')]()").runInThisContext({ timeout: LIMITS.deadlineMs });
  } finally {
    Reflect.deleteProperty(globalThis, key);
  }
}

export function surroundingsOf(declared: string | undefined): Surroundings {
  try {
    return { env: process.env, cwd: process.cwd(), declared };
  } catch {
    return { env: process.env, cwd: undefined, declared };
  }
}

/** One payload in, one reply out. It never throws. */
export function respond(input: Uint8Array, surroundings: Surroundings, parts: Parts): Reply {
  let payload: Arguments;
  let eventName: string;
  try {
    payload = parsePayload(input);
    eventName = requiredText(payload, 'hook_event_name');
  } catch (error) {
    return refusal(error, surroundings.declared);
  }
  const host = hostOf(payload, surroundings.declared);
  const phase = host.phaseOf(eventName);
  try {
    const answer =
      phase === 'other'
        ? ({ action: 'pass' } as const)
        : withDeadline(() => handle(host.read(payload, eventName, surroundings), thisMachine(surroundings.env, parts)));
    return host.reply(answer, eventName, payload);
  } catch (error) {
    if (phase === 'before' || phase === 'config-change') {
      noteFailure(error, host.name);
      return host.reply({ action: 'refuse', message: refusalText(error) }, eventName, payload);
    }
    return host.reply(
      { action: 'pass', notices: [`Interlock failed on ${eventName}: ${causeOf(error)}. Run: interlock doctor`] },
      eventName,
      payload,
    );
  }
}
