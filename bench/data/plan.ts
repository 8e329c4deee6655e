import { mapValues, omit, pickBy } from 'es-toolkit';
import { type Block, type Group, region } from './estate.ts';
import { type Attributes, type Resource, resourcesOf } from './resources.ts';

const provider = 'registry.terraform.io/hashicorp/aws';
const computed = ['arn', 'id', 'owner_id', 'name_prefix', 'security_group_rule_id'];
const isGroup = ({ type }: Resource): boolean => type === 'aws_security_group';

function unknownAttributes(resource: Resource): string[] {
  if (!isGroup(resource)) return [...computed, 'security_group_id'];
  return resource.group.style === 'inline' ? computed : [...computed, 'ingress', 'egress'];
}

function changesOf(resource: Resource, isNew: boolean) {
  const { type, name, instances } = resource;
  return instances.map(({ key, attributes }) => {
    const unknown = isNew ? unknownAttributes(resource).filter((attribute) => attribute in attributes) : [];
    const change = {
      actions: [isNew ? 'create' : 'no-op'],
      before: isNew ? null : attributes,
      after: omit(attributes, unknown),
      after_unknown: Object.fromEntries(unknown.map((attribute) => [attribute, true])),
      before_sensitive: isNew ? false : {},
      after_sensitive: {},
    };
    const address = `${type}.${name}${key ? `["${key}"]` : ''}`;
    return { address, mode: 'managed', type, name, index: key, provider_name: provider, change };
  });
}

function configurationOf(resource: Resource): Attributes {
  const { type, name, group, instances } = resource;
  const written = omit(instances[0]?.attributes ?? {}, [...unknownAttributes(resource), 'tags_all', 'region']);
  const expressions: Attributes = mapValues(
    pickBy(written, (value) => value !== null),
    (value): Attributes => (value === instances[0]?.key ? { references: ['each.key'] } : { constant_value: value }),
  );
  const owner = `aws_security_group.${group.name}`;
  if (!isGroup(resource)) expressions.security_group_id = { references: [`${owner}.id`, owner] };
  return { address: `${type}.${name}`, mode: 'managed', type, name, provider_config_key: 'aws', expressions };
}

export const withRepeat = (group: Group): Group => ({ ...group, blocks: [...group.blocks, group.blocks[0] as Block] });

/** `terraform show -json` of a plan that creates every other group. A troubled group declares one rule twice. */
export function planOf(groups: Group[]): { text: string; existing: Group[]; expected: string[] } {
  const existing = groups.filter((_, index) => index % 2 === 0);
  const kept = new Set(existing);
  const resources = groups.flatMap((group) => resourcesOf(group.troubled ? withRepeat(group) : group));
  const changes = resources.flatMap((resource) => changesOf(resource, !kept.has(resource.group)));
  const values = (side: 'before' | 'after'): Attributes => ({
    root_module: {
      resources: changes.flatMap(({ change, ...head }) =>
        change[side] ? { ...head, schema_version: 1, values: change[side], sensitive_values: {} } : [],
      ),
    },
  });
  const version = { format_version: '1.2', terraform_version: '1.15.5' };
  const plan = {
    ...version,
    planned_values: values('after'),
    resource_changes: changes,
    prior_state: { ...version, values: values('before') },
    configuration: {
      provider_config: {
        aws: { name: 'aws', full_name: provider, expressions: { region: { constant_value: region } } },
      },
      root_module: { resources: resources.map(configurationOf) },
    },
  };
  const troubled = groups.filter((group) => group.troubled);
  const expected = troubled.map(({ name }) => `rule-declared-twice aws_security_group.${name}`);
  return { text: JSON.stringify(plan), existing, expected };
}
