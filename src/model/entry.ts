import { uniqBy } from 'es-toolkit';
/** One thing under a parent that an owner can claim: such as a rule of a group, or a route of a table. */
export interface Entry {
  /** Equal for two entries exactly when EC2 takes them for the same. */
  key: string;
  /** EC2's own id, where it has one. */
  id?: string;
  /** Where its parent has room for only one, such as a destination. Its key is then that and what it holds. */
  slot?: string;
  /** AWS has put it there. What is `fixed` is AWS's for good, and what is `stock` can be removed. */
  origin?: 'fixed' | 'stock';
  /** How the source has it, where EC2 stores another form. */
  written?: object;
}

export const slotOf = ({ slot, key }: Entry): string => slot ?? key;

/** Those of `entries` whose slots `others` have too, whatever they hold there. */
export function inSlotsOf<E extends Entry>(entries: E[], others: Entry[]): E[] {
  const slots = new Set(others.map(slotOf));
  return entries.filter((entry) => slots.has(slotOf(entry)));
}

export function outsideSlotsOf<E extends Entry>(entries: E[], others: Entry[]): E[] {
  const slots = new Set(others.map(slotOf));
  return entries.filter((entry) => !slots.has(slotOf(entry)));
}

const keysOf = (entries: Entry[]): Set<string> => new Set(entries.map(({ key }) => key));

/** Equal for two lists of the same entries in the same order. */
export const keyList = (entries: Entry[]): string => entries.map(({ key }) => key).join();

export function includesEntry(entries: Entry[], { key }: Entry): boolean {
  return entries.some((entry) => entry.key === key);
}

/** Those of `entries` that are also in `others`. */
export function sharedEntries<E extends Entry>(entries: E[], others: Entry[]): E[] {
  const keys = keysOf(others);
  return entries.filter(({ key }) => keys.has(key));
}

export function entriesWithout<E extends Entry>(entries: E[], others: Entry[]): E[] {
  if (entries.length === 0 || others.length === 0) return [...entries];
  const keys = keysOf(others);
  return entries.filter(({ key }) => !keys.has(key));
}

export function sameEntries(entries: Entry[], others: Entry[]): boolean {
  return entriesWithout(entries, others).length === 0 && entriesWithout(others, entries).length === 0;
}

export function distinctEntries<E extends Entry>(entries: E[]): E[] {
  return uniqBy(entries, ({ key }) => key);
}

/** Those that a list names more than once. */
export function repeatedEntries<E extends Entry>(entries: E[]): E[] {
  const seen = new Set<string>();
  return entries.filter(({ key }) => seen.has(key) || !seen.add(key));
}

/** A route table takes the routes of this gateway. */
export interface Propagation extends Entry {
  gateway: string;
}
