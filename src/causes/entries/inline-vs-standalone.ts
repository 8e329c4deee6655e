import type { Evidence, Group } from '../../evidence/evidence.ts';
import { currentRules, lastCallOn, lastingRemovals } from '../../evidence/history.ts';
import {
  declares,
  groupResources,
  isInState,
  noStateDoubt,
  ownershipOf,
  ownersOf,
  predates,
} from '../../evidence/ownership.ts';
import { byTerraform, callsOf } from '../../model/call.ts';
import { declarationsOf, type Owner } from '../../model/declaration.ts';
import { changesOf } from '../../model/plan.ts';
import { type Direction, describeRules, includesRule, type Rule, rulesWithout, sharedRules } from '../../model/rule.ts';
import { minute } from '../../model/time.ts';
import type { Cause, Problem } from '../cause.ts';
import { flapsIn, isMutual } from './flaps.ts';

const inlineUnproved =
  'A state does not show inline blocks. Run tfmedic check on a plan of the stack that has the group to be sure.';

/** `rival` is the group with inline rules, or its exclusive rule list, where a state shows it. */
function conflict(group: Group, rules: Rule[], rival: Owner | undefined = rivalOf(group)): Problem {
  const owners = ownersOf(group, rules);
  const cut = rulesWithout(rules, currentRules(group)).length > 0;
  const direction: Direction = rules[0]?.direction ?? 'ingress';
  const victim = owners[0]?.address ?? 'a standalone rule resource';
  const exclusive = rival?.type.endsWith('_exclusive');
  const remover = exclusive ? `${rival?.address}` : `the inline ${direction} rules of ${rival?.address ?? 'the group'}`;
  const fix = exclusive
    ? `Add the rule's id to ${direction}_rule_ids of ${rival?.address}, or delete that resource, which revokes nothing.`
    : `Use one style for the group's ${direction}. Delete its ${direction} blocks (and any ${direction} = []), which revokes nothing; declare and import their rules as standalone resources; then apply.`;
  return {
    on: group,
    severity: cut ? 'critical' : 'high',
    confidence: 'certain',
    summary: `In turn, ${victim} adds ${describeRules(rules, 3)}, and it is revoked by ${remover}.`,
    why: `${exclusive ? 'An exclusive rule list' : `An inline ${direction} block, or ${direction} = [],`} claims every rule and revokes what it does not list. The next apply puts the rule back, and neither shows an error.`,
    facts: owners.map((owner) => declares(owner, sharedRules(owner.rules, rules))),
    owners: [...owners, ...(rival ? [rival] : [])],
    rules,
    fix: [{ text: fix }],
  };
}

const rivalOf = (group: Group): Owner | undefined =>
  declarationsOf(group.declared, 'exclusive')[0] ?? groupResources(group)[0];

/** Terraform keeps revoking what Terraform keeps adding. */
function repeated(evidence: Evidence, group: Group): Problem[] {
  return flapsIn(group).flatMap((flap) => {
    const { added, removed, rules, calls } = flap;
    const declared = ownersOf(group, rules).length > 0;
    const oneStack = added.caller.principal === removed.caller.principal;
    if (!byTerraform(added) || !byTerraform(removed)) return [];
    // One stack whose state lacks the rule has just opened and closed it twice.
    if (!declared && ((oneStack && isInState(evidence, group)) || isMutual(group, flap))) return [];
    return {
      ...conflict(group, rules),
      calls,
      ...(!declared && { confidence: 'likely' as const, doubts: [noStateDoubt] }),
    };
  });
}

