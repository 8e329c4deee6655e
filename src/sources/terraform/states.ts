import { sortBy, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import type { AwsSettings } from '../../aws/settings.ts';
import { indexByResource, type States } from '../../model/declaration.ts';
import type { Code } from '../hcl/source.ts';
import type { StoredState } from './backends/backend.ts';
import { earlierCopies } from './copies.ts';
import { WrongFileError } from './document.ts';
import { reasonOf, type Selection, statesLister } from './listing.ts';
import { joinSource } from './own-states.ts';
import { type Keeping, parseState, type State } from './state.ts';
import type { StateSource } from './state-source.ts';

export const statesAtOnce = 8;

/** Neither a state nor a reason for a file under a prefix that is no state. */
export interface Reading {
  state?: State;
  reason?: string;
  /** It was not fetched, so another attempt may do better. */
  mayPass?: boolean;
}

export async function readState({ name, optional, fetch }: StoredState, keeping?: Keeping): Promise<Reading> {
  let mayPass = true;
  try {
    const { bytes, writtenAt } = await fetch();
    mayPass = false;
    return { state: parseState(bytes, name, writtenAt, keeping) };
  } catch (error) {
    return error instanceof WrongFileError && optional ? {} : { reason: reasonOf(error, name), mayPass };
  }
}

/** A state whose lock cannot be asked about may be in the middle of an apply, so it counts as unreadable. */
export async function locksOf(stored: StoredState[]): Promise<Pick<States, 'locked' | 'unreadable'>> {
  const found: Pick<States, 'locked' | 'unreadable'> = { locked: [], unreadable: [] };
  async function ask({ name, lock }: StoredState): Promise<void> {
    const held = await lock?.().catch((error) => void found.unreadable.push({ name, reason: reasonOf(error, name) }));
    if (held) found.locked.push({ name, ...held });
  }
  await pMap(stored, ask, { concurrency: 2 * statesAtOnce });
  return { ...found, locked: sortBy(found.locked, ['name']) };
}

interface Joined extends Required<Pick<States, 'readable' | 'leftOut' | 'byResource'>> {
  /** An apply on a copy is one on the state that counts in its place. */
  locksAmong(locked: States['locked']): States['locked'];
}

/** What these states declare, without the earlier copies among them. */
export function joined(all: State[], code?: Code): Joined {
  const copies = earlierCopies(all);
  const states = all.filter((state) => !copies.has(state));
  if (code) joinSource(states, code);
  const successors = new Map(Array.from(copies, ([copy, { info }]) => [copy.info.name, info.name]));
  return {
    readable: states.map((state) => state.info),
    leftOut: Array.from(successors, ([name, later]) => ({
      name,
      reason: `it is a copy of ${later}, and no later`,
      isCopy: true,
    })),
    byResource: indexByResource(states.flatMap((state) => state.declarations)),
    locksAmong: (locked) =>
      uniqBy(
        locked.map((lock) => ({ ...lock, name: successors.get(lock.name) ?? lock.name })),
        ({ name }) => name,
      ),
  };
}

export const versionOf = ({ name, version }: StoredState): string => `${version} ${name}`;

export interface Choices extends Selection {
  code?: Code;
}

/** Reads every source on each call, and parses again only the states that changed. */
export function statesReader(
  sources: StateSource[],
  aws: AwsSettings,
  { code, ...choices }: Choices = {},
): () => Promise<States> {
  const list = statesLister(sources, aws, choices);
  let known = new Map<string, Reading>();
  let declared = joined([]);

  return async () => {
    const { stored, unreadable, leftOut } = await list();
    const read = async (one: StoredState) =>
      [one, known.get(versionOf(one)) ?? (await readState(one, { keepsAll: code !== undefined }))] as const;
    const [readings, locks] = await Promise.all([pMap(stored, read, { concurrency: statesAtOnce }), locksOf(stored)]);
    const current = new Map(readings.flatMap(([one, reading]) => (reading.mayPass ? [] : [[versionOf(one), reading]])));
    if (current.size !== known.size || [...current.keys()].some((id) => !known.has(id)))
      declared = joined(
        readings.flatMap(([, { state }]) => state ?? []),
        code,
      );
    known = current;
    const unread = readings.flatMap(([{ name }, { reason }]) => (reason ? { name, reason } : []));
    return {
      readable: declared.readable,
      byResource: declared.byResource,
      unreadable: sortBy([...unreadable, ...unread, ...locks.unreadable], ['name']),
      leftOut: [...leftOut, ...declared.leftOut],
      locked: declared.locksAmong(locks.locked),
    };
  };
}
