import { memoize } from 'es-toolkit';
import { sortedLastIndexBy } from 'es-toolkit/compat';
import { isDuplicateIn, isNormalError, keysOf } from '../families/index.ts';
import { byTerraform, type Call, type RuleCall, succeeded } from '../model/call.ts';
import { type Entry, includesEntry, sharedEntries } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import { remembered } from '../model/remembered.ts';
import type { Rule } from '../model/rule.ts';
import type { Group, Parent } from './evidence.ts';
import { claimedEntries, liveEntries } from './ownership.ts';
export function callsTo<E extends Entry, C extends Call>(
  parent: Parent<E, C>,
  verb: 'add' | 'remove',
  calls: Call[] = parent.calls,
): C[] {
  return calls.filter((call): call is C => call.action === parent.family.writes[verb]);
}

const changesByKey = remembered(<E extends Entry, C extends Call>({ calls, family }: Parent<E, C>) => {
  const changes = calls.filter((call): call is C => [family.writes.add, family.writes.remove].includes(call.action));
  return indexBy(changes, (call) => family.effectOf(call).map(({ key }) => key));
});

const noCalls: never[] = [];

/** The recorded calls that added or removed an entry, oldest first. */
export function changesTo<E extends Entry, C extends Call>(parent: Parent<E, C>, { key }: Entry): C[] {
  return changesByKey(parent).get(key) ?? noCalls;
}

const byAction = remembered((calls: Call[]) => indexBy(calls, ({ action }) => [action]));

/** The last call up to `time` that added the entry, or removed it. */
export function lastCallOn<E extends Entry, C extends Call>(
  parent: Parent<E, C>,
  verb: 'add' | 'remove',
  entry: Entry,
  time = Number.POSITIVE_INFINITY,
): C | undefined {
  const calls = (byAction(changesTo(parent, entry)).get(parent.family.writes[verb]) ?? []) as C[];
  return calls[sortedLastIndexBy<{ time: number }>(calls, { time }, (call) => call.time) - 1];
}

/** The last call that changed an entry in place. */
export const lastModify = remembered(({ calls, family }: Parent): Call | undefined =>
  calls.findLast((call) => call.action === family.writes.modify && succeeded(call)),
);

/** A repair that puts a rule back does not become its maker. */
export function makerOf(group: Group, rule: Rule): RuleCall | undefined {
  return changesTo(group, rule).findLast(({ action, caller }) => action === 'authorize' && caller.kind !== 'guard');
}

/** Whether the calls show that a person made the live entry or, without one, the parent. What AWS puts in is theirs too. */
export function isMadeByPerson(parent: Parent, entry?: Entry): boolean {
  const { family, calls } = parent;
  const last = entry && changesTo(parent, entry).findLast(({ caller }) => caller.kind !== 'guard');
  if (!entry || (!last && family.isStock?.(entry)))
    return calls.some((call) => call.action.startsWith('create-') && succeeded(call) && call.caller.kind === 'person');
  const [made, live] = [last && family.effectOf(last), liveEntries(parent)].map(
    (all = []) => sharedEntries(all, [entry])[0]?.id,
  );
  return last?.action === family.writes.add && last.caller.kind === 'person' && (!made || !live || made === live);
}

const seenById = remembered(<E extends Entry>(parent: Parent<E>): Map<string | undefined, E> => {
  const { family, calls } = parent;
  const seen = [
    ...calls.flatMap((call) => (call.action === family.writes.modify ? [] : family.requestOf(call))),
    ...claimedEntries(parent),
    ...(liveEntries(parent) ?? []),
  ];
  return new Map(seen.map((entry) => [entry.id, entry]));
});

/** The entries that a call asks to have. One that gives only ids gets the rest from wherever those were seen. */
export function requestedBy<E extends Entry>(parent: Parent<E>, call: Call): E[] {
  const { family } = parent;
  return call.action === family.writes.remove ? [] : family.requestOf(call, (id) => seenById(parent).get(id));
}

export function missedRemovals<E extends Entry, C extends Call>(parent: Parent<E, C>): C[] {
  return callsTo(parent, 'remove').filter(
    (call) => byTerraform(call) && !isNormalError(call) && parent.family.missedBy?.(call).length,
  );
}

export interface Removal<E extends Entry, C extends Call> {
  call: C;
  /** Empty for a removal by id whose entry was never seen. */
  entries: E[];
}

/** Removals that the same run did not undo. An edit is a removal and an add, and removes nothing. */
export const lastingRemovals = remembered(<E extends Entry, C extends Call>(parent: Parent<E, C>): Removal<E, C>[] => {
  const { family, applyOf } = parent;
  const refusedIn = memoize(
    (apply: Call[]): Set<string> =>
      new Set(
        callsTo(parent, 'add', apply)
          .filter((call) => call.error && !isNormalError(call) && !isDuplicateIn(family, call))
          .flatMap((call) => family.requestOf(call).map(({ key }) => key)),
      ),
  );
  const lastAddedAt = memoize(
    (apply: Call[]): Map<string, number> =>
      new Map(
        callsTo(parent, 'add', apply).flatMap((call) => family.effectOf(call).map(({ key }) => [key, call.time])),
      ),
  );
  return callsTo(parent, 'remove')
    .filter(succeeded)
    .flatMap((call) => {
      function isReadded(entry: E): boolean {
        const addedAt = lastAddedAt(applyOf(call)).get(entry.key) ?? -1;
        if (addedAt !== call.time) return addedAt > call.time;
        // Within one second an add is taken to follow, unless the entry is gone and its own add has failed.
        return !refusedIn(applyOf(call)).has(entry.key) || includesEntry(liveEntries(parent) ?? [entry], entry);
      }
      const cameWithParent = (entry: E): boolean =>
        !family.slots && !!family.isStock?.(entry) && !lastCallOn(parent, 'add', entry, call.time);
      const entries = family.effectOf(call).filter((entry) => !isReadded(entry) && !cameWithParent(entry));
      return entries.length > 0 || keysOf(call).length === 0 ? [{ call, entries }] : [];
    });
});

/** The same, apply by apply. */
export const removalsByApply = remembered((parent: Parent) =>
  indexBy(lastingRemovals(parent), ({ call }) => [parent.applyOf(call)]),
);

/** The parent's entries now: as read, or else as its calls leave them. */
export const currentEntries = remembered(<E extends Entry>(parent: Parent<E>): E[] => {
  const { family } = parent;
  const leftByCalls = (): E[] =>
    [...changesByKey(parent)].flatMap(([key, calls]) =>
      callsTo(parent, 'add', calls.slice(-1)).flatMap(
        (add) => family.effectOf(add).find((entry) => entry.key === key) ?? [],
      ),
    );
  return liveEntries(parent) ?? leftByCalls();
});

/** Within one second the order is unknown, so either call may follow the other. */
export function follows(call: Call, other: Call): boolean {
  return call !== other && call.time >= other.time;
}
