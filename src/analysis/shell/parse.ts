import { forEachChild, type ParsedScript, parse, type SyntaxNode, type Word, type WordPart } from 'unbash';

// The one place that knows which library parses shell.
export type {
  AndOr,
  Assignment,
  Case,
  Command as SimpleCommand,
  For,
  HereDoc,
  If,
  ParameterExpansionPart,
  ParsedScript as Script,
  Pipeline,
  Redirection,
  Select,
  Statement,
  SyntaxNode as Node,
  TestExpression,
  While,
  Word,
  WordPart,
} from 'unbash';

export const parseScript = (text: string): ParsedScript => parse(text);

export const eachChild = (node: SyntaxNode, visit: (child: SyntaxNode) => void): void => forEachChild(node, visit);

/** The parser gives a plain word no parts. */
export const partsOf = ({ parts, text, value, pos, end }: Word): readonly WordPart[] =>
  parts ?? [{ type: 'Literal', text, value, pos, end }];

export const hasBraces = ({ parts }: Word): boolean => parts?.some(({ type }) => type === 'BraceExpansion') ?? false;

/** The words of `text` read as one simple command, or undefined when it is anything more. */
export function parseWords(text: string): Word[] | undefined {
  const { commands, errors } = parse(`: ${text}`);
  const command = commands[0]?.command;
  if (errors || commands.length !== 1 || commands[0]?.background || command?.type !== 'Command') return undefined;
  return command.redirects.length > 0 ? undefined : command.args.filter((arg) => arg.type === 'Word');
}
