import { existsSync, readdirSync } from 'node:fs';
import type { Unpinned } from '../model/event.ts';
import { isRecord } from '../model/text.ts';
import { nameFor, readStore, writeStore } from './files.ts';
import { locked } from './lock.ts';
import { hashOf } from './signing.ts';

export interface Pin {
  readonly tool: string;
  /** The latest accepted definition. */
  readonly definition: unknown;
  /** Of each accepted one, so that two projects can run two versions of a server. */
  readonly hashes: readonly string[];
}

export interface Pending extends Unpinned {
  readonly tool: string;
  readonly hash: string;
}

export interface Grant {
  /** Without one, it covers the whole server. */
  readonly tool?: string;
  readonly until?: number;
  readonly uses?: number;
}

/** What the person has seen of one MCP server, and granted to it. */
export interface Pins {
  readonly server: string;
  /** Absent until its tools are first listed. */
  readonly pinned?: readonly Pin[];
  readonly pending: readonly Pending[];
  readonly grants: readonly Grant[];
}

const MOST_VERSIONS = 20;

export const pinsFile = (state: string, server: string): string => `${state}/pins/${nameFor(server)}.json`;

export const readPins = (state: string, server: string): Pins =>
  readStore<Pins>(pinsFile(state, server)) ?? { server, pending: [], grants: [] };

export const listPins = (state: string): Pins[] =>
  (existsSync(`${state}/pins`) ? readdirSync(`${state}/pins`).sort() : []).flatMap(
    (name) => (name.endsWith('.json') && readStore<Pins>(`${state}/pins/${name}`)) || [],
  );

export function changePins(state: string, server: string, change: (pins: Pins) => Pins): Pins {
  return locked(`${pinsFile(state, server)}.lock`, () => {
    const before = readPins(state, server);
    const after = change(before);
    if (after !== before) writeStore(pinsFile(state, server), after);
    return after;
  });
}

/** With keys in order, so that the same definition always reads and hashes the same. */
export const spellDefinition = (definition: unknown): string =>
  JSON.stringify(
    definition,
    (_key, value) =>
      isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
    2,
  );

export const hashOfDefinition = (definition: unknown): string => hashOf(spellDefinition(definition));

/** Pins exactly these definitions, whatever the server has offered since they were shown. */
export function accepting(pins: Pins, accepted: readonly Omit<Pending, 'status'>[]): Pins {
  const pinned = new Map(pins.pinned?.map((pin) => [pin.tool, pin]));
  for (const { tool, hash, definition } of accepted)
    pinned.set(tool, { tool, definition, hashes: [...(pinned.get(tool)?.hashes ?? []), hash].slice(-MOST_VERSIONS) });
  const pending = pins.pending.filter(({ tool, hash }) => !pinned.get(tool)?.hashes.includes(hash));
  return { ...pins, pinned: [...pinned.values()], pending };
}

export const isLive = ({ until = Number.POSITIVE_INFINITY, uses = 1 }: Grant, now: number): boolean =>
  until > now && uses > 0;

export const covers = (grant: Grant, tool: string): boolean => grant.tool === undefined || grant.tool === tool;
