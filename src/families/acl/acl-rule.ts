import type { NetworkAclEntry } from '@aws-sdk/client-ec2';
import { field, text } from '../../input/fields.ts';
import { isTrue, numberOf, textOf, type Values } from '../../input/values.ts';
import { type AclRule, inSlot } from '../../model/network.ts';
import {
  allProtocols,
  type Direction,
  describeRules,
  isIcmp,
  isOpenToAll,
  type Rule,
  toRule,
} from '../../model/rule.ts';

/** A rule as any of the sources has it. */
interface Spelling {
  isEgress: boolean;
  number: number;
  action?: string;
  protocol?: string;
  network?: string;
  ports?: (number | undefined)[];
  icmp?: (number | undefined)[];
}

/** The same traffic, under this number of this ACL. */
export function numbered(rule: Omit<AclRule, 'parent' | 'slot' | 'key'>, acl: string, number: number): AclRule {
  const { direction, action, traffic } = rule;
  return { ...rule, number, ...inSlot(acl, `${direction} ${number}`, traffic && `${action} ${traffic.key.trim()}`) };
}

export function toAclRule(
  acl: string,
  { isEgress, number, action, protocol, network, ports = [], icmp = [] }: Spelling,
): AclRule {
  const direction: Direction = isEgress ? 'egress' : 'ingress';
  if (!action || !protocol || !network) return numbered({ direction, number }, acl, number);
  const peerKind = network.includes(':') ? 'ipv6' : 'ipv4';
  const trafficOn = ([fromPort = 0, toPort = 0]: (number | undefined)[]): Rule =>
    toRule({ group: '', direction, protocol, fromPort, toPort, peer: network, peerKind });
  const traffic = { ...trafficOn(isIcmp(trafficOn([])) ? icmp : ports), written: undefined };
  const [from = 0, to = 0] = ports;
  const hasIdlePorts = (isIcmp(traffic) || traffic.protocol === allProtocols) && (from !== 0 || to !== 0);
  const written: AclRule['written'] = { network, ports: hasIdlePorts ? [from, to] : undefined };
  const isCanonical = network === traffic.peer && !hasIdlePorts;
  return numbered(
    { direction, number, action: action.toLowerCase(), traffic, written: isCanonical ? undefined : written },
    acl,
    number,
  );
}

/** Of an `aws_network_acl_rule` or, given its direction, of an inline block. */
export function declaredAclRule(values: Values, acl: string, direction?: Direction): AclRule[] {
  const number = numberOf(values.rule_number ?? values.rule_no);
  if (number === undefined) return [];
  return [
    toAclRule(acl, {
      isEgress: direction ? direction === 'egress' : isTrue(values.egress),
      number,
      action: textOf(values.rule_action ?? values.action),
      protocol: textOf(values.protocol),
      network: textOf(values.cidr_block) ?? textOf(values.ipv6_cidr_block),
      ports: [values.from_port, values.to_port].map(numberOf),
      icmp: [values.icmp_type, values.icmp_code].map(numberOf),
    }),
  ];
}

/** Of a request in CloudTrail, or of EC2's description, whose names differ only in their first letters. */
export function describedAclRule(described: unknown, acl: string): AclRule {
  const numbers = (name: string, ...parts: string[]) =>
    parts.map((part) => numberOf(text(field(described, name), part)));
  return toAclRule(acl, {
    isEgress: text(described, 'egress') === 'true',
    number: Number(text(described, 'ruleNumber')),
    action: text(described, 'ruleAction'),
    protocol: text(described, 'aclProtocol') ?? text(described, 'protocol'),
    network: text(described, 'cidrBlock') ?? text(described, 'ipv6CidrBlock'),
    ports: numbers('portRange', 'from', 'to'),
    icmp: numbers('icmpTypeCode', 'type', 'code'),
  });
}

/** The numbers from here on are the final deny. */
export const finalNumber = 32_767;

/** A default ACL starts with these. */
export const isStock = ({ number, action, traffic }: AclRule): boolean =>
  (number === 100 || number === 101) &&
  action === 'allow' &&
  traffic?.protocol === allProtocols &&
  isOpenToAll(traffic);

export function liveAclRules(entries: NetworkAclEntry[], acl: string, isDefault: boolean): AclRule[] {
  return entries
    .map((entry) => describedAclRule(entry, acl))
    .filter(({ number }) => number < finalNumber)
    .map((rule) => ({ ...rule, written: undefined, origin: isDefault && isStock(rule) ? 'stock' : undefined }));
}

/** Such as `ingress 100 allow tcp 443 from 10.0.0.0/8`. */
export function describeAclRule({ direction, number, action, traffic }: AclRule): string {
  return traffic ? describeRules([traffic]).replace(' ', ` ${number} ${action} `) : `${direction} ${number}`;
}
