import { omitBy } from 'es-toolkit';
import { objectOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Effect } from '../../model/plan.ts';
import { actionOf } from './change.ts';
import { hasUnknown } from './resolve.ts';

/** What a plan does to each of its resources, of whatever type. */
export function effectsIn({ resource_changes }: Values): Effect[] {
  return objectsOf(resource_changes).flatMap(({ address, previous_address, type, mode, deposed, change }) => {
    const { actions, before, after, after_unknown } = objectOf(change);
    const action = actionOf(textsOf(actions));
    const known =
      action === 'no-op' ? {} : omitBy(objectOf(after), (_, name) => hasUnknown(objectOf(after_unknown)[name]));
    const values = Object.entries(known).map(([name, value]) => [name, JSON.stringify(value)] as const);
    const changed = values.flatMap(([name, text]) => (text === JSON.stringify(objectOf(before)[name]) ? [] : name));
    return mode === 'data' || deposed
      ? []
      : {
          address: String(address),
          movedFrom: textOf(previous_address),
          type: String(type),
          action,
          values: new Map(values),
          changed,
        };
  });
}

function leavesOf(value: unknown, marks: unknown, name = ''): string[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, item]) => leavesOf(item, marks === true || objectOf(marks)[key], key));
  return marks === true || name.endsWith('preshared_key') ? (textOf(value)?.split(/\s*\n\s*/) ?? []) : [];
}

/** Every key and sensitive value of a plan, line by line, only so that no diff shows one. */
export function secretsIn({ resource_changes, variables, configuration }: Values): string[] {
  const declared = objectOf(objectOf(objectOf(configuration).root_module).variables);
  return [
    ...objectsOf(resource_changes).flatMap(({ change }) => {
      const { before, after, before_sensitive, after_sensitive } = objectOf(change);
      return [...leavesOf(before, before_sensitive), ...leavesOf(after, after_sensitive)];
    }),
    ...Object.entries(objectOf(variables)).flatMap(([name, one]) =>
      leavesOf(objectOf(one).value, objectOf(declared[name]).sensitive),
    ),
  ].filter(Boolean);
}
