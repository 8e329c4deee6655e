import { compact } from 'es-toolkit';
import pMap from 'p-map';
import type { Ending, Extent, Finding } from '../model/finding.ts';
import { day } from '../model/time.ts';
import { historyDays } from './history.ts';
import { concurrency, type Store, update } from './store.ts';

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
  change: (tracked: TrackedFinding | undefined) => TrackedFinding | undefined,
): Promise<TrackedFinding | undefined> {
  return update(store, { partition, key: id }, change, ({ resolved }) => resolved && resolved.at + historyDays * day);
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
