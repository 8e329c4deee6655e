import { memoize, uniq } from 'es-toolkit';
import { objectOf, objectsOf, textsOf, type Values } from '../../input/values.ts';
import { keyPattern, moduleSteps, splitAddress, withoutKey } from '../../model/address.ts';
import { indexBy } from '../../model/index-by.ts';
import { remembered } from '../../model/remembered.ts';
import type { PendingId } from './world.ts';

/** One instance in a plan's `resource_changes`. */
export interface Planned {
  address: string;
  /** The module instance, such as `module.app["eu"]`; empty for the root. */
  module: string;
  /** `TYPE.NAME`, or `data.TYPE.NAME`. */
  resource: string;
  type: string;
  /** Such as `[0]` or `["a"]`; empty without `count` or `for_each`. */
  key: string;
  /** Its `after_unknown`. */
  unknown: Values;
  /** What its id will be, where that is known before it is created. */
  adopts?: string;
}

export interface Reference {
  target: Planned;
  attribute?: string;
  /** Reached through a local value or an unnamed output, which a plan does not show: one of the things it may be. */
  indirect?: boolean;
}

/**
 * In lists that the instances of a block share, so that one who refers to a thousand others costs no more than one who
 * refers to one. What follows from a list is worked out once.
 */
export type References = Reference[][];

const asIndirect = remembered((list: Reference[]): Reference[] =>
  list.every(({ indirect }) => indirect) ? list : list.map((found) => ({ ...found, indirect: true })),
);
const idsAmong = remembered((list: Reference[]) =>
  asIndirect(list.filter(({ attribute }) => attribute?.endsWith('id') ?? true)),
);
const withAttribute = remembered((list: Reference[]) =>
  memoize((attribute?: string) => list.map((found) => ({ ...found, attribute: found.attribute ?? attribute }))),
);
const byInstanceKey = remembered((list: Reference[]) =>
  indexBy(list, ({ target, indirect }) =>
    indirect ? [] : uniq([target.key, moduleSteps(target.module).at(-1)?.key ?? '']),
  ),
);

/** Where an expression stands: its module instance, and the block and key that `each` and `count` refer to. */
interface Place {
  module: string;
  block: Values;
  key: string;
  /** How many instances the block has. */
  count?: number;
}

const referencePattern = new RegExp(String.raw`^((?:data\.)?[^.[]+\.[^.[]+)(${keyPattern})?(?:\.([^.[]+))?`);

const adoptions = new Map([
  ['default_route_table_id', { type: 'aws_default_route_table', by: 'default_route_table_id' }],
  ['default_network_acl_id', { type: 'aws_default_network_acl', by: 'default_network_acl_id' }],
  ['default_security_group_id', { type: 'aws_default_security_group', by: 'vpc_id' }],
]);

/** Terraform lists each reference followed by its shorter forms. */
function mostSpecific(references: string[]): string[] {
  const isShorterForm = (reference: string, before = ''): boolean =>
    before.startsWith(`${reference}.`) || before.startsWith(`${reference}[`);
  return references.filter((reference, index) => !isShorterForm(reference, references[index - 1]));
}

/** An attribute's expression, or all those of a nested block. */
function referencesIn(expression: unknown): string[] {
  const { references, constant_value, ...nested } = objectOf(expression);
  return [...textsOf(references), ...Object.values(nested).flatMap(referencesIn)];
}

export interface Configuration {
  /** The resource's block, with `expressions` and `depends_on`. */
  blockOf(planned: Planned): Values;
  /** The module calls around a resource, outermost first. */
  callsAround(planned: Planned): Values[];
  /** Every instance that an attribute may refer to, across variables and outputs. */
  referencesOf(planned: Planned, attribute: string): References;
  /** The same for an id that the source has shown an attribute to hold. */
  referenceTo(id: PendingId, from: Planned, attribute: string): Reference | undefined;
}

