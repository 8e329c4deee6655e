import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { holdersOf, isInState, liveEntries, managerOf, ownershipOf, toolchainOf } from '../../evidence/ownership.ts';
import { byTerraform, type Call, describeCaller } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import { fix, run, set } from '../../model/fix.ts';
import { isoTime } from '../../model/time.ts';
import { isLive, onEntries, type Problem, requester, type SharedCause, unseenStateDoubt } from '../cause.ts';
import { type Duplicate, duplicatesOn, stuckOn } from './requests.ts';

function origin({ parent: { family }, call, inTheWay, makers: [maker] }: Duplicate<Entry, Call>): string {
  if (!maker) return family.words.origin(inTheWay);
  const made = `${describeCaller(maker.caller)} added it at ${isoTime(maker.time)}`;
  if (!byTerraform(maker)) return `${made}, outside Terraform.`;
  return maker.caller.principal === call.caller.principal
    ? `${made}: for another stack that uses the same role, in an apply that was interrupted before it saved the state, or from an inline block that has since been deleted.`
    : `${made}, from a stack whose state was not read.`;
}

function inTheWay(parent: Parent, evidence: Evidence): Problem[] {
  const { family } = parent;
  const { entry } = family.words;
  return duplicatesOn(parent)
    .filter(({ owners }) => owners.length === 0)
    .map((duplicate) => {
      const { call, requested, inTheWay, makers } = duplicate;
      const known = isInState(evidence, parent);
      const [manager] = inTheWay.flatMap((entry) => managerOf(parent, entry) ?? []);
      const adoption = family.fixes.adopt(call.address, requested, inTheWay, toolchainOf(evidence, parent));
      const imports = adoption.steps.some(({ op }) => op === 'import');
      const secondOwner = `If another stack declares the ${entry}, an import makes a second owner, and a destroy in either stack then removes it for both.`;
      return {
        ...stuckOn(duplicate),
        confidence: known || makers.length > 0 ? 'likely' : 'possible',
        summary: `${requester(call)} adds ${family.describe(inTheWay, 3)}, which is already there${known ? ' and in no state that was read' : ''}.`,
        why: `Terraform never adopts a ${entry} that exists. ${manager ? `This one has the marks of ${manager}, which keeps it.` : origin(duplicate)}`,
        fixes: [
          manager
            ? fix(`Leave the ${entry} to ${manager}: take it out of ${call.address ?? 'the resource that fails'}.`)
            : { ...adoption, risks: [...adoption.risks, ...(imports ? [secondOwner] : [])] },
        ],
        doubts: [unseenStateDoubt(evidence)],
        remedy: family.remedyFor('outside-state', call, inTheWay, requested),
      };
    });
}

function undeclared(parent: Parent, evidence: Evidence): Problem[] {
  const { family, id } = parent;
  const { entry, parent: parentWord } = family.words;
  const inline = new Set(
    holdersOf(parent).flatMap((holder) =>
      family.inlineArguments.filter((argument) =>
        ['inline', 'ignored'].includes(holder.state.source?.listingOf(holder.address, argument) ?? ''),
      ),
    ),
  );
  const unowned = ownershipOf(parent).undeclared.filter((one) => !inline.has(family.argumentOf(one)));
  return onEntries(unowned, (entries) => ({
    on: parent,
    severity: entries.some((one) => family.isWide?.(one)) ? 'high' : 'medium',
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
        family.fixes.declare(entries, toolchainOf(evidence, parent)),
        { risk: `If another stack declares the ${entry}, an import makes a second owner.` },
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
function leftByLastBlock(parent: Parent, evidence: Evidence): Problem[] {
  const { family, id } = parent;
  const { entry, parent: parentWord } = family.words;
  const holder = holdersOf(parent).find(({ state }) => state.source);
  if (!holder) return [];
  const claimed = new Set(ownershipOf(parent).standalone.flatMap(({ entries }) => entries.map(family.argumentOf)));
  return family.inlineArguments.flatMap((argument) => {
    const listing = holder.state.source?.listingOf(holder.address, argument);
    if (claimed.has(argument) || (listing !== 'absent' && listing !== 'emptied')) return [];
    const left = (liveEntries(parent) ?? []).filter(
      (one) => family.argumentOf(one) === argument && !family.isExempt?.(one) && !managerOf(parent, one),
    );
    return onEntries(left, (entries) => ({
      on: parent,
      // Other stacks often add to a group that has no block, and a plan is checked without their states.
      severity:
        evidence.plan && listing === 'absent'
          ? 'info'
          : entries.some((one) => family.isWide?.(one))
            ? 'high'
            : 'medium',
      confidence: 'likely',
      summary: `Nothing that was read declares ${family.describe(entries, 3)}, which is live.`,
      why: `${holder.address} has ${listing === 'emptied' ? `a dynamic ${argument} block that makes nothing` : `no ${argument} block`}. When the last one goes, Terraform stops managing that side of the ${parentWord} and ${family.words.remove}s nothing. No plan will show this ${entry}.`,
      facts: isLive(parent, entries),
      owners: [holder],
      fixes: [
        fix(
          `If it is meant to be closed, put this in place of the ${argument} blocks, and apply.`,
          set(holder.address, argument, []),
          {
            risk: `That ${family.words.remove}s every ${argument} ${entry} of the ${parentWord}, any other stack's too. To see who made them: tfmedic why ${id}`,
          },
        ),
        fix(`To ${family.words.remove} just these:`, family.fixes.close(entries), {
          risk: 'Whatever still uses them is cut.',
        }),
        fix('If it is wanted, declare it again.'),
      ],
      doubts: [unseenStateDoubt(evidence)],
    }));
  });
}

export const outsideState: SharedCause = {
  role: 'outside-state',
  givesWayTo: [
    'revoke-wrong-protocol',
    'address-shift',
    'rule-partly-removed',
    'create-before-destroy-overlap',
    'rule-id-collision',
    'declared-twice',
    'inline-vs-standalone',
    'value-normalised-by-aws',
  ],
  inCalls: inTheWay,
  inPlan: (parent, evidence) => [...inTheWay(parent, evidence), ...leftByLastBlock(parent, evidence)],
  inAudit: (parent, evidence) => [...undeclared(parent, evidence), ...leftByLastBlock(parent, evidence)],
};
