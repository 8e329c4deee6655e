import { partition, uniq } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { currentEntries, follows, lastingRemovals, requestedBy } from '../../evidence/history.ts';
import { plannedOn, toolchainOf } from '../../evidence/ownership.ts';
import type { Family } from '../../families/family.ts';
import { keysOf } from '../../families/index.ts';
import { splitAddress } from '../../model/address.ts';
import { type Call, succeeded } from '../../model/call.ts';
import type { Claim, Holder, Owner } from '../../model/declaration.ts';
import { distinctEntries, type Entry, entriesWithout, sameEntries, sharedEntries } from '../../model/entry.ts';
import { type Fix, fix, forget, inTurn, run } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Change } from '../../model/plan.ts';
import type { Problem, SharedCause } from '../cause.ts';
import { duplicatesOn, type FailedRequest, failedAsDuplicates, stuckOn } from './requests.ts';

const race =
  'Terraform does not order the create at one address after the destroy at the other. If the create comes first, the destroy then removes what it wanted.';

const swap =
  'The entries of a list have changed places, so each resource is modified to what another still has. EC2 refuses such a modify as a duplicate.';

const forgetOld = (...owners: Owner[]): Fix =>
  fix('Have Terraform forget the old address, and leave what it declared live.', owners.map(forget));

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
    const isBlocked = sharedEntries(currentEntries(parent), requested).length > 0;
    // Within one second the removal may have come first, as in any edit. Then what is still live made the call fail.
    const removals = lastingRemovals(parent).filter(
      ({ call: removal, entries }) =>
        parent.applyOf(call) === parent.applyOf(removal) &&
        (isBlocked ? removal.time > call.time : follows(removal, call)) &&
        sharedEntries(entries, requested).length > 0,
    );
    const modified = modifiedAway(failed);
    const shifted = sharedEntries(requested, [...removals.flatMap(({ entries }) => entries), ...modified.entries]);
    const cut = entriesWithout(shifted, currentEntries(parent));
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
            : 'Run tfmedic check on a new plan, which prints the moves or imports that settle it.',
          `Next time, add a moved block with the rename, or key the ${family.words.entry}s with for_each.`,
        ),
      ],
      remedy: family.remedyFor('address-shift', removals.at(-1)?.call ?? call, cut, requested),
    };
  });
}

