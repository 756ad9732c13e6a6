import { excerptOf, findIn, oddWordsOf } from '../../analysis/content/excerpt.ts';
import { findSecrets } from '../../analysis/content/fields.ts';
import { type Found, looksRandom } from '../../analysis/content/formats.ts';
import { ifSeen } from '../../analysis/files/disk.ts';
import type { Setting } from '../../analysis/scope.ts';
import type { Call } from '../../model/event.ts';
import type { Intent } from '../../model/intent.ts';
import { shortPath } from '../../model/paths.ts';
import type { Session } from '../../state/sessions.ts';
import { type KnownSecrets, lessonsIn } from './known.ts';

export interface Reading {
  readonly call: Call;
  readonly setting: Setting;
  readonly known: KnownSecrets;
  readonly session: Session;
  /** What the call did. Working that out again takes time, so it is done only when a result holds something. */
  intents(): readonly Intent[];
}

/** The rest of a secret with which the result before this one broke off. */
function continuation(text: string, label: string): Found[] {
  const pattern =
    label === 'private key'
      ? /^[\s\d→]*(?:[A-Za-z0-9+/=]{40,}[\s\d→]*)+(?:[A-Za-z0-9+/=]+(?=[\s\d→]*-----END))?/
      : /^\s*[\w-]{8,}(?=\s|$)/;
  const [run = ''] = pattern.exec(text.slice(0, 20_000)) ?? [];
  const value = run.trim();
  return looksRandom(value) && value !== ''
    ? [{ start: run.indexOf(value), end: run.indexOf(value) + value.length, label }]
    : [];
}

export function originOf({ call, setting, intents }: Reading): string {
  const [read, ...others] = intents().filter(({ kind, shown, path }) => kind === 'read' && shown && path);
  const program = intents().find(({ action }) => action === 'program')?.commands[0]?.program;
  return read?.path && others.length === 0
    ? shortPath(read.path, setting.places)
    : `the output of ${program ?? call.tool}`;
}

/** Learns the secrets in the texts of a result, and gives for each text the ones that the model must not see. */
export function secretsInResult(texts: readonly string[], reading: Reading): Map<string, Found[]> {
  const { call, setting, known, session, intents } = reading;
  const { cut } = session.data;
  const input = JSON.stringify(call.args);
  const found = texts.map(
    (text) => [text, [...(cut ? continuation(text, cut) : []), ...findIn(excerptOf(text), findSecrets)]] as const,
  );
  const values = found.flatMap(([text, all]) =>
    all.map(({ start, end }) => text.slice(start, end).split('\n')[0] ?? ''),
  );
  const repository =
    values.length > 0 && setting.places.project ? setting.facts.git.repository(setting.places.project) : undefined;
  const fixtures = (repository && ifSeen(() => setting.facts.git.fixtures(repository, values))) || [];
  const connections = values.length > 0 ? intents().filter(({ kind }) => kind === 'network') : [];
  const hosts = connections.flatMap(({ host }) => host ?? []);

  const hidden = new Map<string, Found[]>();
  for (const [text, all] of found) {
    const real = all.filter(({ start, end, transient }) => {
      const [value = ''] = text.slice(start, end).split('\n');
      // A session token from a server on this machine is what the agent is there to test with.
      const isLocal = transient && connections.length > 0 && !connections.some(({ remote }) => remote);
      return !fixtures.includes(value) && !isLocal && !input.includes(value);
    });
    if (real.length > 0)
      known.learn(
        lessonsIn(text, real, originOf(reading)).map((lesson) => ({
          ...lesson,
          hosts: [...(lesson.hosts ?? []), ...hosts],
        })),
      );
    const remembered = findIn(oddWordsOf(text), (part) => known.placesIn(part)).filter(
      ({ start, end, label }) =>
        label === 'stored credential' ||
        (!input.includes(text.slice(start, end)) && !fixtures.some((each) => each.includes(text.slice(start, end)))),
    );
    hidden.set(text, [...real, ...remembered]);
  }
  const broken = [...hidden.values()].flat().find((each) => each.cut)?.label;
  if (broken !== cut) known.keeping?.attempt(() => session.change((data) => Object.assign(data, { cut: broken })));
  return hidden;
}
