import { isTrue, listOf, numberOf, textOf, type Values } from '../../input/values.ts';
import { type Direction, type PeerKind, type Rule, toRule } from '../../model/rule.ts';

const blockPeers: [string, PeerKind][] = [
  ['cidr_blocks', 'ipv4'],
  ['ipv6_cidr_blocks', 'ipv6'],
  ['prefix_list_ids', 'prefix-list'],
  ['security_groups', 'group'],
];

const singlePeers: [string, PeerKind][] = [
  ['cidr_ipv4', 'ipv4'],
  ['cidr_ipv6', 'ipv6'],
  ['prefix_list_id', 'prefix-list'],
  ['referenced_security_group_id', 'group'],
];

/** Every attribute that can hold a rule's peer. */
export const peerAttributes = [...blockPeers, ...singlePeers].map(([name]) => name).concat('source_security_group_id');

function ruleOf(
  values: Values,
  group: string,
  direction: Direction,
  peer: string,
  peerKind: PeerKind,
  id?: string,
): Rule {
  return toRule({
    group,
    direction,
    protocol: textOf(values.protocol ?? values.ip_protocol) ?? '',
    fromPort: numberOf(values.from_port),
    toPort: numberOf(values.to_port),
    peer,
    peerKind,
    description: textOf(values.description),
    id,
  });
}

/**
 * An inline block, or an `aws_security_group_rule`. The latter's `security_group_rule_id` is left out, since a
 * refresh can fill it with the id of the same rule in the other direction.
 */
export function blockRules(values: Values, group: string, direction: Direction): Rule[] {
  const rules: Rule[] = [];
  for (const [name, kind] of blockPeers) {
    for (const peer of listOf(values[name]))
      if (typeof peer === 'string') rules.push(ruleOf(values, group, direction, peer, kind));
  }
  // Under `self`, the provider fills in the source group too.
  const source = isTrue(values.self) ? 'self' : textOf(values.source_security_group_id);
  if (source) rules.push(ruleOf(values, group, direction, source, 'group'));
  return rules.length > 0 ? rules : [ruleOf(values, group, direction, '', 'none')];
}

/** An `aws_vpc_security_group_ingress_rule` or `_egress_rule`. */
export function singleRule(values: Values, group: string, direction: Direction): Rule {
  const [name = '', kind = 'none'] = singlePeers.find(([name]) => textOf(values[name])) ?? [];
  return ruleOf(values, group, direction, textOf(values[name]) ?? '', kind, textOf(values.id));
}
