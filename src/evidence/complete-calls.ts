import { uniq } from 'es-toolkit';
import { goesByName } from '../families/rule/calls.ts';
import { type Call, callsOf, rulesOf, succeeded } from '../model/call.ts';
import { type Declaration, declarationsOf } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import type { LiveGroup } from '../model/live.ts';
import { remembered } from '../model/remembered.ts';
import { type Rule, toRule } from '../model/rule.ts';
import { minute } from '../model/time.ts';

type NamedGroup = Pick<LiveGroup, 'id' | 'name' | 'vpc'>;

const byName = remembered((groups: NamedGroup[]) =>
  indexBy(groups, ({ name, vpc }) =>
    name === undefined ? [] : uniq(['', vpc ?? '']).map((one) => `${one} ${name.toLowerCase()}`),
  ),
);

/** Names are unique in a VPC, whatever their letter case. Without a VPC, only a name that one group has will do. */
export function groupNamed<G extends NamedGroup>(groups: G[], name: string, vpc?: string): G | undefined {
  const named = (byName(groups).get(`${vpc ?? ''} ${name.toLowerCase()}`) ?? []) as G[];
  return vpc || named.length === 1 ? named[0] : undefined;
}

/** Files each call that gives a group by name, such as a failed create, under the group that has the name. */
export function withGroupIds(calls: Call[], liveGroups: LiveGroup[] = []): Call[] {
  if (!calls.some(goesByName)) return calls;
  const created = callsOf(calls, 'create-group')
    .filter(succeeded)
    .map(({ resource, name, vpc }) => ({ id: resource, name, vpc }))
    .reverse();
  return calls.map((call) => {
    if (!goesByName(call)) return call;
    const vpc = call.action === 'create-group' ? call.vpc : undefined;
    const group = groupNamed(liveGroups, call.resource, vpc) ?? groupNamed(created, call.resource, vpc);
    if (!group) return call;
    const regroup = (rules: Rule[]): Rule[] =>
      rules.map((rule) => toRule({ ...rule, ...rule.written, group: group.id }));
    return 'rules' in call
      ? { ...call, resource: group.id, rules: regroup(call.rules), unmatched: regroup(call.unmatched) }
      : { ...call, resource: group.id };
  });
}

/** Files a failed create under the connection that a later one made for the same gateways, which overcomes it. */
export function withVpnIds(calls: Call[]): Call[] {
  const made = indexBy(callsOf(calls, 'create-vpn').filter(succeeded), ({ customerGateway = '' }) => [customerGateway]);
  if (made.size === 0) return calls;
  return calls.map((call) => {
    if (call.action !== 'create-vpn' || succeeded(call)) return call;
    // A corrected gateway is the same resource, unless the two were asked for side by side.
    const later = made
      .get(call.resource)
      ?.find(({ time, gateway }) => time > call.time + (gateway === call.gateway ? 0 : minute));
    return later ? { ...call, resource: later.resource } : call;
  });
}

/** A call by id says nothing of the rule, and older responses do not either, so find it where its id was seen. */
export function withRulesById(calls: Call[], declared: Declaration[], liveRules: Rule[] = []): Call[] {
  const lacksRules = (call: Call): boolean => 'rules' in call && call.rules.length < call.ruleIds.length;
  if (!calls.some(lacksRules)) return calls;
  const seen = [
    ...calls.flatMap(rulesOf),
    ...declarationsOf(declared, 'rules').flatMap((owner) => owner.entries),
    ...liveRules,
  ];
  const rulesById = new Map(seen.map((rule) => [rule.id, rule]));
  return calls.map((call) =>
    'rules' in call && lacksRules(call)
      ? { ...call, rules: call.ruleIds.flatMap((id) => rulesById.get(id) ?? []) }
      : call,
  );
}
