import { resolve } from 'node:path';
import { assemblePolicy } from '../engine/assemble.ts';
import { LiveSite } from '../engine/live-site.ts';
import { thisMachine } from '../engine/machine.ts';
import { Resident } from '../engine/resident.ts';
import { search } from '../engine/search.ts';
import type { Ledger } from '../engine/world.ts';
import { isRecord, oneLine, visible } from '../model/text.ts';
import { didYouMean } from '../policy/suggest.ts';
import type * as api from './api.d.ts';
import { gapsIn } from './assurance.ts';
import { Blocked } from './blocked.ts';
import { type Checking, checkCall, checkResult } from './checks.ts';
import { ownPolicy, type PolicyOf, rootPolicy, scopedPolicy } from './rules.ts';
import { asArguments } from './values.ts';

const MOST_SCOPE_DEPTH = 32;

/** A misspelt `policy` would leave a guard quietly weaker than its author thinks. */
function checkKeys(options: object, known: readonly string[]): void {
  if (!isRecord(options)) throw new TypeError("Options are an object, such as { policy: 'policy.yaml' }.");
  const strange = Object.keys(options).find((key) => !known.includes(key));
  if (strange) throw new TypeError(`There is no option "${strange}" here.${didYouMean(strange, known)}`);
}

interface Place extends Checking {
  readonly policy: PolicyOf;
  readonly ledger: Ledger;
  /** Throws once it, or a scope above it, is closed. */
  mustBeOpen(): void;
}

let calls = 0;

function wrapped<P extends unknown[], R>(
  place: Place,
  tool: string,
  fn: (...params: P) => R,
  observes: boolean,
): (...params: P) => Promise<Awaited<R>> {
  return async function (this: unknown, ...given): Promise<Awaited<R>> {
    place.mustBeOpen();
    const { args, params } = asArguments(given);
    const call = { tool, args, id: String(++calls) };
    const decision = await checkCall(place, call, observes);
    if (!decision.allowed && !observes) throw new Blocked(decision);
    const checked = <T>(result: T): T => {
      const outcome = checkResult(place, call, result, observes);
      if (outcome.allowed) return outcome.result;
      if (observes) return result;
      throw new Blocked(outcome);
    };
    let result: Awaited<R>;
    try {
      result = await fn.apply(this, params(decision.args) as P);
    } catch (error) {
      // A model is usually shown what a tool throws.
      if (!(error instanceof Error)) throw checked(error);
      const message = checked(error.message);
      if (message === error.message) throw error;
      const stack = error.stack?.replace(error.message, () => message);
      throw Object.defineProperties(error, {
        message: { value: message, configurable: true },
        stack: { value: stack, configurable: true },
      });
    }
    return checked(result);
  };
}

function guardAt(place: Place): api.Guard {
  const { resident, ledger } = place;
  const scopes = new Map<string, api.Scope>();
  const unknown = (name: string): Blocked =>
    new Blocked({ message: `Interlock refused this call: there is no scope "${oneLine(name, 100)}".` });

  function newScope(name: string, options: api.ScopeOptions): api.Scope {
    checkKeys(options, ['policy', 'rules']);
    if (!/^[^/:\p{C}]{1,100}$/u.test(name))
      throw new TypeError("A scope's name is 1 to 100 characters, with no / or : among them.");
    if (scopes.has(name))
      throw new TypeError(`There is already a scope "${name}". Find it with scope(name), or close it first.`);
    const scope = place.scope === undefined ? name : `${place.scope}/${name}`;
    if (scope.split('/').length > MOST_SCOPE_DEPTH)
      throw new RangeError(`Scopes nest ${MOST_SCOPE_DEPTH} deep at most.`);
    const policy = scopedPolicy(resident.site, place.policy, scope, options);
    const mustBeOpen = (): void => {
      place.mustBeOpen();
      if (scopes.get(name) !== made) throw unknown(scope);
    };
    const own = new Resident(resident.site, 'library', { policy, ledger, within: { above: resident, scope } });
    const made: api.Scope = {
      ...guardAt({ ...place, resident: own, policy, scope, mustBeOpen }),
      close: () => void (scopes.get(name) === made && scopes.delete(name)),
    };
    scopes.set(name, made);
    return made;
  }

  return {
    wrap: (tool, fn) => wrapped(place, tool, fn, false),
    monitor: (tool, fn) => wrapped(place, tool, fn, true),
    async checkCall(call) {
      place.mustBeOpen();
      return checkCall(place, call);
    },
    async checkResult(call, result) {
      place.mustBeOpen();
      return checkResult(place, call, result);
    },
    scope(name, options) {
      place.mustBeOpen();
      const scope = options ? newScope(name, options) : scopes.get(name);
      if (!scope) throw unknown(String(name));
      return scope;
    },
    require() {
      place.mustBeOpen();
      const gaps = gapsIn(resident, ledger.folder);
      if (gaps.length > 0) throw new Error(`Interlock's protection is not on: ${gaps.join('; ')}.`);
    },
  };
}

/** For the sidecar, which counts receipts and must hand no stored credential to its callers. */
export interface Serving extends Pick<Ledger, 'hear'> {
  readonly fills: boolean;
}

export function openGuard(options: api.GuardOptions, { hear, fills }: Serving): { guard: api.Guard; site: LiveSite } {
  checkKeys(options, ['policy', 'rules', 'approver', 'receipts', 'project', 'onNotice']);
  const {
    approver,
    receipts,
    project = '.',
    onNotice = (text: string) => console.error(`interlock: ${visible(text)}`),
  } = options;
  const machine = thisMachine(process.env, { assemblePolicy, search });
  const site = new LiveSite(machine, resolve(project), onNotice, { own: ownPolicy(options.policy), missingMs: 500 });
  const policy = rootPolicy(site, options);
  const ledger = { folder: receipts && resolve(receipts), hear };
  policy(true);
  const resident = new Resident(site, 'library', { policy, ledger });
  return { site, guard: guardAt({ resident, policy, ledger, approver, fills, mustBeOpen: () => {} }) };
}
