import type { Exception, Leave } from '../model/source.ts';
import { readStore, readStoreIfSound, writeStore } from './files.ts';
import { locked } from './lock.ts';

export const leaveFile = (state: string): string => `${state}/exceptions.json`;

const current = ({ pausedUntil = 0, exceptions = [] }: Partial<Leave> = {}, now: number): Leave => ({
  ...(pausedUntil > now && { pausedUntil }),
  exceptions: exceptions.filter(({ until }: Exception) => until === undefined || until > now),
});

/** A damaged file excepts nothing. */
export const readLeave = (state: string, now: number): Leave => current(readStoreIfSound<Leave>(leaveFile(state)), now);

export function changeLeave(state: string, change: (leave: Leave) => Leave): void {
  const path = leaveFile(state);
  locked(`${path}.lock`, () => writeStore(path, change(current(readStore<Leave>(path), Date.now()))));
}
