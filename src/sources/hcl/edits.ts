import { difference, uniq } from 'es-toolkit';
import { blockOf, splitAddress } from '../../model/address.ts';
import type { Hcl, Scalar, SourceEdit } from '../../model/fix.ts';
import { hclArguments, hclBlock, hclString, hclValue, keyOf, resourceBlock } from '../../model/hcl.ts';
import { indexBy } from '../../model/index-by.ts';
import { remembered } from '../../model/remembered.ts';
import type { Splice } from '../../model/source.ts';
import { childrenOf, compile, membersOf } from './expression.ts';
import type { Module, Tree } from './modules.ts';
import { adding, deleting, following, inserting, reordering, replacing } from './splice.ts';
import { type Block, contentOf, nestedIn, tupleOf, type Written } from './syntax.ts';
import { attributeIn, choiceOf, ownNodesBehind, referencesIn, type Site, siteOf } from './trace.ts';

type Spot = Site & { block: Block; tree: Tree };
type Splices = Splice[] | undefined;

const isOwn = ({ module }: Site): boolean => !module.isInstalled;
const some = (splices: Splice[]): Splices => (splices.length > 0 ? splices : undefined);
const whole = (attribute: Written): Written => ({ ...attribute, node: attribute.node.parent ?? attribute.node });
const literalIn = ({ node }: Written): string => String(compile(node)(() => undefined));
const isCode = (value: Hcl): boolean => [value].flat().some((item) => typeof item === 'object');

/** The block that a path ends in. */
function blockAt(block: Block | undefined, [kind, ...rest]: string[]): Block | undefined {
  if (!block || kind === undefined) return block;
  const isPicked = /^\d+$/.test(rest[0] ?? '');
  const inner = nestedIn(block, kind)[isPicked ? Number(rest[0]) : 0];
  return blockAt(inner && contentOf(inner), rest.slice(Number(isPicked)));
}

/** The argument that a path names, or the blocks that stand for it. */
function writtenAt({ block }: Spot, path: string[]): Written[] {
  const [name = '', kind = ''] = path.toReversed();
  if (/^\d+$/.test(name)) return nestedIn(block, kind).slice(Number(name), Number(name) + 1);
  const holder = blockAt(block, path.slice(0, -1));
  return holder ? [attributeIn(holder, name) ?? nestedIn(holder, name)].flat() : [];
}

function behind(spot: Spot, path: string[], ...types: string[]): Written[] {
  return ownNodesBehind(writtenAt(spot, path), spot, spot.tree, types);
}

function literalsBehind(spot: Spot, path: string[], value: Scalar): Written[] {
  return behind(spot, path, 'string_lit', 'numeric_lit', 'bool_lit').filter((one) => literalIn(one) === String(value));
}

function respelling(spot: Spot, path: string[], from: Scalar, to: Hcl): Splices {
  return some(literalsBehind(spot, path, from).map((literal) => replacing(literal, hclValue(to))));
}

/** The items of lists that are just this literal. */
function itemsBehind(spot: Spot, path: string[], value: string): Written[] {
  return literalsBehind(spot, path, value).flatMap((literal) => {
    const node = literal.node.parent?.parent;
    return node?.parent?.type === 'tuple' ? { ...literal, node } : [];
  });
}

/** The list that `count` goes through. Lists inside it may have the same length. */
function countedList(spot: Spot, length: number): Written | undefined {
  const lists = behind(spot, ['count'], 'tuple');
  const isInside = (inner: Written): boolean =>
    lists.some(
      ({ file, node }) =>
        file === inner.file && node.startIndex < inner.node.startIndex && node.endIndex >= inner.node.endIndex,
    );
  const [only, another] = lists.filter(
    (list) => childrenOf(list.node, 'expression').length === length && !isInside(list),
  );
  return another ? undefined : only;
}

/** `ignore_changes` keeps what it lists. */
function extending(list: Written, value: Hcl): Splices {
  const tuple = tupleOf(list.node);
  const items = childrenOf(tuple, 'expression');
  const added = difference(
    [value].flat().map(hclValue),
    items.map(({ text }) => text),
  ).join(', ');
  const last = items.at(-1);
  return (
    tuple && [
      last && added ? inserting(list, last.endIndex, `, ${added}`) : inserting(list, tuple.startIndex + 1, added),
    ]
  );
}

function setting(spot: Spot, { path, value, was }: Extract<SourceEdit, { op: 'set' }>): Splices {
  const [outer, last = ''] = [path.slice(0, -1), path.at(-1)];
  const { site, name } = outer.length > 0 || isCode(value) ? { site: spot, name: last } : choiceOf(spot, last);
  const block = blockAt(site.block, outer);
  const attribute = attributeIn(block, name);
  if (attribute && was !== undefined) return respelling(spot, path, was, value);
  if (!isOwn(site) || !site.block) return undefined;
  if (!block) return adding(site.block, hclBlock(outer.join(' '), { [name]: value }), true);
  if (!attribute)
    return [
      ...nestedIn(block, name).map((one) => deleting(one)),
      ...adding(block, hclArguments({ [name]: value }).join()),
    ];
  return name === 'ignore_changes' ? extending(attribute, value) : [replacing(attribute, hclValue(value))];
}

