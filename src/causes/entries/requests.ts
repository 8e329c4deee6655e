import { uniq } from 'es-toolkit';
import { breath } from '../../evidence/applies.ts';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { currentEntries, follows, lastCallOn, lastModify, requestedBy } from '../../evidence/history.ts';
import { isListedByHolder, ownersOf, toolchainOf } from '../../evidence/ownership.ts';
import { kindAt } from '../../families/index.ts';
import { type Call, failedWith, type RuleCall } from '../../model/call.ts';
import type { Claim } from '../../model/declaration.ts';
import { type Entry, sharedEntries } from '../../model/entry.ts';
import { ask, type Fix, fix, type Part } from '../../model/fix.ts';
import { remembered } from '../../model/remembered.ts';
import type { Rule } from '../../model/rule.ts';
import { isLive, type Problem, unnamed } from '../cause.ts';

/** These say more exactly why an entry is in the way of its duplicate. */
export const nearerCauses = [
  'revoke-wrong-protocol',
  'address-shift',
  'rule-partly-removed',
  'create-before-destroy-overlap',
  'rule-id-collision',
  'wiped',
];

export interface FailedRequest<E extends Entry, C extends Call> {
  parent: Parent<E, C>;
  call: Call;
  requested: E[];
}

/** The standing failures to add or change entries with this error code, or one that matches. */
export function failedRequests<E extends Entry, C extends Call, P>(
  parents: (P & Parent<E, C>)[],
  code: string | RegExp,
): (FailedRequest<E, C> & { parent: P })[] {
  return parents.flatMap((parent) =>
    parent.failures
      .filter(failedWith(code))
      .map((call) => ({ parent, call, requested: requestedBy(parent, call) }))
      .filter(({ requested }) => requested.length > 0),
  );
}

/** EC2 takes a second add of the same entry, so two resources can come to own it with no error. */
export const takesSecondAdd = ({ family }: Parent): boolean => family.onDuplicate === 'succeeds' || !!family.slots;

export function failedAsDuplicates<E extends Entry, C extends Call>(parent: Parent<E, C>): FailedRequest<E, C>[] {
  const { onDuplicate } = parent.family;
  return onDuplicate === 'succeeds' ? [] : failedRequests([parent], onDuplicate.code);
}

/** A call that failed as a duplicate, and what it ran into. */
export interface Duplicate<E extends Entry = Rule, C extends Call = RuleCall> extends FailedRequest<E, C> {
  /** The requested entries that are still live, in their live form. Never empty. */
  inTheWay: E[];
  /** The calls that made them, where those are known. */
  makers: C[];
  /** The maker that came just before, and so from another resource of the same apply. */
  twin?: C;
  /** The standalone resources that declare them. */
  owners: Claim<E>[];
}

type Failed = FailedRequest<Entry, Call>;

/** A modify does not say what it changed from, so any since the failure may have cleared the way. */
function clearedSince({ parent, call, requested }: Failed): boolean {
  const removals = requested.flatMap((entry) => lastCallOn(parent, 'remove', entry) ?? []);
  return [...removals, lastModify(parent)].some((later) => later && follows(later, call));
}

/** What EC2 said was there. Unless it has been removed since, a read that lacks it is stale or absent. */
function namedInError<E extends Entry>(failed: FailedRequest<E, Call>): E[] {
  const { parent, call, requested } = failed;
  const { onDuplicate } = parent.family;
  if (onDuplicate === 'succeeds' || !onDuplicate.isNamedIn || clearedSince(failed)) return [];
  const named = requested.filter((entry) => onDuplicate.isNamedIn?.(call.error?.message ?? '', entry));
  return named.length === 1 ? named : requested;
}

/** It is not the entry that the call ran into: its slot has been filled since, or calls not on record gave it another id. */
function isMadeAnew({ parent, call }: Failed, live: Entry): boolean {
  if (live.slot !== undefined && (lastCallOn(parent, 'add', live)?.time ?? 0) > call.time) return true;
  const maker = lastCallOn(parent, 'add', live, call.time);
  const [met] = sharedEntries(maker ? parent.family.effectOf(maker) : [], [live]);
  return !call.planned && Boolean(met?.id && live.id && met.id !== live.id) && ownersOf(parent, [live]).length > 0;
}

/** Two applies may follow each other within seconds, so only an unbroken run of calls suggests that there was one. */
function leadsStraightTo({ parent, call }: Failed, maker: Call): boolean {
  const made = parent.family.effectOf(maker);
  // A holder learns of a standalone entry only from a refresh, so another apply has begun since it was made.
  if (!maker.planned && ownersOf(parent, made).length > 0 && isListedByHolder(parent, made)) return false;
  const between = parent.applyOf(call).filter(({ time }) => time >= maker.time && time <= call.time);
  return (
    between.includes(maker) && between.every(({ time }, index) => time - (between[index - 1]?.time ?? time) <= breath)
  );
}

export const duplicatesOn = remembered(<E extends Entry, C extends Call>(parent: Parent<E, C>): Duplicate<E, C>[] =>
  failedAsDuplicates(parent).flatMap((failed) => {
    const { call, requested } = failed;
    const live = sharedEntries(currentEntries(parent), requested);
    if (live.length > 0 && live.every((entry) => isMadeAnew(failed, entry))) return [];
    const inTheWay = live.length > 0 ? live : namedInError(failed);
    const makers = uniq(inTheWay.flatMap((entry) => lastCallOn(parent, 'add', entry, call.time) ?? []));
    const twin = makers.find((maker) => leadsStraightTo(failed, maker));
    return inTheWay.length > 0 ? [{ ...failed, inTheWay, makers, twin, owners: ownersOf(parent, inTheWay) }] : [];
  }),
);

/** What every cause of a duplicate says alike: the apply is stuck on these entries, which these calls made. */
export function stuckOn({ parent, call, inTheWay, makers, owners }: Duplicate<Entry, Call>) {
  const madeInPlan = call.planned && makers.length > 0;
  return {
    on: parent,
    severity: 'high',
    calls: [call],
    background: makers,
    facts: parent.live && !madeInPlan ? isLive(parent, inTheWay) : [],
    owners,
    entries: inTheWay,
    wantsHistoryOf: makers.length === 0 && !call.planned ? [parent.id] : [],
  } satisfies Partial<Problem>;
}

/**
 * The resource behind a failed request comes to hold what it asked for. CloudTrail does not name it, so there each type
 * that it may have gets a fix.
 */
export function settling(
  { parent, call, requested, inTheWay: met }: Duplicate<Entry, Call>,
  evidence: Evidence,
  ...first: Part[]
): Fix[] {
  const { family } = parent;
  const { entry, parent: parentWord } = family.words;
  const planAgain = (name: string): Fix =>
    fix(`Plan again${name}: the refresh takes the live ${entry} into its inline ${entry}s.`);
  const asking = (address: string): Part[] => [...first, { ...ask(address, requested), met }];
  const { address } = call;
  const { holder } = family.declaredBy;
  if (holder && kindAt(address) === holder) return [planAgain(` for ${address}`)];
  if (address) return [fix('', asking(address))];
  const keeping = (type: string): Fix =>
    fix(`If the error names an ${type}, keep that resource.`, asking(`${type}.NAME`), { blank: unnamed });
  const types = family.fixes.typesFor(requested, toolchainOf(evidence, parent));
  return [...types.map(keeping), planAgain(`, if the error names the ${parentWord}'s own resource`)];
}
