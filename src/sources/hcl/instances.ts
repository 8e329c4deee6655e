import { memoize, once, range } from 'es-toolkit';
import type { Values } from '../../input/values.ts';
import { moduleSteps, splitAddress, within } from '../../model/address.ts';
import { keyOf } from '../../model/hcl.ts';
import { bind, type Expression, type Scope } from './expression.ts';
import type { Module } from './modules.ts';
import { type Block, contentOf, iteratorOf, nestedIn, ofType } from './syntax.ts';
import { pairsOf, toSet, unknown } from './values.ts';

/** What a plan or a state adds to the source. */
export interface World {
  /** The root module's. A state has none, and a default may have been overridden, so there they are unknown. */
  variables: Values;
  /** The instances of a resource, by its address without the key. */
  instancesOf(resource: string): { index: unknown; values: Values }[];
}

/** One instance of a resource or a module call. Where the instances are unknown, one stands for them all. */
interface Instance {
  index: unknown;
  scope: Scope;
}

/** One instance of a module. */
export interface Context {
  address: string;
  module: Module;
  scope: Scope;
  /** By their keys. The one that stands for all has the key `[*]`. */
  instancesOf(name: string): Map<string, Instance>;
  child(name: string, key: string): Context | undefined;
  /** The instances of a resource that the plan or state has. */
  made: World['instancesOf'];
}

export const anyKey = '[*]';
const mostInstances = 100_000;

/** What fails, or is beyond the evaluator, is unknown. */
function attempt(expression: Expression, scope: Scope): unknown {
  try {
    return expression(scope);
  } catch {
    return unknown;
  }
}

/** An object whose members are worked out when they are first read. Modules may refer to each other's outputs. */
function lazily(names: Iterable<string>, workOut: (name: string) => unknown): Values {
  const known = new Map<string, unknown>();
  const get = (name: string): unknown => {
    if (!known.has(name))
      known.set(name, unknown).set(
        name,
        attempt(
          () => workOut(name),
          () => unknown,
        ),
      );
    return known.get(name);
  };
  const members = Array.from(names, (name) => [name, { enumerable: true, get: () => get(name) }]);
  return Object.defineProperties({}, Object.fromEntries(members));
}

function expand(block: Block | undefined, scope: Scope): Map<string, Instance> {
  const [count, each] = ['count', 'for_each'].map((name) => block?.body().attributes.get(name));
  const repeater = count ?? each;
  if (!repeater) return new Map(block && [['', { index: undefined, scope }]]);
  const value = attempt(repeater.value, scope);
  const isCount = count && typeof value !== 'symbol' && Number(value) <= mostInstances;
  const pairs = count ? isCount && pairsOf(range(Number(value))) : pairsOf(Array.isArray(value) ? toSet(value) : value);
  const instance = (key: unknown, value: unknown): Instance => ({
    index: key,
    scope: bind(scope, { count: { index: key }, each: { key, value } }),
  });
  if (!pairs || pairs.some(([key]) => key === unknown)) return new Map([[anyKey, instance(unknown, unknown)]]);
  return new Map(pairs.map(([key, value]) => [keyOf(key), instance(key, value)]));
}

/** A block's instances as an expression sees them: one, a list, or a map. */
function collected(block: Block | undefined, instances: { index: unknown; values: unknown }[]): unknown {
  const has = (name: string): boolean => block?.body().attributes.has(name) ?? false;
  if (has('for_each')) return Object.fromEntries(instances.map(({ index, values }) => [index, values]));
  const list = instances.toSorted((a, b) => Number(a.index) - Number(b.index)).map(({ values }) => values);
  return has('count') ? list : (list[0] ?? unknown);
}

