import { blockRules, singleRule } from '../../families/rule/claims.ts';
import { telemetryOf, tunnelOf } from '../../families/tunnel/claims.ts';
import { listOf, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { Declaration, Owner } from '../../model/declaration.ts';
import { type Direction, directions, legacyRuleType } from '../../model/rule.ts';
import { type Toolchain, versionBefore } from '../../model/toolchain.ts';

export type Instance = Omit<Owner, 'resource'>;

/** The types that tfmedic knows, each with the attribute that holds the id of what it declares or adds to. */
export const resourceTypes = new Map<string, { kind: Declaration['kind']; idAttribute: string }>([
  [legacyRuleType, { kind: 'rules', idAttribute: 'security_group_id' }],
  ['aws_vpc_security_group_ingress_rule', { kind: 'rules', idAttribute: 'security_group_id' }],
  ['aws_vpc_security_group_egress_rule', { kind: 'rules', idAttribute: 'security_group_id' }],
  ['aws_vpc_security_group_rules_exclusive', { kind: 'exclusive', idAttribute: 'security_group_id' }],
  ['aws_security_group', { kind: 'group', idAttribute: 'id' }],
  ['aws_default_security_group', { kind: 'group', idAttribute: 'id' }],
  ['aws_vpn_connection', { kind: 'vpn', idAttribute: 'id' }],
  ['aws_customer_gateway', { kind: 'customer-gateway', idAttribute: 'id' }],
  ['aws_route_table', { kind: 'table', idAttribute: 'id' }],
  ['aws_default_route_table', { kind: 'table', idAttribute: 'default_route_table_id' }],
  ['aws_vpn_gateway_route_propagation', { kind: 'propagation', idAttribute: 'route_table_id' }],
]);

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
export function toDeclaration(instance: Instance, values: Values): Declaration | undefined {
  const { type } = instance;
  const known = resourceTypes.get(type);
  if (!known) return type.startsWith('aws_') ? workloadOf(instance, values) : undefined;
  const resource = textOf(values[known.idAttribute]);
  if (!resource) return undefined;

  switch (known.kind) {
    case 'rules': {
      const direction: Direction = values.type === 'egress' || type.includes('egress') ? 'egress' : 'ingress';
      const rules =
        type === legacyRuleType ? blockRules(values, resource, direction) : [singleRule(values, resource, direction)];
      return { kind: 'rules', resource, id: textOf(values.id), rules, ...instance };
    }
    case 'group':
      return {
        ...instance,
        kind: 'group',
        resource,
        name: textOf(values.name),
        description: textOf(values.description),
        vpc: textOf(values.vpc_id),
        rules: directions.flatMap((direction) =>
          objectsOf(values[direction]).flatMap((block) => blockRules(block, resource, direction)),
        ),
        inline: [],
      };
    case 'exclusive':
      return {
        ...instance,
        kind: 'exclusive',
        resource,
        ruleIds: textsOf([...listOf(values.ingress_rule_ids), ...listOf(values.egress_rule_ids)]),
      };
    case 'vpn':
      return {
        ...instance,
        kind: 'vpn',
        resource,
        customerGateway: textOf(values.customer_gateway_id),
        gateway: textOf(values.vpn_gateway_id) ?? textOf(values.transit_gateway_id),
        tunnels: [tunnelOf(values, 'tunnel1'), tunnelOf(values, 'tunnel2')],
        telemetry: telemetryOf(values),
      };
    case 'table':
      return {
        ...instance,
        kind: 'table',
        resource,
        vpc: textOf(values.vpc_id),
        propagatingGateways: textsOf(values.propagating_vgws),
        inline: false,
      };
    case 'propagation': {
      const gateway = textOf(values.vpn_gateway_id);
      return gateway ? { ...instance, kind: 'propagation', resource, gateway } : undefined;
    }
    default:
      return { ...instance, kind: 'customer-gateway', resource };
  }
}

/** No state or plan names the provider's version, but each holds every attribute that the provider has. */
const arrivals = [
  { type: 'aws_vpn_connection', attribute: 'tunnel1_ike_versions', version: '3.22.0' },
  { type: 'aws_security_group', attribute: 'tags_all', version: '3.38.0' },
  { type: 'aws_vpn_connection', attribute: 'tags_all', version: '3.38.0' },
  { type: legacyRuleType, attribute: 'security_group_rule_id', version: '4.40.0' },
  ...['aws_security_group', 'aws_vpn_connection', legacyRuleType].map((type) => ({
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
