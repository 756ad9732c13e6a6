import { isKnown, isRecord } from '../model/text.ts';
import type { ValueTest } from './compiled.ts';
import { wildcard } from './patterns.ts';

/** Whether a regular expression matches somewhere in a text. It runs in linear time, and is loaded when first needed. */
export type Search = (expression: string, text: string) => boolean;

/** The values at a path. A list on the way, or at its end, gives each of its items. */
export function valuesAt(value: unknown, path: readonly string[]): unknown[] {
  const [key, ...rest] = path;
  if (Array.isArray(value)) return key !== undefined && /^\d+$/.test(key) ? valuesAt(value[Number(key)], rest) : value.flatMap((item) => valuesAt(item, path));
  if (key === undefined) return value === undefined ? [] : [value];
  return isRecord(value) && Object.hasOwn(value, key) ? valuesAt(value[key], rest) : [];
}

/** Tools take "500" for 500, so a rule does too. */
export const numberOf = (value: unknown): number => (typeof value === 'number' || (typeof value === 'string' && value.trim() !== '') ? Number(value) : Number.NaN);

const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));

export function passes(test: ValueTest, value: unknown, search: Search, tight: boolean): boolean {
  const { oneOf, min, max, above, below, contains, glob, regex } = test;
  const text = textOf(value);
  const number = numberOf(value);
  if (!tight && !isKnown(text)) return false;
  return (
    (oneOf?.some((each) => textOf(each) === text || (typeof each === 'number' && each === number)) ?? true) &&
    (min === undefined || number >= min) &&
    (max === undefined || number <= max) &&
    (above === undefined || number > above) &&
    (below === undefined || number < below) &&
    (contains?.some((each) => text.includes(each)) ?? true) &&
    (glob?.some((each) => wildcard(each, text) && (tight || !climbs(text))) ?? true) &&
    (regex === undefined || search(regex, text))
  );
}

/** `build/../..` fits `build/*`, and must not be excused by it. */
export const climbs = (text: string): boolean => /(^|\/)\.\.(\/|$)/.test(text);
