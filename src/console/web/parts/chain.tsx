import { useEffect } from 'preact/hooks';
import type { Progress, Verification } from '../../api.ts';
import { clock, counted, number } from '../format.ts';
import { useProgress, useStatus } from '../hooks.ts';
import type { Tone } from './basics.tsx';
import { Icon } from './icon.tsx';

/** A longer log takes minutes to verify, and waits to be asked. */
const CHECKED_UNASKED = 50_000;

function standing({ running, value, error, at = 0 }: Progress<Verification>, head: number): [Tone, string, string] {
  if (running) return ['plain', 'Verifying the chain', `Every signature and link of ${counted(head, 'receipt')}.`];
  if (error) return ['deny', 'The chain could not be verified', error];
  if (!value) return ['plain', 'The whole chain has not been verified yet', 'A log of this length can take minutes.'];
  const { broken, receipts, torn } = value;
  if (broken) {
    const place = broken.file ? `${broken.file}, line ${broken.line}: ` : '';
    return ['deny', `The chain is broken: ${broken.kind}`, `${place}${broken.message}.`];
  }
  const notes = [
    `${counted(receipts, 'receipt')} verified at ${clock(at)}`,
    head > receipts && `${number(head - receipts)} added since`,
    torn.length > 0 && `${counted(torn.length, 'line')} torn by a crash`,
  ];
  return ['allow', 'The chain is whole', `${notes.filter(Boolean).join(', ')}.`];
}

export function Chain() {
  const { head } = useStatus();
  const chain = useProgress<Verification>('chain');
  const startsNow = chain.known && chain.at === undefined && head <= CHECKED_UNASKED;
  useEffect(() => {
    if (startsNow) chain.start();
  }, [startsNow]);
  const running = chain.running || startsNow;
  const [tone, title, text] = standing({ ...chain, running }, head);
  return (
    <section class={`card banner ${tone}`} aria-label="The chain">
      <span class="emblem">
        <Icon name={tone === 'deny' ? 'warning' : 'audit'} />
      </span>
      <div role="status">
        <h2>{title}</h2>
        <p class="muted">{text}</p>
        {tone === 'allow' && chain.value?.head && (
          <p class="muted head">
            Head <code>{chain.value.head}</code>
          </p>
        )}
      </div>
      <button type="button" disabled={running} onClick={chain.start}>
        {chain.at ? 'Verify again' : 'Verify'}
      </button>
    </section>
  );
}
