import { useState } from 'preact/hooks';
import type { Done, HeldCall } from '../../api.ts';
import { CONSOLE_LIMITS } from '../../limits.ts';
import { request } from '../client.ts';
import { hostTitle, listed, span } from '../format.ts';
import { useAction, useLoad, useStatus, useTicks } from '../hooks.ts';
import { Ago, Await, Badge, Card, Empty, Facts, Heading, Notice } from '../parts/basics.tsx';
import { Icon } from '../parts/icon.tsx';
import { LockedHint } from '../parts/locked.tsx';
import { RuleLinks, SessionLink } from '../parts/receipt.tsx';

function TimeLeft({ until }: { until: number }) {
  useTicks(1000);
  const left = until - Date.now();
  return <Badge tone={left < 3_600_000 ? 'deny' : 'ask'}>{span(left)} left</Badge>;
}

interface Answered extends HeldCall {
  readonly message?: string;
}

function Held({ held, onAnswered }: { held: Answered; onAnswered(done: Done): void }) {
  const { id, at, until, host, session, tool, call, cut, cwd, consequence, rules, quorum, signers, message } = held;
  const { unlocked } = useStatus();
  const [reason, setReason] = useState('');
  const { busy, error, run } = useAction();
  const answer = (verb: string, body: object) =>
    run(() => request<Done>(`/reviews/${id}/${verb}`, { body }).then(onAnswered));
  const isOff = !unlocked || busy;
  const needsTerminal = Boolean(quorum) || cut;
  return (
    <Card
      title={`${hostTitle(host)} wants to use ${tool}`}
      aside={message ? <Badge>Answered</Badge> : <TimeLeft until={until} />}
    >
      <div class="stack padded">
        <pre class="call">{call}</pre>
        <Notice tone="ask">
          <span class="lines">{consequence}</span>
        </Notice>
        <Facts
          of={{
            Rules: <RuleLinks ids={rules} />,
            In: <code>{cwd}</code>,
            Session: session && <SessionLink id={session} />,
            Held: <Ago at={at} />,
            Review: <code>{id}</code>,
            'Signed by': listed(signers),
          }}
        />
        {needsTerminal && (
          <Notice>
            {quorum
              ? `It needs ${quorum} enrolled approvers, and has ${signers.length}. Each signs in a terminal: `
              : 'It is too long to be shown whole. See all of it, and approve it, in a terminal: '}
            <code>
              interlock reviews approve {id}
              {quorum && ' --key PRIVATE-KEY'}
            </code>
          </Notice>
        )}
        {error && <Notice tone="deny">{error}</Notice>}
      </div>
      {message ? (
        <footer class="answered" role="status">
          <Icon name="check" />
          {message}
        </footer>
      ) : (
        <footer>
          <button type="button" class="primary" disabled={isOff || needsTerminal} onClick={() => answer('approve', {})}>
            Approve once
          </button>
          {session && (
            <button
              type="button"
              disabled={isOff || needsTerminal}
              onClick={() => answer('approve', { forSession: true })}
            >
              Approve for the session
            </button>
          )}
          <span class="rejecting">
            <input
              aria-label="The reason that the agent is given"
              placeholder="Reason for the agent (optional)"
              maxLength={CONSOLE_LIMITS.reasonCharacters}
              disabled={isOff}
              value={reason}
              onInput={({ currentTarget }) => setReason(currentTarget.value)}
            />
            <button type="button" class="danger" disabled={isOff} onClick={() => answer('reject', { reason })}>
              Reject
            </button>
          </span>
        </footer>
      )}
    </Card>
  );
}

/** An answered call keeps its place. If the next one moved up under the pointer, a double click would approve that too. */
function Queue({ waiting }: { waiting: readonly HeldCall[] }) {
  const [answered, setAnswered] = useState<readonly Answered[]>([]);
  const all = [...new Map([...waiting, ...answered].map((held) => [held.id, held])).values()];
  if (all.length === 0)
    return (
      <Card>
        <Empty icon="reviews" title="Nothing is waiting">
          When Codex, Cursor or an unattended agent makes a call that needs a person, it waits here for a day.
        </Empty>
      </Card>
    );
  return (
    <>
      <LockedHint />
      {all
        .sort((a, b) => a.at - b.at)
        .map((held) => (
          <Held
            key={held.id}
            held={held}
            onAnswered={(done) => setAnswered((before) => [...before, { ...held, ...done }])}
          />
        ))}
    </>
  );
}

export function ReviewsScreen() {
  const { reviews, head } = useStatus();
  return (
    <>
      <Heading title="Reviews" about="Calls that were held because nobody could be asked. The oldest is first." />
      <Await of={useLoad<HeldCall[]>('/reviews', `${reviews} ${head}`)}>
        {(waiting) => <Queue waiting={waiting} />}
      </Await>
    </>
  );
}
