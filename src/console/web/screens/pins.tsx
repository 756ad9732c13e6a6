import { useState } from 'preact/hooks';
import type { Done, ServerPins } from '../../api.ts';
import { request } from '../client.ts';
import { counted, dayAndClock } from '../format.ts';
import { useAction, useLoad, useStatus } from '../hooks.ts';
import { Await, Badge, Card, Chips, Empty, Notice } from '../parts/basics.tsx';
import { LockedHint } from '../parts/locked.tsx';

const STATUS = { changed: 'has changed', new: 'is new', unread: 'was never pinned' };

interface Props {
  readonly server: string;
  readonly change: ServerPins['pending'][number];
  onAccepted(done: Done): void;
}

function Change({ server, change: { tool, hash, status, poisoned, diff }, onAccepted }: Props) {
  const { unlocked } = useStatus();
  const { busy, error, run } = useAction();
  const accept = () => request<Done>('/pins/accept', { body: { server, hash } }).then(onAccepted);
  // By the second half of a double click, the next definition may have moved up under the pointer.
  const onAccept = ({ detail }: MouseEvent) => detail < 2 && run(accept);
  return (
    <div class="row stack">
      <p>
        <code class="strong">{tool}</code> {STATUS[status]}.
      </p>
      {poisoned && <Notice tone="deny">Its definition holds what looks like planted instructions.</Notice>}
      <pre class="diff">
        {diff.map((line) => (
          <span class={line[0] === '+' ? 'allow' : line[0] === '-' ? 'deny' : undefined}>{line}</span>
        ))}
      </pre>
      {error && <Notice tone="deny">{error}</Notice>}
      <p>
        <button type="button" class={poisoned ? 'danger' : 'primary'} disabled={!unlocked || busy} onClick={onAccept}>
          Accept this definition
        </button>
      </p>
    </div>
  );
}

const spellGrant = ({ tool = 'all tools', until, uses }: ServerPins['grants'][number]): string =>
  [tool, until && `until ${dayAndClock(until)}`, uses && `${counted(uses, 'use')} left`].filter(Boolean).join(', ');

export function Pins() {
  const loaded = useLoad<ServerPins[]>('/pins', '', 3000);
  const [done, setDone] = useState<Done>();
  const onAccepted = (answer: Done): void => {
    setDone(answer);
    loaded.reload();
  };
  return (
    <Await of={loaded}>
      {(all) => (
        <>
          {done && <Notice tone="allow">{done.message}</Notice>}
          {all.some(({ pending }) => pending.length > 0) && <LockedHint />}
          {all.length === 0 && (
            <Card>
              <Empty icon="operations" title="Nothing is pinned">
                Start an MCP server as <code>interlock mcp -- SERVER…</code>. Its tools are pinned when they are first
                listed, and a later change waits here.
              </Empty>
            </Card>
          )}
          {all.map(({ server, pinned, pending, grants }) => (
            <Card
              key={server}
              title={server}
              aside={
                pending.length > 0 ? (
                  <Badge tone="ask">{pending.length} waiting</Badge>
                ) : (
                  <Badge tone="allow">As pinned</Badge>
                )
              }
            >
              <p class="row line">
                <span class="muted">{counted(pinned.length, 'tool')} pinned</span>
                <Chips items={pinned} />
              </p>
              {grants.length > 0 && (
                <p class="row line">
                  <span class="muted">Granted</span>
                  <Chips items={grants.map(spellGrant)} />
                </p>
              )}
              {pending.map((change) => (
                <Change key={change.hash} server={server} change={change} onAccepted={onAccepted} />
              ))}
            </Card>
          ))}
        </>
      )}
    </Await>
  );
}
