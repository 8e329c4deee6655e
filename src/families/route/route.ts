import type { Route as Described } from '@aws-sdk/client-ec2';
import { camelCase, upperFirst } from 'es-toolkit';
import { text } from '../../input/fields.ts';
import { textOf, type Values } from '../../input/values.ts';
import { canonicalCidr } from '../../model/cidr.ts';
import { inSlot, type Route } from '../../model/network.ts';

/** Each argument for a target, with what its ids begin with and the resource type that gives them. */
const targets: Record<string, [prefix: string, type: string]> = {
  nat_gateway_id: ['nat-', 'aws_nat_gateway'],
  transit_gateway_id: ['tgw-', 'aws_ec2_transit_gateway'],
  vpc_peering_connection_id: ['pcx-', 'aws_vpc_peering_connection(_accepter)?'],
  egress_only_gateway_id: ['eigw-', 'aws_egress_only_internet_gateway'],
  carrier_gateway_id: ['cagw-', 'aws_ec2_carrier_gateway'],
  local_gateway_id: ['lgw-', 'aws_ec2_local_gateway'],
  vpc_endpoint_id: ['vpce-', 'aws_vpc_endpoint'],
  core_network_arn: ['arn:', 'aws_networkmanager_core_network'],
  gateway_id: ['(igw|vgw)-', 'aws_(internet|vpn)_gateway'],
  // EC2 gives both for a route to an instance, so the interface comes first.
  network_interface_id: ['eni-', 'aws_network_interface'],
  instance_id: ['i-', 'aws_instance'],
};

export const targetArguments = Object.keys(targets);
export const targetTypes = new RegExp(
  `^(${Object.values(targets)
    .map(([, type]) => type)
    .join('|')})$`,
);

const patterns = Object.entries(targets).map(
  ([argument, [prefix, type]]) => [argument, new RegExp(`^${prefix}|(^|\\.)${type}\\.`)] as const,
);

/** The argument that EC2 reports a target under. In a plan, a target may be the address of its resource. */
export const argumentFor = (target = ''): string | undefined =>
  patterns.find(([, pattern]) => pattern.test(target))?.[0];

/** The arguments of `aws_route` for a destination. An inline block has the first two without `destination_`. */
export const destinationArguments = [
  'destination_cidr_block',
  'destination_ipv6_cidr_block',
  'destination_prefix_list_id',
];

export function destinationArgument({ destination }: Route): string {
  const isList = !destination.includes('/');
  return destinationArguments[isList ? 2 : Number(destination.includes(':'))] ?? '';
}

export const inlineName = (argument: string): string => argument.replace(/^destination_(?!prefix)/, '');

/** `argument` is the one that the target was given under. */
export function toRoute(table: string, written: string, target?: string, argument?: string): Route {
  const destination = canonicalCidr(written);
  const isMisplaced = argument !== undefined && argument !== (argumentFor(target) ?? argument);
  // The VPC's own route, and those of its gateway endpoints and of VPC Lattice.
  const isFixed =
    /^(local|VpcLattice)$/.test(target ?? '') || (destination.startsWith('pl-') && target?.startsWith('vpce-'));
  return {
    ...inSlot(table, destination, target),
    destination,
    ...(isFixed && { origin: 'fixed' }),
    ...((isMisplaced || destination !== written) && {
      written: { destination: written, argument: isMisplaced ? argument : undefined },
    }),
  };
}

/** A route from wherever `valueAt` finds each argument. */
function routeFrom(table: string, valueAt: (argument: string) => string | undefined): Route | undefined {
  const destination = destinationArguments.map(valueAt).find(Boolean);
  const argument = targetArguments.find(valueAt);
  return destination ? toRoute(table, destination, argument && valueAt(argument), argument) : undefined;
}

/** Of an `aws_route`, or of an inline block. */
export function declaredRoute(values: Values, table: string): Route[] {
  const route = routeFrom(table, (argument) => textOf(values[argument]) ?? textOf(values[inlineName(argument)]));
  return route ? [route] : [];
}

const apiName = (argument: string): string =>
  camelCase(argument).replace('egressOnly', 'egressOnlyInternet').replace(/ipv6/i, 'Ipv6');

export function requestedRoute(request: unknown, table: string): Route {
  const toLocal = text(request, 'localTarget') === 'true' ? 'local' : undefined;
  const valueAt = (argument: string): string | undefined =>
    text(request, apiName(argument)) ?? (argument === 'gateway_id' ? toLocal : undefined);
  return routeFrom(table, valueAt) ?? toRoute(table, '');
}

/** A propagated route may share a static one's destination, and is nobody's to declare. */
export function liveRoute(described: Described, table: string): Route[] {
  const { Origin, State } = described;
  const valueAt = (argument: string) => textOf(Reflect.get(described, liveNames.get(argument) ?? ''));
  const route = (Origin ?? 'CreateRoute').startsWith('CreateRoute') ? routeFrom(table, valueAt) : undefined;
  if (!route) return [];
  const origin = Origin === 'CreateRouteTable' ? 'fixed' : route.origin;
  return [{ ...route, origin, written: undefined, isBlackhole: State === 'blackhole' || undefined }];
}

const liveNames = new Map(
  [...destinationArguments, ...targetArguments].map((argument) => [argument, upperFirst(apiName(argument))]),
);

export const describeRoute = ({ destination, value }: Route): string =>
  value ? `the route ${destination} via ${value}` : `the route ${destination}`;
