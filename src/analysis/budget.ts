import { LIMITS, megabytes } from '../model/limits.ts';

/** Ends the analysis of a call that is past a limit. */
export class PastLimit extends Error {}

/** What a word costs besides its characters, so that a flood of empty ones is counted too. */
const WORD = 16;

/** The text that analysis may still make or go over. A few characters of a call can stand for any amount. */
export class Budget {
  private left: number;

  constructor(callLength: number) {
    this.left = LIMITS.expandedCharacters + LIMITS.expansionFactor * callLength;
  }

  spend(characters: number): void {
    this.left -= characters;
    if (this.left < 0) throw new PastLimit(`it expands to more than ${megabytes(LIMITS.expandedCharacters)}`);
  }

  /** Pays for a text, and gives it back. */
  charged(text: string): string {
    this.spend(WORD + text.length);
    return text;
  }
}
