import { InputError } from '../model/errors.ts';

export interface Key {
  partition: string;
  key: string;
}

export interface Item<T> {
  key: string;
  /** Plain JSON. */
  value: T;
  /** Changes with every write. */
  revision: string;
}

export interface Condition {
  /** Only if the item has this revision; with `null`, only if there is no item. Without it, in any case. */
  ifRevision?: string | null;
}

/** Reads are consistent, and an item that has expired is absent in every way. */
export interface Store {
  get<T>(at: Key): Promise<Item<T> | undefined>;
  /** In the order of the keys; with `last`, only that many from the end. */
  list<T>(partition: string, last?: number): Promise<Item<T>[]>;
  /** The new revision, or undefined when the condition does not hold. `expiresAt` is in milliseconds since 1970. */
  put<T>(at: Key, value: T, options?: Condition & { expiresAt?: number }): Promise<string | undefined>;
  /** False when another revision is there. */
  delete(at: Key, options?: { ifRevision?: string }): Promise<boolean>;
}

/** How many items are worked on at once. */
export const concurrency = 16;

export const formatVersion = 1;

export function checkFormat(format: number, { partition, key }: Key): void {
  if (format <= formatVersion) return;
  throw new InputError(
    `The stored item ${partition}/${key} has format ${format}, and this tfmedic reads up to ${formatVersion}. Upgrade it.`,
  );
}

export type Change<T> = (value: T | undefined) => T | undefined | Promise<T | undefined>;

export interface UpdateOptions<T> {
  expiryOf?(value: T): number | undefined;
  /** What is likely to be there, and `null` for nothing. A right guess saves the read. */
  guess?: Item<T> | null;
}

/**
 * Reads, changes and writes an item, and starts over when another writer came between. A change that returns
 * undefined writes nothing. Gives the item that stands afterwards.
 */
export async function update<T>(
  store: Store,
  at: Key,
  change: Change<T>,
  { expiryOf, guess }: UpdateOptions<T> = {},
): Promise<Item<T> | undefined> {
  const item = guess === undefined ? await store.get<T>(at) : guess;
  const value = await change(item?.value);
  if (value !== undefined) {
    const revision = await store.put(at, value, { ifRevision: item?.revision ?? null, expiresAt: expiryOf?.(value) });
    if (revision) return { key: at.key, value, revision };
  } else if (guess === undefined) return item ?? undefined;
  return update(store, at, change, { expiryOf });
}
