import { mapValues, memoize } from 'es-toolkit';
import { isObject } from '../../input/fields.ts';
import { objectOf, type Values } from '../../input/values.ts';
import { withoutKey } from '../../model/address.ts';
import { indexBy } from '../../model/index-by.ts';
import type { World } from '../hcl/instances.ts';
import { pendingMark, unknown } from '../hcl/values.ts';

/** A resource or data source of a plan or a state. */
export interface Valued {
  address: string;
  values: Values;
  /** A plan's `after_unknown`. */
  marks?: Values;
}

export interface PendingId {
  address: string;
  attribute: string;
}

export interface PlanWorld extends World {
  /** What a value is, if it is just one id, name or ARN that the apply will give. */
  pendingIn(value: string): PendingId | undefined;
}

function indexOf(address: string): unknown {
  const key = address.slice(withoutKey(address).length + 1, -1);
  return key ? JSON.parse(key.replace(/([$%])\1\{/g, '$1{')) : undefined;
}

export function worldOf(resources: Valued[], variables: Values = {}): PlanWorld {
  const byBlock = indexBy(resources, ({ address }) => [withoutKey(address)]);
  const pending = new Map<string, PendingId>();

  function filled(value: unknown, marks: unknown, address: string, attribute: string): unknown {
    if (marks === true) {
      const token = `${pendingMark}${pending.size}${pendingMark}`;
      return /(^|_)(id|arn|name)$/.test(attribute) && pending.set(token, { address, attribute }) ? token : unknown;
    }
    const inner = objectOf(marks);
    if (Array.isArray(value)) return value.map((item, index) => filled(item, inner[index], address, ''));
    if (!isObject(marks) || !isObject(value)) return value;
    return mapValues({ ...inner, ...value }, (_, name) =>
      filled(value[name] ?? null, inner[name], address, String(name)),
    );
  }

  const instancesOf = (block: string) =>
    (byBlock.get(block) ?? []).map(({ address, values, marks }) => ({
      index: indexOf(address),
      values: objectOf(filled(values, marks, address, '')),
    }));
  return { variables, instancesOf: memoize(instancesOf), pendingIn: (value) => pending.get(value) };
}