/** Terraform revoked, once, a rule that a standalone resource still declares. */
function revokedThoughDeclared(group: Group): Problem[] {
  return lastingRemovals(group).flatMap(({ call, rules: removed }) => {
    const isDeclared = (rule: Rule): boolean => ownersOf(group, [rule]).some((owner) => !owner.deposed);
    const rules = rulesWithout(removed.filter(isDeclared), currentRules(group)).filter(
      (rule) => lastCallOn(group, 'revoke', rule) === call,
    );
    if (rules.length === 0 || !byTerraform(call)) return [];
    if (flapsIn(group).some((flap) => flap.removed === call && byTerraform(flap.added))) return [];
    // An inline update saves the group without the rule. The destroy of a second owner does not touch the group.
    const stillSeen = groupResources(group).some(
      (resource) => !predates(resource, call.time) && sharedRules(resource.rules, rules).length > 0,
    );
    if (stillSeen && call.ruleIds.length === 0) return [];
    const maybeDestroyed = ownersOf(group, rules).every((owner) => predates(owner, call.time));
    const makers = rules.flatMap((rule) => lastCallOn(group, 'authorize', rule, call.time) ?? []);
    const oneStack = makers.every(({ caller }) => caller.principal === call.caller.principal);
    return {
      ...conflict(group, rules),
      confidence: 'likely',
      calls: [call],
      background: makers,
      settlesAt: maybeDestroyed && oneStack ? call.time + 30 * minute : undefined,
      doubts: [inlineUnproved],
    };
  });
}

function unlisted(group: Group): Problem[] {
  const { standalone, liveByKey } = ownershipOf(group);
  return declarationsOf(group.declared, 'exclusive').flatMap((exclusive) => {
    const isUnlisted = ({ key, id = liveByKey.get(key)?.id }: Rule): boolean =>
      id !== undefined && !exclusive.ruleIds.includes(id);
    const rules = standalone.flatMap((owner) => owner.rules.filter(isUnlisted));
    return rules.length > 0 ? conflict(group, rules, exclusive) : [];
  });
}

function inPlan(group: Group): Problem[] {
  const standalone = ownershipOf(group).standalone.flatMap((owner) => owner.rules);
  return changesOf(group.changes, 'group').flatMap(({ address, action, after }) =>
    (after?.resource === group.id ? after.inline : []).flatMap((direction) => {
      const beside = standalone.filter((rule) => rule.direction === direction && rule.peerKind !== 'none');
      const rules = rulesWithout(beside, after?.rules ?? []);
      const calls = callsOf(group.calls, 'revoke').filter(
        (call) => call.address === address && sharedRules(call.rules, rules).length > 0,
      );
      // A plan does not show ignore_changes, but a group that already tolerates a standalone rule must have it.
      const mayIgnore = action === 'no-op' || (action === 'update' && calls.length === 0);
      if (rules.length === 0 || (mayIgnore && rules.length < beside.length)) return [];
      const doubts =
        calls.length === 0
          ? [`A plan does not show ignore_changes. If the group ignores ${direction}, there is no conflict.`]
          : [];
      return {
        ...conflict(group, rules, after),
        severity: calls.length > 0 ? 'critical' : 'high',
        confidence: calls.length > 0 ? 'certain' : 'likely',
        calls,
        doubts,
      };
    }),
  );
}

/** The state that an inline update leaves: the group lists just the rules that are live, and a standalone one is gone. */
function afterInlineUpdate(group: Group): Problem[] {
  const { unmet, undeclared } = ownershipOf(group);
  const [resource] = groupResources(group);
  const missing = unmet.flatMap(({ rules }) => rules);
  const inline = undeclared.filter(
    (rule) =>
      resource && includesRule(resource.rules, rule) && missing.some(({ direction }) => direction === rule.direction),
  );
  const rules = rulesWithout(missing, resource?.rules ?? []).filter(({ direction }) =>
    inline.some((rule) => rule.direction === direction),
  );
  if (rules.length === 0) return [];
  return [
    {
      ...conflict(group, rules, resource),
      confidence: 'likely',
      rules: [...rules, ...inline],
      doubts: [inlineUnproved],
    },
  ];
}

export const inlineVsStandalone: Cause = {
  name: 'inline-vs-standalone',
  watches: ['authorize', 'revoke', 'delete-group'],
  givesWayTo: ['revoke-wrong-protocol', 'rule-address-shift'],
  inCalls: (evidence) =>
    evidence.groups
      .filter(({ deleted }) => !deleted)
      .flatMap((group) => [...repeated(evidence, group), ...revokedThoughDeclared(group)]),
  inPlan: ({ groups }) => groups.flatMap((group) => [...inPlan(group), ...unlisted(group)]),
  inAudit: ({ groups }) => groups.flatMap((group) => [...unlisted(group), ...afterInlineUpdate(group)]),
};
