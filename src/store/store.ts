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

/**
 * Reads, changes and writes an item, and starts over when another writer came between. A change that returns
 * undefined writes nothing. Gives the value that stands afterwards.
 */
export async function update<T>(
  store: Store,
  at: Key,
  change: (value: T | undefined) => T | undefined | Promise<T | undefined>,
  expiryOf?: (value: T) => number | undefined,
): Promise<T | undefined> {
  for (;;) {
    const item = await store.get<T>(at);
    const value = await change(item?.value);
    if (value === undefined) return item?.value;
    if (await store.put(at, value, { ifRevision: item?.revision ?? null, expiresAt: expiryOf?.(value) })) return value;
  }
}

/**
 * Does the work unless another holds the lock, and then gives `busy`. The lock of a holder that died lapses after
 * `lease` milliseconds, so the work must end sooner.
 */
export async function withLock<T>(
  store: Store,
  name: string,
  lease: number,
  work: () => Promise<T>,
): Promise<T | 'busy'> {
  const at = { partition: 'lock', key: name };
  const revision = await store.put(at, {}, { ifRevision: null, expiresAt: Date.now() + lease });
  if (!revision) return 'busy';
  try {
    return await work();
  } finally {
    await store.delete(at, { ifRevision: revision });
  }
}
