import { basename } from 'node:path/posix';
import { childOf } from '../../model/paths.ts';
import { reads, writes } from '../files/effects.ts';
import { connects, parseAddress, requests } from '../network.ts';
import type { Sent } from '../outgoing.ts';
import { postsQuery } from './payloads.ts';
import type { Program } from './program.ts';
import type { Run } from './run.ts';

/** The text of a body, with the files that it names as `@file` or `name=<file` read in. */
const withFiles = (run: Run, value: string): string => {
  const file = /^(?:[^=@]*=?)[@<]([^;]+)/.exec(value)?.[1];
  return file === undefined || /^[^=@<]*[\s{"]/.test(value) ? value : run.input([file.replace(/^"|"$/g, '')]);
};

function fetches(run: Run, url: string, method: string, sends: Sent, headers: readonly string[]): string {
  return /^file:/i.test(url)
    ? reads(run.frame, url.replace(/^file:(\/\/(localhost)?)?/i, ''))
    : requests(
        run.frame,
        url,
        method,
        sends,
        headers.map((each) => each.replace(/:\s*/, ': ').toLowerCase()),
      );
}

const fileNameOf = (url: string): string => basename(parseAddress(url).urlPath) || 'index.html';

/** A word after an option that is not known is that option's value, unless it is plainly an address. */
const addresses = (run: Run): string[] =>
  run.parsed.operands
    .filter(({ text, after }) => !after || /[.:/]|^localhost|[^\0-\uffff]/u.test(text))
    .map(({ text }) => text);

/** Hosts that get the request in place of the one that its URL names, or on the way there. */
function detours(run: Run): string[] {
  const variables = ['https_proxy', 'http_proxy', 'all_proxy']
    .flatMap((name) => [name, name.toUpperCase()])
    .filter((name) => run.state.variables.has(name));
  return [
    ...[...run.values('--proxy'), ...variables.map((name) => run.variable(name) ?? '')]
      .filter(Boolean)
      .map((proxy) => parseAddress(proxy).host),
    ...run
      .values('--resolve', '--connect-to')
      .map((each) => each.split(':')[2] ?? '')
      .filter(Boolean),
    ...(run.has('--config') ? [run.frame.analysis.holes.add({ label: 'a host in its config' })] : []),
  ];
}

function curl(run: Run): void {
  const bodies = [
    ...run.values('--data', '--form', '--json').map((value) => withFiles(run, value)),
    ...run.values('--data-raw'),
  ];
  const uploads = run.values('--upload-file').map((file) => run.input([file]));
  const implied = run.has('--head')
    ? 'HEAD'
    : uploads.length > 0
      ? 'PUT'
      : bodies.length > 0 && !run.has('--get')
        ? 'POST'
        : 'GET';
  const headers = run.values('--header').map((value) => (value.startsWith('@') ? withFiles(run, value) : value));
  const sends = {
    content: [...bodies, ...uploads, ...run.values('--user-agent', '--referer')].join('\n'),
    credential: [...headers, ...run.values('--user', '--cookie', '--url-query')].join('\n'),
  };
  for (const host of detours(run)) connects(run.frame, { host, sends });
  const outputs = run.values('--output');
  for (const [index, url] of [...addresses(run), ...run.values('--url')].entries()) {
    const content = fetches(run, url, run.value('--request') ?? implied, sends, headers);
    if (bodies.length > 0) postsQuery(run, url, bodies.join('\n'));
    const file = outputs[index] ?? (run.has('--remote-name') ? fileNameOf(url) : '-');
    if (file === '-' || file === '/dev/stdout') run.print(content);
    else writes(run.in(run.value('--output-dir')).frame, file, { content });
  }
}

function wget(run: Run): void {
  const headers = run.values('--header');
  const bodies = [...run.values('--post-data'), ...run.values('--post-file').map((file) => run.input([file]))];
  const sends = { content: bodies.join('\n'), credential: [...headers, ...run.values('-U', '--password')].join('\n') };
  for (const url of addresses(run)) {
    const content = fetches(
      run,
      url,
      run.value('--method') ?? (run.has('--post-data', '--post-file') ? 'POST' : 'GET'),
      sends,
      headers,
    );
    const file = run.value('--output-document');
    if (file === '-' || file === '/dev/stdout') run.print(content);
    else if (file) writes(run.frame, file, { content });
    else if (!run.has('--spider'))
      writes(run.frame, childOf(run.value('--directory-prefix') ?? '.', fileNameOf(url)), { content, mode: 'edit' });
  }
}

const isHeader = (item: string): boolean => /^[\w-]+:(?!=)/.test(item);

function httpie(run: Run): void {
  const named = /^(GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS)$/i.test(run.operands[0] ?? '');
  const [url, ...items] = run.operands.slice(named ? 1 : 0);
  if (!url) return;
  const method = named ? run.operands[0] : items.some((item) => /^[^:=]+(:?=(?!=)|@)/.test(item)) ? 'POST' : 'GET';
  const content = requests(run.frame, url.replace(/^:/, 'localhost:'), method, {
    content: [...items.filter((item) => !isHeader(item)).map((item) => withFiles(run, item)), run.frame.stdin].join(
      '\n',
    ),
    credential: [...items.filter(isHeader), ...run.values('--auth')].join('\n'),
  });
  const file = run.value('--output');
  if (file) writes(run.frame, file, { content });
  else run.print(content);
}

export const http = (): Program[] => [
  {
    names: 'curl',
    options: `-X|--request= --data-binary|--data-ascii|--data-urlencode|-d|--data= --form-string|--data-raw= --json= -F|--form= -T|--upload-file= -H|--header=
      --oauth2-bearer|-u|--user= -b|--cookie= -c|--cookie-jar= -A|--user-agent= -e|--referer= -o|--output= --output-dir= -O|--remote-name -k|--insecure -L|--location -I|--head -G|--get --url=
      -w|--write-out= -m|--max-time= --connect-timeout= --retry= --retry-delay= --retry-max-time= --socks5|--socks5-hostname|--preproxy|-x|--proxy= --url-query= -K|--config= -D|--dump-header= -E|--cert= --key= --cacert=
      --resolve= --connect-to= --proto= -r|--range= -C= --max-redirs= --unix-socket= --limit-rate= --noproxy= --netrc-file=`,
    effects: curl,
  },
  {
    names: 'wget',
    options:
      '-O|--output-document= -P|--directory-prefix= -o= -a= -t|--tries= -T|--timeout= -U= --header= --method= --body-data|--post-data= --body-file|--post-file= -i=',
    effects: wget,
  },
  {
    names: 'http https xh xhs',
    options: '-a|--auth= -A= -o|--output= --session= -p|--print=',
    dryRun: '--offline',
    effects: httpie,
  },
  {
    names: 'aria2c lynx w3m',
    effects: (run) =>
      run.print(
        run.operands
          .filter((each) => each.includes('://'))
          .map((url) => requests(run.frame, url))
          .join(''),
      ),
  },
];
