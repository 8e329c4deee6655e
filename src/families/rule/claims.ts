import { isTrue, listOf, numberOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Claim, DeclaredGroup } from '../../model/declaration.ts';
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

/** The awscc provider's names for the same. */
const awsccPeers = {
  cidr_ip: 'ipv4',
  cidr_ipv_6: 'ipv6',
  source_prefix_list_id: 'prefix-list',
  destination_prefix_list_id: 'prefix-list',
  source_security_group_id: 'group',
  destination_security_group_id: 'group',
} as const;

/** Each attribute that holds one peer, with its kind. */
const singlePeers: [string, PeerKind][] = [
  ...peerKinds.map((kind): [string, PeerKind] => [peerArguments[kind].single, kind]),
  ...Object.entries(awsccPeers),
];

/** Every attribute that can hold a rule's peer. */
export const peerAttributes = [
  ...peerKinds.map((kind) => peerArguments[kind].list),
  ...singlePeers.map(([name]) => name),
];

/** With its peers, all that makes a rule of any type. */
export const trafficAttributes = ['type', 'protocol', 'ip_protocol', 'from_port', 'to_port', 'self'];
export const ruleAttributes = [...trafficAttributes, ...peerAttributes];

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

function singleRule(values: Values, group: string, direction: Direction, id?: string): Rule {
  const [name = '', kind = 'none'] = singlePeers.find(([name]) => textOf(values[name])) ?? [];
  return ruleOf(values, group, direction, textOf(values[name]) ?? '', kind, id);
}

function perRule(direction: Direction, idAttribute = 'security_group_id'): Topic['types'][string] {
  function read(values: Values, group: string): Pick<Claim<Rule>, 'id' | 'entries'> {
    const id = textOf(values.id);
    return { id, entries: [singleRule(values, group, direction, id)] };
  }
  return { kind: 'rules', idAttribute, read };
}

export const defaultGroupType = 'aws_default_security_group';

/** The name that a resource gives its group, or that the default group has which it adopts. */
export const groupNameOf = (group?: DeclaredGroup): string | undefined =>
  group?.type === defaultGroupType ? 'default' : group?.name;

const groupType: Topic['types'][string] = {
  kind: 'group',
  idAttribute: 'id',
  read: (values, group) => ({
    name: textOf(values.name),
    namePrefix: textOf(values.name_prefix),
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
  [defaultGroupType]: groupType,
  aws_vpc_security_group_ingress_rule: perRule('ingress'),
  aws_vpc_security_group_egress_rule: perRule('egress'),
  awscc_ec2_security_group_ingress: perRule('ingress', 'group_id'),
  awscc_ec2_security_group_egress: perRule('egress', 'group_id'),
  awscc_ec2_security_group: {
    kind: 'group',
    idAttribute: 'id',
    read: (values, group) => ({
      name: textOf(values.group_name),
      description: textOf(values.group_description),
      vpc: textOf(values.vpc_id),
      entries: directions.flatMap((direction) =>
        objectsOf(values[`security_group_${direction}`]).map((rule) => singleRule(rule, group, direction)),
      ),
      inline: [],
    }),
  },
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
