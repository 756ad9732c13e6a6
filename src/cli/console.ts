import type { Command } from 'commander';
import type { Served } from '../console/server.ts';
import { machine } from './context.ts';
import { Progress, paint, port, say, untilStopped, warn } from './terminal.ts';

interface Options {
  readonly port: number;
  readonly demo?: boolean;
}

const SPENT = {
  used: 'A tab has been unlocked, and the link is used up. If that was not you, stop this console.',
  void: 'The link is void: something has tried too many wrong ones. Restart the console for a new one.',
};

/** An agent can read a pipe or a file, so the link is made only where there is a terminal to print it on. */
function offerLink({ address, lock }: Served): void {
  const terminal = [process.stdout, process.stderr].find(({ isTTY }) => isTTY);
  if (!terminal) return warn('There is no terminal to print the unlock link on, so the console stays read-only.');
  const code = lock.offer((state) => terminal.write(`${state === 'used' ? SPENT.used : SPENT.void}\n`));
  terminal.write(
    `\nTo approve, save or restore, open this link. It unlocks one tab, once:\n\n  ${address}/#unlock=${code}\n\n`,
  );
}

async function runConsole(options: Options): Promise<void> {
  const stopping = new AbortController();
  const stopped = untilStopped().then(() => stopping.abort());
  const { serveConsole } = await import('../console/server.ts');
  const demo = options.demo ? new (await import('../console/demo/demo.ts')).Demo(machine().parts) : undefined;
  let served: Served | undefined;
  try {
    // The port is taken first, so that one which is in use is reported before the demo is filled.
    served = await serveConsole(demo?.machine ?? machine(), demo?.project ?? process.cwd(), options.port, !!demo);
    if (demo) {
      say(paint('dim', 'Sending a week of made-up calls through the hook, in a scratch folder. None of them is run.'));
      const progress = new Progress();
      await demo.fill(stopping.signal, (done, all) => progress.update(() => `${done} of ${all}`));
      progress.end();
    }
    if (stopping.signal.aborted) return;
    say(`The console is at ${served.address}, read-only. Ctrl-C ends it.`);
    offerLink(served);
    await Promise.all([stopped, demo?.keepBusy(stopping.signal)]);
  } finally {
    await served?.close();
    demo?.remove();
  }
}

export function addConsole(program: Command): void {
  program
    .command('console')
    .description('see what the guard decided, and act on it, in a browser')
    .option('--port <port>', 'on 127.0.0.1; 0 takes a free one', port, 0)
    .option('--demo', 'show a scratch folder of made-up sessions, in place of yours')
    .action(runConsole);
}
