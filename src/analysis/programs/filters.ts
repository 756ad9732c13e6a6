import { isKnown } from '../../model/text.ts';
import { reads, writes } from '../files/effects.ts';
import { lineTest, searches } from '../files/searches.ts';
import { patternMatcher } from '../shell/patterns.ts';
import type { Effects, Program } from './program.ts';
import type { Run } from './run.ts';

/** Prints some of the lines of `text`. A list of paths stays one, and so does a script. */
function selects(run: Run, text: string, keep?: (line: string) => boolean): void {
  const { holes } = run.frame.analysis;
  const lines = keep && holes.whole(text)?.lines?.();
  if (lines) return run.printFrom(lines.filter(keep).join('\n'));
  const all = isKnown(text) ? () => text.split('\n').filter(Boolean) : holes.whole(text)?.paths;
  const paths = all && (() => all()?.filter(keep ?? Boolean));
  run.print(
    holes.derive(`the output of ${run.name}`, text, {
      paths,
      lines: holes.whole(text)?.lines,
      ...(isKnown(text) && { text: () => text }),
    }),
  );
}

/** One object, so that a long pipeline carries it once. */
const TRANSFORMED = { kind: 'transformed' } as const;

export function transforms(run: Run, text: string): string {
  const { holes } = run.frame.analysis;
  const fromFiles = holes.origins(text).some(({ kind }) => kind !== 'literal' && kind !== 'filtered');
  return holes.derive(`the output of ${run.name}`, text, fromFiles || isKnown(text) ? { origins: [TRANSFORMED] } : {});
}

const transformsInput: Effects = (run) => run.print(transforms(run, run.input()));

/** Works a filter out when its input is known, since that is how a command is hidden. */
const decodes =
  (applies: (run: Run) => boolean, decode: (text: string) => string): Effects =>
  (run) => {
    const text = run.input(run.values('--input').concat(run.operands.slice(0, 1)));
    const output = applies(run) && isKnown(text) ? decode(text) : transforms(run, text);
    const file = run.value('--output');
    if (file) writes(run.frame, file, { content: output });
    else run.print(output);
  };

/** Which lines a search prints, when that can be told. */
function lineFilter(run: Run, patterns: readonly string[]): ((line: string) => boolean) | undefined {
  const test = run.has('-A', '-B', '-C', '--context', '--file', '-z')
    ? undefined
    : lineTest(patterns, run.has('-i', '--ignore-case'));
  if (!run.has('--invert-match')) return test;
  return test && !run.has('-w', '-x', '-F') ? (line) => !test(line) : undefined;
}

/** Whether a search of a folder looks into a file. Ripgrep and its kind leave out what is hidden or ignored, as secret files are. */
function enters(run: Run, name: string): boolean {
  const fits = (option: string): boolean[] => run.values(option).map((glob) => patternMatcher(glob).test(name));
  if (!run.name.includes('grep'))
    return (
      fits('--glob').includes(true) ||
      run.argv.some((arg) => /^-uu/.test(arg)) ||
      (run.has('--hidden') && run.has('--no-ignore'))
    );
  return !fits('--exclude').includes(true) && (!run.has('--include') || fits('--include').includes(true));
}

function grep(run: Run): void {
  const explicit = run.has('--regexp', '--file', '--files');
  const patterns = explicit ? run.values('--regexp') : run.operands.slice(0, 1);
  const named = run.operands.slice(explicit ? 0 : 1);
  const recursive = run.has('--recursive') || !run.name.includes('grep');
  const files = named.length === 0 && recursive && run.frame.stdin === undefined ? ['.'] : named;
  const search = { selects: lineFilter(run, patterns), recursive, enters: (name: string) => enters(run, name) };
  const text =
    files.length === 0
      ? run.input([])
      : files.map((file) => (file === '-' ? run.input([]) : searches(run.frame, file, search))).join('');
  if (run.has('--files-with-matches', '--files-without-match', '--count', '--quiet', '--files')) run.printFrom('');
  else if (
    run.has('--only-matching') &&
    patterns.every((pattern) => /^\^(\[\^=\]|\[[\w-]+\]|\\w|[\w*+\\])+=?$/.test(pattern))
  )
    run.printFrom('');
  else if (run.has('--only-matching') || files.length > 0) run.printFrom(text);
  else selects(run, text, search.selects);
}

function jq(run: Run): void {
  const args = run.operands.slice(run.values('--arg').length);
  const [filter = '.', ...files] = run.has('--from-file') ? ['.', ...args] : args;
  const text = run.input(files);
  if (run.has('--inplace')) for (const file of files) writes(run.frame, file, { mode: 'edit' });
  else run.printFrom(/(^|\|)\s*(keys(_unsorted)?(\[\])?|length|type|empty|has\([^)]*\))\s*$/.test(filter) ? '' : text);
}

function writesOrPrints(run: Run, file: string | undefined, text: string): void {
  if (file) writes(run.frame, file, { content: transforms(run, text) });
  else selects(run, text);
}

