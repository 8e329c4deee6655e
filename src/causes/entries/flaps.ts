import { uniq, uniqBy } from 'es-toolkit';
import { breath } from '../../evidence/applies.ts';
import type { Group } from '../../evidence/evidence.ts';
import { remembered } from '../../evidence/evidence.ts';
import { currentRules, effectOf, lastingRemovals } from '../../evidence/history.ts';
import { type Call, callsOf, type RuleCall } from '../../model/call.ts';
import { indexBy } from '../../model/index-by.ts';
import { includesRule, type Rule, sameRules, sharedRules } from '../../model/rule.ts';

/** Rules that were removed, put back, and removed again by the same caller. */
export interface Flap {
  rules: Rule[];
  /** The last call that put them back before a removal, and that removal. */
  added: RuleCall;
  removed: RuleCall;
  /** Every add and removal of them. */
  calls: RuleCall[];
  cut: boolean;
}

/** An apply that follows within minutes looks like the same one. But an edit would not put back an exact copy, later. */
function quickTurnBefore(group: Group, removal: RuleCall, adds: RuleCall[]): RuleCall | undefined {
  const added = adds.findLast(({ time }) => time < removal.time);
  const descriptions = (call: RuleCall): string =>
    [...new Set(call.rules.map((rule) => rule.description))].sort().join();
  return (
    added &&
    callsOf(group.applyOf(added), 'revoke').find(
      (call) =>
        added.time - call.time > breath &&
        sameRules(effectOf(call), added.rules) &&
        descriptions(call) === descriptions(added),
    )
  );
}

function flapOf(group: Group, rule: Rule, removals: RuleCall[], adds: RuleCall[]): Flap[] {
  const removed = removals.at(-1);
  const previous = removed && (removals.at(-2) ?? quickTurnBefore(group, removed, adds));
  if (!removed || !previous || previous.caller.principal !== removed.caller.principal) return [];
  const added = adds.findLast(({ time }) => time >= previous.time && time <= removed.time);
  const cut = !includesRule(currentRules(group), rule);
  // It is over once the remover has run again and left the rule alone.
  const restoredAt = adds.at(-1)?.time ?? 0;
  const ranSince = (call: Call): boolean =>
    call.caller.principal === removed.caller.principal && (group.applyOf(call)[0]?.time ?? 0) > restoredAt;
  if (!added || (!cut && group.calls.some(ranSince))) return [];
  return [{ rules: [rule], added, removed, calls: [...adds, previous, ...removals], cut }];
}

function findFlaps(group: Group): Flap[] {
  const removals = lastingRemovals(group).filter(({ call }) => call.caller.kind !== 'guard');
  if (removals.length === 0) return [];
  const removalsByKey = indexBy(removals, ({ rules }) => rules.map((rule) => rule.key));
  const addsByKey = indexBy(callsOf(group.calls, 'authorize'), (call) => effectOf(call).map((rule) => rule.key));
  const flaps = uniqBy(
    removals.flatMap(({ rules }) => rules),
    ({ key }) => key,
  ).flatMap((rule) =>
    flapOf(group, rule, removalsByKey.get(rule.key)?.map(({ call }) => call) ?? [], addsByKey.get(rule.key) ?? []),
  );
  const together = indexBy(flaps, ({ added, removed, cut }) => [`${added.caller.principal} ${removed.id} ${cut}`]);
  return [...together.values()].flatMap((same) =>
    same.slice(0, 1).map((flap) => ({
      ...flap,
      rules: same.flatMap(({ rules }) => rules),
      calls: uniq(same.flatMap(({ calls }) => calls)),
    })),
  );
}

export const flapsIn: (group: Group) => Flap[] = remembered(findFlaps);

/** Each of the two callers removes what the other adds. */
export function isMutual(group: Group, { added, removed }: Flap): boolean {
  const [adder, remover] = [added.caller.principal, removed.caller.principal];
  const removedByAdder = lastingRemovals(group).filter(({ call }) => call.caller.principal === adder);
  const addedByRemover = callsOf(group.calls, 'authorize').filter((call) => call.caller.principal === remover);
  return (
    adder !== remover &&
    sharedRules(
      removedByAdder.flatMap(({ rules }) => rules),
      addedByRemover.flatMap(effectOf),
    ).length > 0
  );
}
