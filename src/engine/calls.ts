import type { Answer, Match } from '../model/decision.ts';
import type { CallEvent } from '../model/event.ts';
import { messageOf, oneLine, plural } from '../model/text.ts';
import { backUp } from '../state/backups.ts';
import type { Session } from '../state/sessions.ts';
import { type Judgement, judge } from './judge.ts';
import { Memory } from './memory.ts';
import { spellArguments, wordMessage } from './messages.ts';
import { redact } from './secrets/known.ts';
import { fillIn } from './secrets/placeholders.ts';
import type { Attempt, SessionWorld } from './session-world.ts';
import { settingOf, type World } from './world.ts';

const enforced = ({ matches }: Judgement): Match[] => matches.filter(({ standing }) => standing === 'enforced');

/** Loading what is known takes time, and a secret is a long word or follows a name. */
const mayHoldSecret = (text: string): boolean => /[A-Za-z\d]{12}|[A-Za-z]\d|[=:]/.test(text);

/** Saves what only a backup could bring back. When that fails, the person is asked instead. */
function withBackup(
  judgement: Judgement,
  { call }: CallEvent,
  { places, policy, leave, now, known }: SessionWorld,
): { judgement: Judgement; backup?: string } {
  const losing = judgement.intents.filter(({ unsaved }) => unsaved);
  const [intent] = losing;
  if (!intent) return { judgement };
  const paths = [...new Set(losing.flatMap(({ unsaved = [] }) => unsaved))];
  try {
    return {
      judgement,
      backup: backUp(places.state, paths, {
        project: places.project ?? call.cwd,
        before: oneLine(mayHoldSecret(intent.source) ? redact(intent.source, known()) : intent.source),
      }),
    };
  } catch (error) {
    if (policy.monitor || (leave?.().pausedUntil ?? 0) > now) return { judgement };
    const reason = `No backup of the ${plural(paths.length, 'file')} could be made: ${messageOf(error)}.`;
    const rule = {
      id: 'backup.failed',
      verdict: 'ask',
      layer: 'built-in',
      reason,
      instead: 'Commit the files first, or move them aside.',
    } as const;
    return {
      judgement: {
        ...judgement,
        verdict: 'ask',
        matches: [{ rule, intent, standing: 'enforced' }, ...judgement.matches],
      },
    };
  }
}

/** Turns a verdict into what this host can do about it. */
function answerFor(
  judgement: Judgement,
  { canAsk, canRewrite }: CallEvent,
  { places }: World,
  backup: string | undefined,
): Answer {
  const { verdict, rewritten: args } = judgement;
  const matches = enforced(judgement);
  if (verdict === 'allow') return { action: 'pass' };
  if (verdict === 'deny') return { action: 'refuse', message: wordMessage('denied', matches, places) };
  if (args && !canRewrite)
    return {
      action: 'refuse',
      message: wordMessage('denied', matches, places, [`Make this call in its place: ${spellArguments(args)}`]),
    };
  const changed = args ? [`It runs as: ${oneLine(spellArguments(args), 400)}`] : [];
  if (verdict === 'rewrite')
    return { action: 'rewrite', args, message: wordMessage('rewritten', matches, places, changed) };
  if (!canAsk)
    return {
      action: 'refuse',
      message: wordMessage('held', matches, places, [
        'Nobody can be asked from here. If it is needed, ask the person to run it; do not look for another way.',
      ]),
    };
  return {
    action: 'ask',
    args,
    message: wordMessage('asks', matches, places, [
      ...changed,
      ...(backup ? ['The files are backed up; `interlock undo` restores them.'] : []),
    ]),
  };
}

/** A secret file that the call copies or uses, and a credential that it is given, are known from here on. */
function learnFrom({ intents, fill = [] }: Judgement, world: SessionWorld): void {
  const { isSecret } = settingOf(world);
  const files = intents.flatMap(({ kind, path, zone, absent }) =>
    kind === 'read' && path && zone !== 'remote' && !absent && isSecret(path) ? path : [],
  );
  if (files.length > 0) world.known().learnFiles(files);
  if (fill.length > 0)
    world.known().learn(
      fill.map(({ id, value, hosts }) => ({
        label: 'stored credential',
        name: id,
        value,
        hosts,
        from: 'the credential store',
      })),
    );
}

/** Placeholders are filled in last, so that no decision and no message has seen a handle. */
function withCredentials(
  answer: Answer,
  { fill = [] }: Judgement,
  { call, canRewrite }: CallEvent,
  { places }: World,
): Answer {
  if (fill.length === 0 || answer.action === 'refuse') return answer;
  if (!canRewrite)
    return {
      action: 'refuse',
      message:
        'Interlock denied this call: this host does not let it fill in {{secret:ID}} here.\nInstead: Run it as an ordinary shell command.',
    };
  const args = answer.args ?? call.args;
  return {
    ...answer,
    action: answer.action === 'ask' ? 'ask' : 'rewrite',
    args: { ...args, command: fillIn(String(args.command), fill, places.state) },
  };
}

/** Decides on a call that is about to run. `attempt` does a chore whose failure must not stop the call. */
export function beforeCall(event: CallEvent, site: SessionWorld, session: Session, attempt: Attempt): Answer {
  const memory = new Memory(session, event, site.now);
  attempt(() => memory.recognise());
  const world = { ...site, madeAt: memory.madeAt, history: memory.history };
  const first = judge(event.call, world);
  const mayRun = ({ verdict, rewritten }: Judgement): boolean =>
    verdict !== 'deny' && (verdict !== 'ask' || event.canAsk) && (!rewritten || event.canRewrite);
  const { judgement, backup } = mayRun(first)
    ? withBackup(first, event, world)
    : { judgement: first, backup: undefined };
  attempt(() => {
    memory.attempted(world.policy);
    if (!mayRun(judgement)) return;
    memory.admitted(judgement);
    learnFrom(judgement, world);
  });
  const answer = withCredentials(answerFor(judgement, event, world, backup), judgement, event, world);
  const quoted = judgement.matches.map(({ intent }) => intent.source).join('\n');
  return answer.message && mayHoldSecret(quoted)
    ? { ...answer, message: redact(answer.message, world.known()) }
    : answer;
}
