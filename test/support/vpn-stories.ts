import { digestKey } from '../../src/model/tunnel.ts';
import { call, change, declared, start, stateInfo } from './story.ts';

export const vpnId = 'vpn-0a1';
export const hours = 3600;
export const oldProvider = { version: '0.12.31', providerBelow: '3.22.0' };
export const oldPlan = { state: stateInfo('plan', oldProvider) };
const gateways = { customerGateway: 'cgw-01', gateway: 'vgw-01' };

const tunnel = (outsideAddress, network, key) => ({
  outsideAddress,
  insideAddress: `169.254.${network}.1`,
  options: { inside_cidr: `169.254.${network}.0/30` },
  key: digestKey(key),
});

/** The first tunnel has the higher address, which is the order that old providers get wrong. */
export const first = tunnel('52.0.0.1', 10, 'first_key');
export const second = tunnel('34.0.0.1', 11, 'second_key');

export const withOptions = (tunnel, options) => ({ ...tunnel, options: { ...tunnel.options, ...options } });
export const withKey = (tunnel, key) => ({ ...tunnel, key });

const status =
  (up) =>
  (tunnel, since = 0) => ({
    ...tunnel,
    status: { outsideAddress: tunnel.outsideAddress, up, changedAt: start + since * 1000 },
  });
export const up = status(true);
export const down = status(false);

export const liveVpn = (tunnels = [up(first), up(second)], more = {}) => ({
  id: vpnId,
  state: 'available',
  tags: {},
  tunnels,
  ...gateways,
  ...more,
});
export const account = (tunnels?, more?) => ({ vpns: [liveVpn(tunnels, more)] });

/** The connection in a state. Its telemetry is the status of the tunnels that have one. */
export const connection = (tunnels = [up(first), up(second)], more = {}) =>
  declared('vpn', 'aws_vpn_connection.office', {
    resource: vpnId,
    tunnels,
    telemetry: tunnels.flatMap(({ status }) => status ?? []),
    ...gateways,
    ...more,
  });

/** Addresses and keys in one order, and options in the other. */
export const mixedUp = connection([
  { ...up(first), options: second.options },
  { ...up(second), options: first.options },
]);

export const createVpn = (more = {}) => call('create-vpn', { resource: vpnId, tunnels: [], ...gateways, ...more });
export const deleteVpn = (more = {}) => call('delete-vpn', { resource: vpnId, ...more });

export const modify = ({ outsideAddress }, options, more = {}) =>
  call('modify-tunnel', { resource: vpnId, outsideAddress, options, setsKey: 'key' in more, ...more });

export const update = (tunnels, changed, before = connection()) =>
  change(before, connection(tunnels), { action: 'update', changed });

/** The connection that a plan has yet to create. */
export const successor = (tunnels = [{ options: {} }, { options: {} }], more = {}) =>
  connection(tunnels, { resource: 'aws_vpn_connection.office', ...more });
