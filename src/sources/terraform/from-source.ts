import { mapValues, omit } from 'es-toolkit';
import { inlineArgumentsOf, isHolderKind, resourceTypes } from '../../families/index.ts';
import { ruleAttributes } from '../../families/rule/claims.ts';
import { isObject } from '../../input/fields.ts';
import type { Values } from '../../input/values.ts';
import type { Evaluated } from '../hcl/source.ts';
import { isKnown, isPending, unknown } from '../hcl/values.ts';
import { groupAttributes } from './declarations.ts';
import type { Configuration, Planned } from './references.ts';
import { exhaustiveLists, hasUnknown, linkAttributes } from './resolve.ts';
import type { PlanWorld } from './world.ts';

export interface PlanSource {
  source: Evaluated;
  world: PlanWorld;
  configuration: Configuration;
}

/** A value with an address in place of each id that the apply will give. */
function withAddresses(value: unknown, attribute: string, from: Planned, plan: PlanSource): unknown {
  if (Array.isArray(value)) return value.map((item) => withAddresses(item, attribute, from, plan));
  if (isObject(value)) return mapValues(value, (item, name) => withAddresses(item, name, from, plan));
  if (attribute === 'description' && (value === unknown || isPending(value))) return null;
  if (!isPending(value)) return value;
  const pending = plan.world.pendingIn(String(value));
  const found = pending && plan.configuration.referenceTo(pending, from, attribute);
  // A data source gives the id of something that exists, whose rules and name are not known.
  if (!found || found.target.resource.startsWith('data.')) return unknown;
  const { target, attribute: member = 'id' } = found;
  const isParent = attribute === resourceTypes.get(from.type)?.idAttribute;
  if (member === 'id') return target.adopts ?? target.address;
  return isParent ? unknown : `${target.address}.${member}`;
}

/** A planned resource, with what the source can work out of the values that the plan leaves unknown. */
export function fromSource(planned: Planned, after: Values, plan: PlanSource): { planned: Planned; after: Values } {
  const { kind, idAttribute = 'id', attributes } = resourceTypes.get(planned.type) ?? {};
  const names = [
    ...(kind === 'rules' ? ruleAttributes : (attributes ?? inlineArgumentsOf(kind))),
    ...(kind === 'rules' || kind === 'group' ? [] : [...groupAttributes, ...exhaustiveLists]),
    ...linkAttributes,
    ...(idAttribute === 'id' || isHolderKind(kind) ? [] : [idAttribute]),
  ];
  const found = names
    .filter((name) => hasUnknown(planned.unknown[name]))
    .map((name) => [name, withAddresses(plan.source.argumentAt(planned.address, name), name, planned, plan)] as const)
    .filter(([, value]) => isKnown(value));
  const settled = found.map(([name]) => name);
  return {
    planned: { ...planned, unknown: omit(planned.unknown, settled) },
    after: { ...after, ...Object.fromEntries(found) },
  };
}
