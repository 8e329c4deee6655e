import { mapValues, range, uniqBy, zipObject } from 'es-toolkit';
import { isObject } from '../../input/fields.ts';
import { fail, isKnown, isPending, mayMake, memberOf, pairsOf, toSet, truthOf, unknown } from './values.ts';

type Call = (...args: never[]) => unknown;
type Members = Record<string, unknown>;

function flatten(items: unknown[]): unknown {
  const flat = items.flat(Number.POSITIVE_INFINITY);
  return flat.includes(unknown) ? unknown : flat;
}

/** These only move values about, so an unknown one inside an argument does no harm. */
const structural: Record<string, Call> = {
  concat: (...lists: unknown[][]) => lists.flat(),
  coalescelist: (...lists: (unknown[] | null)[]) => lists.find((list) => list?.length) ?? fail(),
  element: (list: unknown[], index: number) => memberOf(list, index % list.length),
  flatten,
  keys: (map: Members) => Object.keys(map).sort(),
  length: (value: object) =>
    isPending(value) ? unknown : (Array.isArray(value) ? value : Object.keys(value ?? fail())).length,
  merge: (...maps: Members[]) => Object.assign({}, ...maps),
  nonsensitive: (value: unknown) => value,
  one: (list: unknown[]) => (list.length > 1 ? fail() : (list[0] ?? null)),
  slice: (list: unknown[], start: number, end: number) => list.slice(start, end),
  tolist: (list: unknown[] | null) => list && [...list],
  tomap: (map: Members) => map,
  values: (map: Members) => pairsOf(map)?.map(([, value]) => value),
  zipmap: (keys: string[], values: unknown[]) => zipObject(keys, values),
};

function format(template: string, ...values: unknown[]): unknown {
  const isPlain = !/%[^sdv]/.test(template) && values.every((value) => typeof value !== 'object');
  return isPlain ? template.replace(/%[sdv]/g, () => String(values.shift())) : unknown;
}

const onKnown: Record<string, Call> = {
  alltrue: (list: unknown[]) => list.every(truthOf),
  anytrue: (list: unknown[]) => list.some(truthOf),
  coalesce: (...values: unknown[]) => values.find((value) => value !== null && value !== '') ?? fail(),
  compact: (list: unknown[]) => list.filter((item) => item !== null && item !== ''),
  contains: (list: unknown[], item: unknown) => (isObject(item) ? unknown : list.includes(item)),
  distinct: (list: unknown[]) => uniqBy(list, (item) => JSON.stringify(item)),
  format,
  join: (separator: string, list: unknown[]) => list.join(separator),
  lower: (text: string) => text.toLowerCase(),
  max: Math.max,
  min: Math.min,
  range: (...bounds: [number]) => (bounds.some((bound) => bound > 1024) ? unknown : range(...bounds)),
  setproduct: (...lists: unknown[][]) =>
    !mayMake(lists.reduce((size, { length }) => size * length, 1))
      ? unknown
      : lists.reduce<unknown[][]>((rows, list) => rows.flatMap((row) => list.map((item) => [...row, item])), [[]]),
  setunion: (...lists: unknown[][]) => toSet(lists.flat()),
  sort: (list: string[]) => (list.some(isPending) && list.length > 1 ? unknown : list.toSorted()),
  split: (separator: string, text: string) => text.split(separator),
  tobool: (value: unknown) => (value === null ? null : (truthOf(value) ?? fail())),
  tonumber: (value: unknown) => (value === null ? null : Number.isNaN(Number(value)) ? fail() : Number(value)),
  toset: (list: unknown[] | null) => list && toSet(list),
  tostring: (value: unknown) => (value === null ? null : typeof value === 'object' ? fail() : String(value)),
  trimspace: (text: string) => text.trim(),
  upper: (text: string) => text.toUpperCase(),
};

const guarded =
  (accepts: (argument: unknown) => boolean) =>
  (call: Call) =>
  (args: unknown[]): unknown =>
    args.every(accepts) ? call(...(args as never[])) : unknown;

/** The functions through which modules commonly pass ids and rules. Any other gives an unknown value. */
export const functions: Map<string, (args: unknown[]) => unknown> = new Map(
  Object.entries({
    ...mapValues(
      structural,
      guarded((argument) => argument !== unknown),
    ),
    ...mapValues(onKnown, guarded(isKnown)),
    lookup: ([map, key, ...otherwise]: unknown[]) =>
      isObject(map) &&
      typeof key !== 'symbol' &&
      !isPending(key) &&
      !Object.hasOwn(map, String(key)) &&
      otherwise.length > 0
        ? otherwise[0]
        : memberOf(map, key),
  }),
);

/** A pending id is not empty, and nothing more is known of it. A variable's type may have turned a number into text. */
function equal(a: unknown, b: unknown): unknown {
  if (a === null || b === null) return a === b;
  if (!isKnown(a) || !isKnown(b)) return unknown;
  if (JSON.stringify(a) === JSON.stringify(b)) return true;
  if (a === '' || b === '') return false;
  return isPending(a) || isPending(b) || (typeof a !== 'object' && String(a) === String(b)) ? unknown : false;
}

const onNumbers =
  (operate: (a: number, b: number) => unknown) =>
  (a: unknown, b: unknown): unknown =>
    a === null || b === null ? fail() : operate(Number(a), Number(b));

/** Neither side is unknown. */
export const operators: Record<string, (a: unknown, b: unknown) => unknown> = {
  '==': equal,
  '!=': (a, b) => (equal(a, b) === unknown ? unknown : !equal(a, b)),
  '&&': (a, b) => truthOf(a) === true && truthOf(b) === true,
  '||': (a, b) => truthOf(a) === true || truthOf(b) === true,
  '+': onNumbers((a, b) => a + b),
  '-': onNumbers((a, b) => a - b),
  '*': onNumbers((a, b) => a * b),
  '/': onNumbers((a, b) => a / b),
  '%': onNumbers((a, b) => a % b),
  '<': onNumbers((a, b) => a < b),
  '<=': onNumbers((a, b) => a <= b),
  '>': onNumbers((a, b) => a > b),
  '>=': onNumbers((a, b) => a >= b),
};
