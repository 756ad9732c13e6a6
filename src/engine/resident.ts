import { randomBytes, randomUUID } from 'node:crypto';
import type { Answer } from '../model/decision.ts';
import type { AgentName, Call } from '../model/event.ts';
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

  private world(granted?: () => boolean): SessionWorld {
    const world = { ...this.site.world(), granted };
    return withSession(world, this.agent, this.session, () => this.secretsIn(world));
  }

  private announced(outcome: Outcome, answer: Answer): Outcome {
    for (const notice of answer.notices ?? []) this.site.notice(notice);
    return { ...outcome, answer };
  }

  /** What would be concluded. Nothing is counted or recorded. */
  consider(call: Call, granted?: () => boolean): Judgement {
    return judge(call, this.world(granted));
  }

  /** Decides on a call and records that. It never throws: a failure is a refusal. */
  before(call: Call, { callId, canAsk = false, granted }: Handing = {}): Outcome {
    try {
      const world = this.world(granted);
      const base = { host: this.agent, session: this.id, startDir: this.site.folder };
      const event = { ...base, phase: 'before', call, callId, canAsk, canRewrite: true } as const;
      const outcome = beforeCall(event, world, this.session, this.attempt);
      return this.announced(outcome, record(event, outcome, world));
    } catch (error) {
      recordFailure(this.site.machine.state, this.agent, causeOf(error));
      return { answer: { action: 'refuse', message: refusalText(error) } };
    }
  }

  /** Checks a result. One that cannot be checked is withheld. */
  after(call: Call, result: unknown, callId?: string): Outcome {
    try {
      const world = this.world();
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

  /** Records what the person answered when they were asked. */
  answered({ tool }: Call, callId: string | undefined, approved: boolean): void {
    const entry = { host: this.agent, session: this.id, call: callId, tool: tool.slice(0, 200) };
    this.attempt(() =>
      appendReceipt(this.site.machine.state, { event: 'review', ...entry, action: approved ? 'approve' : 'reject' }),
    );
  }
}
