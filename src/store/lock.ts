import type { Store } from './store.ts';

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
