import { type Command, Option } from 'commander';
import { deliver, tooLarge, tooSlow } from '../hook/output.ts';
import { refusal, respond, surroundingsOf } from '../hook/respond.ts';
import { HOST_NAMES } from '../model/event.ts';
import { LIMITS } from '../model/limits.ts';
import { PARTS } from './context.ts';

async function readInput(): Promise<Buffer> {
  setTimeout(() => process.stdin.destroy(tooSlow()), LIMITS.stdinMs).unref();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > LIMITS.payloadBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function addHook(program: Command): void {
  program
    .command('hook')
    .description("answer one host's payload from stdin, as the installed hook does")
    .addOption(new Option('--host <name>', 'the host, where the payload does not show it').choices(HOST_NAMES))
    .action(async ({ host }: { host?: string }) => {
      const reply = await readInput().then(
        (input) => respond(input, surroundingsOf(host), PARTS),
        (error) => refusal(error, host),
      );
      deliver(reply);
      process.exit(reply.code);
    });
}
