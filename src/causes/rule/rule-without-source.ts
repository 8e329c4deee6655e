import { isFromLastApply } from '../../evidence/applies.ts';
import type { Evidence } from '../../evidence/evidence.ts';
import { isInstalled } from '../../evidence/ownership.ts';
import { byTerraform, callsOf } from '../../model/call.ts';
import { fix } from '../../model/fix.ts';
import { describeTraffic } from '../../model/rule.ts';
import { type Cause, type Problem, requester } from '../cause.ts';

function withoutSource(evidence: Evidence): Problem[] {
  return evidence.groups.flatMap((group) =>
    callsOf(group.calls, 'authorize').flatMap((call) => {
      const rule = call.rules.find(({ peerKind }) => peerKind === 'none');
      if (!rule || !byTerraform(call) || group.deleted || !isFromLastApply(group, call)) return [];
      return {
        on: group,
        severity: 'high',
        confidence: 'certain',
        summary: `${requester(call)} adds a rule with no peer: ${rule.direction} ${describeTraffic(rule)}.`,
        why: 'Its list of sources is empty, so EC2 makes no rule. The provider waits minutes for one to show, then fails.',
        calls: [call],
        entries: [rule],
        fixes: [
          fix(
            call.address && isInstalled(evidence, call.address)
              ? "In the module's inputs, give the rule a source, or leave the rule out."
              : 'Give the rule a source, or skip it while its list is empty: count = length(LIST) > 0 ? 1 : 0.',
          ),
        ],
      };
    }),
  );
}

export const ruleWithoutSource: Cause = {
  name: 'rule-without-source',
  inCalls: withoutSource,
  inPlan: withoutSource,
};
