import { uniq } from 'es-toolkit';
import { isFromLastApply } from '../../evidence/applies.ts';
import type { Group } from '../../evidence/evidence.ts';
import { requestedBy } from '../../evidence/history.ts';
import { ownershipOf, ownersOf } from '../../evidence/ownership.ts';
import { effectOf } from '../../families/rule/calls.ts';
import { byTerraform, type Call, callsOf, succeeded } from '../../model/call.ts';
import { fix } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { remembered } from '../../model/remembered.ts';
import { describeRules, describeTraffic, type Rule } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';

const why =
  'Older providers read one description for all the rules that share protocol and ports, so each resource sees a diff that no apply settles.';
const fixes = [
  fix(
    'Upgrade the provider, or declare these rules with aws_vpc_security_group_ingress_rule and _egress_rule, which are read by id. Before you apply that, tfmedic fix writes the imports that keep them live.',
  ),
];

const revokedIn = remembered(
  (apply: Call[]): Map<string, Rule> =>
    new Map(
      callsOf(apply, 'revoke')
        .flatMap(effectOf)
        .map((rule) => [rule.key, rule]),
    ),
);

/** The rules whose description a call rewrites. An inline block does it by a revoke and an authorize. */
function redescribedBy(group: Group, call: Call): Rule[] {
  if (!succeeded(call) || !byTerraform(call)) return [];
  if (call.action === 'modify-rules') return requestedBy(group, call).filter((rule) => !rule.written);
  if (call.action !== 'authorize') return requestedBy(group, call);
  const revoked = revokedIn(group.applyOf(call));
  return call.rules.filter(({ key, description }) => revoked.has(key) && revoked.get(key)?.description !== description);
}

function rewrittenAgain(group: Group): Problem[] {
  const writes = group.calls.flatMap((call) => redescribedBy(group, call).map((rule) => ({ call, rule })));
  return [...indexBy(writes, ({ rule }) => [`${rule.key} ${rule.description}`]).values()].flatMap((same) => {
    const last = same.at(-1);
    const applies = uniq(same.map(({ call }) => group.applyOf(call))).length;
    if (!last || applies < 2 || group.deleted || !isFromLastApply(group, last.call)) return [];
    return {
      on: group,
      severity: 'low',
      confidence: applies > 2 ? 'certain' : 'likely',
      summary: `${applies} applies have given ${describeRules([last.rule])} the same description, and it does not stick.`,
      why,
      calls: same.map(({ call }) => call),
      owners: ownersOf(group, [last.rule]),
      entries: [last.rule],
      fixes,
    };
  });
}

function crossedInState(group: Group): Problem[] {
  const { standalone, liveByKey } = ownershipOf(group);
  const differs = (rule: Rule): boolean =>
    rule.description !== undefined &&
    liveByKey.has(rule.key) &&
    liveByKey.get(rule.key)?.description !== rule.description;
  return standalone.flatMap((owner) => {
    const rule = owner.entries.find(differs);
    const sibling =
      rule &&
      group.live?.rules.find(
        (other) =>
          other.description === rule.description &&
          other.direction === rule.direction &&
          describeTraffic(other) === describeTraffic(rule),
      );
    if (!rule || !sibling || ownersOf(group, [sibling]).includes(owner)) return [];
    return {
      on: group,
      severity: 'low',
      confidence: 'likely',
      summary: `In the state, ${owner.address} has the description of another rule, ${describeRules([sibling])}.`,
      why,
      facts: [
        { when: 'state', text: `${owner.address} has ${JSON.stringify(rule.description)}` },
        {
          when: 'now',
          text: `${describeRules([rule])} has ${JSON.stringify(liveByKey.get(rule.key)?.description ?? '')}`,
        },
      ],
      owners: [owner],
      entries: [rule],
      fixes,
    };
  });
}

export const ruleDescriptionFlap: Cause = {
  name: 'rule-description-flap',
  inCalls: ({ groups }) => groups.flatMap(rewrittenAgain),
  inAudit: ({ groups }) => groups.flatMap(crossedInState),
};
