import { isObject } from '../../input/fields.ts';

/** What an expression gives where its value cannot be worked out. It may stand anywhere inside a list or an object. */
export const unknown = Symbol('unknown');

/** An error that Terraform would raise too, so that `try` goes on to its next argument. */
export const failure = new Error('The expression fails');

export function fail(): never {
  throw failure;
}

/** An id, name or ARN that the apply will give is text with this mark, which passes through lists and templates. */
export const pendingMark = '\ue000';

export const isPending = (value: unknown): boolean => typeof value === 'string' && value.includes(pendingMark);

export function isKnown(value: unknown): boolean {
  return typeof value === 'object' && value !== null ? Object.values(value).every(isKnown) : value !== unknown;
}

const sets = new WeakSet<unknown[]>();

export function toSet(items: unknown[]): unknown[] {
  const set = [...new Set(items)].sort((a, b) => (typeof a === 'object' ? 0 : (a as string) < (b as string) ? -1 : 1));
  sets.add(set);
  return set;
}

/** The keys and values that `for`, `for_each` and `dynamic` go through. Undefined for what is no known collection. */
export function pairsOf(collection: unknown): [unknown, unknown][] | undefined {
  if (Array.isArray(collection)) return collection.map((item, index) => [sets.has(collection) ? item : index, item]);
  if (!isObject(collection)) return undefined;
  return Object.entries(collection).sort(([a], [b]) => (a < b ? -1 : 1));
}

export function memberOf(value: unknown, key: unknown): unknown {
  if (value === unknown || key === unknown || isPending(key)) return unknown;
  if (typeof value !== 'object' || value === null || !Object.hasOwn(value, String(key))) return fail();
  return (value as Record<string, unknown>)[String(key)];
}

/** Undefined where it is not known. Terraform converts text where it needs a flag. */
export function truthOf(value: unknown): boolean | undefined {
  return value === true || value === 'true' ? true : value === false || value === 'false' ? false : undefined;
}

let itemsLeft = 1_000_000;

/** Nested loops multiply, so one run makes only so many items. Past that, a loop's value is unknown. */
export function mayMake(items: number): boolean {
  if (items > itemsLeft) return false;
  itemsLeft -= items;
  return true;
}
