import { minute, second } from '../model/time.ts';
import { historyExpiry } from '../store/history.ts';
import { type Item, type Key, update } from '../store/store.ts';
import type { Core } from './runtime.ts';

/** A history that waits for a look. One timer on the queue serves it, however many calls arrive meanwhile. */
export interface Due {
  since: number;
  at: number;
  /** Each new call puts `at` off, but not past this. */
  by: number;
}

const partition = 'due';
const keyOf = (history: string): Key => ({ partition, key: history });

/** How long a look waits for a history that never goes quiet, or for a state's lock. */
export const longestWait = 10 * minute;

export const settleTime = ({ config }: Core): number => config.settleSeconds * second;

export const getDue = ({ store }: Core, history: string): Promise<Item<Due> | undefined> => store.get(keyOf(history));
export const listDue = ({ store }: Core): Promise<Item<Due>[]> => store.list(partition);

function onceQuiet(core: Core, urgent: boolean, earlier?: Due): Due {
  const now = Date.now();
  const wait = urgent ? 1.5 * settleTime(core) : Math.max(longestWait, settleTime(core));
  const by = Math.min(earlier?.by ?? Number.POSITIVE_INFINITY, now + wait);
  return { since: Math.min(earlier?.since ?? now, now), at: Math.min(now + settleTime(core), by), by };
}

/** The timer is set first: one too many does nothing, while one too few leaves the look to the sweep. */
export async function lookOnceQuiet(core: Core, history: string, urgent: boolean): Promise<void> {
  const change = async (earlier?: Due): Promise<Due> => {
    const due = onceQuiet(core, urgent, earlier);
    if (!earlier || due.at < earlier.at) await core.timers({ history }, due.at);
    return due;
  };
  await update(core.store, keyOf(history), change, historyExpiry);
}

/** Ends a look, with the next one or none. Calls that came during it count on its timer, so they get a new one. */
export async function endLook(core: Core, { key: history, revision }: Item<Due>, next?: Due): Promise<void> {
  const { store, timers } = core;
  const untouched = next
    ? await store.put(keyOf(history), next, { ifRevision: revision, expiresAt: historyExpiry() })
    : await store.delete(keyOf(history), { ifRevision: revision });
  const due = untouched ? next : await update(store, keyOf(history), () => onceQuiet(core, true), historyExpiry);
  if (due) await timers({ history }, due.at);
}
