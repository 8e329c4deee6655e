import { isTrue, listOf, numberOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Claim } from '../../model/declaration.ts';
import { type Direction, directions, legacyRuleType, type PeerKind, type Rule, toRule } from '../../model/rule.ts';
import type { Topic } from '../family.ts';

/** The argument that holds each kind of peer: in an inline block or an `aws_security_group_rule`, and per rule. */
export const peerArguments = {
  ipv4: { list: 'cidr_blocks', single: 'cidr_ipv4' },
  ipv6: { list: 'ipv6_cidr_blocks', single: 'cidr_ipv6' },
  'prefix-list': { list: 'prefix_list_ids', single: 'prefix_list_id' },
  group: { list: 'security_groups', single: 'referenced_security_group_id' },
};

const peerKinds = Object.keys(peerArguments) as (keyof typeof peerArguments)[];

/** Every attribute that can hold a rule's peer. */
export const peerAttributes = Object.values(peerArguments)
  .flatMap(({ list, single }) => [list, single])
  .concat('source_security_group_id');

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
  for (const kind of peerKinds) {
    for (const peer of listOf(values[peerArguments[kind].list]))
      if (typeof peer === 'string') rules.push(ruleOf(values, group, direction, peer, kind));
  }
  // Under `self`, the provider fills in the source group too.
  const source = isTrue(values.self) ? 'self' : textOf(values.source_security_group_id);
  if (source) rules.push(ruleOf(values, group, direction, source, 'group'));
  return rules.length > 0 ? rules : [ruleOf(values, group, direction, '', 'none')];
}

function perRule(direction: Direction): Topic['types'][string] {
  function read(values: Values, group: string): Pick<Claim<Rule>, 'id' | 'entries'> {
    const kind = peerKinds.find((kind) => textOf(values[peerArguments[kind].single]));
    const peer = kind && textOf(values[peerArguments[kind].single]);
    const id = textOf(values.id);
    return { id, entries: [ruleOf(values, group, direction, peer ?? '', kind ?? 'none', id)] };
  }
  return { kind: 'rules', idAttribute: 'security_group_id', read };
}

const groupType: Topic['types'][string] = {
  kind: 'group',
  idAttribute: 'id',
  read: (values, group) => ({
    name: textOf(values.name),
    description: textOf(values.description),
    vpc: textOf(values.vpc_id),
    entries: directions.flatMap((direction) =>
      objectsOf(values[direction]).flatMap((block) => blockRules(block, group, direction)),
    ),
    inline: [],
  }),
};

export const ruleTypes: Topic['types'] = {
  aws_security_group: groupType,
  aws_default_security_group: groupType,
  aws_vpc_security_group_ingress_rule: perRule('ingress'),
  aws_vpc_security_group_egress_rule: perRule('egress'),
  [legacyRuleType]: {
    kind: 'rules',
    idAttribute: 'security_group_id',
    read: (values, group) => ({
      id: textOf(values.id),
      entries: blockRules(values, group, values.type === 'egress' ? 'egress' : 'ingress'),
    }),
  },
  aws_vpc_security_group_rules_exclusive: {
    kind: 'exclusive',
    idAttribute: 'security_group_id',
    read: (values) => ({ ruleIds: textsOf([...listOf(values.ingress_rule_ids), ...listOf(values.egress_rule_ids)]) }),
  },
};
