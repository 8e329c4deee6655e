import { memoize, sortBy, uniq } from 'es-toolkit';
import pMap from 'p-map';
import { resourceTypes } from '../families/index.ts';
import type { Declaration, States } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { digest } from '../model/stand-in.ts';
import type { StoredState } from '../sources/terraform/backends/backend.ts';
import type { Listing } from '../sources/terraform/listing.ts';
import { joined, locksOf, type Reading, statesAtOnce } from '../sources/terraform/states.ts';
import { concurrency, type Store } from '../store/store.ts';
import { type RecentStates, recentStates } from './recent-states.ts';

/** What is kept of one state: enough to tell, without fetching it, whether it matters to a resource. */
interface Indexed {
  version: string;
  /** A digest of each of its marks, with spaces between. Of the last version that could be read. */
  marks: string;
  /** Absent for a file that has never been read as a state. */
  firstReadAt?: number;
  lineage?: string;
  /** Why this version cannot be read. */
  reason?: string;
}

/** The states that matter to some resources, among the names of all the others. */
export interface StatesAbout extends States {
  holders: Holder[];
}

export interface Holder {
  name: string;
  /** Absent while it cannot be read. */
  version?: string;
}

/** The states as one listing shows them. A mark is a resource's id, or what `usersOf` makes of one. */
export interface StateIndex {
  unreadable: States['unreadable'];
  /** The states that have been read before, and cannot be now. */
  lost: string[];
  holdersOf(marks: string[]): Holder[];
  firstReadAt(name: string): number | undefined;
  about(marks: string[]): Promise<StatesAbout>;
}

const partition = 'states';

/** Many stacks may use one group, and only its delete concerns them. */
export const usersOf = (id: string): string => `users of ${id}`;

function marksOf(one: Declaration): string[] {
  if (one.kind === 'workload') return one.groups.map(usersOf);
  if (one.kind === 'association' && one.id) return [one.resource, one.id];
  return one.kind === 'vpn' && one.customerGateway ? [one.resource, usersOf(one.customerGateway)] : [one.resource];
}

/** A release that reads other types of resource indexes every state again. */
const typesRead = digest([...resourceTypes.keys()].join());
const indexedAs = ({ version }: StoredState): string => `${version} ${typesRead}`;

function toIndexed(stored: StoredState, { state, reason }: Reading, found: Set<string>, earlier?: Indexed): Indexed {
  const version = indexedAs(stored);
  if (!state) return reason ? { marks: '', ...earlier, version, reason } : { marks: '', version };
  const marks = [...found].map(digest).join(' ');
  return { version, marks, firstReadAt: earlier?.firstReadAt ?? Date.now(), lineage: state.info.lineage };
}

function indexOver(listing: Listing, entries: Map<string, Indexed>, { read }: RecentStates): StateIndex {
  const { stored, unreadable, leftOut } = listing;
  const listed = new Map(stored.map((one) => [one.name, one]));
  const failed = new Set(unreadable.map(({ name }) => name));
  const readable = stored.filter(({ name }) => entries.get(name)?.firstReadAt && !failed.has(name));
  const versions = new Map(readable.map(({ name, version }) => [name, version]));
  const byMark = indexBy(entries, ([, { marks }]) => marks.split(' '));
  const namesWith = (digests: string[]): string[] =>
    uniq(digests.flatMap((one) => byMark.get(one) ?? []).map(([name]) => name)).sort();
  const holdersOf = (marks: string[]): Holder[] =>
    namesWith(marks.map(digest)).map((name) => ({ name, version: versions.get(name) }));

  /** Those of which it may be an earlier copy: of its lineage, and either empty or with some of its resources. */
  function relativesOf(name: string): string[] {
    const { lineage, marks = '' } = entries.get(name) ?? {};
    return namesWith(['', ...marks.split(' ')]).filter((other) => lineage && entries.get(other)?.lineage === lineage);
  }

  const lockOnce = memoize((one: StoredState) => locksOf([one]));

  async function about(marks: string[]): Promise<StatesAbout> {
    const holders = holdersOf(marks);
    const names = new Set(holders.flatMap(({ name }) => [name, ...relativesOf(name)]));
    const wanted = [...names].flatMap((name) => (versions.has(name) && listed.get(name)) || []);
    const fetch = async (one: StoredState) => {
      const [{ state, reason }, locks] = await Promise.all([read(one), lockOnce(one)]);
      return { ...locks, state, unreadable: reason ? [{ name: one.name, reason }] : locks.unreadable };
    };
    const fetched = await pMap(wanted, fetch, { concurrency: statesAtOnce });
    const declared = joined(fetched.flatMap(({ state }) => state ?? []));
    const infos = new Map(declared.readable.map((info) => [info.name, info]));
    const refused = fetched.flatMap((one) => one.unreadable);
    return {
      byResource: declared.byResource,
      readable: readable.flatMap(({ name }) => (names.has(name) ? (infos.get(name) ?? []) : { name, toolchain: {} })),
      unreadable: sortBy([...unreadable, ...refused], ['name']),
      leftOut: [...leftOut, ...declared.leftOut],
      locked: declared.locksAmong(fetched.flatMap(({ locked }) => locked)),
      holders: holders.map((holder) =>
        refused.some(({ name }) => name === holder.name) ? { name: holder.name } : holder,
      ),
    };
  }

  const lost = [...entries].flatMap(([name, { firstReadAt }]) => (firstReadAt && !versions.has(name) ? name : []));
  return { unreadable, lost, holdersOf, about, firstReadAt: (name) => entries.get(name)?.firstReadAt };
}

/** Each call lists the states, and fetches only those that no function has indexed in their present version. */
export function stateIndexer(list: () => Promise<Listing>, store: Store): () => Promise<StateIndex> {
  const recent = recentStates();
  let known: Map<string, Indexed> | undefined;
  const load = async () => new Map((await store.list<Indexed>(partition)).map(({ key, value }) => [key, value]));

  return async () => {
    const [listing, entries] = await Promise.all([list(), known ? new Map(known) : load()]);
    const unreadable = [...listing.unreadable];

    async function refresh(stored: StoredState): Promise<void> {
      const { name } = stored;
      const at = { partition, key: name };
      const isCurrent = (entry?: Indexed): entry is Indexed => entry?.version === indexedAs(stored);
      let entry = entries.get(name);
      if (!isCurrent(entry) && known) entry = (await store.get<Indexed>(at))?.value;
      if (!isCurrent(entry)) {
        const marks = new Set<string>();
        const reading = await recent.skim(stored, (one) => marksOf(one).map((mark) => marks.add(mark)));
        if (reading.reason && reading.mayPass) return void unreadable.push({ name, reason: reading.reason });
        entry = toIndexed(stored, reading, marks, entry);
        await store.put(at, entry);
      }
      entries.set(name, entry);
      if (entry.reason) unreadable.push({ name, reason: entry.reason });
    }

    await pMap(listing.stored, refresh, { concurrency: statesAtOnce });
    // While a source cannot be listed, its states are out of sight and not gone.
    const listed = new Set(listing.stored.map(({ name }) => name));
    const gone = listing.unreadable.length > 0 ? [] : [...entries.keys()].filter((name) => !listed.has(name));
    await pMap(gone, (key) => entries.delete(key) && store.delete({ partition, key }), { concurrency });
    known = entries;
    return indexOver({ ...listing, unreadable }, entries, recent);
  };
}
