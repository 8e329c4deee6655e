import type { Evidence, Parent } from '../../evidence/evidence.ts';
import {
  claimedEntries,
  holdersOf,
  liveEntries,
  managerOf,
  ownershipOf,
  ownersOf,
  wishesOn,
} from '../../evidence/ownership.ts';
import { type Entry, sharedEntries } from '../../model/entry.ts';
import type { Severity } from '../../model/finding.ts';
import { ask, fix, run, set } from '../../model/fix.ts';
import type { Wish } from '../../model/source.ts';
import { isLive, onEntries, type Problem, unseenStateDoubt } from '../cause.ts';
import { surroundingsOf } from '../surroundings.ts';

/** What a source asks of a parent, whether or not its state has that. */
function allWishes(parent: Parent): Wish[] {
  const owner = parent.declared.find(({ state }) => state.source);
  return wishesOn(parent, owner) ?? [];
}

const standaloneWishes = (parent: Parent): Wish[] => allWishes(parent).filter(({ isInline }) => !isInline);

const severityOf = ({ family }: Parent, entries: Entry[]): Severity =>
  entries.some((one) => family.isWide?.(one)) ? 'high' : 'medium';

/** The source has a resource for what is live, and the state has not, so the next apply fails. */
export function unsaved(parent: Parent, evidence: Evidence): Problem[] {
  const { family } = parent;
  return standaloneWishes(parent).flatMap(({ address, entries: rules = [] }) => {
    const unowned = rules.filter((rule) => ownersOf(parent, [rule]).length === 0 && (family.slots?.looksFirst ?? true));
    return onEntries(unowned.length > 0 ? sharedEntries(liveEntries(parent) ?? [], unowned) : [], (entries) => ({
      on: parent,
      severity: 'medium',
      confidence: 'likely',
      summary: `${address} declares ${family.describe(entries, 3)}, which is live already and in no state that was read.`,
      why: `Terraform never adopts a ${family.words.entry} that exists, so the next apply fails on it.`,
      facts: isLive(parent, entries),
      owners: holdersOf(parent),
      fixes: [fix('', ask(address, rules))],
      doubts: [unseenStateDoubt(evidence)],
    }));
  });
}

export function undeclared(parent: Parent, evidence: Evidence): Problem[] {
  const { family, id } = parent;
  const { entry, parent: parentWord } = family.words;
  const wishes = allWishes(parent).filter(({ isInline, entries }) => isInline || entries);
  const isSettled = (one: Entry): boolean =>
    holdersOf(parent).some(({ inline }) => inline.includes(family.argumentOf(one))) ||
    wishes.some((wish) => wish.mayAskFor(one));
  const unowned = ownershipOf(parent).undeclared.filter((one) => !isSettled(one));
  return onEntries(unowned, (entries) => ({
    on: parent,
    severity: severityOf(parent, entries),
    confidence: 'likely',
    summary: `No ${entry} resource declares ${family.describe(entries, 3)}, which is live.`,
    why: `The ${parentWord}'s other ${entry}s are standalone resources, which never notice a ${entry} beside them. No plan will show this one.`,
    facts: isLive(parent, entries),
    owners: holdersOf(parent),
    fixes: [
      fix(
        'Find out who made it, and whether it carries traffic.',
        run('tfmedic', 'why', id),
        'If it is wanted, declare it.',
        family.fixes.declare(entries, surroundingsOf(evidence, parent)),
      ),
    ],
    doubts: [
      unseenStateDoubt(evidence),
      ...(holdersOf(parent).some(({ state }) => state.source)
        ? []
        : ['An inline block may declare it too. A state does not show those; the source does.']),
    ],
  }));
}

/** Terraform takes an argument with no block left for one that it is not to manage, and removes nothing. */
export function leftByLastBlock(parent: Parent, evidence: Evidence): Problem[] {
  const { family } = parent;
  const { entry, parent: parentWord } = family.words;
  const holder = holdersOf(parent).find(({ state }) => state.source);
  if (!holder) return [];
  const claimed = new Set(claimedEntries(parent).map(family.argumentOf));
  return family.inlineArguments.flatMap((argument) => {
    const listing = holder.state.source?.listingOf(holder.address, argument);
    if (claimed.has(argument) || holder.inline.includes(argument) || (listing !== 'absent' && listing !== 'emptied'))
      return [];
    const left = (liveEntries(parent) ?? []).filter(
      (one) => family.argumentOf(one) === argument && !family.isExempt?.(one) && !one.origin && !managerOf(parent, one),
    );
    const wishes = left.length > 0 ? standaloneWishes(parent) : [];
    // An empty list would fight the standalone resources that are yet to be made.
    const isAlone = wishes.every(({ entries }) => entries?.every((one) => family.argumentOf(one) !== argument));
    const unwished = left.filter((one) => !wishes.some((wish) => wish.mayAskFor(one)));
    const emptyList = fix(
      `If it is meant to be closed, put this in place of the ${argument} blocks, and apply.`,
      set(holder.address, argument, []),
      { ...ask(holder.address, []), inline: [argument] },
    );
    return onEntries(unwished, (entries) => ({
      on: parent,
      // Other stacks often add to a group that has no block, and a plan is checked without their states.
      severity: evidence.plan && listing === 'absent' ? 'info' : severityOf(parent, entries),
      confidence: 'likely',
      summary: `Nothing that was read declares ${family.describe(entries, 3)}, which is live.`,
      why: `${holder.address} has ${listing === 'emptied' ? `a dynamic ${argument} block that makes nothing` : `no ${argument} block`}. When the last one goes, Terraform stops managing that side of the ${parentWord} and ${family.words.remove}s nothing. No plan will show this ${entry}.`,
      facts: isLive(parent, entries),
      owners: [holder],
      fixes: [
        ...(isAlone ? [emptyList] : []),
        fix(`To ${family.words.remove} just these:`, family.fixes.close(entries), {
          risk: 'Whatever still uses them is cut.',
        }),
        fix('If it is wanted, declare it again.'),
      ],
      doubts: [unseenStateDoubt(evidence)],
    }));
  });
}
