import type { Diagnosis, Progress, Status } from '../../api.ts';
import { counted, dayAndClock, hostTitle, listed } from '../format.ts';
import { useProgress, useStatus } from '../hooks.ts';
import { linkTo } from '../route.ts';
import { type Tone, Worded } from './basics.tsx';
import { Icon } from './icon.tsx';

function standing({ value, error }: Progress<Diagnosis>, { pausedUntil }: Status): [Tone, string, string] {
  if (error) return ['deny', 'Protection could not be checked', error];
  if (!value) return ['plain', 'Checking protection', 'Each hook is being sent a dangerous call and a harmless one.'];
  const failed = value.checks.find(({ status }) => status === 'fail');
  const cause = `${failed?.message ?? ''} ${failed?.fix ?? 'Run: interlock install-hook --for all'}`;
  if (value.guarded.length === 0) return ['deny', 'Protection is off', cause];
  if (!value.ok) return ['deny', 'Something is broken', `${failed?.area}: ${cause}`];
  if (pausedUntil)
    return [
      'ask',
      'Protection is paused',
      `Until ${dayAndClock(pausedUntil)}, only locked rules act. Run: interlock resume`,
    ];
  const warnings = value.checks.filter(({ status }) => status === 'warn');
  const monitor = warnings.find(({ message }) => message.startsWith('Monitor mode'));
  if (monitor) return ['ask', 'Monitoring only', `${monitor.message} ${monitor.fix}`];
  const rest = warnings.length > 0 ? ` ${counted(warnings.length, 'warning needs', 'warnings need')} a look.` : '';
  return ['allow', 'Protection is on', `Guarding ${listed(value.guarded.map(hostTitle))}.${rest}`];
}

export function Protection() {
  const [tone, title, text] = standing(useProgress<Diagnosis>('doctor'), useStatus());
  return (
    <section class={`card banner ${tone}`} aria-label="Protection">
      <span class="emblem">
        <Icon name={tone === 'allow' || tone === 'plain' ? 'shield' : 'warning'} />
      </span>
      <div role="status">
        <h2>{title}</h2>
        <p class="muted">
          <Worded text={text} />
        </p>
      </div>
      <a class="button" href={linkTo('operations')}>
        See the checks
      </a>
    </section>
  );
}
