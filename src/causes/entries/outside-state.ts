import type { Evidence, Parent } from '../../evidence/evidence.ts';
import { isInState, managerOf } from '../../evidence/ownership.ts';
import { byTerraform, type Call, describeCaller } from '../../model/call.ts';
import type { Entry } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { isoTime } from '../../model/time.ts';
import { type Problem, requester, type SharedCause, unseenStateDoubt } from '../cause.ts';
import { type Duplicate, duplicatesOn, nearerCauses, settling, stuckOn } from './requests.ts';
import { leftByLastBlock, undeclared, unsaved } from './undeclared.ts';

const usualOrigin =
  'It may belong to another stack, or have been added by hand, by an apply that was interrupted, or by an inline block that has since been deleted.';

function origin({ parent: { family }, call, inTheWay, makers: [maker] }: Duplicate<Entry, Call>): string {
  if (!maker) return family.words.origin?.(inTheWay) ?? usualOrigin;
  const made = `${describeCaller(maker.caller)} added it at ${isoTime(maker.time)}`;
  if (!byTerraform(maker)) return `${made}, outside Terraform.`;
  return call.fromOutput || maker.caller.principal === call.caller.principal
    ? `${made}: for another stack${call.fromOutput ? '' : ' that uses the same role'}, in an apply that was interrupted before it saved the state, or from an inline block that has since been deleted.`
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
      // Marks on a parent say less than a call on record.
      const isMadeByOthers = makers.some((maker) => byTerraform(maker) || maker.caller.kind === 'person');
      const [manager] = isMadeByOthers ? [] : inTheWay.flatMap((entry) => managerOf(parent, entry) ?? []);
      return {
        ...stuckOn(duplicate),
        confidence: known || makers.length > 0 ? 'likely' : 'possible',
        summary: `${requester(call)} adds ${family.describe(inTheWay, 3)}, which is already there${known ? ' and in no state that was read' : ''}.`,
        why: `Terraform never adopts ${entry.startsWith('a') ? 'an' : 'a'} ${entry} that exists. ${manager ? `This one has the marks of ${manager}, which keeps it.` : origin(duplicate)}`,
        fixes: manager
          ? [fix(`Leave the ${entry} to ${manager}: take it out of ${call.address ?? 'the resource that fails'}.`)]
          : settling(duplicate, evidence),
        doubts: [unseenStateDoubt(evidence)],
        remedy: family.remedyFor('outside-state', call, inTheWay, requested),
      };
    });
}

export const outsideState: SharedCause = {
  role: 'outside-state',
  givesWayTo: [...nearerCauses, 'declared-twice', 'inline-vs-standalone', 'normalised'],
  inCalls: inTheWay,
  inPlan: (parent, evidence) => [...inTheWay(parent, evidence), ...leftByLastBlock(parent, evidence)],
  inAudit: (parent, evidence) => [
    ...unsaved(parent, evidence),
    ...undeclared(parent, evidence),
    ...leftByLastBlock(parent, evidence),
  ],
};
