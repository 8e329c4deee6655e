import type { Evidence } from '../../evidence/evidence.ts';
import { lastCallOn } from '../../evidence/history.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { declarationsOf, referenceTo } from '../../model/declaration.ts';
import { entriesWithout, sharedEntries } from '../../model/entry.ts';
import { ask, fix } from '../../model/fix.ts';
import { describeRules, legacyRuleType, type Rule } from '../../model/rule.ts';
import { type Cause, type Problem, unnamed } from '../cause.ts';
import { type Duplicate, duplicatesOn, stuckOn } from '../entries/requests.ts';

/** What the resource held before the refresh dropped it: from the plan's drift, or the call that created it. */
function formerRules({ plan }: Evidence, { call, makers, requested }: Duplicate): Rule[] {
  if (plan)
    return declarationsOf(plan.vanished, 'rules').find(({ address }) => address === call.address)?.entries ?? [];
  return makers.length === 0 ? requested : makers.filter(byTerraform).flatMap((maker) => maker.rules);
}

function partlyRemoved(evidence: Evidence): Problem[] {
  return evidence.groups.flatMap(duplicatesOn).flatMap((duplicate) => {
    const { parent: group, call, requested, inTheWay, makers, owners } = duplicate;
    const removed = sharedEntries(entriesWithout(requested, inTheWay), formerRules(evidence, duplicate));
    const removals = removed.flatMap((rule) => lastCallOn(group, 'remove', rule, call.time) ?? []);
    const [removal] = removals;
    const ownedByAnother = owners.some((owner) => sharedEntries(owner.entries, removed).length === 0);
    const proved = call.planned || removal !== undefined || (makers.length > 0 && group.live !== undefined);
    if (removed.length === 0 || !proved || ownedByAnother || (removal && group.applyOf(call).includes(removal)))
      return [];
    const stuck = stuckOn(duplicate);
    return {
      ...stuck,
      // Without a plan or a state, the peers that are left may be another stack's.
      confidence: call.planned || (removal && makers.length > 0 && owners.length > 0) ? 'certain' : 'likely',
      summary: `${removal ? describeCaller(removal.caller) : 'Someone'} removed ${describeRules(removed, 3)}, one part of ${call.address ?? 'a rule resource'}, and now it cannot be created again.`,
      why: 'When one peer is missing, Terraform forgets the whole resource and creates it anew, which fails on the peers that are still live.',
      background: [...makers, ...removals],
      entries: [...removed, ...inTheWay],
      fixes: [
        fix(
          '',
          { ...ask(call.address ?? owners[0]?.address ?? `${legacyRuleType}.NAME`, requested), met: inTheWay },
          !call.address && !owners[0] && { blank: unnamed },
          {
            risk: `This opens ${removed.map(({ peer }) => peer).join(', ')} again. If it was closed on purpose, take it out of the configuration first.`,
          },
        ),
      ],
      remedy: {
        kind: 'hand-over',
        call: call.id,
        inTheWay,
        requested,
        areOwn: true,
        oldOwner: owners[0] && referenceTo(owners[0]),
        reopens: removed,
      },
      wantsHistoryOf: removal || call.planned ? stuck.wantsHistoryOf : [group.id],
    };
  });
}

export const rulePartlyRemoved: Cause = {
  name: 'rule-partly-removed',
  givesWayTo: ['revoke-wrong-protocol', 'address-shift'],
  inCalls: partlyRemoved,
  inPlan: partlyRemoved,
};
