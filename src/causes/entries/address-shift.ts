import type { Evidence, Group } from '../../evidence/evidence.ts';
import { currentRules, follows, lastingRemovals } from '../../evidence/history.ts';
import { type Call, callsOf, succeeded } from '../../model/call.ts';
import { describeRules, type Rule, rulesWithout, sharedRules } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { duplicateCode } from './duplicates.ts';
import { type Refusal, refusals, requestedBy } from './requests.ts';
import { shiftSteps, shiftsIn } from './shifts.ts';

const race =
  'Terraform does not order the create at one address after the destroy at the other. If the create comes first it fails as a duplicate, and the destroy then removes the rule.';

/** The per-rule resources shift by modifies, which name a rule only by its id. */
function modifiedAway({ group, call, requested }: Refusal): { calls: Call[]; rules: Rule[] } {
  const calls = callsOf(group.applyOf(call), 'modify-rules').filter((other) => other !== call);
  const edited = new Set(calls.flatMap(({ edits }) => edits.map(({ id }) => id)));
  const madeAnew = calls.filter(succeeded).flatMap((other) => requestedBy(group, other));
  const rules = rulesWithout(requested, madeAnew).filter(({ key }) => {
    const live = currentRules(group).find((rule) => rule.key === key);
    return live ? edited.has(live.id) : calls.some((other) => succeeded(other) && follows(other, call));
  });
  return { calls: rules.length > 0 ? calls : [], rules };
}

function shiftedInCalls(evidence: Evidence): Problem[] {
  return refusals(evidence, duplicateCode).flatMap((refusal) => {
    const { group, call, requested } = refusal;
    const removals = lastingRemovals(group).filter(
      ({ call: revoke, rules }) =>
        group.applyOf(call).includes(revoke) && follows(revoke, call) && sharedRules(rules, requested).length > 0,
    );
    const modified = modifiedAway(refusal);
    const shifted = sharedRules(requested, [...removals.flatMap(({ rules }) => rules), ...modified.rules]);
    const cut = rulesWithout(shifted, currentRules(group));
    if (shifted.length === 0) return [];
    return {
      on: group,
      severity: cut.length > 0 ? 'critical' : 'high',
      confidence: 'certain',
      summary: `Terraform failed to move ${describeRules(shifted, 3)} to another address${cut.length > 0 ? ', and removed it from the old one: traffic is cut' : ''}.`,
      why: `A resource was renamed, or its index changed. ${race}`,
      calls: [call, ...removals.map((removal) => removal.call)],
      background: modified.calls,
      facts: cut.length > 0 ? [{ when: 'now', text: `missing: ${describeRules(cut)}` }] : [],
      rules: shifted,
      fix: [
        {
          text:
            cut.length > 0
              ? 'Apply again now: nothing is in the way any more.'
              : 'Run tfmedic check on a new plan, which prints the moves or imports that settle it.',
        },
        { text: 'Next time, add a moved block with the rename, or key the rules with for_each.' },
      ],
      remedy:
        cut.length > 0 ? { kind: 'restore', call: (removals.at(-1)?.call ?? call).id, cut, requested } : undefined,
    };
  });
}

function shiftedInPlan(evidence: Evidence, group: Group): Problem[] {
  const shifts = shiftsIn(group);
  const [first] = shifts;
  if (!first) return [];
  const intoInline = shifts.some(({ to }) => to.kind === 'group');
  const keys = new Set(shifts.flatMap(({ rules }) => rules.map(({ key }) => key)));
  return [
    {
      on: group,
      severity: 'high',
      confidence: 'certain',
      summary: `The plan moves ${describeRules(first.rules, 3)} from ${first.from.address} to ${first.to.address}${shifts.length > 1 ? `, and ${shifts.length - 1} more` : ''}: the apply can fail and leave it revoked.`,
      why: intoInline
        ? 'The group sees that the rule is live and adds nothing, while the destroy at the old address revokes it.'
        : race,
      calls: group.failures.filter(
        (call) =>
          duplicateCode.test(call.error?.code ?? '') && 'rules' in call && call.rules.some(({ key }) => keys.has(key)),
      ),
      facts: shifts.map(({ from, to, rules }) => ({
        when: 'plan',
        text: `${describeRules(rules, 6)} is moved from ${from.address} to ${to.address}`,
      })),
      owners: shifts.flatMap(({ from, to }) => [to.after ?? [], from.before ?? []].flat()),
      rules: shifts.flatMap(({ rules }) => rules),
      fix: shiftSteps(evidence, group, shifts),
    },
  ];
}

export const ruleAddressShift: Cause = {
  name: 'rule-address-shift',
  watches: ['authorize', 'revoke', 'modify-rules'],
  inCalls: shiftedInCalls,
  inPlan: (evidence) => evidence.groups.flatMap((group) => shiftedInPlan(evidence, group)),
};
