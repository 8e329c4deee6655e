import type { Evidence, Group } from '../../evidence/evidence.ts';
import { groupResources, isInState, noStateDoubt, ownershipOf, toolchainOf } from '../../evidence/ownership.ts';
import { adoptionSteps, onePerRuleSteps } from '../../families/rule/fixes.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { allProtocols, describeRules, isOpenToAll, type Rule } from '../../model/rule.ts';
import { isoTime } from '../../model/time.ts';
import type { Cause, Problem } from '../cause.ts';
import { type Duplicate, duplicatesIn, isLive, stuckOn } from './duplicates.ts';
import { requester } from './requests.ts';

const looksLikeDefault = (rule: Rule): boolean =>
  rule.direction === 'egress' && rule.protocol === allProtocols && isOpenToAll(rule);

function origin({ call, inTheWay, makers: [maker] }: Duplicate): string {
  if (!maker) {
    return inTheWay.every(looksLikeDefault)
      ? 'AWS gives every new group this egress rule, and Terraform removes it only from groups that it creates.'
      : 'It may have been added by hand, or by an inline block that has since been deleted.';
  }
  const made = `${describeCaller(maker.caller)} added it at ${isoTime(maker.time)}`;
  if (!byTerraform(maker)) return `${made}, outside Terraform.`;
  return maker.caller.principal === call.caller.principal
    ? `${made}: from an inline block, whose rules stay when it is deleted, or in a create that never reached the state.`
    : `${made}, from a stack whose state was not read.`;
}

function inTheWay(evidence: Evidence): Problem[] {
  return duplicatesIn(evidence)
    .filter(({ owners }) => owners.length === 0)
    .map((duplicate) => {
      const { group, call, requested, inTheWay, makers } = duplicate;
      const byAnotherStack = makers.some(
        (maker) => byTerraform(maker) && maker.caller.principal !== call.caller.principal,
      );
      const known = isInState(evidence, group);
      return {
        ...stuckOn(duplicate),
        confidence: known && !byAnotherStack ? 'certain' : known || makers.length > 0 ? 'likely' : 'possible',
        summary: `${requester(call)} adds ${describeRules(inTheWay, 3)}, which is already there${known ? ' and in no state' : ''}.`,
        why: `Terraform never adopts a rule that exists. ${origin(duplicate)}`,
        fix: adoptionSteps(call.address, requested, inTheWay, toolchainOf(evidence, group)),
        doubts: [
          ...(known ? [] : [noStateDoubt]),
          ...(byAnotherStack
            ? ['If the other stack still declares the rule, keep it in one stack only instead of importing it.']
            : []),
        ],
        remedy: { kind: 'hand-over', call: call.id, inTheWay, requested, areOwn: false },
      };
    });
}

function undeclared(evidence: Evidence, group: Group): Problem[] {
  const rules = ownershipOf(group).undeclared;
  if (rules.length === 0) return [];
  return [
    {
      on: group,
      severity: rules.some(isOpenToAll) ? 'high' : 'medium',
      confidence: 'likely',
      summary: `No rule resource declares ${describeRules(rules, 3)}, which is live.`,
      why: "The group's other rules are standalone resources, which never notice a rule beside them. No plan will show this one.",
      facts: isLive(rules),
      owners: groupResources(group),
      rules,
      fix: [
        { text: `Find out who made it, and whether it carries traffic: tfmedic why ${group.id}` },
        ...onePerRuleSteps('If it is wanted, declare it.', rules, rules, toolchainOf(evidence, group)),
      ],
      doubts: [
        'An inline block, or a state that was not read, may declare it. A state does not show inline blocks; a plan does.',
      ],
    },
  ];
}

export const ruleExistsOutsideState: Cause = {
  name: 'rule-exists-outside-state',
  watches: ['authorize', 'revoke', 'modify-rules'],
  givesWayTo: [
    'revoke-wrong-protocol',
    'rule-address-shift',
    'rule-partly-removed',
    'create-before-destroy-overlap',
    'rule-id-collision',
    'rule-declared-twice',
    'inline-vs-standalone',
    'value-normalised-by-aws',
  ],
  inCalls: inTheWay,
  inPlan: inTheWay,
  inAudit: (evidence) => evidence.groups.flatMap((group) => undeclared(evidence, group)),
};
