import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { json } from 'node:stream/consumers';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { readPolicy } from '../engine/assemble.ts';
import { compileLayers } from '../engine/compiler.ts';
import { Replay, type Tallied } from '../engine/replay.ts';
import { realPath } from '../facts/files.ts';
import { userFolder } from '../hosts/settings.ts';
import { type PastCall, TranscriptReader } from '../hosts/transcripts.ts';
import { Fault } from '../model/errors.ts';
import { isWithin } from '../model/paths.ts';
import { plural } from '../model/text.ts';
import { spellProblem } from '../policy/document.ts';
import type { LayerSources } from '../policy/layers.ts';
import { loadSources } from '../policy/sources.ts';
import { machine } from './context.ts';
import { linesOf } from './lines.ts';
import { Misuse, Progress, paint, say, sayJson } from './terminal.ts';

interface Options {
  readonly policy?: string;
  readonly draft?: boolean;
  readonly examples: number;
  readonly json?: boolean;
}

/** What the console's editor holds for the policy file, and has not saved. */
export interface Draft {
  readonly text: string;
  /** For a project's policy: its root. Only the calls made there are replayed. */
  readonly project?: string;
}

const CAVEAT =
  "Each call was judged against today's files and git state, not those of its day. Nothing was run or stored.";

/** Links are followed. `seen` holds real paths, so that nothing counts twice. */
function filesUnder(path: string, seen: Set<string>): string[] {
  if (path !== '-' && !existsSync(path)) throw new Misuse(`there is no file or folder ${path}.`);
  const stats = path === '-' ? undefined : statSync(path);
  if (!stats?.isFile() && !stats?.isDirectory()) return [path];
  const real = realpathSync(path);
  if (seen.has(real)) return [];
  seen.add(real);
  if (stats.isFile()) return [path];
  return readdirSync(path).flatMap((name) => {
    const inner = existsSync(`${path}/${name}`) ? statSync(`${path}/${name}`) : undefined;
    return inner?.isDirectory() || (inner?.isFile() && name.endsWith('.jsonl'))
      ? filesUnder(`${path}/${name}`, seen)
      : [];
  });
}

/** A file in a project's `.interlock` is tried as that layer, and any other as the user's. */
function candidateFrom(given: string, state: string, draft: Draft | undefined): LayerSources {
  const file = existsSync(given) || /[./]/.test(given) ? resolve(given) : given;
  const { sources, problems } = loadSources(file, (path) => (draft && path === file ? draft.text : readPolicy(path)));
  const candidate = {
    layer: file.includes('/.interlock/') && !file.startsWith(`${state}/`) ? 'project' : 'user',
    sources,
  } as const;
  const fatal = problems.length > 0 ? problems : compileLayers([candidate]).problems.filter((problem) => problem.fatal);
  if (fatal.length > 0) throw new Fault(`this policy cannot be used.\n${fatal.map(spellProblem).join('\n')}`);
  return candidate;
}

const ranked = (tallies: Map<string, Tallied>): Tallied[] => [...tallies.values()].sort((a, b) => b.count - a.count);

function sayTallies(tallies: readonly Tallied[]): void {
  for (const { rule, verdict, count, examples } of tallies) {
    say(paint('bold', `\n${String(count).padStart(6)}  ${verdict}  ${rule}`));
    for (const { call, consequence } of examples)
      say(`        ${call}`, paint('dim', consequence && `\n          ${consequence}`));
  }
}

async function replay(paths: string[], options: Options): Promise<void> {
  const where = machine();
  const draft = options.draft ? ((await json(process.stdin)) as Draft) : undefined;
  const defaults = [
    `${userFolder('claude-code', where.home, where.env)}/projects`,
    ...['sessions', 'archived_sessions'].map((name) => `${userFolder('codex', where.home, where.env)}/${name}`),
  ];
  const seen = new Set<string>();
  const files = (paths.length > 0 ? paths : defaults.filter(existsSync)).flatMap((path) => filesUnder(path, seen));
  const run = new Replay(
    where,
    options.examples,
    options.policy === undefined ? undefined : candidateFrom(options.policy, where.state, draft),
  );
  const progress = new Progress();
  let damaged = 0;
  for (const [index, file] of files.entries()) {
    const reader = new TranscriptReader(process.cwd());
    for await (const line of linesOf(file)) {
      let calls: PastCall[] = [];
      try {
        if (line?.trim() !== '') calls = reader.read(line ?? '');
      } catch {
        damaged++;
      }
      for (const { call, startDir, host } of calls)
        if (!draft?.project || isWithin(realPath(startDir ?? '/'), draft.project)) run.add(call, startDir, host);
      progress.update(() => `file ${index + 1} of ${files.length}, ${plural(run.calls, 'call')}`);
    }
  }
  progress.end();

  const { calls, verdicts } = run;
  const interrupted = verdicts.ask + verdicts.deny;
  const rate = calls === 0 ? 0 : interrupted / calls;
  if (options.json)
    return sayJson({
      files: files.length,
      calls,
      damaged,
      interrupted,
      rate,
      verdicts,
      rules: ranked(run.rules),
      ...(options.policy && { changes: ranked(run.changes) }),
      note: CAVEAT,
    });
  if (files.length === 0)
    return say(
      `There are no transcripts in ${(paths.length > 0 ? paths : defaults.slice(0, 2)).join(' or ')}. Name a file of payloads or of {"command", "cwd"} lines.`,
    );
  say(
    `${plural(calls, 'call')} in ${plural(files.length, 'file')}${damaged > 0 ? `; ${plural(damaged, 'damaged line')} skipped` : ''}.`,
  );
  if (calls === 0)
    return say('So nothing was judged. It reads one JSON object a line, and from Codex only "item_completed" events.');
  say(
    paint('bold', `${interrupted} would have been interrupted (${(rate * 100).toFixed(2)}%)`),
    `: ${verdicts.ask} asked about, ${verdicts.deny} denied${verdicts.rewrite > 0 ? `; ${verdicts.rewrite} more rewritten` : ''}.`,
  );
  sayTallies(ranked(run.rules));
  if (options.policy) {
    say(
      `\n${options.policy} would change the verdict of ${plural(
        ranked(run.changes).reduce((total, { count }) => total + count, 0),
        'call',
      )}.`,
    );
    sayTallies(ranked(run.changes));
  }
  say(paint('dim', `\n${CAVEAT}`));
}

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError('Give a whole number.');
  return Number(text);
}

export function addReplay(program: Command): void {
  program
    .command('replay')
    .description('see how often your past agent sessions would have been interrupted; it runs and stores nothing')
    .argument(
      '[path...]',
      'transcripts, or files of payloads or {"command", "cwd"} lines (default: your Claude Code and Codex transcripts)',
    )
    .option('--policy <file>', 'try this policy or pack, and show what it would change')
    .addOption(new Option('--draft').hideHelp())
    .option('--examples <count>', 'examples for each rule', count, 3)
    .option('--json', 'print JSON')
    .action(replay);
}
