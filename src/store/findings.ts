import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { Ending, Extent, Finding } from '../model/finding.ts';
import { day } from '../model/time.ts';
import { historyDays } from './history.ts';
import { type Change, concurrency, type Item, type Store, update } from './store.ts';

/** What one source, a history or the audit of a region, last saw of a finding. */
export interface Sighting {
  /** The states that had a part in its resource then. */
  states?: string[];
  /** The oldest of the history's calls that it rested on. */
  firstCall?: string;
  /** The first look that no longer showed all of the problem. */
  goneSince?: number;
  /** Where several sources see it: as this one does. */
  finding?: Finding;
}

/** What one channel has been told. */
export interface Told {
  /** 0 where it was owed word of the opening, and has had none. */
  count: number;
  resolved: boolean;
  extent?: Extent;
  thread?: string;
}

/** A finding over time. It is open while any source still sees it. */
export interface TrackedFinding {
  finding: Finding;
  openedAt: number;
  /** How often the problem has been seen. */
  count: number;
  /** By the history's name. */
  histories: Record<string, Sighting>;
  audit?: Sighting;
  resolved?: Ending & { at: number };
  /** By the channel's name. */
  told: Record<string, Told>;
}

const partition = 'findings';

export async function getFinding(store: Store, id: string): Promise<TrackedFinding | undefined> {
  return (await store.get<TrackedFinding>({ partition, key: id }))?.value;
}

export async function getFindings(store: Store, ids: string[]): Promise<TrackedFinding[]> {
  return compact(await pMap(ids, (id) => getFinding(store, id), { concurrency }));
}

/** Those that are open, and those resolved lately. */
export async function listFindings(store: Store): Promise<TrackedFinding[]> {
  return (await store.list<TrackedFinding>(partition)).map(({ value }) => value);
}

export async function openFindings(store: Store): Promise<TrackedFinding[]> {
  return (await listFindings(store)).filter(({ resolved }) => !resolved);
}

export function updateFinding(
  store: Store,
  id: string,
  change: Change<TrackedFinding>,
  guess?: Item<TrackedFinding> | null,
): Promise<Item<TrackedFinding> | undefined> {
  const expiryOf = ({ resolved }: TrackedFinding) => resolved && resolved.at + historyDays * day;
  return update(store, { partition, key: id }, change, { expiryOf, guess });
}

/** Some findings as last read or written here. */
export interface Ledger {
  /** Reads those that it does not have yet. */
  read(ids: string[]): Promise<TrackedFinding[]>;
  update(id: string, change: Change<TrackedFinding>): Promise<void>;
}

/** Each write starts from the one before it, so those who share a ledger neither read again nor collide. */
export function ledgerOf(store: Store): Ledger {
  const items = new Map<string, Promise<Item<TrackedFinding> | undefined>>();
  function latest(key: string): Promise<Item<TrackedFinding> | undefined> {
    const item = items.get(key) ?? store.get({ partition, key });
    items.set(key, item);
    return item;
  }
  return {
    read: async (ids) => (await pMap(ids, latest, { concurrency })).flatMap((item) => item?.value ?? []),
    async update(id, change) {
      const before = latest(id);
      const after = before.then((item) => updateFinding(store, id, change, item));
      items.set(
        id,
        after.catch(() => before),
      );
      await after;
    },
  };
}

/** The open findings on a resource, or with a request id, event id or id of their own. */
export async function openFindingsAbout(store: Store, ids: string[]): Promise<Finding[]> {
  const marks = ({ id, resource, events }: Finding): (string | undefined)[] => [
    id,
    resource.id,
    ...events.flatMap((event) => [event.id, event.requestId]),
  ];
  return (await openFindings(store))
    .filter(({ finding }) => ids.some((id) => marks(finding).includes(id)))
    .map(({ finding }) => finding);
}
