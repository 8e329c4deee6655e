import { uniq } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import {
  currentEntries,
  follows,
  lastCallOn,
  lastingRemovals,
  removalsByApply,
  requestedBy,
} from '../../evidence/history.ts';
import { ownersOf, plannedOn, predates } from '../../evidence/ownership.ts';
import type { Family } from '../../families/family.ts';
import { keysOf } from '../../families/index.ts';
import { byTerraform, type Call, succeeded } from '../../model/call.ts';
import type { Claim, Holder } from '../../model/declaration.ts';
import {
  type Entry,
  entriesWithout,
  inSlotsOf,
  keyList,
  outsideSlotsOf,
  sameEntries,
  sharedEntries,
  slotOf,
} from '../../model/entry.ts';
import { type Ask, ask, fix, inTurn } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Change } from '../../model/plan.ts';
import { second } from '../../model/time.ts';
import type { Problem, SharedCause } from '../cause.ts';
import { secondAddBefore } from './flaps.ts';
import { duplicatesOn, type FailedRequest, failedAsDuplicates, settling, stuckOn } from './requests.ts';

const race =
  'Terraform does not order the create at one address after the destroy at the other. If the create comes first, the destroy then removes what it wanted.';

const swap =
  'The entries of a list have changed places, so each resource is modified to what another still has. EC2 refuses such a modify as a duplicate.';

/** Resources that change in place shift by modifies, which name an entry only by its id. */
function modifiedAway({ parent, call, requested }: FailedRequest<Entry, Call>): { calls: Call[]; entries: Entry[] } {
  const calls = parent.applyOf(call).filter((other) => other !== call && other.action === parent.family.writes.modify);
  const edited = new Set(calls.flatMap(keysOf));
  const madeAnew = calls.filter(succeeded).flatMap((other) => requestedBy(parent, other));
  const entries = entriesWithout(requested, madeAnew).filter((entry) => {
    const [live] = sharedEntries(currentEntries(parent), [entry]);
    return live ? edited.has(live.id ?? '') : calls.some((other) => succeeded(other) && follows(other, call));
  });
  return { calls: entries.length > 0 ? calls : [], entries };
}

function inCalls(parent: Parent): Problem[] {
  const { family } = parent;
  return failedAsDuplicates(parent).flatMap((failed) => {
    const { call, requested } = failed;
    const isBlocked = inSlotsOf(currentEntries(parent), requested).length > 0;
    // Within one second the removal may have come first, as in any edit. Then what is still live made the call fail.
    const removals = (removalsByApply(parent).get(parent.applyOf(call)) ?? []).filter(
      ({ call: removal, entries }) =>
        (isBlocked ? removal.time > call.time : follows(removal, call)) && inSlotsOf(entries, requested).length > 0,
    );
    const modified = modifiedAway(failed);
    const shifted = inSlotsOf(requested, [...removals.flatMap(({ entries }) => entries), ...modified.entries]);
    const cut = outsideSlotsOf(shifted, currentEntries(parent));
    if (shifted.length === 0) return [];
    const isInPlace = removals.length === 0;
    const loss =
      cut.length > 0
        ? `, and ${isInPlace ? 'changed the old one' : 'removed it from the old one'}: traffic is cut`
        : isInPlace
          ? '. Nothing was lost'
          : '';
    return {
      on: parent,
      severity: cut.length > 0 ? 'critical' : 'high',
      confidence: 'certain',
      summary: `Terraform failed to move ${family.describe(shifted, 3)} to another address${loss}.`,
      why: isInPlace ? swap : `A resource was renamed, or its index changed. ${race}`,
      calls: [call, ...removals.map((removal) => removal.call)],
      background: modified.calls,
      facts: cut.length > 0 ? [{ when: 'now', text: `missing: ${family.describe(cut)}` }] : [],
      entries: shifted,
      fixes: [
        fix(
          cut.length > 0 && !isBlocked
            ? 'Apply again now: nothing is in the way any more.'
            : 'Run tfmedic fix in the root module, which plans and prints the moves or imports that settle it.',
          'Next time, run tfmedic fix before the apply. It also writes the moves and imports for a change to for_each.',
        ),
      ],
      remedy: family.remedyFor('address-shift', removals.at(-1)?.call ?? call, cut, requested),
    };
  });
}

/** Where a second add passes, a create that comes first is undone by the destroy, and no call fails. */
function overtaken(parent: Parent): Problem[] {
  const { describe, words, slots } = parent.family;
  return (slots ? lastingRemovals(parent) : []).flatMap(({ call: removal, entries }) =>
    outsideSlotsOf(entries, currentEntries(parent)).flatMap((entry) => {
      const add = lastCallOn(parent, 'add', entry);
      const owners = ownersOf(parent, [entry]).filter((owner) => !predates(owner, removal.time));
      if (!add || !byTerraform(removal) || parent.applyOf(add) !== parent.applyOf(removal) || parent.deleted) return [];
      // An apply that follows within minutes looks like the same one, so the two calls must be close.
      const isClose = removal.time - add.time <= 30 * second && lastCallOn(parent, 'remove', entry) === removal;
      if (!isClose || !secondAddBefore(parent, entry, removal)) return [];
      return {
        on: parent,
        severity: 'critical',
        confidence: owners.length > 0 ? 'certain' : 'likely',
        summary: `Terraform moved ${describe([entry])} to another address, and then ${words.remove}d it at the old one: it is gone.`,
        why: `A resource was renamed, or its index changed. ${race}`,
        calls: [add, removal],
        owners,
        entries: [entry],
        fixes: [fix('Apply again now, which puts it back.', 'Next time, run tfmedic fix before the apply.')],
      };
    }),
  );
}

