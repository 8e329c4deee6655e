import { escapeRegExp, mapValues, pick, uniq } from 'es-toolkit';
import { isUnknown, splitAddress, within } from '../../model/address.ts';
import type { Owner } from '../../model/declaration.ts';
import { ask, type Body, type Fix, fix, type Hcl, type Part, remove, set } from '../../model/fix.ts';
import { keyOf } from '../../model/hcl.ts';
import { type Direction, describeTraffic, hasPorts, legacyRuleType, type Rule } from '../../model/rule.ts';
import type { InlineBlock, Source } from '../../model/source.ts';
import { has, type Toolchain } from '../../model/toolchain.ts';
import type { Surroundings } from '../family.ts';
import { peerArguments } from './claims.ts';
import { hasId, legacyPorts } from './fixes.ts';

const code = (expression: string): Hcl => ({ expression });
const nameOf = (...words: string[]): string => words.join(' ').replace(/\W+/g, '_');

export const argumentsFor = ({ peerKind }: Rule): { list: string; single: string } =>
  peerArguments[peerKind === 'none' ? 'ipv4' : peerKind];

export function typesFor([rule, another]: Rule[], toolchain: Toolchain): string[] {
  const isOld = !rule || another || has(toolchain, 'lacksPerRuleTypes');
  return isOld ? [legacyRuleType] : [`aws_vpc_security_group_${rule.direction}_rule`, legacyRuleType];
}

/** An id differs from one workspace to the next, so the code refers to its resource, or leaves a blank for that. */
function valuesIn({ referenceTo }: Surroundings): { of(id: string): Hcl; blanks: Part[] } {
  const blanks: Part[] = [];
  function of(id: string): Hcl {
    if (/^([\d.]+|[\da-f:]+)\/\d+$/.test(id)) return id;
    const reference = referenceTo(id);
    const blank = nameOf('ID_OF', id).toUpperCase();
    if (!reference)
      blanks.push({ blank: `For ${blank}, refer to the resource, data source or output that gives ${id}.` });
    return code(reference ?? blank);
  }
  return { of, blanks };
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
  const { of, blanks } = valuesIn(at);
  const resources = rules.flatMap((rule): Part[] => {
    const { direction, protocol, group, peer, description } = rule;
    const type = (hasId(rule) && typesFor([rule], at.toolchain)[0]) || legacyRuleType;
    const owner = /\.([\w-]+)(\[.*\])?\.id$/.exec(at.referenceTo(group) ?? '')?.[1] ?? group.slice(0, 9);
    const name = nameOf(owner, direction, describeTraffic(rule), peer === group ? 'self' : peer);
    const address = within(splitAddress(at.beside ?? '').module, `${type}.${name}`);
    const ports = hasPorts(protocol) && { from_port: rule.fromPort, to_port: rule.toPort };
    const listed = (): Body =>
      rule.peerKind === 'group' ? { source_security_group_id: of(peer) } : { [argumentsFor(rule).list]: [of(peer)] };
    const traffic =
      type === legacyRuleType
        ? { type: direction, ...blockBody(rule, listed()) }
        : { ip_protocol: protocol, ...ports, [argumentsFor(rule).single]: of(peer) };
    return [
      { op: 'declare', address, beside: at.beside, body: { security_group_id: of(group), description, ...traffic } },
      ask(address, [rule]),
    ];
  });
  return [...resources, ...blanks];
}

export function dropping(address: string, rule: Rule, keeping = 0, block: string[] = []): Part {
  return {
    op: 'drop',
    address,
    path: [...block, argumentsFor(rule).list],
    item: rule.written?.peer ?? rule.peer,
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
    instances: new Map(rules.map((rule) => [rule.written?.peer ?? rule.peer, rule])),
  };
}

/** The peers of an inline block, as `aws_security_group_rule` can hold them: the lists together, and each group alone. */
function peersOf({ expressions, items, made }: InlineBlock): { body: Body; pick(rules: Rule[]): Rule[] }[] | undefined {
  const all = made.flatMap(({ rules }) => rules);
  const isSelf = ({ written }: Rule): boolean => written?.peer === 'self';
  const listed = (rules: Rule[]): Rule[] => rules.filter(({ peerKind }) => peerKind !== 'group');
  const groups = (rules: Rule[]): Rule[] => rules.filter((rule) => rule.peerKind === 'group' && !isSelf(rule));
  const list = expressions.security_groups;
  const count = all.length > 0 ? Math.max(...made.map(({ rules }) => groups(rules).length)) : 0;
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
  return peers.every((one) => made.every(({ rules }) => one.pick(rules).length > 0)) ? peers : undefined;
}

