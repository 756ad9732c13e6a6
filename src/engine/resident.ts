import { randomBytes, randomUUID } from 'node:crypto';
import type { Answer } from '../model/decision.ts';
import type { AgentName, Call } from '../model/event.ts';
import type { Entry } from '../model/receipt.ts';
import { messageOf, oneLine } from '../model/text.ts';
import { fingerprintsInMemory } from '../state/fingerprints.ts';
import { appendReceipt } from '../state/receipts.ts';
import { sessionInMemory } from '../state/sessions.ts';
import { beforeCall } from './calls.ts';
import { causeOf, refusalText } from './failure.ts';
import { type Judgement, judge } from './judge.ts';
import type { LiveSite } from './live-site.ts';
import { type Outcome, record, recordFailure } from './record.ts';
import { afterCall } from './results.ts';
import { type Keeping, type KnownSecrets, knownSecrets } from './secrets/known.ts';
import { type SessionWorld, withSession } from './session-world.ts';
import { settingOf, type World } from './world.ts';

/** How long the project's secret files are taken to be as they were. */
const RESCAN_MS = 250;
const MOST_STEPS = 8;

export interface Handing {
  readonly callId?: string;
  /** Whether an ask would reach a person. */
  readonly canAsk?: boolean;
  readonly granted?: () => boolean;
}

/** One agent session that lives in this process. It takes the hook's steps, and keeps what it learns in memory. */
export class Resident {
  readonly id = randomUUID();
  private readonly session = sessionInMemory();
  private readonly keeping: Keeping;
  private readonly steps: string[] = [];
  private known: { secrets: KnownSecrets; at: number } | undefined;

  constructor(
    readonly site: LiveSite,
    private readonly agent: AgentName,
  ) {
    this.keeping = { store: fingerprintsInMemory(), key: randomBytes(32), attempt: this.attempt };
  }

  private readonly attempt = (chore: () => void): void => {
    try {
      chore();
    } catch (error) {
      this.site.notice(`Its state cannot be written (${oneLine(messageOf(error))}). Run: interlock doctor`);
    }
  };

  private secretsIn(world: World): KnownSecrets {
    if (!this.known || Math.abs(world.now - this.known.at) > RESCAN_MS)
      this.known = { secrets: knownSecrets(settingOf(world), world.now, this.keeping), at: world.now };
    return this.known.secrets;
  }

  private world(isCall: boolean, granted?: () => boolean): SessionWorld {
    const world = Object.assign(this.site.world(isCall), { granted });
    return withSession(world, this.agent, this.session, () => this.secretsIn(world));
  }

  private announced(outcome: Outcome, answer: Answer): Outcome {
    for (const notice of answer.notices ?? []) this.site.notice(notice);
    return { ...outcome, answer };
  }

  /** What would be concluded. Nothing is counted or recorded. */
  consider(call: Call, granted?: () => boolean): Judgement {
    return judge(call, this.world(true, granted));
  }

  /** Decides on a call and records that. It never throws: a failure is a refusal. */
  before(call: Call, { callId, canAsk = false, granted }: Handing = {}): Outcome {
    try {
      const world = this.world(true, granted);
      const base = { host: this.agent, session: this.id, startDir: this.site.folder };
      const event = { ...base, phase: 'before', call, callId, canAsk, canRewrite: true } as const;
      const outcome = beforeCall(event, world, this.session, this.attempt);
      this.step(`call of ${call.tool}`);
      return this.announced(outcome, record(event, outcome, world));
    } catch (error) {
      recordFailure(this.site.machine.state, this.agent, causeOf(error));
      return { answer: { action: 'refuse', message: refusalText(error) } };
    }
  }

  /** Checks a result. One that cannot be checked is withheld. */
  after(call: Call, result: unknown, callId?: string): Outcome {
    try {
      const world = this.world(false);
      const base = { host: this.agent, session: this.id, startDir: this.site.folder };
      const event = { ...base, phase: 'after', call, callId, result } as const;
      const outcome = afterCall(event, world, this.session, world.known());
      return this.announced(outcome, record(event, outcome, world));
    } catch (error) {
      recordFailure(this.site.machine.state, this.agent, causeOf(error));
      const withheld = `[This result was withheld. Interlock could not check it: ${causeOf(error)}.]`;
      return { answer: { action: 'pass', message: withheld, withheld } };
    }
  }

  /** The secrets that the session knows. With `afresh`, no file is taken to be as it was a moment ago. */
  secrets(afresh = false): KnownSecrets {
    if (afresh) this.known = undefined;
    return this.world(false).known();
  }

  /** Adds to the session's latest steps, which are the timeline of a leak. */
  step(what: string): void {
    this.steps.push(`${new Date().toISOString().slice(11, 23)} ${oneLine(what, 80)}`);
    if (this.steps.length > MOST_STEPS) this.steps.shift();
  }

  get timeline(): string {
    return this.steps.join(', ');
  }

  /** Leaves a receipt for something that is not a call. */
  note(entry: Entry): void {
    const { state } = this.site.machine;
    this.attempt(() =>
      appendReceipt(state, { host: this.agent, session: this.id, policy: this.site.current().policy.hash, ...entry }),
    );
  }

  /** Records what the person answered when they were asked. */
  answered({ tool }: Call, callId: string | undefined, approved: boolean): void {
    this.note({ event: 'review', call: callId, tool: tool.slice(0, 200), action: approved ? 'approve' : 'reject' });
  }
}
