import { setTimeout as delay } from 'node:timers/promises';
import { Fault } from '../../model/errors.ts';
import { messageOf, oneLine } from '../../model/text.ts';
import { warn } from '../terminal.ts';

export interface Receiver {
  readonly url: URL;
  readonly headers: Headers;
  /** Which statuses its protocol says to try again. */
  isRetryable(status: number): boolean;
  readonly tries: number;
}

const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 60_000;
const TIMEOUT_MS = 30_000;

/** `Retry-After` holds seconds or a date. */
function askedWait(header: string | null): number | undefined {
  const ms = /^\d+$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - Date.now();
  return Number.isNaN(ms) ? undefined : Math.min(Math.max(ms, 0), LONGEST_WAIT_MS * 10);
}

/** Posts JSON until it is taken, and gives the answer. Messages name only the host, since a webhook's path is its secret. */
export async function post({ url, headers, isRetryable, tries }: Receiver, body: object): Promise<string> {
  for (let attempt = 1; ; attempt++) {
    let [cause, wait]: [string, number | undefined] = ['', undefined];
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers,
        body: JSON.stringify(body),
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const text = await response.text();
      if (response.ok) return text;
      cause = `answered ${response.status} ${oneLine(text, 120)}`.trim();
      if (!isRetryable(response.status))
        throw new Fault(`${url.host} ${cause}. Nothing is lost: the next export starts from here.`);
      wait = askedWait(response.headers.get('retry-after'));
    } catch (error) {
      if (error instanceof Fault) throw error;
      cause = `could not be reached (${messageOf((error as Error).cause ?? error)})`;
    }
    if (attempt >= tries)
      throw new Fault(`${url.host} ${cause}, ${attempt} times. Nothing is lost: the next export starts from here.`);
    warn(`${url.host} ${cause}; trying again.`);
    await delay(wait ?? Math.min(FIRST_WAIT_MS * 2 ** (attempt - 1), LONGEST_WAIT_MS) * (0.75 + Math.random() / 2));
  }
}
