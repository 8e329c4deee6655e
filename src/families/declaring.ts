import { escapeRegExp, mapValues } from 'es-toolkit';
import { splitAddress, within } from '../model/address.ts';
import type { Owner } from '../model/declaration.ts';
import type { Entry } from '../model/entry.ts';
import { ask, type Body, type Fix, fix, type Hcl, type Part, remove } from '../model/fix.ts';
import { keyOf } from '../model/hcl.ts';
import type { InlineBlock } from '../model/source.ts';
import type { Family, Surroundings } from './family.ts';

export const code = (expression: string): Hcl => ({ expression });
export const nameOf = (...words: string[]): string => words.join(' ').replace(/\W+/g, '_');

/** An id differs from one workspace to the next, so the code refers to its resource, or leaves a blank for that. */
export function valuesIn({ referenceTo }: Surroundings): { of(id: string): Hcl; blanks: Part[] } {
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

/** The name of the block that has the resource with this id. */
export const blockNameOf = (id: string, { referenceTo }: Surroundings): string | undefined =>
  /\.([\w-]+)(\[.*\])?\.id$/.exec(referenceTo(id) ?? '')?.[1];

/** A new resource for each entry. */
export function declaring<E extends Entry>(
  entries: E[],
  at: Surroundings,
  resourceOf: (entry: E, codeFor: (id: string) => Hcl) => { type: string; name: string; body: Body },
): Part[] {
  const { of, blanks } = valuesIn(at);
  const resources = entries.flatMap((entry): Part[] => {
    const { type, name, body } = resourceOf(entry, of);
    const address = within(splitAddress(at.beside ?? '').module, `${type}.${name}`);
    return [{ op: 'declare', address, beside: at.beside, body }, ask(address, [entry])];
  });
  return [...resources, ...blanks];
}

/** The keys of a dynamic block's items, as a `for_each` that keeps a list of plain values from shifting. */
function repetitionOf({ dynamic, made }: InlineBlock<Entry>): {
  for_each?: Hcl;
  keyOf(item: InlineBlock<Entry>['made'][0]): string;
} {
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

/** One resource that takes the place of an inline block, or of a part of it. */
export interface Standalone<E extends Entry> {
  name: string;
  body: Body;
  pick?(entries: E[]): E[];
}

interface Style<E extends Entry> {
  type: string;
  idAttribute: string;
  resourcesOf(block: InlineBlock<E>): Standalone<E>[] | undefined;
}

/** Inline blocks as standalone resources with the same expressions. Undefined where one cannot be written so. */
function standaloneFrom<E extends Entry>(holder: Owner, argument: string, style: Style<E>): Part[] | undefined {
  const { address, state } = holder;
  const { source } = state;
  const { module, resource, key } = splitAddress(address);
  const written = (name: string): [string, Hcl][] => {
    const expression = source?.expressionAt(address, name);
    return expression ? [[name, code(expression)]] : [];
  };
  const repeats = Object.fromEntries(['count', 'for_each'].flatMap(written));
  const parent = code(`${resource}${key && (repeats.count ? '[count.index]' : '[each.key]')}.id`);
  const meta = { ...Object.fromEntries(['provider', 'region'].flatMap(written)), [style.idAttribute]: parent };
  const at = (name: string): string => within(module, `${style.type}.${name}`);
  const names = new Set<string>();
  const parts = source?.inlineBlocks<E>(address, argument, holder.resource)?.map((block) => {
    const { for_each, keyOf: keyOfItem } = repetitionOf(block);
    const iterator =
      block.dynamic && new RegExp(`(?<![\\w.-])${escapeRegExp(block.dynamic.iterator)}(?=\\.(key|value)\\b)`, 'g');
    const own = (value: Hcl | undefined): Hcl | undefined =>
      iterator && typeof value === 'object' && 'expression' in value
        ? code(value.expression.replace(iterator, 'each'))
        : value;
    if (for_each && key) return undefined;
    return style.resourcesOf(block)?.flatMap((one): Part[] => {
      const stem = nameOf(resource.replace(/.*\./, ''), one.name);
      let name = stem;
      for (let count = 2; names.has(name) || source.has(at(name)); count++) name = `${stem}_${count}`;
      names.add(name);
      const body = { ...(for_each ? { for_each } : repeats), ...meta, ...mapValues(one.body, own) };
      return [
        { op: 'declare', address: at(name), beside: address, body },
        ...block.made.map((item) => ask(at(name) + key + keyOfItem(item), one.pick?.(item.entries) ?? item.entries)),
      ];
    });
  });
  return parts?.every((part) => part !== undefined) ? parts.flat() : undefined;
}

/** How a parent's inline blocks become standalone resources. `asLive` declares them where the source does not show how. */
export function toStandalone<E extends Entry>(
  words: Pick<Family['words'], 'parent' | 'entry' | 'remove'>,
  argument: string,
  holder: Owner | undefined,
  style: Style<E>,
  asLive: () => Part[],
): Fix {
  const listed = argument === words.entry ? `${argument}s` : argument;
  const title = `Use one style for the ${words.parent}'s ${listed}. In ${holder?.address ?? 'its resource'}, delete the ${argument} blocks (and any ${argument} = []), which ${words.remove}s nothing.`;
  if (!holder)
    return fix(
      title,
      `Declare and import their ${words.entry}s as standalone resources. In the root module, tfmedic fix does both.`,
    );
  const written = standaloneFrom(holder, argument, style);
  const resources = written ?? asLive();
  const blank = 'These have the values of one workspace. Put in the expressions that the blocks had.';
  return fix(
    title,
    remove(holder.address, argument),
    resources.length > 0 && [
      `Declare their ${words.entry}s as standalone resources, beside the ${words.parent}.`,
      ...resources,
      !written && { blank },
    ],
  );
}