/** With create_before_destroy the destroy at the old address waits for the create, which fails: both look declared. */
function heldBack(parent: Parent, evidence: Evidence): Problem[] {
  const { describe, words } = parent.family;
  return duplicatesOn(parent).flatMap((duplicate) => {
    const { call, requested, inTheWay, owners, makers, twin } = duplicate;
    const [owner] = owners;
    if (!owner || twin || owner.tainted || owner.address === call.address || !sameEntries(owner.entries, requested))
      return [];
    const isDeclared = owner.state.source?.declares(owner.address);
    const isOneStack = makers.every(({ caller }) => caller.principal === call.caller.principal);
    const isReordered = keysOf(call).join() !== owner.entries.map(({ key }) => key).join();
    if (isDeclared ?? !(owner.createBeforeDestroy && isOneStack && !isReordered)) return [];
    const isSameType = !call.address || splitAddress(call.address).resource.startsWith(`${owner.type}.`);
    const adoption = parent.family.fixes.adopt(call.address, requested, inTheWay, toolchainOf(evidence, parent));
    const move = fix(
      `Tell Terraform that it has moved${call.address ? '' : ', to the address that the error gives'}. Do not delete the new resource: the old one is then destroyed.`,
      { op: 'move', address: owner.address, to: call.address ?? `${owner.type}.NEW_NAME` },
    );
    return {
      ...stuckOn(duplicate),
      confidence: isDeclared === false ? 'certain' : 'likely',
      summary: `Terraform failed to move ${describe(requested, 3)} from ${owner.address} to ${call.address ?? 'another address'}. Nothing was lost.`,
      why: `The resource was renamed, and the destroy at its old address waits for the create, which fails on the ${words.entry} that is still live.`,
      fixes: [isSameType ? move : inTurn(forgetOld(owner), adoption)],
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
    ...claims.map((to) => ({ to, entries: entriesWithout(to.after?.entries ?? [], to.before?.entries ?? []) })),
    ...plannedOn(parent, 'holder').map((to) => ({ to, entries: listedInline(to, parent.family) })),
  ];
  const gainsByKey = indexBy(gains, ({ entries }) => entries.map(({ key }) => key));
  return sources.flatMap((from) => {
    const lost = entriesWithout(from.before.entries, from.after?.entries ?? []);
    const targets = uniq(lost.flatMap(({ key }) => gainsByKey.get(key) ?? []));
    return targets.map(({ to, entries }) => ({ from, to, entries: sharedEntries(lost, entries) }));
  });
}

/**
 * Terraform refuses a `moved` block whose source is still declared, and chains those that share an address. So shifted
 * indexes take commands, which first park what is in the way; what is parked and not moved on is destroyed.
 */
function moving(shifts: Shift[], { words }: Family): Fix {
  if (shifts.every(({ from, to }) => from.action === 'delete' && to.action === 'create'))
    return fix(
      `Tell Terraform that the ${words.entry} has moved, so that nothing is ${words.remove}d.`,
      shifts.map(({ from, to }) => ({ op: 'move' as const, address: from.address, to: to.address })),
    );
  const taken = shifts.filter(({ to }) => to.action !== 'create');
  const parked = new Map(taken.map(({ to }, index) => [to.address, `${to.after?.type}.parked_${index}`]));
  const moves = [...parked, ...shifts.map(({ from, to }) => [parked.get(from.address) ?? from.address, to.address])];
  return fix(
    `Move the ${words.entry}s to their new addresses in the state (moved blocks cannot shift indexes), then plan again.`,
    moves.map((addresses) => run('terraform', 'state', 'mv', ...addresses)),
  );
}

/** No block moves a resource to another type or other entries, so it is forgotten, and its entries are adopted. */
function forgetting(shifts: Shift[], parent: Parent, evidence: Evidence): Fix {
  const { family } = parent;
  const shifted = shifts.flatMap(({ entries }) => entries);
  const sources = uniq(shifts.map(({ from }) => from));
  const targets = uniq(shifts.map(({ to }) => to)).filter(({ kind }) => kind === family.declaredBy.claim);
  const keepsAll = sources.every(
    ({ action, before }) => action === 'delete' && entriesWithout(before.entries, shifted).length === 0,
  );
  if (!keepsAll || targets.some(({ action }) => action !== 'create'))
    return fix(
      `Apply in two steps: first remove the ${family.words.entry} from its old address, then add it at the new one.`,
      { risk: 'Its traffic is cut in between.' },
    );
  const described = family.liveIn(evidence.live)?.find(({ id }) => id === parent.id);
  const live = distinctEntries([...sharedEntries(described ? family.entriesIn(described) : [], shifted), ...shifted]);
  const toolchain = toolchainOf(evidence, parent);
  return inTurn(
    forgetOld(...sources.map(({ before }) => before)),
    ...targets.map(({ address, after }) => family.fixes.adopt(address, after?.entries ?? [], live, toolchain)),
  );
}

/** How to make the same shifts in the state alone, so that nothing is removed. */
function fixFor(shifts: Shift[], parent: Parent, evidence: Evidence): Fix {
  const [plain, other] = partition(
    shifts,
    ({ from: { before }, to: { after } }) => after?.type === before.type && sameEntries(before.entries, after.entries),
  );
  return inTurn(
    plain.length > 0 && moving(plain, parent.family),
    other.length > 0 && forgetting(other, parent, evidence),
    shifts.some(({ from }) => /\[\d+\]$/.test(from.address)) &&
      fix(`Key the ${parent.family.words.entry}s with for_each, so that an edit to the list moves no other.`),
  );
}

function inPlan(parent: Parent, evidence: Evidence): Problem[] {
  const { describe, words, declaredBy } = parent.family;
  const shifts = shiftsIn(parent);
  const [first] = shifts;
  if (!first) return [];
  const entries = shifts.flatMap((shift) => shift.entries);
  const keys = new Set(entries.map(({ key }) => key));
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
      fixes: [fixFor(shifts, parent, evidence)],
    },
  ];
}

export const addressShift: SharedCause = {
  role: 'address-shift',
  inCalls: (parent, evidence) => [...inCalls(parent), ...heldBack(parent, evidence)],
  inPlan,
};
