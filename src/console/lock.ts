import { randomBytes } from 'node:crypto';
import { isSameSecret } from '../http/requests.ts';
import type { LinkState } from './api.ts';
import { CONSOLE_LIMITS } from './limits.ts';

const newSecret = (): string => randomBytes(32).toString('base64url');

/** Trades one code, once, for the token of one tab. Both live only in this process's memory. */
export class Lock {
  state: LinkState = 'no-terminal';
  private code: string | undefined;
  private token: string | undefined;
  private wrongTries = 0;
  private onSpent: (state: LinkState) => void = () => {};

  /** Makes the code. Without a terminal to show it on this is never called, and nothing unlocks. */
  offer(onSpent: (state: LinkState) => void): string {
    this.code = newSecret();
    this.state = 'waiting';
    this.onSpent = onSpent;
    return this.code;
  }

  /** Gives the token, if the code is right. */
  redeem(given: string): string | undefined {
    if (this.code === undefined) return undefined;
    const isRight = isSameSecret(given, this.code);
    if (!isRight && ++this.wrongTries < CONSOLE_LIMITS.wrongTries) return undefined;
    this.code = undefined;
    this.token = isRight ? newSecret() : undefined;
    this.state = isRight ? 'used' : 'void';
    this.onSpent(this.state);
    return this.token;
  }

  admits(token: string | undefined): boolean {
    return this.token !== undefined && isSameSecret(token, this.token);
  }
}
