import { resourceTypes } from '../../families/index.ts';
import { blockRules, ruleAttributes } from '../../families/rule/claims.ts';
import { objectOf, textOf, type Values } from '../../input/values.ts';
import { within } from '../../model/address.ts';
import { includesEntry } from '../../model/entry.ts';
import { type Direction, directions, type Rule } from '../../model/rule.ts';
import type { InlineBlock, Wish } from '../../model/source.ts';
import { childrenOf, type Scope } from './expression.ts';
import { anyKey, argumentOf, type Context, expansionOf } from './instances.ts';
import { type Block, contentOf, iteratorOf, nestedIn, tupleOf } from './syntax.ts';
import { isKnown, unknown } from './values.ts';

/** `read` gives the rules of some values. It passes over unknown ones, so that its first rule has what is known. */
function wishOf(values: Values, read: () => Rule[], rest: Omit<Wish, 'mayAskFor' | 'rules'>): Wish {
  const rules = read();
  const knows = (...names: string[]): boolean => names.every((name) => values[name] !== unknown);
  const [first] = rules;
  const mayAskFor = ({ direction, protocol, fromPort }: Rule): boolean =>
    (!knows('type') || direction === first?.direction) &&
    (!knows('protocol', 'ip_protocol') ||
      (protocol === first?.protocol && (!knows('from_port') || fromPort === first.fromPort)));
  const isWhole = rest.group !== undefined && !rest.address.includes(anyKey) && isKnown({ ...values, description: '' });
  return isWhole ? { ...rest, rules, mayAskFor: (rule) => includesEntry(rules, rule) } : { ...rest, mayAskFor };
}

function wishesOf(block: Block, address: string, scope: Scope, ownId: unknown): Wish[] {
  const reader = resourceTypes.get(block.labels[0] ?? '');
  if (reader?.kind === 'rules') {
    const values = Object.fromEntries(ruleAttributes.map((name) => [name, argumentOf(block, name, scope)]));
    const group = textOf(argumentOf(block, reader.idAttribute, scope));
    return [wishOf(values, () => reader.read(values, group ?? '')?.entries ?? [], { address, group, isInline: false })];
  }
  const group = textOf(ownId);
  return directions.flatMap((direction) =>
    [argumentOf(block, direction, scope) ?? []].flat().map((one) => {
      const values = one === unknown ? { protocol: unknown } : objectOf(one);
      return wishOf(values, () => blockRules(values, group ?? '', direction), { address, group, isInline: true });
    }),
  );
}

/** Every rule that a module and those under it ask for. Undefined where a part of them could not be read. */
export function wishesIn(context: Context): Wish[] | undefined {
  const { module, address, instancesOf } = context;
  const parts = [...module.blocks].flatMap(([name, block]) => {
    const [type = ''] = block.labels;
    const kind = block.type === 'resource' && resourceTypes.get(type)?.kind;
    if (block.type !== 'module' && kind !== 'rules' && kind !== 'group') return [];
    const ids = new Map(kind === 'group' ? context.made(name).map(({ index, values }) => [index, values.id]) : []);
    return Array.from(instancesOf(name), ([key, { scope, index }]) => {
      if (block.type !== 'module') return wishesOf(block, within(address, name + key), scope, ids.get(index));
      const child = context.child(type, key);
      return child && wishesIn(child);
    });
  });
  return module.isWhole && parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** Undefined where they are written as an argument, or a part of their rules is not known. */
export function inlineBlocksOf(
  holder: Block,
  scope: Scope,
  direction: Direction,
  group: string,
): InlineBlock[] | undefined {
  const blocks = nestedIn(holder, direction).map((block, index) => {
    const expansion = expansionOf(block, scope);
    if (!expansion?.every(({ values }) => isKnown({ ...values, description: '' }))) return undefined;
    const written = [...contentOf(block).body().attributes];
    const collection = block.body().attributes.get('for_each')?.node.text;
    const lists = written.flatMap(([name, { node }]) =>
      tupleOf(node) ? [[name, childrenOf(tupleOf(node), 'expression').map(({ text }) => text)]] : [],
    );
    return {
      index,
      expressions: Object.fromEntries(written.map(([name, { node }]) => [name, node.text])),
      items: Object.fromEntries(lists),
      dynamic: collection ? { collection, iterator: iteratorOf(block) } : undefined,
      made: expansion.map(({ values, ...item }) => ({ ...item, rules: blockRules(values, group, direction) })),
    };
  });
  const isEmptyList = tupleOf(holder.body().attributes.get(direction)?.node)?.text.replace(/\s/g, '') === '[]';
  return (blocks.length > 0 || isEmptyList) && blocks.every((block) => block !== undefined) ? blocks : undefined;
}
