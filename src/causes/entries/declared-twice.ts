import { uniqBy } from 'es-toolkit';
import type { Evidence, Group } from '../../evidence/evidence.ts';
import { currentRules, lastCallOn } from '../../evidence/history.ts';
import {
  declares,
  groupResources,
  isInState,
  noStateDoubt,
  ownershipOf,
  ownersOf,
  toolchainOf,
} from '../../evidence/ownership.ts';
import { repeatedRules } from '../../families/rule/limits.ts';
import { forgetCode } from '../../fix/state-edits.ts';
import { byTerraform } from '../../model/call.ts';
import { changesOf } from '../../model/plan.ts';
import { describeRules, rulesWithout, sharedRules } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { type Duplicate, duplicatesIn, stuckOn } from './duplicates.ts';
import { requester } from './requests.ts';

const oneRule =
  'To EC2 a rule is its direction, protocol, ports and peer; a different description does not make another.';

/** Someone made the rule by hand and a state has it now: the import that mends the failure has been done. */
function wasImported({ call, requested, makers, owners }: Duplicate): boolean {
  const declared = owners.flatMap((owner) => owner.rules);
  return (
    !call.planned && makers.length > 0 && !makers.some(byTerraform) && rulesWithout(requested, declared).length === 0
  );
}

function secondOwner(evidence: Evidence, duplicate: Duplicate): Problem[] {
  const { group, call, inTheWay, makers, twin, owners } = duplicate;
  // A failed update leaves the group's resource with the blocks that it wanted.
  const [inline] = groupResources(group).filter(({ rules }) => sharedRules(repeatedRules(rules), inTheWay).length > 0);
  const suspect = isInState(evidence, group) ? undefined : makers.find(byTerraform);
  const rival =
    owners[0]?.address ??
    (inline && `another block of ${inline.address}`) ??
    twin?.address ??
    (twin ? 'another resource of the same apply' : suspect && `an earlier apply by ${suspect.caller.name}`);
  if (!rival || wasImported(duplicate)) return [];
  const stuck = stuckOn(duplicate);
  const sure = Boolean(owners[0] ?? inline ?? twin);
  return [
    {
      ...stuck,
      calls: twin?.planned ? [twin, call] : [call],
      confidence: sure ? 'certain' : 'likely',
      summary: `${requester(call)} adds ${describeRules(inTheWay, 3)}, which already belongs to ${rival}.`,
      why: `Two resources declare one rule, and the second fails. ${oneRule}`,
      facts: [...stuck.facts, ...(twin?.planned ? [] : owners.map((owner) => declares(owner)))],
      fix: [
        {
          text: `Keep one owner: take the rule out of ${inline && !owners[0] ? 'one of the two blocks' : (call.address ?? 'the resource that fails')}. Do not import it there, since destroying either resource would then remove it for both.`,
        },
      ],
      doubts: sure ? [] : [noStateDoubt],
    },
  ];
}

/** Both made it into a state, by an import or because the rule was once revoked between their creates. */
function sharedInStates(evidence: Evidence, group: Group): Problem[] {
  const shared = [...ownershipOf(group).ownersByKey.values()].filter((owners) => owners.length > 1);
  return shared.flatMap((declaring) => {
    const current = declaring.filter((owner) => !owner.deposed);
    const [first, ...others] = uniqBy(current, ({ address, state }) => `${address} ${state.lineage ?? state.name}`);
    const [second] = others;
    if (!first || !second) return [];
    const rules = sharedRules(first.rules, second.rules);
    const whole = rules.length === second.rules.length;
    return {
      on: group,
      severity: 'medium',
      confidence: 'certain',
      summary: `${first.address} and ${second.address} both declare ${describeRules(rules, 3)}.`,
      why: `Destroying or replacing either one removes the rule for both. ${oneRule}`,
      facts: [first, ...others].map((owner) => declares(owner)),
      owners: [first, ...others],
      rules,
      fix: [
        {
          text: `Keep one owner: delete ${second.address} from its configuration, and have ${second.state.name} forget it, so that the rule stays.${whole ? '' : ' Then declare and import its other peers anew.'}`,
          code: forgetCode([second.address], toolchainOf(evidence, group, second)),
        },
      ],
    };
  });
}

/** The plan destroys one of two owners, which takes the rule from the other too. */
function destroyedForBoth(evidence: Evidence, group: Group): Problem[] {
  const destroyed = changesOf(group.changes, 'rules').filter(
    ({ action }) => action === 'delete' || action === 'replace',
  );
  return destroyed.flatMap(({ address, before }) => {
    const cut = rulesWithout(before?.rules ?? [], currentRules(group));
    const [owner] = ownersOf(group, cut).filter(
      (other) => other.address !== address || other.state.name !== before?.state.name,
    );
    if (!before || !owner || owner.rules.every((rule) => lastCallOn(group, 'revoke', rule)?.address !== address))
      return [];
    const rules = sharedRules(cut, owner.rules);
    return {
      on: group,
      severity: 'critical',
      confidence: 'certain',
      summary: `Destroying ${address} revokes ${describeRules(rules, 3)}, which ${owner.address} still declares.`,
      why: `Two resources declare one rule, and either removes it for both. ${oneRule}`,
      facts: [declares(owner)],
      owners: [before, owner],
      rules,
      fix: [
        {
          text: `Have Terraform forget ${address} instead.`,
          code: forgetCode([address], toolchainOf(evidence, group)),
        },
      ],
    };
  });
}

const inCalls = (evidence: Evidence): Problem[] =>
  duplicatesIn(evidence).flatMap((duplicate) => secondOwner(evidence, duplicate));
const inStates = (evidence: Evidence): Problem[] => evidence.groups.flatMap((group) => sharedInStates(evidence, group));

export const ruleDeclaredTwice: Cause = {
  name: 'rule-declared-twice',
  watches: ['authorize', 'revoke', 'modify-rules'],
  givesWayTo: [
    'revoke-wrong-protocol',
    'rule-address-shift',
    'rule-partly-removed',
    'create-before-destroy-overlap',
    'rule-id-collision',
  ],
  inCalls,
  inPlan: (evidence) => [
    ...inCalls(evidence),
    ...inStates(evidence),
    ...evidence.groups.flatMap((group) => destroyedForBoth(evidence, group)),
  ],
  inAudit: inStates,
};
