import { resourceTypes } from '../../families/index.ts';
import { objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Scope } from '../../model/call.ts';
import type { Declaration, Owner } from '../../model/declaration.ts';
import { legacyRuleType } from '../../model/rule.ts';
import { type Toolchain, versionBefore } from '../../model/toolchain.ts';
import { sensitiveIn } from './sensitive.ts';

export type Instance = Omit<Owner, 'resource'>;

export const groupAttributes = ['vpc_security_group_ids', 'security_groups', 'security_group_ids'];
export const networkBlocks = ['vpc_config', 'network_configuration', 'vpc_options'];

/** Any other resource is a workload if it is put in groups. */
function workloadOf(instance: Instance, values: Values): Declaration | undefined {
  const places = [values, ...networkBlocks.flatMap((name) => objectsOf(values[name]))];
  const groups = [...new Set(places.flatMap((place) => groupAttributes.flatMap((name) => textsOf(place[name]))))];
  const isWorkload = groups.length > 0 || instance.type === 'aws_instance';
  return isWorkload
    ? { ...instance, kind: 'workload', resource: textOf(values.id) ?? instance.address, groups }
    : undefined;
}

/** The one mapping from attributes to the model, for states and plans alike. Keys stop here. */
export function toDeclaration(instance: Instance, values: Values, marks?: unknown): Declaration | undefined {
  const reader = resourceTypes.get(instance.type);
  if (!reader) return instance.type.startsWith('aws_') ? workloadOf(instance, values) : undefined;
  const resource = textOf(values[reader.idAttribute]);
  const details = resource && reader.read(values, resource);
  if (!details) return undefined;
  const sensitive = sensitiveIn(values, marks);
  return Object.assign(
    details,
    instance,
    { kind: reader.kind, resource },
    sensitive[0] && { sensitive },
  ) as Declaration;
}

export function scopeOfArn(arn: unknown): Scope | undefined {
  const [, , , region, account] = textOf(arn)?.split(':') ?? [];
  return account ? { account, region: region || undefined } : undefined;
}

const holderTypes = ['aws_security_group', 'aws_vpn_connection', 'aws_route_table', 'aws_network_acl'];

/** No state or plan names the provider's version, but each holds every attribute that the provider has. */
const arrivals = [
  { type: 'aws_vpn_connection', attribute: 'tunnel1_ike_versions', version: '3.22.0' },
  ...holderTypes.map((type) => ({ type, attribute: 'tags_all', version: '3.38.0' })),
  { type: legacyRuleType, attribute: 'security_group_rule_id', version: '4.40.0' },
  ...[...holderTypes, legacyRuleType, 'aws_route', 'aws_network_acl_rule'].map((type) => ({
    type,
    attribute: 'region',
    version: '6.0.0',
  })),
];

/** Narrows `toolchain` by what one resource shows. */
export function dateBy(toolchain: Toolchain, provider: string | undefined, type: string, ...sides: Values[]): void {
  if (provider?.includes('registry.opentofu.org')) toolchain.flavour = 'opentofu';
  else toolchain.flavour ??= 'terraform';
  for (const arrival of arrivals.filter((arrival) => arrival.type === type)) {
    const { attribute, version } = arrival;
    if (sides.some((values) => attribute in values)) {
      if (versionBefore(toolchain.providerFrom, version) !== false) toolchain.providerFrom = version;
    } else if (!versionBefore(toolchain.providerBelow, version)) toolchain.providerBelow = version;
  }
}
