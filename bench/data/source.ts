import { isEqual, omit } from 'es-toolkit';
import type { Group } from './estate.ts';
import { type Attributes, type Resource, resourcesOf } from './resources.ts';

const computed = ['arn', 'id', 'owner_id', 'name_prefix', 'region', 'security_group_rule_id', 'tags_all'];
const isUnset = (value: unknown): boolean => [null, '', false, []].some((unset) => isEqual(value, unset));

/** A file for each group, in which every group is given by reference. */
export function sourceOf(groups: Group[]): Map<string, string> {
  const references = new Map(groups.map(({ id, name }) => [id, `aws_security_group.${name}.id`]));

  function expression(value: unknown): string {
    if (Array.isArray(value)) return `[${value.map(expression).join(', ')}]`;
    return references.get(String(value)) ?? JSON.stringify(value);
  }

  function block(head: string, attributes: Attributes, write: (value: unknown) => string): string {
    const lines = Object.entries(attributes).flatMap(([name, value]) => {
      if (isUnset(value)) return [];
      const isInline = name === 'ingress' || name === 'egress';
      return isInline ? (value as Attributes[]).map((rule) => block(name, rule, write)) : `${name} = ${write(value)}`;
    });
    return `${head} {\n${lines.join('\n').replace(/^/gm, '  ')}\n}`;
  }

  function resource({ type, name, group, instances }: Resource): string {
    const [{ key, attributes } = { attributes: {} }] = instances;
    const own = omit(attributes, group.style === 'inline' ? computed : [...computed, 'ingress', 'egress']);
    const peers = instances.map((instance) => `"${instance.key}" = ${expression(instance.key)}`);
    const forEach = `{ ${peers.join(', ')} }`;
    const write = (value: unknown): string =>
      value === forEach ? forEach : value === key ? 'each.value' : expression(value);
    return block(`resource "${type}" "${name}"`, { ...(key && { for_each: forEach }), ...own }, write);
  }

  return new Map(groups.map((group) => [`${group.name}.tf`, `${resourcesOf(group).map(resource).join('\n\n')}\n`]));
}
