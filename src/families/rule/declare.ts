import { mapValues, pick, uniq } from 'es-toolkit';
import { isUnknown } from '../../model/address.ts';
import type { Owner } from '../../model/declaration.ts';
import { type Body, type Fix, fix, type Part, set } from '../../model/fix.ts';
import { describeTraffic, hasPorts, legacyRuleType, type Rule, writtenPeer } from '../../model/rule.ts';
import type { InlineBlock, Source } from '../../model/source.ts';
import { has, type Toolchain } from '../../model/toolchain.ts';
import { blockNameOf, code, declaring, nameOf, type Standalone, toStandalone, valuesIn } from '../declaring.ts';
import type { Surroundings } from '../family.ts';
import { peerArguments } from './claims.ts';
import { hasId, legacyPorts } from './fixes.ts';

export const argumentsFor = ({ peerKind }: Rule): { list: string; single: string } =>
  peerArguments[peerKind === 'none' ? 'ipv4' : peerKind];

export function typesFor([rule, another]: Rule[], toolchain: Toolchain): string[] {
  const isOld = !rule || another || has(toolchain, 'lacksPerRuleTypes');
  return isOld ? [legacyRuleType] : [`aws_vpc_security_group_${rule.direction}_rule`, legacyRuleType];
}

function blockBody(rule: Rule, peer: Body): Body {
  const [from_port, to_port] = legacyPorts(rule);
  return { protocol: rule.protocol, from_port, to_port, ...peer };
}

export function inlineBlocks(address: string | undefined, rules: Rule[], at: Surroundings): Part[] {
  const { of, blanks } = valuesIn(at);
  const blocks = rules.map((rule): Part => {
    const peer = rule.peer === rule.group ? { self: true } : { [argumentsFor(rule).list]: [of(rule.peer)] };
    return {
      op: 'add-block',
      address,
      name: rule.direction,
      body: { description: rule.description, ...blockBody(rule, peer) },
    };
  });
  return [...blocks, ...blanks];
}

/** One resource for each rule. The per-rule types import only by rule id. */
export function declare(rules: Rule[], at: Surroundings): Part[] {
  return declaring(rules, at, (rule, of) => {
    const { direction, protocol, group, peer, description } = rule;
    const type = (hasId(rule) && typesFor([rule], at.toolchain)[0]) || legacyRuleType;
    const owner = blockNameOf(group, at) ?? group.slice(0, 9);
    const name = nameOf(owner, direction, describeTraffic(rule), peer === group ? 'self' : peer);
    const ports = hasPorts(protocol) && { from_port: rule.fromPort, to_port: rule.toPort };
    const listed = (): Body =>
      rule.peerKind === 'group' ? { source_security_group_id: of(peer) } : { [argumentsFor(rule).list]: [of(peer)] };
    const traffic =
      type === legacyRuleType
        ? { type: direction, ...blockBody(rule, listed()) }
        : { ip_protocol: protocol, ...ports, [argumentsFor(rule).single]: of(peer) };
    return { type, name, body: { security_group_id: of(group), description, ...traffic } };
  });
}

export function dropping(address: string, rule: Rule, keeping = 0, block: string[] = []): Part {
  return {
    op: 'drop',
    address,
    path: [...block, argumentsFor(rule).list],
    item: writtenPeer(rule),
    keeping,
  };
}

export function split(
  address: string,
  rules: Rule[],
  source?: Source,
): { fix: Fix; instances: Map<string, Rule> } | undefined {
  const [argument, another] = uniq(rules.map((rule) => argumentsFor(rule).list));
  // The keys of for_each must be known before the apply.
  if (
    !argument ||
    another ||
    rules.some(({ peer, peerKind }) => peerKind === 'group' || isUnknown(peer) || peer.includes('aws_'))
  )
    return undefined;
  const list = source?.expressionAt(address, argument);
  const steps = [
    set(address, 'for_each', code(`toset(${list ?? 'LIST'})`)),
    set(address, argument, [code('each.value')]),
    !list && { blank: `For LIST, put what ${argument} has now.` },
  ];
  return {
    fix: fix(`Give each peer of ${address} an instance of its own, so that a change to one touches no other.`, steps),
    instances: new Map(rules.map((rule) => [writtenPeer(rule), rule])),
  };
}

/** The peers of an inline block, as `aws_security_group_rule` can hold them: the lists together, and each group alone. */
function peersOf({ expressions, items, made }: InlineBlock): { body: Body; pick(rules: Rule[]): Rule[] }[] | undefined {
  const all = made.flatMap(({ entries }) => entries);
  const isSelf = ({ written }: Rule): boolean => written?.peer === 'self';
  const listed = (rules: Rule[]): Rule[] => rules.filter(({ peerKind }) => peerKind !== 'group');
  const groups = (rules: Rule[]): Rule[] => rules.filter((rule) => rule.peerKind === 'group' && !isSelf(rule));
  const list = expressions.security_groups;
  const count = all.length > 0 ? Math.max(...made.map(({ entries }) => groups(entries).length)) : 0;
  const lists = uniq(listed(all).map((rule) => argumentsFor(rule).list));
  const peers = [
    { body: mapValues(pick(expressions, lists), code), pick: listed },
    { body: { self: true }, pick: (rules: Rule[]) => rules.filter(isSelf) },
    ...Array.from({ length: count }, (_, index) => ({
      body: { source_security_group_id: code(items.security_groups?.[index] ?? `tolist(${list})[${index}]`) },
      pick: (rules: Rule[]) => groups(rules).slice(index, index + 1),
    })),
  ].filter((one) => one.pick(all).length > 0);
  // One resource serves every item of a dynamic block only if each has that kind of peer.
  return peers.every((one) => made.every(({ entries }) => one.pick(entries).length > 0)) ? peers : undefined;
}

export function oneStyle(direction: string, holder: Owner | undefined, own: Rule[], at: Surroundings): Fix {
  const resourcesOf = (block: InlineBlock): Standalone<Rule>[] | undefined => {
    const traffic = mapValues(pick(block.expressions, ['description', 'protocol', 'from_port', 'to_port']), code);
    const [first] = block.made[0]?.entries ?? [];
    const name = `${direction} ${block.dynamic || !first ? 'rules' : describeTraffic(first)}`;
    return peersOf(block)?.map(({ body, pick }) => ({ name, pick, body: { type: direction, ...traffic, ...body } }));
  };
  const style = { type: legacyRuleType, idAttribute: 'security_group_id', resourcesOf };
  return toStandalone({ parent: 'group', entry: 'rule', remove: 'revoke' }, direction, holder, style, () =>
    declare(own, at),
  );
}
