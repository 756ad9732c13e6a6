import type { LinkState } from '../../api.ts';
import { useStatus } from '../hooks.ts';
import { Icon } from './icon.tsx';

export const HOW_TO_UNLOCK: Readonly<Record<LinkState, string>> = {
  waiting: 'Open the unlock link from the terminal that started the console.',
  used: 'Another tab has used the unlock link. Restart the console for a new one.',
  void: 'The unlock link is void after too many wrong tries. Restart the console.',
  'no-terminal': 'Start the console in a terminal to get an unlock link.',
};

/** Says why the buttons near it are off. */
export function LockedHint() {
  const { unlocked, link } = useStatus();
  return unlocked ? null : (
    <p class="locked-hint">
      <Icon name="locked" />
      This tab is read-only. {HOW_TO_UNLOCK[link]}
    </p>
  );
}
