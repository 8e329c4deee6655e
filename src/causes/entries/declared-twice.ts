import { sortBy, uniqBy } from 'es-toolkit';
import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { currentEntries, lastCallOn } from '../../evidence/history.ts';
import { holdersOf, isInState, ownershipOf, ownersOf, plannedOn } from '../../evidence/ownership.ts';
import { byTerraform, type Call } from '../../model/call.ts';
import type { Claim } from '../../model/declaration.ts';
import { type Entry, entriesWithout, includesEntry, repeatedEntries, sharedEntries } from '../../model/entry.ts';
import { ask, fix, type Part } from '../../model/fix.ts';
import { destroys } from '../../model/plan.ts';
import { declares, noStateDoubt, type Problem, requester, type SharedCause } from '../cause.ts';
import { removedThoughDeclared } from './flaps.ts';
import { type Duplicate, duplicatesOn, nearerCauses, stuckOn, takesSecondAdd } from './requests.ts';

/** Someone made the entry by hand and a state has it now: the import that mends the failure has been done. */
function wasImported({ call, requested, makers, owners }: Duplicate<Entry, Call>): boolean {
  const declared = owners.flatMap(({ entries }) => entries);
  return (
    !call.planned && makers.length > 0 && !makers.some(byTerraform) && entriesWithout(requested, declared).length === 0
  );
}

/** Takes entries out of a resource: all of it, or those peers where it has others. */
function withdrawing({ family }: Parent, address: string, entries: Entry[], shared: Entry[]): Part[] {
  const rest = entriesWithout(entries, shared);
  if (rest.length === 0) return [{ op: 'delete', address }];
  return [...shared.flatMap((entry) => family.fixes.dropping?.(address, entry) ?? []), ask(address, rest)];
}

function secondOwner(parent: Parent, evidence: Evidence): Problem[] {
  const { describe, words } = parent.family;
  return duplicatesOn(parent).flatMap((duplicate) => {
    const { call, requested, inTheWay, makers, twin, owners } = duplicate;
    // A failed update leaves the holder with the blocks that it wanted.
    const inline = holdersOf(parent).find(
      ({ entries }) => sharedEntries(repeatedEntries(entries), inTheWay).length > 0,
    );
    const suspect = isInState(evidence, parent) ? undefined : makers.find(byTerraform);
    const rival =
      owners[0]?.address ??
      (inline && `another block of ${inline.address}`) ??
      twin?.address ??
      (twin ? 'another resource of the same apply' : suspect && `an earlier apply by ${suspect.caller.name}`);
    if (!rival || wasImported(duplicate)) return [];
    const stuck = stuckOn(duplicate);
    const isDeclared = Boolean(owners[0] ?? inline);
    // Timing alone proves nothing, and an owner whose making is not on record may be the failed resource, imported since.
    const sure = call.planned || (isDeclared && (makers.length > 0 || call.address !== undefined));
    const failing = call.address ?? 'the resource that fails';
    const keepOne = `take the ${words.entry} out of ${inline && !owners[0] ? 'one of the two blocks' : failing}`;
    const declared = owners.flatMap(({ entries }) => entries);
    const shared = twin && !owners[0] ? inTheWay : sharedEntries(requested, declared);
    const isClaim = plannedOn(parent, 'claim').some(({ address }) => address === call.address);
    const isNamed = isDeclared || twin !== undefined;
    return {
      ...stuck,
      calls: twin?.planned ? [twin, call] : [call],
      confidence: sure ? 'certain' : isNamed ? 'likely' : 'possible',
      summary: `${requester(call)} adds ${describe(inTheWay, 3)}, which ${isNamed ? 'already belongs to' : 'is already there from'} ${rival}.`,
      why: isNamed
        ? `Two resources declare one ${words.entry}, and the second fails${takesSecondAdd(parent) ? ', or comes to share it' : ''}. ${words.sameness}`
        : `Another resource may declare it, in this stack or another stack. Or that apply was interrupted, and its create never reached the state. ${words.sameness}`,
      facts: [...stuck.facts, ...(twin?.planned ? [] : owners.map((owner) => declares(parent, owner)))],
      fixes: isNamed
        ? [
            fix(
              `Keep one owner: ${keepOne}. Do not import it there, since destroying either resource would then remove it for both.`,
              isClaim && withdrawing(parent, failing, requested, shared),
            ),
          ]
        : [
            fix(
              `Run this again with --state for every stack that could have the ${words.entry}. If one has it, ${keepOne}.`,
            ),
            fix(`If none has it, import it into ${failing}.`, { risk: 'Where one does, that makes a second owner.' }),
          ],
      doubts: sure
        ? []
        : [
            isDeclared
              ? `If ${rival} is the resource that failed, it has been imported since, and all is well.`
              : noStateDoubt,
          ],
    };
  });
}

