import type { HostName } from '../model/event.ts';
import { readCredential } from '../state/credentials.ts';
import type { Session } from '../state/sessions.ts';
import { keyedDigest } from '../state/signing.ts';
import { keepingFor } from './secrets/keeping.ts';
import { type Keeping, type KnownSecrets, knownSecrets } from './secrets/known.ts';
import { settingOf, type World } from './world.ts';

export type Attempt = Keeping['attempt'];

export type SessionWorld = World & Required<Pick<World, 'known'>>;

/** A world with what one agent session has seen. Nothing is read until it is needed. */
export function inSession(world: World, agent: HostName, session: Session, attempt: Attempt): SessionWorld {
  const { state } = world.places;
  let known: KnownSecrets | undefined;
  return {
    ...world,
    agent,
    known: () => (known ??= knownSecrets(settingOf(world), world.now, keepingFor(state, session.id, attempt))),
    flows: () => session.data,
    credential: (id) => readCredential(state, id),
    digest: (value) => keyedDigest(state, value).slice(0, 12),
  };
}
