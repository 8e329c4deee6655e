import { chunk } from 'es-toolkit';
import type { Group } from './estate.ts';
import { resourcesOf } from './resources.ts';

const providerData = btoa('{"e2bfb730-ecaa-11e6-8f88-34363bc7c4c0":{"create":300000000000},"schema_version":"2"}');
const schemaVersions: Record<string, number> = { aws_security_group: 1, aws_security_group_rule: 2 };

export function stateOf(groups: Group[]): string {
  const resources = groups.flatMap(resourcesOf).map(({ type, name, group, instances }) => ({
    mode: 'managed',
    type,
    name,
    provider: 'provider["registry.terraform.io/hashicorp/aws"]',
    instances: instances.map(({ key, attributes }) => ({
      index_key: key,
      schema_version: schemaVersions[type] ?? 0,
      attributes,
      sensitive_attributes: [],
      private: key ? undefined : providerData,
      dependencies: name === group.name ? undefined : [`aws_security_group.${group.name}`],
    })),
  }));
  const state = { version: 4, terraform_version: '1.15.5', serial: 7, lineage: groups[0]?.vpc, outputs: {}, resources };
  return JSON.stringify(state, null, 2);
}

/** The text of one state for each VPC, by file name, laid out as Terraform writes it. */
export function statesOf(groups: Group[]): Map<string, string> {
  return new Map(chunk(groups, 50).map((stack, index) => [`stack-${index}.tfstate`, stateOf(stack)]));
}
