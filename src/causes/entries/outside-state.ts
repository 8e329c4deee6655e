import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { holdersOf, isInState, ownershipOf, toolchainOf } from '../../evidence/ownership.ts';
import { byTerraform, type Call, describeCaller } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import { fix, run } from '../../model/fix.ts';
import { isoTime } from '../../model/time.ts';
import { isLive, noStateDoubt, onEntries, type Problem, requester, type SharedCause } from '../cause.ts';
import { type Duplicate, duplicatesOn, stuckOn } from './requests.ts';

function origin({ parent: { family }, call, inTheWay, makers: [maker] }: Duplicate<Entry, Call>): string {
  if (!maker) return family.words.origin(inTheWay);
  const made = `${describeCaller(maker.caller)} added it at ${isoTime(maker.time)}`;
  if (!byTerraform(maker)) return `${made}, outside Terraform.`;
  return maker.caller.principal === call.caller.principal
    ? `${made}: from an inline block, whose ${family.words.entry}s stay when it is deleted, or in a create that never reached the state.`
    : `${made}, from a stack whose state was not read.`;
}

function inTheWay(parent: Parent, evidence: Evidence): Problem[] {
  const { family } = parent;
  return duplicatesOn(parent)
    .filter(({ owners }) => owners.length === 0)
    .map((duplicate) => {
      const { call, requested, inTheWay, makers } = duplicate;
      const byAnotherStack = makers.some(
        (maker) => byTerraform(maker) && maker.caller.principal !== call.caller.principal,
      );
      const known = isInState(evidence, parent);
      const adoption = family.fixes.adopt(call.address, requested, inTheWay, toolchainOf(evidence, parent));
      const secondOwner = `If the other stack still declares the ${family.words.entry}, this makes a second owner. Keep it in one stack only.`;
      return {
        ...stuckOn(duplicate),
        confidence: known && !byAnotherStack ? 'certain' : known || makers.length > 0 ? 'likely' : 'possible',
        summary: `${requester(call)} adds ${family.describe(inTheWay, 3)}, which is already there${known ? ' and in no state' : ''}.`,
        why: `Terraform never adopts a ${family.words.entry} that exists. ${origin(duplicate)}`,
        fixes: [byAnotherStack ? { ...adoption, risks: [...adoption.risks, secondOwner] } : adoption],
        doubts: known ? [] : [noStateDoubt],
        remedy: family.remedyFor('outside-state', call, inTheWay, requested),
      };
    });
}

function undeclared(parent: Parent, evidence: Evidence): Problem[] {
  const { family, id } = parent;
  const { entry, parent: parentWord } = family.words;
  return onEntries(ownershipOf(parent).undeclared, (entries) => ({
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
      ),
    ],
    doubts: [
      'An inline block, or a state that was not read, may declare it. A state does not show inline blocks; a plan does.',
    ],
  }));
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
  inPlan: inTheWay,
  inAudit: undeclared,
};
