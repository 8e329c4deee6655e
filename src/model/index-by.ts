/** Like `Map.groupBy`, which Node 20 lacks, but an item may have several keys. */
export function indexBy<T, K = string>(items: Iterable<T>, keysOf: (item: T) => K[]): Map<K, T[]> {
  const index = new Map<K, T[]>();
  for (const item of items) {
    for (const key of keysOf(item)) {
      const known = index.get(key);
      if (known) known.push(item);
      else index.set(key, [item]);
    }
  }
  return index;
}
