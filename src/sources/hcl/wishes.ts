import type { Family } from '../../families/family.ts';
import { familiesOf, isHolderKind, resourceTypes } from '../../families/index.ts';
import { ruleAttributes } from '../../families/rule/claims.ts';
import { objectOf, textOf, type Values } from '../../input/values.ts';
import { within } from '../../model/address.ts';
import { type Entry, includesEntry } from '../../model/entry.ts';
import type { Rule } from '../../model/rule.ts';
import type { InlineBlock, Wish } from '../../model/source.ts';
import { childrenOf, type Scope } from './expression.ts';
import { anyKey, argumentOf, type Context, expansionOf } from './instances.ts';
import { type Block, contentOf, iteratorOf, nestedIn, tupleOf } from './syntax.ts';
import { isKnown, unknown } from './values.ts';

/** The entries that a resource of this type has with these values. Those that are unknown are passed over. */
function entriesOf(type: string, values: Values, parent = ''): Entry[] {
  const read = resourceTypes.get(type)?.read(values, parent);
  return read && 'entries' in read ? (read.entries as Entry[]) : [];
}

/** Whether a rule fits the parts that are known of `first`. */
function fitsKnown({ direction, protocol, fromPort }: Rule, first: Rule | undefined, values: Values): boolean {
  const knows = (...names: string[]): boolean => names.every((name) => values[name] !== unknown);
  return (
    (!knows('type') || direction === first?.direction) &&
    (!knows('protocol', 'ip_protocol') ||
      (protocol === first?.protocol && (!knows('from_port') || fromPort === first.fromPort)))
  );
}

function wishOf(values: Values, entries: Entry[], rest: Omit<Wish, 'mayAskFor' | 'entries'>): Wish {
  const isWhole =
    rest.parent !== undefined && !rest.address.includes(anyKey) && isKnown({ ...values, description: '' });
  if (isWhole) return { ...rest, entries, mayAskFor: (entry) => includesEntry(entries, entry) };
  return {
    ...rest,
    mayAskFor: (entry) => rest.kind !== 'rules' || fitsKnown(entry as Rule, entries[0] as Rule, values),
  };
}

/** Propagations are left out: a list of them holds ids and no blocks. */
const familyOf = (type: string): Family | undefined =>
  familiesOf(resourceTypes.get(type)?.kind).find(({ declaredBy }) => declaredBy.claim !== 'propagation');

function wishesOf(block: Block, address: string, scope: Scope, ownId: unknown): Wish[] {
  const [type = ''] = block.labels;
  const [reader, family] = [resourceTypes.get(type), familyOf(type)];
  if (!reader || !family) return [];
  const kind = family.declaredBy.claim;
  if (reader.kind === kind) {
    const values = Object.fromEntries(
      (reader.attributes ?? ruleAttributes).map((name) => [name, argumentOf(block, name, scope)]),
    );
    const parent = textOf(argumentOf(block, reader.idAttribute, scope));
    return [wishOf(values, entriesOf(type, values, parent), { address, parent, kind, isInline: false })];
  }
  const parent = textOf(ownId);
  return family.inlineArguments.flatMap((argument) =>
    [argumentOf(block, argument, scope) ?? []].flat().map((one) => {
      const values = one === unknown ? { protocol: unknown } : objectOf(one);
      return wishOf(values, entriesOf(type, { [argument]: [values] }, parent), {
        address,
        parent,
        kind,
        isInline: true,
      });
    }),
  );
}

/** Every entry that a module and those under it ask for. Undefined where a part of them could not be read. */
export function wishesIn(context: Context): Wish[] | undefined {
  const { module, address, instancesOf } = context;
  const parts = [...module.blocks].flatMap(([name, block]) => {
    const [type = ''] = block.labels;
    if (block.type !== 'module' && !(block.type === 'resource' && familyOf(type))) return [];
    const isHolder = block.type === 'resource' && isHolderKind(resourceTypes.get(type)?.kind);
    const ids = new Map(isHolder ? context.made(name).map(({ index, values }) => [index, values.id]) : []);
    return Array.from(instancesOf(name), ([key, { scope, index }]) => {
      if (block.type !== 'module') return wishesOf(block, within(address, name + key), scope, ids.get(index));
      const child = context.child(type, key);
      return child && wishesIn(child);
    });
  });
  return module.isWhole && parts.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** Undefined where they are written as an argument, or a part of their entries is not known. */
export function inlineBlocksOf(
  holder: Block,
  scope: Scope,
  argument: string,
  parent: string,
): InlineBlock<Entry>[] | undefined {
  const blocks = nestedIn(holder, argument).map((block, index) => {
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
      made: expansion.map(({ values, ...item }) => ({
        ...item,
        entries: entriesOf(holder.labels[0] ?? '', { [argument]: [values] }, parent),
      })),
    };
  });
  const isEmptyList = tupleOf(holder.body().attributes.get(argument)?.node)?.text.replace(/\s/g, '') === '[]';
  return (blocks.length > 0 || isEmptyList) && blocks.every((block) => block !== undefined) ? blocks : undefined;
}
