import type { Evidence, Group } from '../../evidence/evidence.ts';
import { currentEntries, requestedBy } from '../../evidence/history.ts';
import { groupResources, ownershipOf } from '../../evidence/ownership.ts';
import { overQuota, quotaUsage, type Usage, weightOf } from '../../families/rule/limits.ts';
import { distinctEntries } from '../../model/entry.ts';
import type { Fact } from '../../model/finding.ts';
import { fix } from '../../model/fix.ts';
import type { Rule } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { failedRequests } from '../entries/requests.ts';

function heavyLists({ live }: Evidence, rules: Rule[]): Fact[] {
  return (live.prefixLists ?? [])
    .filter((list) => weightOf(list) > 1 && rules.some(({ peer }) => peer === list.id))
    .map((list) => ({ when: 'now', text: `each rule with ${list.id} (${list.name}) counts as ${weightOf(list)}` }));
}

function tooMany(evidence: Evidence, group: Group, wanted: Rule[], { direction, family, count }: Usage): Problem {
  const { ruleQuota } = evidence;
  return {
    on: group,
    severity: 'high',
    confidence: 'likely',
    summary:
      count > ruleQuota
        ? `The group needs ${count} ${direction} rules for ${family}, and the quota is ${ruleQuota}.`
        : `The group has no room for more ${direction} rules.`,
    why: 'The quota holds for each direction and address family, and a prefix list counts as its maximum size.',
    facts: heavyLists(evidence, wanted),
    owners: groupResources(group),
    fixes: [
      fix(
        'Split the rules over two groups, merge adjacent CIDRs, or have the quota "Inbound or outbound rules per security group" raised.',
      ),
    ],
    doubts: [`If the account's quota is not ${ruleQuota}, set ruleQuota in the configuration.`],
  };
}

function refused(evidence: Evidence): Problem[] {
  return failedRequests(evidence.groups, /^RulesPerSecurityGroupLimitExceeded$/).flatMap(
    ({ parent: group, call, requested }) => {
      const alsoRefused = group.applyOf(call).filter(({ error }) => error?.code === call.error?.code);
      const wanted = distinctEntries([
        ...currentEntries(group),
        ...alsoRefused.flatMap((other) => requestedBy(group, other)),
      ]);
      return quotaUsage(wanted, evidence.live.prefixLists)
        .filter(({ direction }) => direction === requested[0]?.direction)
        .sort((a, b) => b.count - a.count)
        .slice(0, 1)
        .map((usage): Problem => {
          const problem = { ...tooMany(evidence, group, wanted, usage), calls: [call] };
          return call.planned ? problem : { ...problem, confidence: 'certain', doubts: [] };
        });
    },
  );
}

export const ruleQuotaExceeded: Cause = {
  name: 'rule-quota-exceeded',
  inCalls: refused,
  inPlan: refused,
  inAudit: (evidence) =>
    evidence.groups.flatMap((group) => {
      const live = currentEntries(group);
      const unmet = ownershipOf(group).unmet.flatMap(({ entries: rules }) => rules);
      // A failed update leaves the group's resource with the rules that it wanted.
      const wishes = [
        ...(unmet.length > 0 ? [[...live, ...unmet]] : []),
        ...groupResources(group).map(({ entries: rules }) => rules),
      ];
      return wishes.flatMap((wanted) =>
        overQuota(wanted, live, evidence.ruleQuota, evidence.live.prefixLists).map((usage) =>
          tooMany(evidence, group, wanted, usage),
        ),
      );
    }),
};