export function readConfiguration(configuration: unknown, instances: Planned[]): Configuration {
  const root = objectOf(objectOf(configuration).root_module);
  const byResource = indexBy(instances, ({ module, resource }) => [`${module} ${resource}`]);
  const byAddress = new Map(
    instances.map((planned) => [`${planned.module} ${planned.resource}${planned.key}`, planned]),
  );
  const within = indexBy(instances, ({ module }) => ['', ...moduleSteps(module).map((step) => step.module)]);
  const lists = new Map<string, References>();
  const modulesByCall = indexBy(within.keys(), (module) => [withoutKey(module)]);
  const instancesOf = (call: string): string[] => modulesByCall.get(call) ?? [];
  const blocks = new Map<Values, Map<unknown, Values>>();

  function callsTo(module: string): Values[] {
    const calls: Values[] = [];
    for (const { name } of moduleSteps(module))
      calls.push(objectOf(objectOf(objectOf(calls.at(-1)?.module ?? root).module_calls)[name]));
    return calls;
  }
  const bodyOf = (module: string): Values => (module ? objectOf(callsTo(module).at(-1)?.module) : root);

  function blockOf({ module, resource }: Planned): Values {
    const body = bodyOf(module);
    if (!blocks.has(body)) blocks.set(body, new Map(objectsOf(body.resources).map((block) => [block.address, block])));
    return blocks.get(body)?.get(resource) ?? {};
  }

  /** Empty while it is being worked out, since modules may refer to each other. */
  function shared(name: string, workOut: () => References): References {
    if (!lists.has(name)) lists.set(name, []).set(name, workOut());
    return lists.get(name) ?? [];
  }

  /** What the module's call passes for one variable, or for them all. */
  function passed(module: string, variable: string | undefined, depth: number): References {
    const [step, outer] = moduleSteps(module).reverse();
    const block = callsTo(module).at(-1);
    if (!step || !block) return [];
    const place = {
      module: outer?.module ?? '',
      block,
      key: step.key,
      count: instancesOf(withoutKey(module)).length,
    };
    const expressions = objectOf(block.expressions);
    return (variable ? [expressions[variable]] : Object.values(expressions)).flatMap((expression) =>
      follow(expression, place, depth + 1),
    );
  }

  /** All that a local value could refer to. Rules and routes are left out: they are many, and nothing takes its id from one. */
  function reachableIn(module: string): References {
    return shared(`locals ${module}`, () => {
      const own = (within.get(module) ?? []).filter(({ type }) => !/_(rule|route|association)$/.test(type));
      return uniq([own.map((target) => ({ target })), ...passed(module, undefined, 0)].map(asIndirect));
    });
  }

  /** One output of a module instance or, without a name, those that may be ids. */
  function outputOf(module: string, name: string | undefined, depth: number): References {
    const outputs = objectOf(bodyOf(module).outputs);
    const inModule = (output: unknown): References =>
      follow(objectOf(output).expression, { module, block: {}, key: '' }, depth + 1);
    return name ? inModule(outputs[name]) : Object.values(outputs).flatMap(inModule).map(idsAmong);
  }

  function follow(expression: unknown, place: Place, depth: number): References {
    const references = depth > 20 ? [] : mostSpecific(referencesIn(expression));
    // `x[each.key]` and `x[count.index]` show as two references, and pick the instance with this block's own key.
    // A plan hides any arithmetic on the index, which shows only in the two counts being different.
    const ownKey = (count: number): string =>
      references.includes('each.key') || (references.includes('count.index') && count === place.count) ? place.key : '';
    return references.flatMap((reference): References => {
      const [, name = '', stated, attribute] = referencePattern.exec(reference) ?? [];
      const [space, member = ''] = name.split('.');
      if (space === 'var') return passed(place.module, member, depth);
      if (space === 'local') return reachableIn(place.module);
      if (name === 'each.value') {
        const collection = follow(place.block.for_each_expression, { ...place, block: {} }, depth + 1);
        const own = collection.flatMap((list) => byInstanceKey(list).get(place.key) ?? []);
        return (own.length > 0 ? [own] : collection).map((list) => withAttribute(list)(attribute));
      }
      if (space === 'module') {
        const prefix = `${place.module && `${place.module}.`}${name}`;
        const all = instancesOf(prefix);
        const picked = prefix + (stated ?? ownKey(all.length));
        if (within.has(picked)) return outputOf(picked, attribute, depth);
        return shared(`${prefix} ${attribute}`, () => [
          uniq(all.flatMap((module) => outputOf(module, attribute, depth))).flat(),
        ]);
      }
      const all = byResource.get(`${place.module} ${name}`) ?? [];
      const picked = byAddress.get(`${place.module} ${name}${stated ?? ownKey(all.length)}`);
      if (picked) return [[{ target: picked, attribute }]];
      return shared(`${place.module} ${name} ${attribute}`, () => [all.map((target) => ({ target, attribute }))]);
    });
  }

  function referencesOf(planned: Planned, attribute: string): References {
    const block = blockOf(planned);
    return follow(
      objectOf(block.expressions)[attribute],
      {
        module: planned.module,
        block,
        key: planned.key,
        count: byResource.get(`${planned.module} ${planned.resource}`)?.length,
      },
      0,
    );
  }

  const adoptersOf = memoize(({ type, by }: { type: string; by: string }) => {
    const adopters = instances.filter((one) => one.type === type).reverse();
    return new Map(
      adopters.flatMap((one) =>
        referencesOf(one, by)
          .flat()
          .map(({ target }) => [target, one] as const),
      ),
    );
  });

  /** A VPC's default table, ACL or group goes by the address of the resource that adopts it. */
  function adopterOf(
    { target, attribute: member }: Reference,
    from: Planned,
    attribute: string,
  ): Reference | undefined {
    const adoption = adoptions.get(member ?? `default_${attribute}`);
    if (!adoption || from.type === adoption.type || !target.type.endsWith('_vpc')) return undefined;
    const adopter = adoptersOf(adoption).get(target);
    return adopter && { target: adopter };
  }

  const withAdopters = remembered((list: Reference[]) =>
    memoize(
      ({ planned, attribute }: { planned: Planned; attribute: string }) =>
        list.map((reference) => adopterOf(reference, planned, attribute) ?? reference),
      { getCacheKey: ({ planned, attribute }) => `${planned.type} ${attribute}` },
    ),
  );

  return {
    blockOf,
    referenceTo({ address, attribute: member }, from, attribute) {
      const { module, resource, key } = splitAddress(address);
      const target = byAddress.get(`${module} ${resource}${key}`);
      const reference = target && { target, attribute: member };
      return reference && ((member !== 'id' && adopterOf(reference, from, attribute)) || reference);
    },
    callsAround: ({ module }) => callsTo(module),
    referencesOf: (planned, attribute) =>
      referencesOf(planned, attribute).map((list) => withAdopters(list)({ planned, attribute })),
  };
}
