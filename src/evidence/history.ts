import { byTerraform, type Call, callsOf, type RuleCall, succeeded } from '../model/call.ts';
import { includesRule, type Rule, rulesWithout } from '../model/rule.ts';
import type { Group } from './evidence.ts';
import { remembered } from './evidence.ts';
import { isDefaultEgress, isNormalError } from './normal-errors.ts';

/** Terraform's stand-in for a value that is unknown until the apply. */
export const unknownValue = '74d93920-';

/** The rules that a call really added or removed. */
export function effectOf(call: RuleCall): Rule[] {
  return succeeded(call) ? rulesWithout(call.rules, call.unmatched) : [];
}

/** The rules that a revoke asked for and did not find. */
export function missedBy(call: RuleCall): Rule[] {
  if (!call.error) return call.rules.every(isDefaultEgress) ? [] : call.unmatched;
  const unknownProtocol = call.rules.some((rule) => rule.protocol.startsWith(unknownValue));
  return call.error.code === 'InvalidPermission.NotFound' || unknownProtocol ? call.rules : [];
}

export function missedRevokes({ calls }: Group): RuleCall[] {
  return callsOf(calls, 'revoke').filter(
    (call) => byTerraform(call) && !isNormalError(call) && missedBy(call).length > 0,
  );
}

/** The recorded calls that added or removed a rule, oldest first. */
export function changesTo({ calls }: Group, rule: Rule): RuleCall[] {
  return callsOf(calls, 'authorize', 'revoke').filter((call) => includesRule(effectOf(call), rule));
}

/** A repair that puts a rule back does not become its maker. */
export function makerOf(group: Group, rule: Rule): RuleCall | undefined {
  return changesTo(group, rule).findLast(({ action, caller }) => action === 'authorize' && caller.kind !== 'guard');
}

/** The last call up to `time` that added the rule, or removed it. */
export function lastCallOn(
  group: Group,
  action: 'authorize' | 'revoke',
  rule: Rule,
  time = Number.POSITIVE_INFINITY,
): RuleCall | undefined {
  return callsOf(group.calls, action).findLast((call) => call.time <= time && includesRule(effectOf(call), rule));
}

export interface Removal {
  call: RuleCall;
  /** Empty for a revoke by id whose rule was never seen. */
  rules: Rule[];
}

const lastAddedAt = remembered(
  (apply: Call[]): Map<string, number> =>
    new Map(callsOf(apply, 'authorize').flatMap((call) => effectOf(call).map(({ key }) => [key, call.time]))),
);

function findRemovals(group: Group): Removal[] {
  const revokes = callsOf(group.calls, 'revoke').filter(succeeded);
  return revokes.flatMap((call) => {
    const isReadded = ({ key }: Rule): boolean => (lastAddedAt(group.applyOf(call)).get(key) ?? -1) >= call.time;
    const cameWithGroup = (rule: Rule): boolean =>
      isDefaultEgress(rule) && !lastCallOn(group, 'authorize', rule, call.time);
    const rules = effectOf(call).filter((rule) => !isReadded(rule) && !cameWithGroup(rule));
    return rules.length > 0 || call.rules.length === 0 ? [{ call, rules }] : [];
  });
}

/** Revokes that the same run did not undo. An edit is a revoke and an authorize, and removes nothing. */
export const lastingRemovals: (group: Group) => Removal[] = remembered(findRemovals);

const rulesLeftBy = remembered((calls: Call[]): Rule[] => {
  const rules = new Map<string, Rule>();
  for (const call of callsOf(calls, 'authorize', 'revoke')) {
    for (const rule of effectOf(call)) {
      if (call.action === 'authorize') rules.set(rule.key, rule);
      else rules.delete(rule.key);
    }
  }
  return [...rules.values()];
});

/** The group's rules now: as read, or else as its calls leave them. */
export function currentRules({ live, calls }: Group): Rule[] {
  return live?.rules ?? rulesLeftBy(calls);
}

/** Within one second the order is unknown, so either call may follow the other. */
export function follows(call: Call, other: Call): boolean {
  return call !== other && call.time >= other.time;
}
