import { field, text } from '../../input/fields.ts';
import { isTrue, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { PlainCall } from '../../model/call.ts';
import type { DeclaredTunnel } from '../../model/declaration.ts';
import type { LiveVpn, Needs } from '../../model/live.ts';
import { digestKey, type TunnelOptions, type TunnelStatus, tunnelOptionNames } from '../../model/tunnel.ts';
import type { ActionReader, Actions, Topic } from '../family.ts';
import { keyOf, leftOut, requestedTunnels, tunnelSettings } from './calls.ts';

const removal = (eventName: string, alreadyGone: string): ActionReader<PlainCall> => ({
  events: [eventName],
  read: () => ({}),
  describe: ({ resource }) => `delete ${resource}`,
  isNormal: ({ code }) => code === alreadyGone,
});

const actions: Actions<'delete-vpn' | 'create-vpn' | 'modify-vpn' | 'modify-tunnel'> = {
  'delete-vpn': removal('DeleteVpnConnection', 'InvalidVpnConnectionID.NotFound'),
  'create-vpn': {
    events: ['CreateVpnConnection'],
    read({ request, response }) {
      const ends = (name: string): string | undefined =>
        text(request, name) ?? text(field(response, 'vpnConnection'), name);
      return {
        customerGateway: ends('customerGatewayId'),
        gateway: ends('vpnGatewayId') ?? ends('transitGatewayId'),
        tunnels: requestedTunnels(request).map(tunnelSettings),
      };
    },
    describe: ({ customerGateway, gateway, error, resource }) =>
      `create a connection for ${customerGateway} and ${gateway}${error ? '' : ` as ${resource}`}`,
    isNormal: ({ code, message }) => code.endsWith('LimitExceeded') && message.includes('mutating'),
    isLacking: ({ customerGateway, resource, error }) =>
      !customerGateway ||
      (error ? error.code.endsWith('LimitExceeded') && error.message === leftOut : resource === customerGateway),
  },
  'modify-vpn': {
    events: ['ModifyVpnConnection', 'ModifyVpnConnectionOptions'],
    read: () => ({}),
    describe: ({ resource }) => `modify ${resource}`,
  },
  'modify-tunnel': {
    events: ['ModifyVpnTunnelOptions'],
    read({ request }) {
      const [tunnel] = requestedTunnels(request);
      const outsideAddress = text(request, 'VpnTunnelOutsideIpAddress');
      return { outsideAddress, setsKey: keyOf(tunnel) !== undefined, ...tunnelSettings(tunnel) };
    },
    describe({ outsideAddress, options, setsKey }) {
      const values = Object.entries(options).map(([name, value]) => `${name} = ${value}`);
      return `modify tunnel ${outsideAddress}: ${[...values, ...(setsKey ? ['a new key'] : [])].join(', ') || 'no option'}`;
    },
    isLacking: ({ outsideAddress, options, setsKey }) =>
      !outsideAddress || (!setsKey && Object.keys(options).length === 0),
    keys: ({ outsideAddress = '' }) => [outsideAddress],
    neverAfter: ['modify-tunnel', 'create-vpn'],
  },
};

export const tunnels: Topic<LiveVpn> & { actions: typeof actions } = {
  kind: 'vpn',
  namedBy: { fields: ['vpnConnectionId', 'customerGatewayId'], id: /\bvpn-[0-9a-f]+\b/ },
  actions,
  types: {
    aws_vpn_connection: {
      kind: 'vpn',
      idAttribute: 'id',
      read: (values) => ({
        customerGateway: textOf(values.customer_gateway_id),
        gateway: textOf(values.vpn_gateway_id) ?? textOf(values.transit_gateway_id),
        tunnels: [tunnelOf(values, 'tunnel1'), tunnelOf(values, 'tunnel2')],
        telemetry: telemetryOf(values),
      }),
    },
  },
  liveIn: ({ vpns }) => vpns,
  reads: () => ({ vpns: true }),
};

export const customerGateways = {
  kind: 'customer-gateway',
  namedBy: { fields: ['customerGatewayId'], id: /\bcgw-[0-9a-f]+\b/ },
  actions: { 'delete-customer-gateway': removal('DeleteCustomerGateway', 'InvalidCustomerGatewayID.NotFound') },
  types: { aws_customer_gateway: { kind: 'customer-gateway', idAttribute: 'id', read: () => ({}) } },
  liveIn: (): undefined => undefined,
  reads: (): Needs => ({ vpns: true }),
} satisfies Topic;

/** The provider writes 0, false or [] for an option that EC2 leaves out. */
function optionOf(name: string, value: unknown): string | undefined {
  if (name === 'log_options') {
    const [log] = objectsOf(objectsOf(value)[0]?.cloudwatch_log_options);
    return isTrue(log?.log_enabled) ? textOf(log?.log_group_arn) : undefined;
  }
  if (Array.isArray(value)) return textsOf(value).sort().join() || undefined;
  const text = value === true ? 'true' : textOf(value);
  return text === '0' || text === 'false' ? undefined : text;
}

function tunnelOf(values: Values, prefix: 'tunnel1' | 'tunnel2'): DeclaredTunnel {
  const options = Object.keys(tunnelOptionNames).map((name) => [name, optionOf(name, values[`${prefix}_${name}`])]);
  return {
    outsideAddress: textOf(values[`${prefix}_address`]),
    insideAddress: textOf(values[`${prefix}_vgw_inside_address`]),
    key: digestKey(values[`${prefix}_preshared_key`]),
    options: Object.fromEntries(options.filter(([, value]) => value !== undefined)) as TunnelOptions,
  };
}

function telemetryOf(values: Values): TunnelStatus[] {
  return objectsOf(values.vgw_telemetry).map((status) => ({
    outsideAddress: textOf(status.outside_ip_address) ?? '',
    up: status.status === 'UP',
    changedAt: Date.parse(textOf(status.last_status_change) ?? '') || undefined,
  }));
}
