import { vi } from 'vitest';
import { ROOT } from './machine.js';

/** The built library. It is loaded by Node itself, as a program would. */
export const library = (await import('node:module')).createRequire(import.meta.url)(`${ROOT}dist/index.cjs`);

/** A guard in this process, whose home and project are a scratch machine's. */
export async function guardOn(machine, options = {}) {
  vi.stubEnv('HOME', machine.home);
  vi.stubEnv('INTERLOCK_HOME', machine.state);
  const notices = [];
  const guard = await library.createGuard({
    project: machine.project,
    onNotice: (text) => notices.push(text),
    ...options,
  });
  vi.unstubAllEnvs();
  return Object.assign(guard, { notices });
}

export const refusal = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );
