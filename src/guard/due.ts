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
  /** Something other than its calls has changed. */
  isRecheck?: boolean;
  /** A look is under way, and no other starts before this. */
  busyUntil?: number;
}

const partition = 'due';
const keyOf = (history: string): Key => ({ partition, key: history });

/** How long a look waits for a history that never goes quiet, or for a state's lock. */
export const longestWait = 10 * minute;

/** The timeout of the function that looks. */
export const longestLook = 3 * minute;

export const settleTime = ({ config }: Core): number => config.settleSeconds * second;

export const listDue = ({ store }: Core): Promise<Item<Due>[]> => store.list(partition);

/** Why a history gets a look. */
type Occasion = 'call' | 'failure' | 'recheck';

function onceQuiet(core: Core, occasion: Occasion, earlier?: Partial<Due>): Due {
  const now = Date.now();
  const wait = occasion === 'call' ? Math.max(longestWait, settleTime(core)) : 1.5 * settleTime(core);
  const by = Math.min(earlier?.by ?? Number.POSITIVE_INFINITY, now + wait);
  return {
    ...earlier,
    since: Math.min(earlier?.since ?? now, now),
    at: Math.min(now + settleTime(core), by),
    by,
    ...(occasion === 'recheck' && { isRecheck: true }),
  };
}

/** The timer is set first: one too many does nothing, while one too few leaves the look to the sweep. */
export async function lookOnceQuiet(core: Core, history: string, occasion: Occasion): Promise<void> {
  const change = async (earlier?: Due): Promise<Due> => {
    const due = onceQuiet(core, occasion, earlier);
    if (!earlier || due.at < earlier.at) await core.timers({ history }, due.at);
    return due;
  };
  await update(core.store, keyOf(history), change, { expiryOf: historyExpiry });
}

/** Takes a history for one look. Where it is too early for that, its timer is set again. */
export async function beginLook(core: Core, history: string): Promise<Item<Due> | undefined> {
  const due = await core.store.get<Due>(keyOf(history));
  if (!due) return undefined;
  const freeAt = Math.max(due.value.at, due.value.busyUntil ?? 0);
  if (freeAt > Date.now()) return void (await core.timers({ history }, freeAt));
  const taken = { ...due.value, busyUntil: Date.now() + longestLook };
  const revision = await core.store.put(keyOf(history), taken, {
    ifRevision: due.revision,
    expiresAt: historyExpiry(),
  });
  return revision ? { ...due, revision } : beginLook(core, history);
}

/** Ends a look, with the next one or none. What was asked for during it counts on its timer, so it gets a new one. */
export async function endLook(core: Core, { key: history, revision }: Item<Due>, next?: Due): Promise<void> {
  const { store, timers } = core;
  const untouched = next
    ? await store.put(
        keyOf(history),
        { ...next, busyUntil: undefined },
        { ifRevision: revision, expiresAt: historyExpiry() },
      )
    : await store.delete(keyOf(history), { ifRevision: revision });
  const again = (asked?: Due): Due => onceQuiet(core, 'failure', { since: next?.since, isRecheck: asked?.isRecheck });
  const due = untouched ? next : (await update(store, keyOf(history), again, { expiryOf: historyExpiry }))?.value;
  if (due) await timers({ history }, due.at);
}
