import { mapKeys, mapValues, range } from 'es-toolkit';
import { hasHostBits } from '../../model/cidr.ts';
import type { Owner } from '../../model/declaration.ts';
import { type Body, fix, ignoreChanges, inTurn, run, set } from '../../model/fix.ts';
import { hclString } from '../../model/hcl.ts';
import type { AclRule } from '../../model/network.ts';
import { hasPorts, isIcmp } from '../../model/rule.ts';
import type { InlineBlock } from '../../model/source.ts';
import { overlaps } from '../../model/traffic.ts';
import { code, toStandalone } from '../declaring.ts';
import type { Family, Rewrite, Slots } from '../family.ts';
import { slotFixes } from '../slots.ts';
import { describeAclRule, finalNumber, numbered } from './acl-rule.ts';

export const ruleType = 'aws_network_acl_rule';
export const defaultAclType = 'aws_default_network_acl';

const standaloneNames: Record<string, string> = { rule_no: 'rule_number', action: 'rule_action' };
const asStandalone = (block: Body, direction: string): Body => ({
  egress: direction === 'egress',
  ...mapKeys(block, (_, name) => standaloneNames[name] ?? name),
});

const protocolNumbers: Record<string, string> = { tcp: '6', udp: '17', icmp: '1', icmpv6: '58' };
const protocolOf = ({ traffic }: AclRule): string =>
  protocolNumbers[traffic?.protocol ?? ''] ?? traffic?.protocol ?? '';
const networkArgument = ({ traffic }: AclRule): string =>
  traffic?.peerKind === 'ipv6' ? 'ipv6_cidr_block' : 'cidr_block';

export function blockOf(rule: AclRule): Body {
  const { number, action, traffic } = rule;
  const { protocol = '', fromPort, toPort, peer } = traffic ?? {};
  const icmp = traffic && isIcmp(traffic) && { icmp_type: fromPort, icmp_code: toPort };
  const [from_port, to_port] = hasPorts(protocol) && !icmp ? [fromPort, toPort] : [0, 0];
  return {
    rule_no: number,
    action,
    protocol: icmp ? protocolOf(rule) : protocol,
    from_port,
    to_port,
    ...icmp,
    [networkArgument(rule)]: peer,
  };
}

const shared = slotFixes<AclRule>({
  type: ruleType,
  replacesInPlace: false,
  importId: (rule) => [rule.parent, rule.number, protocolOf(rule), rule.direction === 'egress'].join(':'),
  resourceOf: (rule, of) => ({
    name: `${rule.direction} ${rule.number}`,
    body: { network_acl_id: of(rule.parent), ...asStandalone(blockOf(rule), rule.direction) },
  }),
});

export const fixes: Family<AclRule>['fixes'] = {
  ...shared,
  close: (rules) =>
    rules.map((rule) => ({
      ...run(
        'ec2',
        'delete-network-acl-entry',
        '--network-acl-id',
        rule.parent,
        `--${rule.direction}`,
        '--rule-number',
        String(rule.number),
      ),
      closes: [rule],
    })),
  oneStyle(direction, holder, own, at) {
    const resourcesOf = ({ expressions, dynamic, made }: InlineBlock<AclRule>) => [
      {
        name: `${direction} ${(!dynamic && made[0]?.entries[0]?.number) || 'rules'}`,
        body: asStandalone(mapValues(expressions, code), direction),
      },
    ];
    const style = { type: ruleType, idAttribute: 'network_acl_id', resourcesOf };
    const words = { parent: 'network ACL', entry: 'rule', remove: 'delete' };
    const converting = toStandalone(words, direction, holder, style, () => shared.declare(own, at));
    if (holder?.type !== defaultAclType) return converting;
    const ignoring = fix(
      `In ${holder.address}, leave ${direction} to standalone rules. To a default ACL, no block means no rule.`,
      ignoreChanges(holder.address, direction),
    );
    return inTurn(ignoring, own.length > 0 && converting);
  },
};

/** Whether some packet may meet both. */
const overlap = ({ traffic: one }: AclRule, { traffic: other }: AclRule): boolean =>
  !one || !other || overlaps(one, other);

/**
 * A number beside the one that is taken, so that the rule keeps its place among all the others. It may pass only those
 * whose order with it decides nothing. Where that matters to the two themselves, the deny comes first.
 */
export const elsewhere: NonNullable<Slots<AclRule, unknown>['elsewhere']> = (address, wanted, occupant, heldIn) => {
  const isOrdered = (other: AclRule): boolean => other.action !== wanted.action && overlap(wanted, other);
  function nearest(step: number): AclRule | undefined {
    for (const number of range(wanted.number + step, step > 0 ? finalNumber : 0, step)) {
      const moved = numbered(wanted, wanted.parent, number);
      const held = heldIn(moved);
      if (!held) return moved;
      if (isOrdered(held)) break;
    }
    return undefined;
  }
  const entry = isOrdered(occupant) ? nearest(wanted.action === 'deny' ? -1 : 1) : (nearest(1) ?? nearest(-1));
  const risk = `It overlaps ${describeAclRule(occupant)}, so their order decides what passes. Here the deny comes first.`;
  return (
    entry && {
      entry,
      fix: fix(
        `Give ${address} the free number ${entry.number}, which keeps its place among the other rules.`,
        set(address, 'rule_number', entry.number, wanted.number),
        isOrdered(occupant) && { risk },
      ),
    }
  );
};

export function rewriteOf(rule: AclRule, { owner }: { owner?: Owner }): Rewrite | undefined {
  const { traffic, written } = rule;
  if (!traffic || !written) return undefined;
  const isInline = owner !== undefined && owner.type !== ruleType;
  const [from = 0, to = 0] = written.ports ?? [];
  const ports = `ports ${from} to ${to}`;
  const zeros = 'Write from_port = 0 and to_port = 0';
  if (written.ports && isIcmp(traffic) && isInline)
    return {
      severity: 'medium',
      effect: `EC2 drops ${ports} from an ICMP rule, so the diff never ends`,
      fix: `${zeros}, and use icmp_type and icmp_code.`,
    };
  if (written.ports && !isIcmp(traffic) && (isInline || from > 0 || (to > 0 && to < 65_535))) {
    const effect = isInline
      ? `the provider refuses ${ports} with all protocols, once it has deleted the rules that it replaces`
      : `EC2 ignores ${ports}, and the rule covers every port`;
    return {
      severity: 'high',
      effect,
      fix: `Name the protocol (tcp or udp) that the ports are for. For all traffic, ${zeros.toLowerCase()}.`,
    };
  }
  if (written.network === traffic.peer) return undefined;
  const path = [isInline ? rule.direction : networkArgument(rule)];
  return {
    severity: 'medium',
    effect: `EC2 stores ${written.network} as ${traffic.peer}, so ${hasHostBits(written.network) ? 'the whole network is covered and ' : ''}the diff never ends`,
    fix: `Write ${hclString(traffic.peer)}.`,
    edits: owner && [{ op: 'respell', address: owner.address, path, from: written.network, to: traffic.peer }],
  };
}
