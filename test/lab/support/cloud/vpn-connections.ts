import { lowerFirst, mapKeys, mapValues } from 'es-toolkit';
import type { Clock } from './clock.ts';
import { Ec2Error, filtered, newId, requestedTags, toXml } from './query.ts';

/** A change takes minutes on AWS. Terraform waits in real time, so here it takes seconds. */
const changeTakes = 5000;

const renamed = {
  DPDTimeoutSeconds: 'dpdTimeoutSeconds',
  DPDTimeoutAction: 'dpdTimeoutAction',
  IKEVersion: 'ikeVersion',
};

/** A request's tunnel options in the names of the response, where a list's name ends in `Set`. */
function tunnelOptions(requested = {}) {
  const named = mapKeys(
    requested,
    (value, name) => (renamed[name] ?? lowerFirst(name)) + (Array.isArray(value) ? 'Set' : ''),
  );
  return mapValues(named, (value) => (Array.isArray(value) ? value.map(({ Value }) => ({ value: Value })) : value));
}

/** The device at the far end was set up once, for each outside address, and speaks only IKEv2. */
function farEndAccepts({ options, farEnd }): boolean {
  const speaksIkev2 = options.ikeVersionSet?.some(({ value }) => value === 'ikev2') ?? true;
  return (
    speaksIkev2 && options.preSharedKey === farEnd.preSharedKey && options.tunnelInsideCidr === farEnd.tunnelInsideCidr
  );
}

function gatewayConfiguration({ vpnConnectionId, tunnels }): string {
  const end = (outside, cidr, host, asn) => ({
    tunnel_outside_address: { ip_address: outside },
    tunnel_inside_address: {
      ip_address: cidr.replace(/(\d+)\/30$/, (_, last) => Number(last) + host),
      network_cidr: 30,
    },
    bgp: { asn, hold_time: 30 },
  });
  const ipsec_tunnel = tunnels.map(({ options }) => ({
    customer_gateway: end('198.51.100.7', options.tunnelInsideCidr, 2, 65000),
    vpn_gateway: end(options.outsideIpAddress, options.tunnelInsideCidr, 1, 64512),
    ike: { pre_shared_key: options.preSharedKey },
  }));
  return `<vpn_connection id="${vpnConnectionId}">${toXml({ ipsec_tunnel })}</vpn_connection>`;
}