/** The names change places, so that each value stays on its line, beside its comment. */
function swapping(spot: Spot, names: [string, string]): Splices {
  const choices = names.map((name) => choiceOf(spot, name));
  const [first, second] = choices;
  if (!first || !second || first.site.block !== second.site.block || !isOwn(first.site)) return undefined;
  return some(
    choices.flatMap(({ site, name }, index) => {
      const attribute = attributeIn(site.block, name);
      const node = attribute?.node.parent?.firstChild;
      return attribute && node ? replacing({ ...attribute, node }, (index === 0 ? second : first).name) : [];
    }),
  );
}

const importsByTarget = remembered(({ written }: Module) => {
  const imports = written
    .filter(({ type }) => type === 'import')
    .map((block) => ({ block, to: attributeIn(block, 'to')?.node.text ?? '' }));
  return indexBy(imports, ({ to }) => [blockOf(to.replace(/\[each\.[^\]]*\]/g, ''))]);
});

/** The root module's `import` blocks for any instance of an address's block. */
export function importsInto({ root }: Tree, address: string): { block: Block; to: string }[] {
  return importsByTarget(root).get(blockOf(address)) ?? [];
}

/** An import that has been applied would be refused, or made again, once its target is gone. */
const withoutImports = ({ tree }: Spot, address: string): Splice[] =>
  importsInto(tree, address).map(({ block }) => deleting(block));

/** By each `TYPE.NAME` that their text holds. */
const possibleUsers = remembered(({ written }: Module) =>
  indexBy(
    written.filter(({ type }) => !['moved', 'removed', 'import'].includes(type)),
    ({ node }) => uniq(Array.from(node.text.matchAll(/\b(?=(aws\w+\.[\p{L}\p{N}_-]+))/gu), ([, name = '']) => name)),
  ),
);

function renaming(spot: Spot, address: string, name: string): Splices {
  const { block, module } = spot;
  const label = childrenOf(block.node).filter(({ type }) => type === 'string_lit' || type === 'identifier')[2];
  const references = (possibleUsers(module).get(block.labels.join('.')) ?? []).flatMap((user) =>
    referencesIn(user.node).flatMap(({ names, steps: [, node] }) =>
      node && names.slice(0, 2).join() === block.labels.join() ? replacing({ ...user, node }, `.${name}`) : [],
    ),
  );
  return (
    label && [replacing({ ...block, node: label }, hclString(name)), ...references, ...withoutImports(spot, address)]
  );
}

/** An instance goes with its item. Under `count`, only the last can go without shifting others. */
function deletingInstance(spot: Spot, address: string): Splices {
  const { key } = splitAddress(address);
  if (!key) return isOwn(spot) ? [deleting(spot.block), ...withoutImports(spot, address)] : undefined;
  const index = Number(key.slice(1, -1));
  const list = Number.isInteger(index) ? countedList(spot, index + 1) : undefined;
  const last = childrenOf(list?.node, 'expression').at(-1);
  const members = behind(spot, ['for_each'], 'object').flatMap((object) =>
    membersOf(object.node).flatMap((member) =>
      member.value.parent && keyOf(member.key(() => undefined)) === key ? { ...object, node: member.value.parent } : [],
    ),
  );
  const items = behind(spot, ['for_each'], 'string_lit').filter((one) => keyOf(literalIn(one)) === key);
  const listed = items[0] ? itemsBehind(spot, ['for_each'], literalIn(items[0])) : [];
  return some(
    [...(list && last ? [{ ...list, node: last }] : []), ...(members.length > 0 ? members : listed)].map((one) =>
      deleting(one),
    ),
  );
}

/** Undefined where the edit would lie in an installed module, or the value is not written where it can be changed. */
export function splicesFor(edit: SourceEdit, tree: Tree): Splices {
  const address = (edit.op === 'declare' ? edit.beside : edit.address) ?? '';
  const site = siteOf(tree, address);
  if (!site) return undefined;
  const spot = { ...site, tree };
  const inOwnBlock = (splices: () => Splices): Splices => (isOwn(spot) ? splices() : undefined);
  switch (edit.op) {
    case 'set':
      return setting(spot, edit);
    case 'respell':
      return respelling(spot, edit.path, edit.from, edit.to);
    case 'swap':
      return swapping(spot, edit.names);
    case 'delete':
      return deletingInstance(spot, address);
    case 'drop':
      return some(
        itemsBehind(spot, edit.path, edit.item)
          .slice(edit.keeping)
          .map((item) => deleting(item)),
      );
    case 'reorder': {
      const list = countedList(spot, edit.order.length);
      return list && reordering(list, edit.order);
    }
    case 'remove':
      return inOwnBlock(() =>
        writtenAt(spot, edit.path).map((one) => deleting('labels' in one ? one : whole(one), true)),
      );
    case 'rename':
      return inOwnBlock(() => renaming(spot, address, edit.name));
    case 'declare':
      return inOwnBlock(() => [following(spot.block, resourceBlock(edit.address, edit.body))]);
    case 'add-block':
      return inOwnBlock(() => adding(spot.block, hclBlock(edit.name, edit.body), true));
  }
}
