import type { Machine } from '../../engine/machine.ts';
import { sandboxLack } from '../../sandbox/runtime.ts';
import { sensorLack } from '../../sandbox/sensor.ts';
import { type Check, checksOf } from './check.ts';

/** Both are optional, so a lack is only a note. */
export const checkSandbox = ({ state }: Machine): Check[] =>
  (
    [
      ['Sandbox', '`interlock run`', sandboxLack(state)],
      ['Sensor', '`--sensor`', sensorLack()],
    ] as const
  ).map(([area, name, lack]) =>
    lack ? checksOf(area).note(`${name} is not available.`, lack) : checksOf(area).ok(`${name} is available.`),
  );
