import type { Evidence } from '../../evidence/evidence.ts';
import { currentEntries } from '../../evidence/history.ts';
import { isInState } from '../../evidence/ownership.ts';
import { byTerraform } from '../../model/call.ts';
import { type Claim, referenceTo } from '../../model/declaration.ts';
import { entriesWithout, keyList, sharedEntries } from '../../model/entry.ts';
import { ask, fix } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { remembered } from '../../model/remembered.ts';
import { describeRules, describeTraffic, legacyRuleType, type Rule } from '../../model/rule.ts';
import { has } from '../../model/toolchain.ts';
import { type Cause, type Problem, unnamed } from '../cause.ts';
import { type Duplicate, duplicatesOn, stuckOn } from '../entries/requests.ts';

/** A replacement has other peers, or the same in another order. An identical request is a second resource. */
function replacedResource({ call, requested, owners }: Duplicate, { states }: Evidence): Claim<Rule> | undefined {
  const isReplaced = (owner: Claim<Rule>): boolean =>
    call.address ? owner.address === call.address : owner.tainted || keyList(owner.entries) !== keyList(requested);
  // A state lacks a setting that is inherited, but the output shows a create at an address that its stack still holds.
  const isShown = ({ state }: Claim<Rule>): boolean =>
    !!call.fromOutput && (!!state.source || states.readable.length === 1);
  return owners.find((owner) => (owner.createBeforeDestroy || isShown(owner)) && isReplaced(owner));
}

/** Without state: the same caller made the rules in one call, and now asks for an edited copy of that call. */
function replacedRequest({ call, requested, makers: [maker, ...others] }: Duplicate): Rule[] | undefined {
  if (!maker || others.length > 0 || !byTerraform(maker) || maker.caller.principal !== call.caller.principal)
    return undefined;
  const shapes = new Set([...maker.rules, ...requested].map((rule) => `${describeTraffic(rule)} ${rule.description}`));
  return shapes.size === 1 && keyList(maker.rules) !== keyList(requested) ? maker.rules : undefined;
}

/** The same for the duplicates of one apply on the rules of one call. */
const batchOf = ({ parent, call, makers }: Duplicate): string => `${parent.applyOf(call)[0]?.id} ${makers[0]?.id}`;

const requestsIn = remembered((group: Duplicate['parent']): Map<string, Set<string>> => {
  const batches = indexBy(duplicatesOn(group), (duplicate) => [batchOf(duplicate)]);
  return new Map(
    [...batches].map(([batch, same]) => [batch, new Set(same.map(({ requested }) => keyList(requested)))]),
  );
});

function overlapping(evidence: Evidence): Problem[] {
  return evidence.groups.flatMap(duplicatesOn).flatMap((duplicate) => {
    const { parent: group, call, requested, inTheWay, makers, twin, owners } = duplicate;
    const owner = replacedResource(duplicate, evidence);
    // Old states do not record the setting.
    const [unmarked] = owners.filter(({ state }) => !call.planned && has(state.toolchain, 'omitsCreateFirstFromState'));
    const oldRules =
      owner?.entries ?? (isInState(evidence, group) && !unmarked ? undefined : replacedRequest(duplicate));
    const live = currentEntries(group);
    const byAnotherCaller = makers.some(
      (maker) => byTerraform(maker) && maker.caller.principal !== call.caller.principal,
    );
    // One resource is replaced by one. Several requests for its rules are a split into new resources.
    const isSplit = !owner && (requestsIn(group).get(batchOf(duplicate))?.size ?? 0) > 1;
    if (!oldRules || (!call.address && (twin || byAnotherCaller || isSplit))) return [];
    if (group.live && entriesWithout(oldRules, live).length > 0) return [];
    const oldOwner = owner ?? unmarked;
    const name = oldOwner?.address ?? 'the rule resource';
    return {
      ...stuckOn(duplicate),
      confidence: owner ? 'certain' : 'likely',
      summary: `The replacement of ${name} is created first, and collides with the old one on ${describeRules(inTheWay, 3)}.`,
      why: 'Any change to its peers replaces the whole resource. With create_before_destroy, the peers that stay are added while they are still live. A resource inherits that setting from any that depends on it.',
      fixes: [
        {
          ...fix(
            '',
            { ...ask(oldOwner?.address ?? `${legacyRuleType}.NAME`, requested), had: oldRules, met: oldRules },
            !oldOwner && { blank: unnamed },
          ),
          state: call.planned ? undefined : oldOwner?.state,
        },
      ],
      doubts: owner
        ? []
        : ['A second resource with some of the same peers looks alike. Run tfmedic check on the plan to be sure.'],
      remedy: {
        kind: 'hand-over',
        call: call.id,
        inTheWay: group.live ? sharedEntries(live, oldRules) : oldRules,
        requested,
        areOwn: true,
        oldOwner: oldOwner && referenceTo(oldOwner),
      },
    };
  });
}

export const createBeforeDestroyOverlap: Cause = {
  name: 'create-before-destroy-overlap',
  givesWayTo: ['revoke-wrong-protocol', 'address-shift', 'rule-partly-removed'],
  inCalls: overlapping,
  inPlan: overlapping,
};
