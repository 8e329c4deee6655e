import { lowerFirst } from 'es-toolkit';
import { canonicalCidr } from './permissions.ts';
import { Ec2Error } from './query.ts';

/** As it is described: without host bits, and with a NAT gateway in its own field whichever it was given in. */
function toRoute({ RouteTableId, ...params }) {
  const route = Object.entries<string>(params).map(([name, value]) => [
    value.startsWith('nat-') ? 'natGatewayId' : lowerFirst(name),
    name.endsWith('CidrBlock') ? canonicalCidr(value) : value,
  ]);
  return { ...Object.fromEntries(route), origin: 'CreateRoute' };
}

const destinationOf = (route): string =>
  route.destinationCidrBlock ?? route.destinationIpv6CidrBlock ?? route.destinationPrefixListId;
const targetOf = (route): string =>
  Object.entries<string>(route).find(([name]) => /^(?!destination).*Id$/.test(name))?.[1];

/** Route propagation, which moto lacks, and the routes and associations in which it differs from EC2. */
export function routeTables(moto) {
  const propagations = new Map<string, Set<string>>();
  const gatewaysOf = (table: string): string[] => [...(propagations.get(table) ?? [])];
  const tableOf = async (id) => (await moto('DescribeRouteTables', { 'RouteTableId.1': id })).routeTableSet[0];
  const routes = new Map<string, Map<string, object>>();
  const routesIn = (table: string) => routes.get(table) ?? routes.set(table, new Map()).get(table);
  const deleted = new Set<string>();
  const associations = new Map<string, { subnet: string; table: string }>();
  const tableOfSubnet = (id: string) => [...associations.values()].find(({ subnet }) => subnet === id)?.table;

  /** The request's route, and the one in its place. */
  async function slotOf(params) {
    const route = toRoute(params);
    const destination = destinationOf(route);
    const local = ((await tableOf(params.RouteTableId)).routeSet || []).find(
      (one) => destinationOf(one) === destination,
    );
    const all = routesIn(params.RouteTableId);
    return { route, destination, all, held: all.get(destination) ?? local, local };
  }

  function associationOf(id: string) {
    if (associations.has(id)) return associations.get(id);
    throw new Ec2Error('InvalidAssociationID.NotFound', `The association ID '${id}' does not exist`);
  }

  const actions = {
    async CreateRoute(params) {
      const { route, destination, all, held } = await slotOf(params);
      if (held && targetOf(held) !== targetOf(route))
        throw new Ec2Error('RouteAlreadyExists', `The route identified by ${destination} already exists.`);
      all.set(destination, route);
      return { return: true };
    },

    async ReplaceRoute(params) {
      const { route, destination, all, held } = await slotOf(params);
      const message = `There is no route defined for '${destination}' in the route table. Use CreateRoute instead.`;
      if (!held) throw new Ec2Error('InvalidParameterValue', message);
      all.set(destination, route);
      return { return: true };
    },

    async DeleteRoute(params) {
      const { destination, all, local } = await slotOf(params);
      const place = `${destination} in route table ${params.RouteTableId}`;
      if (local) throw new Ec2Error('InvalidParameterValue', `cannot remove local route ${place}`);
      if (!all.delete(destination))
        throw new Ec2Error('InvalidRoute.NotFound', `no route with destination-cidr-block ${place}`);
      return { return: true };
    },

    DeleteNatGateway({ NatGatewayId }, forward) {
      deleted.add(NatGatewayId);
      return forward();
    },

    async AssociateRouteTable({ RouteTableId: table, SubnetId: subnet }, forward) {
      const message = `the specified association for route table ${table} conflicts with an existing association`;
      if ((tableOfSubnet(subnet) ?? table) !== table) throw new Ec2Error('Resource.AlreadyAssociated', message);
      const result = await forward();
      associations.set(result.associationId, { subnet, table });
      return result;
    },

    async ReplaceRouteTableAssociation({ AssociationId, RouteTableId: table }, forward) {
      const { subnet } = associationOf(AssociationId);
      const result = await forward();
      associations.delete(AssociationId);
      associations.set(result.newAssociationId, { subnet, table });
      return result;
    },

    DisassociateRouteTable({ AssociationId }, forward) {
      associationOf(AssociationId);
      associations.delete(AssociationId);
      return forward();
    },

    async EnableVgwRoutePropagation({ RouteTableId, GatewayId }) {
      const table = await tableOf(RouteTableId);
      const [gateway] = (await moto('DescribeVpnGateways', { 'VpnGatewayId.1': GatewayId })).vpnGatewaySet;
      if (!(gateway?.attachments || []).some(({ vpcId, state }) => vpcId === table.vpcId && state === 'attached'))
        throw new Ec2Error('Gateway.NotAttached', `resource ${GatewayId} is not attached to network ${table.vpcId}`);
      propagations.set(RouteTableId, new Set([...gatewaysOf(RouteTableId), GatewayId]));
      return { return: true };
    },

    async DisableVgwRoutePropagation({ RouteTableId, GatewayId }) {
      await tableOf(RouteTableId);
      propagations.get(RouteTableId)?.delete(GatewayId);
      return { return: true };
    },

    async DescribeRouteTables(_params, forward) {
      const routeTableSet = ((await forward()).routeTableSet || []).map((table) => ({
        ...table,
        routeSet: [
          ...(table.routeSet || []),
          ...[...routesIn(table.routeTableId).values()].map((route) => ({
            ...route,
            state: deleted.has(targetOf(route)) ? 'blackhole' : 'active',
          })),
        ],
        propagatingVgwSet: gatewaysOf(table.routeTableId).map((gatewayId) => ({ gatewayId })),
      }));
      return { routeTableSet };
    },
  };

  /** Sorted, as in `0.0.0.0/0 igw-0a1`. */
  const routesOf = (table: string): string[] =>
    [...routesIn(table)].map(([destination, route]) => `${destination} ${targetOf(route)}`).sort();

  return { actions, gatewaysOf, routesOf, tableOfSubnet };
}