/** The keys of a dynamic block's items, as a `for_each` that keeps a list of plain values from shifting. */
function repetitionOf({ dynamic, made }: InlineBlock): { for_each?: Hcl; keyOf(item: InlineBlock['made'][0]): string } {
  if (!dynamic) return { keyOf: () => '' };
  const isPlain = made.every(
    ({ key, value }) => typeof value !== 'object' && (typeof key === 'number' || key === value),
  );
  const keyed = isPlain ? `item in ${dynamic.collection} : item` : `key, item in ${dynamic.collection} : key`;
  return {
    for_each: code(`{ for ${keyed} => item }`),
    keyOf: ({ key, value }) => keyOf(String(isPlain ? value : key)),
  };
}

/** Inline blocks as standalone resources with the same expressions. Undefined where one cannot be written so. */
function standaloneFrom(holder: Owner, direction: Direction): Part[] | undefined {
  const {
    address,
    resource: group,
    state: { source },
  } = holder;
  const { module, resource, key } = splitAddress(address);
  const blocks = source?.inlineBlocks(address, direction, group);
  const [repeater = '', collection] = ['count', 'for_each'].flatMap((name) => {
    const written = source?.expressionAt(address, name);
    return written ? [name, written] : [];
  });
  const security_group_id = code(`${resource}${key && (repeater === 'count' ? '[count.index]' : '[each.key]')}.id`);
  const meta = Object.fromEntries(
    ['provider', 'region'].flatMap((name) => {
      const written = source?.expressionAt(address, name);
      return written ? [[name, code(written)]] : [];
    }),
  );
  const names = new Set<string>();
  const parts = blocks?.map((block) => {
    const { for_each, keyOf: keyOfItem } = repetitionOf(block);
    const iterator =
      block.dynamic && new RegExp(`(?<![\\w.-])${escapeRegExp(block.dynamic.iterator)}(?=\\.(key|value)\\b)`, 'g');
    const own = (value: Hcl | undefined): Hcl | undefined =>
      iterator && typeof value === 'object' && 'expression' in value
        ? code(value.expression.replace(iterator, 'each'))
        : value;
    const traffic = mapValues(pick(block.expressions, ['description', 'protocol', 'from_port', 'to_port']), code);
    if (for_each && key) return undefined;
    return peersOf(block)?.flatMap(({ body, pick }): Part[] => {
      const [first] = block.made[0]?.rules ?? [];
      const stem = nameOf(
        resource.replace(/.*\./, ''),
        direction,
        for_each || !first ? 'rules' : describeTraffic(first),
      );
      const at = (name: string): string => within(module, `${legacyRuleType}.${name}`);
      let name = stem;
      for (let count = 2; names.has(name) || source?.has(at(name)); count++) name = `${stem}_${count}`;
      names.add(name);
      const repeats = collection ? { [repeater]: code(collection) } : { for_each };
      const rest = mapValues({ ...traffic, ...body } as Body, own);
      return [
        {
          op: 'declare',
          address: at(name),
          beside: address,
          body: { ...repeats, ...meta, security_group_id, type: direction, ...rest },
        },
        ...block.made.map((item) => ask(at(name) + key + keyOfItem(item), pick(item.rules))),
      ];
    });
  });
  return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
}

export function oneStyle(direction: string, holder: Owner | undefined, own: Rule[], at: Surroundings): Fix {
  const title = `Use one style for the group's ${direction}. In ${holder?.address ?? 'its resource'}, delete the ${direction} blocks (and any ${direction} = []), which revokes nothing.`;
  if (!holder)
    return fix(
      title,
      'Declare and import their rules as standalone resources. In the root module, tfmedic fix does both.',
    );
  const written = standaloneFrom(holder, direction as Direction);
  const resources = written ?? declare(own, at);
  const blank = 'These have the values of one workspace. Put in the expressions that the blocks had.';
  return fix(
    title,
    remove(holder.address, direction),
    resources.length > 0 && [
      'Declare their rules as standalone resources, beside the group.',
      ...resources,
      !written && { blank },
    ],
  );
}
