import { lstatSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { codeOf, Fault } from '../model/errors.ts';
import { makeFolder } from './files.ts';

/** A lock is held for milliseconds, so one this old belongs to a process that is stopped or elsewhere. */
const STALE_MS = 900;
const GIVE_UP_MS = 5_000;

export const sleep = (ms: number): void => void Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function isStale(path: string): boolean {
  try {
    return !isAlive(Number(readlinkSync(path))) || Math.abs(Date.now() - lstatSync(path).mtimeMs) > STALE_MS;
  } catch (error) {
    return codeOf(error) !== 'ENOENT';
  }
}

/** Takes a lock across processes, and gives the function that frees it. It is a link, which holds its owner's id from its first instant. */
export function lock(path: string): () => void {
  const end = Date.now() + GIVE_UP_MS;
  makeFolder(dirname(path));
  while (Date.now() < end) {
    try {
      symlinkSync(String(process.pid), path);
      return () => rmSync(path, { force: true });
    } catch (error) {
      if (codeOf(error) !== 'EEXIST') throw error;
      if (isStale(path)) rmSync(path, { force: true, recursive: true });
      else sleep(1 + Math.random() * 4);
    }
  }
  throw new Fault(`${path} stayed locked`);
}

export function locked<T>(path: string, work: () => T): T {
  const free = lock(path);
  try {
    return work();
  } finally {
    free();
  }
}
