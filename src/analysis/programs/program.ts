import type { Run } from './run.ts';

/** What is known about a program, or about one of its subcommands. */
export interface Syntax {
  /** `-f|--force -o|--output=`: spellings joined by bars, the name last, and `=` when it takes a value. */
  readonly options?: string;
  /** Options end after this many operands, as they do for a program that starts another. */
  readonly stopsAfter?: number;
  /** Options with which it only says what it would do. */
  readonly dryRun?: string;
  /** `'stop rm|remove'`: subcommands between spaces. Bars join the spellings of one, its name first, and policy takes those for the same. */
  readonly subcommands?: Readonly<Record<string, Syntax | Effects>>;
  readonly effects?: Effects;
}

export type Effects = (run: Run) => void;

export interface Program extends Syntax {
  /** Separated by spaces. */
  readonly names: string;
  /** What it does besides, whichever subcommand is named. */
  readonly always?: Effects;
  /** `-name` is one option, not four. */
  readonly singleDash?: boolean;
  /** It takes any unambiguous start of a long option, as `getopt_long` and git do. */
  readonly abbreviates?: boolean;
  /** It does not fail in practice, so what follows `&&` is certain to run. */
  readonly succeeds?: boolean;
}
