import { inOrder } from '../families/index.ts';
import type { Call } from '../model/call.ts';
import { historyExpiry, loadCalls } from './history.ts';
import type { Store } from './store.ts';

/** What the guard remembers of a history, beside its calls. */
export interface Judged {
  /** The ids of the calls that are done with. */
  done: string[];
  /** The ids of the calls that get another look, and when. */
  inDoubt?: { calls: string[]; until: number };
  /** The calls behind its open findings, which newer calls or age would otherwise push out. */
  kept?: Call[];
  /** By the id of a call that failed as a duplicate: when the states were seen to have no owner of what it ran into. */
  unowned?: Record<string, { at: number; unread: string[] }>;
  /** The ids of failed calls that have been seen to be mended. Release 0.1.0 did not store them. */
  overcome?: string[];
}

const partition = 'judged';

export function withOvercome(calls: Call[], overcome: string[] = []): Call[] {
  const ids = new Set(overcome);
  return calls.map((call) => (ids.has(call.id) ? { ...call, isOvercome: true } : call));
}

/** The latest calls of a history and those that it keeps, oldest first. */
export async function loadHistory(store: Store, history: string): Promise<{ calls: Call[]; judged: Judged }> {
  const [latest, item] = await Promise.all([loadCalls(store, history), store.get<Judged>({ partition, key: history })]);
  const judged = item?.value ?? { done: [], overcome: [] };
  return { calls: withOvercome(inOrder([...(judged.kept ?? []), ...latest]), judged.overcome), judged };
}

export async function saveJudged(store: Store, history: string, judged: Judged): Promise<void> {
  await store.put({ partition, key: history }, judged, {
    expiresAt: judged.kept?.length ? undefined : historyExpiry(),
  });
}
