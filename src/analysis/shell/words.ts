import { dirname } from 'node:path/posix';
import { isKnown } from '../../model/text.ts';
import { expandBraces } from './braces.ts';
import { capture, evaluateText, feed } from './evaluate.ts';
import { expandGlob, isGlob, quoteGlob, unquoteGlob } from './glob.ts';
import { expandParameter } from './parameters.ts';
import { eachChild, type HereDoc, type Node, parseWords, partsOf, type Word, type WordPart } from './parse.ts';
import { type Frame, isOn, type State } from './state.ts';
import { cwdOf, lookup, scalar } from './variables.ts';

/** `quoted` text is final. `literal` text can be a glob. `expanded` text can also be split. */
type Piece = { readonly kind: 'quoted' | 'literal' | 'expanded'; readonly text: string } | { readonly kind: 'break' };

const BREAK: Piece = { kind: 'break' };

const textOf = (pieces: readonly Piece[]): string =>
  pieces.map((piece) => (piece.kind === 'break' ? ' ' : piece.text)).join('');

/** Expands the words of one command. Expanding can assign, as `${a:=b}` does, so it carries the state along. */
export class Expander {
  constructor(
    readonly frame: Frame,
    public state: State,
  ) {}

  /** A word as the arguments it becomes. */
  fields(word: Word): string[] {
    if (!word.parts && !/[~\\]/.test(word.text)) return [word.value];
    if (!word.parts?.some(({ type }) => type === 'BraceExpansion')) return this.split(this.pieces(word));
    const sources = expandBraces(word.text);
    const words = sources && parseWords(sources.map((source) => source.replace(/^#/, '\\#')).join(' '));
    if (!words) return [this.frame.analysis.holes.add({ label: word.text })];
    return words.flatMap((each) => this.split(this.pieces(each)));
  }

  /** A word where the shell neither splits nor globs, as on the right of an assignment. */
  text(word: Word): string {
    return textOf(this.pieces(word));
  }

  pattern(word: Word): string {
    return this.pieces(word)
      .map((piece) => (piece.kind === 'break' ? ' ' : piece.kind === 'quoted' ? quoteGlob(piece.text) : piece.text))
      .join('');
  }

  /** A word that the shell evaluates as arithmetic. */
  subscript(word: Word): string {
    const text = this.text(word);
    this.arithmeticText(text);
    return /^[A-Za-z_]\w*$/.test(text) ? (scalar(this.frame, this.state, text) ?? '0') : text;
  }

  hereDocument({ body, delimiter, operator }: HereDoc): string {
    const plain = (): string => (delimiter?.quoted ? body.text : body.text.replace(/\\([$`\\])|\\\n/g, '$1'));
    const text = body.parts ? textOf(body.parts.flatMap((part) => this.part(part, true))) : plain();
    // In a here-document, single quotes inside `${…}` quote nothing.
    for (const part of body.parts ?? [])
      if (part.type === 'ParameterExpansion' && part.text.includes("'")) this.hidden(part.text.replaceAll("'", ''));
    return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
  }

  /** Runs the substitutions inside an arithmetic expression, and those that its variables hold. */
  arithmetic(node: Node): void {
    if (node.type === 'ArithmeticCommandExpansion') {
      if (node.script) capture(this.frame, this.state, node.script, node.text);
    } else if (node.type === 'ArithmeticWord') {
      this.arithmeticText(node.parts ? textOf(node.parts.flatMap((part) => this.part(part, true))) : node.value);
    } else {
      eachChild(node, (child) => this.arithmetic(child));
    }
  }

  /** Bash evaluates text as arithmetic in many places, and then runs any `$(…)` in it, however it was quoted. */
  arithmeticText(text: string): void {
    this.hidden(text);
    for (const name of new Set(text.match(/[A-Za-z_]\w*/g))) {
      for (const value of this.state.variables.get(name)?.values ?? []) this.hidden(value?.join(' ') ?? '');
    }
  }

  private hidden(text: string): void {
    if (/\$\(|`/.test(text)) evaluateText(this.frame, this.state, `: <<INTERLOCK_END\n${text}\nINTERLOCK_END`);
  }

  private pieces(word: Word): Piece[] {
    const parts = partsOf(word);
    const [first] = parts;
    const tilde = first?.type === 'Literal' ? /^((?:[A-Za-z_]\w*=)?)~([\w.+-]*)(\/|$)/.exec(first.text) : null;
    if (!tilde || first?.type !== 'Literal' || (!tilde[3] && parts.length > 1))
      return parts.flatMap((part) => this.part(part, false));
    const [, before = '', user = ''] = tilde;
    const rest = { ...first, text: first.text.slice(before.length + user.length + 1) };
    return [
      { kind: 'quoted', text: before + this.home(user) },
      ...[rest, ...parts.slice(1)].flatMap((part) => this.part(part, false)),
    ];
  }

  private home(user: string): string {
    const { home } = this.frame.analysis.setting.places;
    if (user === '') return scalar(this.frame, this.state, 'HOME') ?? home;
    if (user === '+' || user === '-') return scalar(this.frame, this.state, user === '+' ? 'PWD' : 'OLDPWD') ?? '';
    if (user === scalar(this.frame, this.state, 'USER')) return home;
    return user === 'root' ? '/root' : `${dirname(home) === '/Users' ? '/Users' : '/home'}/${user}`;
  }

  private items(items: readonly string[], quoted: boolean, separate: boolean): Piece[] {
    const kind = quoted ? 'quoted' : 'expanded';
    if (quoted && !separate) return [{ kind, text: items.join(' ') }];
    return items.flatMap((text, index): Piece[] => (index > 0 ? [BREAK, { kind, text }] : [{ kind, text }]));
  }

  private part(part: WordPart, quoted: boolean): Piece[] {
    const { frame } = this;
    const { holes } = frame.analysis;
    switch (part.type) {
      case 'Literal':
        if (quoted) return [{ kind: 'quoted', text: part.value }];
        return part.text
          .split(/(\\.)/s)
          .filter((text) => text !== '' && text !== '\\\n')
          .map((text) => (/^\\./s.test(text) ? { kind: 'quoted', text: text.slice(1) } : { kind: 'literal', text }));
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [{ kind: 'quoted', text: part.value }];
      case 'DoubleQuoted':
      case 'LocaleString':
        return part.parts.flatMap((child) => this.part(child, true));
      case 'Glob':
      case 'ExtendedGlob':
      case 'BraceExpansion':
        for (const child of part.parts ?? []) this.part(child, quoted);
        return [{ kind: quoted ? 'quoted' : 'literal', text: part.text }];
      case 'SimpleExpansion': {
        const name = part.text.slice(1);
        const value = lookup(frame, this.state, name) ?? [];
        return this.items(name === '@' || name === '*' ? value : value.slice(0, 1), quoted, name === '@');
      }
      case 'ParameterExpansion':
        return this.items(
          expandParameter(this, part),
          quoted,
          !part.prefix && (part.parameter === '@' || part.index?.text === '@'),
        );
      case 'CommandExpansion': {
        const output = part.script
          ? capture(frame, this.state, part.script, part.text)
          : holes.add({ label: part.text });
        return this.items([trimNewlines(output)], quoted, false);
      }
      case 'ArithmeticExpansion':
        if (part.expression) this.arithmetic(part.expression);
        return [{ kind: 'quoted', text: holes.add({ label: part.text }) }];
      case 'ProcessSubstitution': {
        if (part.script && part.operator === '>')
          return [{ kind: 'quoted', text: feed(frame, this.state, part.script) }];
        const output = part.script ? capture(frame, this.state, part.script, part.text) : '';
        return [{ kind: 'quoted', text: holes.derive(part.text, output, { text: () => output }) }];
      }
    }
  }

  /** Field splitting, then pathname expansion. */
  private split(pieces: readonly Piece[]): string[] {
    const separators = this.state.variables.has('IFS') ? (scalar(this.frame, this.state, 'IFS') ?? ' \t\n') : ' \t\n';
    const patterns: string[] = [];
    let current: string | undefined;
    const end = (): void => {
      if (current !== undefined) patterns.push(current);
      current = undefined;
    };
    for (const piece of pieces) {
      if (piece.kind === 'break') end();
      else if (piece.kind !== 'expanded')
        current = (current ?? '') + (piece.kind === 'quoted' ? quoteGlob(piece.text) : piece.text);
      else {
        for (const character of piece.text) {
          if (separators.includes(character)) end();
          else current = (current ?? '') + (character === '\\' ? '\\\\' : character);
        }
      }
    }
    end();
    return patterns.flatMap((pattern) => this.glob(pattern));
  }

  private glob(pattern: string): string[] {
    const { analysis, machine, inScript } = this.frame;
    const literal = unquoteGlob(pattern);
    if (machine || !isGlob(pattern) || isOn(this.state, 'noglob')) return [literal];
    const cwd = cwdOf(this.frame, this.state);
    if (!isKnown(pattern) || (!isKnown(cwd) && !pattern.startsWith('/'))) return [literal];
    // The agent's shell may be zsh, where `**` always descends.
    const deep = !inScript || isOn(this.state, 'globstar');
    const matches = expandGlob(analysis.disk, cwd, pattern, { dots: isOn(this.state, 'dotglob'), deep });
    if (!matches) return [analysis.holes.add({ label: literal })];
    for (const match of matches) analysis.globbed.set(match, literal);
    return matches.length > 0 || isOn(this.state, 'nullglob') ? matches : [literal];
  }
}

function trimNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === '\n') end--;
  return text.slice(0, end);
}
