import type { HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import type { Place } from './place.ts';
import type { Follower } from './receipts/follower.ts';

export type Env = { Bindings: HttpBindings; Variables: { unlocked: boolean } };

/** What the routes work with. */
export interface Shown {
  readonly place: Place;
  readonly log: Follower;
}

export const routes = (): Hono<Env> => new Hono<Env>();
