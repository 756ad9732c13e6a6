import { childOf } from '../../model/paths.ts';
import { isKnown } from '../../model/text.ts';
import { canonicalHost, isLoopback, parseAddress, UNKNOWN_HOST } from '../network.ts';
import { type Database, isTestName } from '../sql/effects.ts';
import type { Run } from './run.ts';

/** A variable's value, also when it only stands in the `.env` beside the command. It is used for its host alone. */
export function configured(run: Run, name: string): string | undefined {
  const set = run.variable(name);
  const given = set && run.frame.analysis.holes.fill(set);
  if (given !== undefined && isKnown(given)) return given;
  if (given !== undefined && given !== run.frame.analysis.inherited(name)) return given;
  const text = run.frame.machine ? undefined : run.frame.analysis.disk.text(childOf(run.frame.cwd, '.env'));
  return new RegExp(`^\\s*(?:export\\s+)?${name}\\s*=\\s*["']?([^"'\\s]+)`, 'm').exec(text ?? '')?.[1];
}

function resolved(run: Run, word: string | undefined): string | undefined {
  const [origin] = run.frame.analysis.holes.whole(word ?? '')?.origins ?? [];
  return (
    (origin?.kind === 'variable' && /^\w+$/.test(origin.name) && (origin.value ?? configured(run, origin.name))) || word
  );
}

/** Which database a client talks to. `target` is a name, a URL or a connection string. One that is not known counts as remote. */
export function databaseOf(run: Run, givenHost: string | undefined, givenTarget: string | undefined): Database {
  const target = resolved(run, givenTarget) ?? '';
  const isUrl = /^[\w+:]+:\/\//.test(target);
  const inUrl =
    isUrl && !/^[\w+:]+:\/\/(\/|$)|^(file|sqlite)/.test(target)
      ? parseAddress(target.replace(/^[\w+:]+:/, 'http:')).host
      : undefined;
  const named =
    inUrl ??
    /(?:^|[\s?&])host=([^\s&]+)/.exec(target)?.[1] ??
    resolved(run, givenHost) ??
    (isKnown(target) || isUrl ? undefined : target);
  const host =
    named === undefined || named.startsWith('/') ? undefined : isKnown(named) ? canonicalHost(named) : UNKNOWN_HOST;
  const { machine } = run.frame;
  const remote = (host !== undefined && !isLoopback(host)) || Boolean(machine?.remote);
  const database = isUrl
    ? (/^[^?]*\/([^/?]*)/.exec(target.replace('://', ':'))?.[1] ?? '')
    : target.includes('=')
      ? ''
      : target;
  const place =
    host && host !== UNKNOWN_HOST && remote
      ? `on ${host}`
      : machine
        ? `on ${machine.name}`
        : remote
          ? 'on a host that is not known'
          : 'on this machine';
  return { remote, host, name: `the database ${place}`, scratch: !remote && isTestName(database) };
}
