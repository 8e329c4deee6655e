import type { Node } from 'web-tree-sitter';
import { moduleSteps, splitAddress } from '../../model/address.ts';
import type { Module, Tree } from './modules.ts';
import type { Attribute, Block, Written } from './syntax.ts';

/** A block, in the module that has it, under the call of that module. */
export interface Site {
  block?: Block;
  module: Module;
  call?: Site;
}

export function siteOf({ root }: Tree, address: string): (Site & { block: Block }) | undefined {
  let site: Site = { module: root };
  for (const { name } of moduleSteps(address)) {
    const module = site.module.children.get(name);
    if (!module) return undefined;
    site = { module, call: { ...site, block: site.module.blocks.get(`module.${name}`) } };
  }
  const block = site.module.blocks.get(splitAddress(address).resource);
  return block && { ...site, block };
}

export const attributeIn = (block: Block | undefined, name: string): Attribute | undefined =>
  block?.body().attributes.get(name);

/** The names in each reference, such as `var` and `ports`. */
export function referencesIn(node: Node): { names: string[]; steps: Node[] }[] {
  return node.descendantsOfType('variable_expr').map((first) => {
    const steps = [first];
    for (let step = first.nextSibling; step?.type === 'get_attr'; step = step.nextSibling) steps.push(step);
    return { steps, names: steps.map(({ text }) => text.replace('.', '').trim()) };
  });
}

function originsOf([space, name = '', output]: string[], site: Site, tree: Tree): [Written | undefined, Site][] {
  const { module, call, block } = site;
  if (space === 'local') return [[module.locals.get(name), { module, call }]];
  if (space === 'each') return [[attributeIn(block, 'for_each'), site]];
  if (space === 'var') {
    const given = call ? attributeIn(call.block, name) : tree.assigned.get(name);
    // Whoever sets a root module's variables is the user, wherever the module comes from.
    return [
      given
        ? [given, call ?? { module: { ...module, isInstalled: false } }]
        : [attributeIn(module.blocks.get(`variable.${name}`), 'default'), site],
    ];
  }
  const inner = space === 'module' && module.children.get(name);
  if (!inner) return [];
  const called = { module: inner, call: { ...site, block: module.blocks.get(`module.${name}`) } };
  return [[attributeIn(inner.blocks.get(`output.${output}`), 'value'), called]];
}

/** The nodes of these types in the user's own code that may have a part in a value, across variables and outputs. */
export function ownNodesBehind(start: Written[], site: Site, tree: Tree, types: string[]): Written[] {
  const reached = new Map(start.map((written) => [written, site]));
  for (const [{ node }, at] of reached)
    for (const [origin, there] of referencesIn(node).flatMap(({ names }) => originsOf(names, at, tree)))
      if (origin && !reached.has(origin)) reached.set(origin, there);
  return [...reached].flatMap(([{ node, file, text }, { module }]) =>
    module.isInstalled ? [] : node.descendantsOfType(types).map((found) => ({ node: found, file, text })),
  );
}

/** A module that only passes an input on to an argument leaves the choice to its caller. */
export function choiceOf(site: Site, name: string): { site: Site; name: string } {
  const written = attributeIn(site.block, name)?.node.text ?? '';
  // Modules often take an empty input for none.
  const [, , input] =
    /^(?:var\.([\w-]+) *[=!]= *(?:""|null) *\? *(?:null *: *)?)?var\.([\w-]+)(?: *: *null)?$/.exec(written) ?? [];
  return input && site.call ? choiceOf(site.call, input) : { site, name };
}