export const filters = (): Program[] => [
  { names: 'cat', effects: (run) => run.print(run.input()) },
  {
    names: 'head tail',
    options: '-n|--lines= -c|--bytes=',
    effects(run) {
      const text = run.input(run.operands.filter((each) => !/^\+\d/.test(each)));
      // A few characters tell which key it is, and give none of it away.
      selects(run, Number(run.value('--bytes')) <= 8 ? run.frame.analysis.holes.add({ label: 'its start' }) : text);
    },
  },
  {
    names: 'tac less more bat batcat most pv',
    options: '-l|--language= -r|--line-range=',
    effects: (run) => selects(run, run.input()),
  },
  {
    names: 'sort shuf',
    options: '-k|--key= -t= -o|--output= -S= -T=',
    effects: (run) => writesOrPrints(run, run.value('--output'), run.input()),
  },
  {
    names: 'uniq',
    options: '-f= -s= -w=',
    effects: (run) => writesOrPrints(run, run.operands[1], run.input(run.operands.slice(0, 1))),
  },
  {
    names:
      'nl od hexdump hd strings fold fmt column paste join comm diff sdiff colordiff expand unexpand pr iconv base32 basenc uuencode zcat gzcat bzcat xzcat zless envsubst plutil look',
    options: '-w= -A= -N= -U= -j=',
    effects: (run) => (run.has('-q', '--brief') ? run.input() : transformsInput(run)),
  },
  {
    names: 'tr',
    effects: (run) =>
      /^(\\[n0]|\s)$/.test(run.operands[0] ?? '')
        ? selects(run, run.input([]))
        : run.print(transforms(run, run.input([]))),
  },
  {
    names: 'cut',
    options: '-d|--delimiter= -f|--fields= -c= -b=',
    effects(run) {
      const text = run.input();
      const onlyNames = run.value('--delimiter') === '=' && run.value('--fields') === '1' && !run.has('--complement');
      run.print(transforms(run, onlyNames ? '' : text));
    },
  },
  {
    names: 'wc md5 md5sum sha1sum sha256sum sha512sum shasum cksum cmp',
    options: '-a=',
    effects: (run) => run.input(),
  },
  {
    names: 'base64',
    options: '-D|-d|--decode -w|--wrap= -b= -o|--output= --input=',
    effects: decodes(
      (run) => run.has('--decode'),
      (text) => Buffer.from(text, 'base64').toString(),
    ),
  },
  {
    names: 'xxd',
    options: '-l= -s= -c= -g=',
    effects: decodes(
      (run) => run.has('-r'),
      (text) => Buffer.from(text.replace(/\s/g, ''), 'hex').toString(),
    ),
  },
  {
    names: 'rev',
    effects: decodes(
      () => true,
      (text) => text.replace(/.+/g, (line) => [...line].reverse().join('')),
    ),
  },
  {
    names: 'grep egrep fgrep zgrep',
    options: `-e|--regexp= -f|--file= -R|-r|--recursive -l|--files-with-matches -L|--files-without-match -c|--count --silent|-q|--quiet
      -o|--only-matching -v|--invert-match -A= -B= -C= -m|--max-count= --include= --exclude= --exclude-dir= -d= -D=`,
    effects: grep,
  },
  {
    names: 'rg ag ack',
    options: `-e|--regexp= -f|--file= -l|--files-with-matches --files-without-match --count-matches|-c|--count -q|--quiet -o|--only-matching
      -v|--invert-match -A= -B= -C|--context= -m|--max-count= -g|--glob= --iglob= -t|--type= -T|--type-not= -r|--replace= -M= -j= --max-depth= --sort= --color=`,
    effects: grep,
  },
  {
    names: 'jq gojq yq',
    options: '--argjson|--slurpfile|--rawfile|--arg= -f|--from-file= --indent= -i|--in-place|--inplace',
    effects: jq,
  },
  {
    names: 'tee sponge',
    options: '-a|--append',
    effects(run) {
      const content = run.input([]);
      for (const file of run.operands)
        writes(run.frame, file, { mode: run.has('--append') ? 'append' : 'replace', content });
      if (run.name === 'tee') run.print(content);
    },
  },
  {
    names: 'openssl',
    singleDash: true,
    options: '-in= -out= -keyout=',
    effects(run) {
      const text = run.input(run.values('-in'));
      const isPublic =
        run.has('-pubout', '-noout') ||
        patternMatcher('@(x509|req|dgst|sha*|md5|verify|s_client|rand)').test(run.operands[0] ?? '');
      const content = transforms(
        run,
        isPublic && !(run.has('-text') && /^(rsa|ec|pkey)$/.test(run.operands[0] ?? '')) ? '' : text,
      );
      for (const file of run.values('-out', '-keyout')) writes(run.frame, file, { content });
      if (!run.has('-out')) run.print(content);
    },
  },
  { names: 'stat file du tree', effects: () => {} },
  { names: 'xclip xsel wl-copy', effects: (run) => run.operands.map((file) => reads(run.frame, file)) },
];
