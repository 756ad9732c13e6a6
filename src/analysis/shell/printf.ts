const NAMED: Readonly<Record<string, string>> = {
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  n: '\n',
  r: '\r',
  t: '\t',
  v: '\v',
  '\\': '\\',
};

/** Backslash escapes as `echo -e` and `printf` read them. */
export const unescaped = (text: string): string =>
  text.replace(
    /\\(?:x([\da-fA-F]{1,2})|u([\da-fA-F]{1,4})|(0[0-7]{0,3}|[1-7][0-7]{0,2})|(.))/gs,
    (whole, hex, unicode, octal, name) =>
      name === undefined
        ? String.fromCharCode(Number.parseInt(hex ?? unicode ?? octal, octal ? 8 : 16))
        : (NAMED[name] ?? whole),
  );

export const singleQuoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** What `printf` prints. Widths and precisions are left out: they pad text and never make a command. */
export function printf(given: readonly string[]): string {
  const [format = '', ...args] = given[0] === '--' ? given.slice(1) : given;
  const pieces = format.split(/(%[-+ #0-9.*]*[A-Za-z%])/);
  let output = '';
  let next = 0;
  do {
    const before = next;
    for (const [index, piece] of pieces.entries()) {
      if (index % 2 === 0) output += unescaped(piece);
      else if (piece === '%%') output += '%';
      else {
        const arg = args[next++] ?? '';
        output += piece.endsWith('b') ? unescaped(arg) : piece.endsWith('q') ? singleQuoted(arg) : arg;
      }
    }
    if (next === before) break;
  } while (next < args.length);
  return output;
}