function contextOf(address: string, module: Module, world: World, given: (name: string) => unknown): Context {
  const namesUnder = (prefix: string, { blocks } = module): string[] => [
    ...new Set(
      [...blocks.keys()].flatMap((name) =>
        name.startsWith(`${prefix}.`) ? name.slice(prefix.length + 1).split('.', 1) : [],
      ),
    ),
  ];
  const argument = (block: string, name: string) => module.blocks.get(block)?.body().attributes.get(name);
  const instancesOf = memoize((name: string) => expand(module.blocks.get(name), scope));
  const children = new Map<string, Context | undefined>();
  const made: Context['made'] = (name) => world.instancesOf(within(address, name));

  function variable(name: string): unknown {
    const block = `variable.${name}`;
    // What is worked out from it would carry no mark.
    if (argument(block, 'sensitive')?.node.text === 'true') return unknown;
    const passed = given(name);
    const takesDefault =
      passed === undefined || (passed === null && argument(block, 'nullable')?.node.text === 'false');
    const value = takesDefault ? (argument(block, 'default')?.value ?? (() => unknown))(scope) : passed;
    return ofType(argument(block, 'type')?.node, value);
  }

  function child(name: string, key: string): Context | undefined {
    const instances = instancesOf(`module.${name}`);
    const [inner, instance] = [module.children.get(name), instances.get(key) ?? instances.get(anyKey)];
    const at = within(address, `module.${name}${key}`);
    if (inner && instance && !children.has(at))
      children.set(
        at,
        contextOf(at, inner, world, (input) => argument(`module.${name}`, input)?.value(instance.scope)),
      );
    return children.get(at);
  }

  function outputsOf(name: string): unknown {
    const instances = [...instancesOf(`module.${name}`)].map(([key, { index }]) => {
      const inner = key === anyKey ? undefined : child(name, key);
      const output = (output: string) => inner?.module.blocks.get(`output.${output}`)?.body().attributes.get('value');
      const values =
        inner?.module.isWhole && lazily(namesUnder('output', inner.module), (one) => output(one)?.value(inner.scope));
      return { index, values };
    });
    return instances.every(({ values }) => values)
      ? collected(module.blocks.get(`module.${name}`), instances)
      : unknown;
  }

  /** One that the source asks for and the plan or state lacks is yet to be made. */
  function resource(name: string): unknown {
    const found = made(name);
    const wanted = instancesOf(name);
    return !wanted.has(anyKey) && wanted.size > found.length ? unknown : collected(module.blocks.get(name), found);
  }

  const resourcesOf = (type: string): Values => lazily(namesUnder(type), (name) => resource(`${type}.${name}`));
  const spaces: Record<string, () => unknown> = {
    var: () => lazily(namesUnder('variable'), variable),
    local: () => lazily(module.locals.keys(), (name) => module.locals.get(name)?.value(scope)),
    module: () => lazily(namesUnder('module'), outputsOf),
    data: () => lazily(namesUnder('data'), (type) => resourcesOf(`data.${type}`)),
  };
  // In a module that was not read whole, a name that is not found would make `try` take the wrong branch.
  const scope: Scope = memoize((name: string) => {
    if (!module.isWhole) return unknown;
    return Object.hasOwn(spaces, name) ? spaces[name]?.() : namesUnder(name).length > 0 ? resourcesOf(name) : unknown;
  });
  return { address, module, scope, instancesOf, child, made };
}

export interface Instances {
  root(): Context;
  /** The block of a resource instance, and the scope of its expressions. */
  at(address: string): { block: Block; scope: Scope } | undefined;
}

/** The source, with the values of one plan or state. */
export function instancesIn(module: Module, world: World): Instances {
  const given = (name: string): unknown => (name in world.variables ? world.variables[name] : unknown);
  const root = once(() => contextOf('', module, world, given));
  return {
    root,
    at(address) {
      const { resource, key } = splitAddress(address);
      const context = moduleSteps(address).reduce<Context | undefined>(
        (at, step) => at?.child(step.name, step.key),
        root(),
      );
      const [block, instances] = [context?.module.blocks.get(resource), context?.instancesOf(resource)];
      const instance = instances?.get(key) ?? instances?.get(anyKey);
      return block && instance && { block, scope: instance.scope };
    },
  };
}

/** What a nested block makes: itself or, where it is dynamic, one for each item. Undefined where those are not known. */
export function expansionOf(
  block: Block,
  scope: Scope,
): { key?: unknown; value?: unknown; values: Values }[] | undefined {
  const valuesOf = (scope: Scope): Values =>
    Object.fromEntries([...contentOf(block).body().attributes].map(([key, { value }]) => [key, attempt(value, scope)]));
  if (block.type !== 'dynamic') return [{ values: valuesOf(scope) }];
  return pairsOf(argumentOf(block, 'for_each', scope))?.map(([key, value]) => ({
    key,
    value,
    values: valuesOf(bind(scope, { [iteratorOf(block)]: { key, value } })),
  }));
}

/** An argument, or the list of the nested blocks that stand for it. Null where the block has neither. */
export function argumentOf(block: Block, name: string, scope: Scope): unknown {
  const attribute = block.body().attributes.get(name);
  if (attribute) return attempt(attribute.value, scope);
  const made = nestedIn(block, name).flatMap<unknown>(
    (inner) => expansionOf(inner, scope)?.map(({ values }) => values) ?? unknown,
  );
  return made.length === 0 ? null : made.every((one) => one === unknown) ? unknown : made;
}
