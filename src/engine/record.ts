import type { Answer, Match } from '../model/decision.ts';
import { Fault } from '../model/errors.ts';
import type { Arguments, Event } from '../model/event.ts';
import type { Intent } from '../model/intent.ts';
import type { Entry } from '../model/receipt.ts';
import { messageOf, oneLine } from '../model/text.ts';
import type { Verdict } from '../model/verdict.ts';
import { appendReceipt } from '../state/receipts.ts';
import { keyedDigest } from '../state/signing.ts';
import { redactSource } from './redaction.ts';
import type { SessionWorld } from './session-world.ts';

/** An answer, and the decision behind it. Without a decision there is nothing to record. */
export interface Outcome {
  readonly answer: Answer;
  readonly decision?: {
    readonly verdict: Verdict;
    readonly matches: readonly Match[];
    readonly intents: readonly Intent[];
    readonly rewritten?: Arguments;
  };
  readonly review?: string;
  /** Where the answer's own action does not say it. */
  readonly action?: string;
}

const MOST_LISTED = 20;

const unique = <T>(items: readonly T[]): T[] => [...new Set(items)].slice(0, MOST_LISTED);

/** Ids and names come from outside, and a receipt has to stay small. */
const bounded = (text: string | undefined): string | undefined => text?.slice(0, 200) || undefined;

function entryFor(
  event: Event,
  { answer, review, action = answer.action }: Outcome,
  { verdict, matches, intents }: NonNullable<Outcome['decision']>,
  world: SessionWorld,
  folder: string,
): Entry {
  const call = 'call' in event ? event.call : undefined;
  const { policy, now } = world;
  const idle = [
    ...new Map(
      matches.filter(({ standing }) => standing !== 'enforced').map((match) => [match.rule.id, match]),
    ).values(),
  ];
  const findings = intents.filter(({ finding }) => finding).slice(0, MOST_LISTED);
  // A call that carries a secret is not quoted: the secret may be in it in any encoding.
  const [subject] = [
    ...findings.filter(({ finding }) => finding === 'EXFIL' || finding === 'COMMITTED').map(({ detail }) => detail),
    matches[0]?.intent.source,
  ];
  return {
    event: event.phase === 'before' ? 'call' : event.phase === 'after' ? 'result' : 'config',
    host: event.host,
    session: bounded(event.session),
    scope: bounded(world.scope),
    call: bounded('callId' in event ? event.callId : undefined),
    tool: bounded(call?.tool),
    args: call && keyedDigest(folder, JSON.stringify(call.args)),
    intents: unique(intents.map(({ kind }) => kind)).filter((kind) => kind !== 'call' && kind !== 'finding'),
    rules: unique(matches.filter(({ standing }) => standing === 'enforced').map(({ rule }) => rule.id)),
    waived:
      idle.length > 0
        ? idle
            .slice(0, MOST_LISTED)
            .map(({ rule, standing }) => ({ rule: rule.id, verdict: rule.verdict, by: standing }))
        : undefined,
    verdict,
    action,
    review,
    policy: policy.hash,
    ms: Date.now() - now,
    evidence:
      findings.length > 0
        ? findings.map(({ finding = '', detail = '' }) => ({ finding, detail: oneLine(detail, 800) }))
        : undefined,
    summary: subject && policy.receipts.summary ? oneLine(redactSource(subject.slice(0, 4000), world)) : undefined,
  };
}

/** Leaves the receipt for a decision. When it cannot, the person hears of it on every call, and policy says whether the call may run. */
export function record(event: Event, outcome: Outcome, world: SessionWorld): Answer {
  const { answer, decision } = outcome;
  try {
    const folder = world.ledger?.folder ?? world.places.state;
    if (!folder && world.policy.receipts.required) throw new Fault('receipts are switched off');
    if (!decision || !folder) return answer;
    const entry = entryFor(event, outcome, decision, world, folder);
    world.ledger?.hear?.(entry);
    appendReceipt(folder, entry);
    return answer;
  } catch (error) {
    const cause = oneLine(messageOf(error));
    const notices = [`No receipt could be written for this call (${cause}). Run: interlock doctor`];
    if (!world.policy.receipts.required || event.phase !== 'before' || answer.action === 'refuse')
      return { ...answer, notices };
    return {
      action: 'refuse',
      notices,
      message: `Interlock refused this call, because policy requires a receipt and none could be written: ${cause}.\nInstead: Ask the person to run \`interlock doctor\`.`,
    };
  }
}

/** A refusal that came from Interlock's own failure. The cause may be the very thing that keeps this from being written. */
export function recordFailure(state: string, host: string | undefined, cause: string): void {
  try {
    appendReceipt(state, { event: 'failure', host, verdict: 'deny', action: 'refuse', summary: cause });
  } catch {
    // The refusal itself already tells the person to run doctor.
  }
}
