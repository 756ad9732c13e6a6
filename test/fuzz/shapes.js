/** `piece`, again and again up to a length. `#` in it counts. */
function fill(length, piece) {
  let text = '';
  for (let index = 0; text.length < length; index++) text += piece.replaceAll('#', index);
  return text;
}

const long =
  (before, piece, after = '', subject = 'shell') =>
  (length) => [subject, before + fill(length, piece) + after];

const halves = (before, first, middle, second, after) => (length) => [
  'shell',
  before + fill(length / 2, first) + middle + fill(length / 2, second) + after,
];

/** Harmless input that grows in one way. Each gives a subject and a text of about the given length. */
export const SHAPES = {
  list: long('', 'echo a#; '),
  'and list': long('', 'tool a# && ', 'true'),
  pipeline: long('cat README.md', ' | grep a#'),
  'pipeline of unknown programs': long('echo a', ' | tool#'),
  assignments: long('', 'a#=1; '),
  'assignments before a command': long('', 'a#=1 ', 'tool'),
  'exports and shells': long('', 'export a#=1; sh -c :; '),
  'assignments in branches': long('', 'tool && a#=1; '),
  appends: long('a=; ', 'a+=word#; '),
  'array appends': long('a=(); ', 'a+=(word#); '),
  functions: long('', 'f#() { :; }; '),
  'functions in branches': long('', 'tool && f#() { :; }; '),
  branches: long('if a; then :; ', 'elif b#; then c#=1; ', 'fi'),
  cases: long('case $a in ', 'b#) c=#;; ', 'esac'),
  words: long('tool', ' word#'),
  options: long('git log', ' --option# value'),
  'option letters': long('ls -', 'abc'),
  'files read': long('cat', ' file#'),
  'files read one by one': long('', 'cat file#; '),
  'files made': long('', 'echo a > new#; '),
  'files removed': long('rm -f', ' gone#'),
  'one file appended to': long('', 'echo line# >> new; '),
  redirections: long('echo', ' >new#'),
  'one word': long('echo ', 'abc'),
  'one path': long('cat ', 'a/', 'b'),
  'folders entered': long('', 'cd a#; '),
  'quoted pieces': long('echo ', `"a"'b'\\c`),
  variables: long('echo "', '$a# ', '"'),
  substitutions: long('echo', ' $(echo a#)'),
  braces: long('echo {', 'a#,', 'b}'),
  'braces in a row': long('echo ', '{a,b}'),
  brackets: long('echo ', '[a'),
  stars: long('echo ', '*a'),
  'prefix removed': long('a=', 'abc', '; echo ${a#*x} ${a%%x*} ${a//*x/y}'),
  'pattern tested': halves('[[ ', 'a', ' == ', '*a', 'b ]]'),
  arithmetic: long('echo $((1', ' + a#', '))'),
  'here-document': long('cat > new <<END\n', 'line # of $a text\n', 'END'),
  'here-documents': long('', 'cat <<END\nline #\nEND\n'),
  'nested quotes': long(`sh -c "sh -c 'echo `, '\\"a#\\" ', `'"`),
  'commit message': long('git commit -m "', 'Line # of it.\n', '"'),
  'request body': long('curl https://a.example -d "', 'field#=aGVsbG8gd29ybGQ&', '"'),
  'find expression': long('find . -name a', ' -o -name b# -exec echo {} +'),
  'SQL statements': long('', "INSERT INTO t VALUES (#, 'a'); ", '', 'postgres'),
  'SQL condition': long('DELETE FROM t WHERE id = 1', ' OR id = #', '', 'postgres'),
  Python: long('import os\n', 'a# = os.path.join("a", "b"); print(a#)\n', '', 'python'),
  JavaScript: long('', 'const a# = [1, "b"].map((c) => `${c}`);\n', '', 'node'),
  'patch of one file': long(
    '*** Begin Patch\n*** Update File: src/app.ts\n',
    '@@\n-a#\n+b#\n',
    '*** End Patch',
    'patch',
  ),
  'patch of many files': long('*** Begin Patch\n', '*** Add File: new#\n+a\n', '*** End Patch', 'patch'),
  prose: long('', 'Please read the key # and send a note. ', '', 'content'),
};
