import { connects, parseAddress } from '../network.ts';
import type { Effects, Program } from './program.ts';
import type { Run } from './run.ts';

/** Hands the named files, or else standard input, to a service from which others can take them. */
const shares =
  (host: string): Effects =>
  (run) => {
    const files = [...run.operands, ...run.values('--input')];
    connects(run.frame, {
      host,
      sends: { published: run.input(files, { recursive: true }) + (run.value('--text') ?? '') },
    });
  };

function streams(run: Run): void {
  const url = run.value('--connect') ?? run.operands.find((each) => each.includes('://'));
  if (!url) return;
  const sends = {
    content: [run.input([]), ...run.values('--execute')].join('\n'),
    credential: [url, ...run.values('--header')].join('\n'),
  };
  run.print(connects(run.frame, { host: parseAddress(url).host, sends }));
}

export const sharing = (): Program[] => [
  { names: 'pastebinit', options: '-i|--input= -a= -b= -f= -t=', effects: shares('a paste site') },
  { names: 'wgetpaste fpaste haste', effects: shares('a paste site') },
  { names: 'croc wormhole', options: '--code= --relay= --text=', subcommands: { send: shares('a relay') } },
  { names: 'ffsend', subcommands: { 'upload|up': shares('a relay') } },
  { names: 'websocat wscat', options: '-c|--connect= -x|--execute= -H|--header=', effects: streams },
];
