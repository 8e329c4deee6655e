import type { Evidence, Group } from '../../evidence/evidence.ts';
import { currentEntries, follows, lastingRemovals } from '../../evidence/history.ts';
import { groupResources } from '../../evidence/ownership.ts';
import { isNormalError } from '../../families/index.ts';
import { byTerraform, callsOf, type RuleCall } from '../../model/call.ts';
import { distinctEntries, entriesWithout, includesEntry, sharedEntries } from '../../model/entry.ts';
import { fix } from '../../model/fix.ts';
import { describeRules, describeTraffic, type Rule } from '../../model/rule.ts';
import { hour } from '../../model/time.ts';
import { type Cause, noAccountDoubt, type Problem } from '../cause.ts';

/**
 * An edit keeps a rule's traffic or its peer; a removal that shares neither with the request is another change. The
 * resources that revoke by id change their ports in place.
 */
function isEditOf(rule: Rule, revoke: RuleCall, request: RuleCall): boolean {
  const isLike = (wanted: Rule): boolean =>
    describeTraffic(wanted) === describeTraffic(rule) || (wanted.peer === rule.peer && revoke.ruleIds.length === 0);
  return request.rules.some((wanted) => wanted.direction === rule.direction && isLike(wanted));
}

function leftCut(group: Group, { judgedAt }: Evidence): Problem[] {
  // A retry fails again without revoking again, so the cut lasts for as long as any authorize of that caller fails.
  const stillFailing = callsOf(group.failures, 'authorize');
  if (stillFailing.length === 0) return [];
  return lastingRemovals(group).flatMap(({ call: revoke, entries: rules }) => {
    const failed = callsOf(group.applyOf(revoke), 'authorize').filter(
      (call) => call.error && !isNormalError(call) && follows(call, revoke),
    );
    const edited = rules.filter((rule) =>
      [failed, stillFailing].every((calls) => calls.some((call) => call.incomplete || isEditOf(rule, revoke, call))),
    );
    const cut = entriesWithout(edited, currentEntries(group));
    const [first] = failed;
    if (!first || cut.length === 0 || !byTerraform(revoke)) return [];
    const requested = distinctEntries(failed.flatMap((call) => call.rules));
    const stillWanted = sharedEntries(cut, requested);
    // Deleting the resource that failed makes no call, so only the source or the hour shows that it is still wanted.
    const isPending = stillFailing.some(
      ({ address, time }) => address || (judgedAt ?? Number.POSITIVE_INFINITY) - time < hour,
    );
    return {
      on: group,
      severity: 'critical',
      confidence: group.live && stillWanted.length > 0 && isPending ? 'certain' : 'likely',
      summary: `Traffic is cut: Terraform revoked ${describeRules(cut, 3)}, then failed to add the new rules.`,
      why: `The provider revokes first and has no rollback, and the authorize failed with ${first.error?.code}.`,
      calls: [revoke, ...failed],
      facts: [{ when: 'now', text: `missing: ${describeRules(cut)}` }],
      owners: groupResources(group),
      entries: cut,
      fixes: [
        fix('Mend what made the authorize fail, or go back to the last configuration that worked, and apply at once.'),
      ],
      doubts: [
        ...(group.live ? [] : [noAccountDoubt]),
        ...(isPending
          ? []
          : ['The resource may have been deleted from the configuration since. --terraform-dir would show that.']),
        ...(cut.every((rule) => includesEntry(stillWanted, rule))
          ? []
          : [
              `The failed request did not ask for ${describeRules(entriesWithout(cut, stillWanted), 3)}, which may have been closed on purpose.`,
            ]),
      ],
      remedy: { kind: 'restore', call: revoke.id, cut, requested },
    };
  });
}

export const revokedNotRestored: Cause = {
  name: 'revoked-not-restored',
  givesWayTo: ['address-shift'],
  isConsequence: true,
  inCalls: (evidence) => evidence.groups.flatMap((group) => leftCut(group, evidence)),
};