/** VPN connections with tunnel options and telemetry, which moto lacks. */
export function vpnConnections(clock: Clock, moto) {
  const connections = [];
  /** AWS promises no order, and the provider's faults depend on it. A story sets these before it creates a VPN. */
  const order = { firstTunnelHasHigherAddress: false, optionsListedInReverse: false };

  function connectionOf(id) {
    const connection = connections.find(({ vpnConnectionId }) => vpnConnectionId === id);
    if (connection) return connection;
    throw new Ec2Error('InvalidVpnConnectionID.NotFound', `The vpnConnection ID '${id}' does not exist`);
  }

  const isChanging = ({ changedAt }) => clock.now() < changedAt + changeTakes;

  function telemetry(tunnel) {
    const isUp = farEndAccepts(tunnel) && !isChanging(tunnel);
    return {
      outsideIpAddress: tunnel.options.outsideIpAddress,
      status: isUp ? 'UP' : 'DOWN',
      lastStatusChange: new Date(isUp ? tunnel.changedAt + changeTakes : tunnel.downSince).toISOString(),
      statusMessage: '',
      acceptedRouteCount: isUp ? 1 : 0,
    };
  }

  function describe(connection) {
    const { tunnels, isDeleted, ...described } = connection;
    if (isDeleted) return { ...described, state: 'deleted' };
    const listed = tunnels.map(({ options }) => options);
    return {
      ...described,
      state: tunnels.some(isChanging) ? 'modifying' : 'available',
      customerGatewayConfiguration: tunnels.some(isChanging) ? undefined : gatewayConfiguration(connection),
      options: { ...described.options, tunnelOptionSet: order.optionsListedInReverse ? listed.toReversed() : listed },
      vgwTelemetry: tunnels.map(telemetry),
    };
  }

  function change(connection, tunnels, edit) {
    if (connection.tunnels.some(isChanging))
      throw new Ec2Error('IncorrectState', `The VPN connection ${connection.vpnConnectionId} is being modified`);
    for (const tunnel of tunnels) {
      if (farEndAccepts(tunnel)) tunnel.downSince = clock.now();
      tunnel.changedAt = clock.now();
    }
    edit();
    return { vpnConnection: describe(connection) };
  }

  const actions = {
    async CreateVpnConnection({ Options: { TunnelOptions = [], ...options } = {}, ...params }) {
      const { customerGatewaySet } = await moto('DescribeCustomerGateways');
      if (!(customerGatewaySet || []).some(({ customerGatewayId }) => customerGatewayId === params.CustomerGatewayId))
        throw new Ec2Error(
          'InvalidCustomerGatewayID.NotFound',
          `The customerGateway ID '${params.CustomerGatewayId}' does not exist`,
        );
      const serial = connections.length + 1;
      const addresses = [`34.30.40.${serial}`, `52.10.20.${serial}`];
      if (order.firstTunnelHasHigherAddress) addresses.reverse();
      const tunnels = addresses.map((outsideIpAddress, index) => {
        const options = {
          outsideIpAddress,
          tunnelInsideCidr: `169.254.${100 + serial}.${4 * index}/30`,
          preSharedKey: `canary_generated_${serial}_${index}`,
          ...tunnelOptions(TunnelOptions[index]),
        };
        return { options, farEnd: { ...options }, changedAt: clock.now() - changeTakes, downSince: clock.now() };
      });
      connections.push({
        vpnConnectionId: newId('vpn'),
        type: params.Type,
        category: 'VPN',
        customerGatewayId: params.CustomerGatewayId,
        vpnGatewayId: params.VpnGatewayId,
        options: {
          enableAcceleration: false,
          staticRoutesOnly: false,
          localIpv4NetworkCidr: '0.0.0.0/0',
          remoteIpv4NetworkCidr: '0.0.0.0/0',
          outsideIpAddressType: 'PublicIpv4',
          tunnelInsideIpVersion: 'ipv4',
          ...mapKeys(options, (_, name) => lowerFirst(name)),
        },
        routes: [],
        tagSet: requestedTags(params),
        tunnels,
      });
      return { vpnConnection: { ...describe(connections.at(-1)), state: 'pending' } };
    },

    ModifyVpnTunnelOptions({ VpnConnectionId, VpnTunnelOutsideIpAddress: address, TunnelOptions }) {
      const connection = connectionOf(VpnConnectionId);
      const tunnel = connection.tunnels.find(({ options }) => options.outsideIpAddress === address);
      if (!tunnel) throw new Ec2Error('InvalidParameterValue', `No tunnel has the outside address ${address}`);
      return change(connection, [tunnel], () => Object.assign(tunnel.options, tunnelOptions(TunnelOptions)));
    },

    ModifyVpnConnection({ VpnConnectionId, ...gateways }) {
      const connection = connectionOf(VpnConnectionId);
      const changed = mapKeys(gateways, (_, name) => lowerFirst(name));
      return change(connection, connection.tunnels, () => Object.assign(connection, changed));
    },

    ModifyVpnConnectionOptions({ VpnConnectionId, ...options }) {
      const connection = connectionOf(VpnConnectionId);
      const changed = mapKeys(options, (_, name) => lowerFirst(name));
      return change(connection, connection.tunnels, () => Object.assign(connection.options, changed));
    },

    DeleteVpnConnection({ VpnConnectionId }) {
      connectionOf(VpnConnectionId).isDeleted = true;
      return { return: true };
    },

    DeleteCustomerGateway({ CustomerGatewayId }, forward) {
      if (!connections.some((one) => one.customerGatewayId === CustomerGatewayId && !one.isDeleted)) return forward();
      throw new Ec2Error('IncorrectState', 'The customer gateway is in use.');
    },

    DescribeVpnConnections(params) {
      const named = (params.VpnConnectionId?.map(connectionOf) ?? connections).map(describe);
      const fields = {
        'vpn-connection-id': 'vpnConnectionId',
        'customer-gateway-id': 'customerGatewayId',
        'vpn-gateway-id': 'vpnGatewayId',
        state: 'state',
      };
      return { vpnConnectionSet: filtered(named, params, fields) };
    },
  };

  return {
    actions,
    order,
    connectionOf,
    statusOf: (id: string) => connectionOf(id).tunnels.map((one) => telemetry(one).status),
  };
}