/** With create_before_destroy the destroy at the old address waits for the create, which fails: both look declared. */
function heldBack(parent: Parent, evidence: Evidence): Problem[] {
  const { describe, words } = parent.family;
  return duplicatesOn(parent).flatMap((duplicate) => {
    const { call, requested, owners, makers, twin } = duplicate;
    const [owner] = owners;
    if (!owner || twin || owner.tainted || owner.address === call.address || !sameEntries(owner.entries, requested))
      return [];
    const isDeclared = owner.state.source?.declares(owner.address);
    const isOneStack = makers.every(({ caller }) => caller.principal === call.caller.principal);
    const isReordered = keyList(requested) !== keyList(owner.entries);
    if (isDeclared ?? !(owner.createBeforeDestroy && isOneStack && !isReordered)) return [];
    return {
      ...stuckOn(duplicate),
      confidence: isDeclared === false ? 'certain' : 'likely',
      summary: `Terraform failed to move ${describe(requested, 3)} from ${owner.address} to ${call.address ?? 'another address'}. Nothing was lost.`,
      why: `The resource was renamed, and the destroy at its old address waits for the create, which fails on the ${words.entry} that is still live.`,
      fixes: settling(duplicate, evidence, ask(owner.address, [])).map((one) => ({
        ...inTurn(one, fix('Do not delete the new resource: the old one is then destroyed.')),
        state: owner.state,
      })),
      doubts:
        isDeclared === false
          ? []
          : [
              `If the configuration still has ${owner.address}, the ${words.entry} is declared twice instead. --terraform-dir would show that.`,
            ],
    };
  });
}

/** Entries that a plan takes from one address and gives to another. */
interface Shift {
  from: Change<Claim<Entry>> & { before: Claim<Entry> };
  to: Change<Claim<Entry>>;
  entries: Entry[];
}

/** Under `ignore_changes` a holder lists what it does not declare, so there the argument must refer to something. */
function listedInline({ after, references }: Change<Holder<Entry>>, { argumentOf, traits }: Family): Entry[] {
  const filled = after?.inline.filter((argument) => !traits.isOftenIgnored || references[argument]?.length);
  return after?.entries.filter((entry) => filled?.includes(argumentOf(entry))) ?? [];
}

function shiftsIn(parent: Parent): Shift[] {
  const claims = plannedOn(parent, 'claim');
  const sources = claims.filter(
    (change): change is Shift['from'] => !!change.before && !['no-op', 'forget'].includes(change.action),
  );
  if (sources.length === 0) return [];
  const gains = [
    ...claims.map((to) => ({ to, entries: outsideSlotsOf(to.after?.entries ?? [], to.before?.entries ?? []) })),
    ...plannedOn(parent, 'holder').map((to) => ({ to, entries: listedInline(to, parent.family) })),
  ];
  const gainsByKey = indexBy(gains, ({ entries }) => entries.map(slotOf));
  return sources.flatMap((from) => {
    const lost = outsideSlotsOf(from.before.entries, from.after?.entries ?? []);
    const targets = uniq(lost.flatMap((entry) => gainsByKey.get(slotOf(entry)) ?? []));
    return targets.map(({ to, entries }) => ({ from, to, entries: inSlotsOf(lost, entries) }));
  });
}

/** A holder that gains an entry shows no change, so only the shift tells that it lists it. */
function askOf({ address, after }: Shift['to'], { argumentOf }: Family): Ask {
  const { inline, entries = [] } = (after ?? {}) as Partial<Holder<Entry>>;
  const listed = entries.filter((entry) => inline?.includes(argumentOf(entry)));
  return inline ? { ...ask(address, listed), inline } : ask(address);
}

function inPlan(parent: Parent): Problem[] {
  const { describe, words, declaredBy } = parent.family;
  const shifts = shiftsIn(parent);
  const [first] = shifts;
  if (!first) return [];
  const entries = shifts.flatMap((shift) => shift.entries);
  const keys = new Set(entries.map(slotOf));
  const isInPlace = shifts.every(
    ({ from, to }) => from.action === 'update' && to.action === 'update' && to.kind === from.kind,
  );
  return [
    {
      on: parent,
      severity: 'high',
      confidence: 'certain',
      summary: `The plan moves ${describe(first.entries, 3)} from ${first.from.address} to ${first.to.address}${shifts.length > 1 ? `, and ${shifts.length - 1} more` : ''}: the apply can ${isInPlace ? 'fail' : `leave it ${words.remove}d`}.`,
      why: shifts.some(({ to }) => to.kind === declaredBy.holder)
        ? `The ${words.parent} sees that the ${words.entry} is live and adds nothing, while the destroy at the old address ${words.remove}s it.`
        : isInPlace
          ? swap
          : race,
      calls: failedAsDuplicates(parent).flatMap(({ call }) => (keysOf(call).some((key) => keys.has(key)) ? call : [])),
      facts: shifts.map(({ from, to, entries }) => ({
        when: 'plan',
        text: `${describe(entries, 6)} is moved from ${from.address} to ${to.address}`,
      })),
      owners: shifts.flatMap(({ from, to }) => [to.after ?? [], from.before].flat()),
      entries,
      fixes: [
        fix(
          '',
          shifts.flatMap(({ from, to }) => [ask(from.address), askOf(to, parent.family)]),
        ),
      ],
    },
  ];
}

export const addressShift: SharedCause = {
  role: 'address-shift',
  inCalls: (parent, evidence) => [...inCalls(parent), ...overtaken(parent), ...heldBack(parent, evidence)],
  inPlan,
};
