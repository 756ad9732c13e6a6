import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { listenOnLoopback } from '../http/loopback.ts';
import { listenOnSocket } from '../sidecar/socket.ts';
import { keyFile, randomBytes } from '../state/keys.ts';
import { machine } from './context.ts';
import { port, say, untilStopped } from './terminal.ts';

interface Options {
  readonly port?: number;
  readonly socket?: string;
  readonly policy?: string;
  readonly project?: string;
}

async function serve(options: Options): Promise<void> {
  const { state } = machine();
  const [{ sidecar }, { localServer }] = await Promise.all([
    import('../sidecar/routes.ts'),
    import('../http/requests.ts'),
  ]);
  const tokenFile = `${state}/keys/serve.token`;
  const given = process.env.INTERLOCK_TOKEN;
  const token =
    options.port === undefined
      ? undefined
      : given ||
        keyFile(tokenFile, () => randomBytes(32).toString('hex'))
          .toString()
          .trim();
  const server = localServer(sidecar({ policy: options.policy, project: options.project }, token));
  const stopped = untilStopped();
  if (options.port === undefined) {
    const path = resolve(options.socket ?? `${state}/serve.sock`);
    await listenOnSocket(server, path);
    say(`Listening on ${path}`);
  } else
    say(
      `Listening on ${await listenOnLoopback(server, options.port)}\nThe token is in ${given ? 'INTERLOCK_TOKEN' : tokenFile}`,
    );
  await stopped;
  server.close();
  server.closeAllConnections();
}

export function addServe(program: Command): void {
  program
    .command('serve')
    .description('offer the checks to programs in other languages, as JSON over HTTP')
    .option('--socket <path>', 'the Unix socket (default: ~/.interlock/serve.sock)')
    .addOption(
      new Option('--port <port>', 'listen on loopback instead, with a token').argParser(port).conflicts('socket'),
    )
    .option('--policy <file>', "a policy or pack, in place of yours and the project's")
    .option('--project <dir>', 'where the tools work')
    .action(serve);
}
