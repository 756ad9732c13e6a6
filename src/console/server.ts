import type { Machine } from '../engine/machine.ts';
import { listenOnLoopback } from '../http/loopback.ts';
import { localServer } from '../http/requests.ts';
import { consoleApp } from './app.ts';
import { Lock } from './lock.ts';
import { Place } from './place.ts';
import { Follower } from './receipts/follower.ts';

export interface Served {
  readonly address: string;
  readonly lock: Lock;
  close(): Promise<void>;
}

export async function serveConsole(machine: Machine, folder: string, port: number, demo: boolean): Promise<Served> {
  const place = new Place(machine, folder);
  const log = new Follower(machine.state);
  const lock = new Lock();
  const server = localServer(consoleApp({ place, log }, lock, demo));
  const address = await listenOnLoopback(server, port);
  // Reading starts while the person opens the page, which is told of any failure.
  log.update().catch(() => {});
  return {
    address,
    lock,
    close() {
      server.close();
      server.closeAllConnections();
      log.close();
      return place.close();
    },
  };
}