/** Both made it into a state: EC2 took the second, or it was imported, or the entry was gone between their creates. */
function sharedInStates(parent: Parent, { plan }: Evidence): Problem[] {
  const { describe, words } = parent.family;
  const shared = [...ownershipOf(parent).ownersByKey.values()].filter((owners) => owners.length > 1);
  return shared.flatMap((declaring) => {
    // The plan's own stack is the one that the user is about to change.
    const current = sortBy(
      declaring.filter((owner) => !owner.deposed),
      [({ state }) => state === plan?.state],
    );
    const [first, ...others] = uniqBy(current, ({ address, state }) => `${address} ${state.lineage ?? state.name}`);
    const [second] = others;
    if (!first || !second) return [];
    const entries = sharedEntries(first.entries, second.entries);
    const spare = others.filter(({ state }) => state === second.state);
    return {
      on: parent,
      severity: 'medium',
      // Without a lineage, nothing tells a second stack from a copy of the first.
      confidence:
        first.address === second.address && !(first.state.lineage && second.state.lineage) ? 'likely' : 'certain',
      summary: `${first.address} and ${second.address} both declare ${describe(entries, 3)}.`,
      why: `Destroying or replacing either one removes the ${words.entry} for both. ${words.sameness}`,
      facts: [first, ...others].map((owner) => declares(parent, owner)),
      owners: [first, ...others],
      entries,
      fixes: [
        {
          ...fix(
            `Keep one owner: take the ${words.entry} out of ${spare.map(({ address }) => address).join(', ')}, in the configuration of ${second.state.name}.`,
            spare.flatMap((owner) =>
              withdrawing(parent, owner.address, owner.entries, sharedEntries(owner.entries, first.entries)),
            ),
          ),
          state: second.state,
        },
      ],
    };
  });
}

function takenFromBoth(parent: Parent, entries: Entry[], owner: Claim<Entry>): Omit<Problem, 'summary' | 'fixes'> {
  const { words } = parent.family;
  return {
    on: parent,
    severity: 'critical',
    confidence: 'certain',
    why: `Two resources declare one ${words.entry}, and either removes it for both. ${words.sameness}`,
    facts: [declares(parent, owner)],
    owners: [owner],
    entries,
  };
}

/** The plan destroys one of two owners. */
function toBeDestroyedForBoth(parent: Parent): Problem[] {
  const { family } = parent;
  // Where EC2 takes a second add, the plan's calls are not forecast, since they cannot fail.
  const isRemovedBy = (address: string, entry: Entry): boolean =>
    family.onDuplicate === 'succeeds' ||
    (!includesEntry(currentEntries(parent), entry) && lastCallOn(parent, 'remove', entry)?.address === address);
  return plannedOn(parent, 'claim').flatMap((change) => {
    const { address, before, after } = change;
    if (!before || !destroys(change)) return [];
    const cut = entriesWithout(before.entries, after?.entries ?? []).filter((entry) => isRemovedBy(address, entry));
    const owner = ownersOf(parent, cut).find(
      (other) => other.address !== address || other.state.name !== before.state.name,
    );
    if (!owner) return [];
    const entries = sharedEntries(cut, owner.entries);
    return {
      ...takenFromBoth(parent, entries, owner),
      summary: `Destroying ${address} ${family.words.remove}s ${family.describe(entries, 3)}, which ${owner.address} still declares.`,
      owners: [before, owner],
      fixes: [fix('', ask(address))],
    };
  });
}

/** Where a second add fails, two owners are rare, and a state from before the apply is the likelier reading. */
function destroyedForBoth(parent: Parent): Problem[] {
  const { family } = parent;
  return (takesSecondAdd(parent) ? removedThoughDeclared(parent) : [])
    .filter(({ byHolder }) => !byHolder)
    .flatMap(({ call, entries, owners: [owner], settlesAt }) => {
      if (!owner) return [];
      return {
        ...takenFromBoth(parent, entries, owner),
        confidence: 'likely',
        summary: `Terraform ${family.words.remove}d ${family.describe(entries, 3)}, which ${owner.address} still declares.`,
        calls: [call],
        fixes: [fix(`Apply the configuration of ${owner.state.name} again.`, 'Then keep one owner.')],
        doubts: [
          'The resource that was destroyed is in no state any more, and a state from before the apply looks alike.',
        ],
        remedy: family.remedyFor('declared-twice', call, entries, []),
        settlesAt,
      };
    });
}

/** The calls show the add with which a second owner came to share a slot. */
function addedTwice(parent: Parent, evidence: Evidence): Problem[] {
  return (parent.family.slots ? sharedInStates(parent, evidence) : []).flatMap((problem) => {
    const calls = (problem.entries ?? [])
      .flatMap((entry) => lastCallOn(parent, 'add', entry) ?? [])
      .filter(byTerraform);
    return calls.length > 0 ? { ...problem, calls } : [];
  });
}

export const declaredTwice: SharedCause = {
  role: 'declared-twice',
  givesWayTo: nearerCauses,
  inCalls: (parent, evidence) => [
    ...secondOwner(parent, evidence),
    ...destroyedForBoth(parent),
    ...addedTwice(parent, evidence),
  ],
  inPlan: (parent, evidence) => [
    ...secondOwner(parent, evidence),
    ...sharedInStates(parent, evidence),
    ...toBeDestroyedForBoth(parent),
  ],
  inAudit: sharedInStates,
};
