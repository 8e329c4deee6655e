import { toPropagation } from '../../src/families/propagation/index.ts';
import { call, declared, stateInfo, terraform } from './story.ts';

const tableId = 'rtb-0a1';
export const gateway = 'vgw-01';

const entriesOf = (gateways) => gateways.map((one) => toPropagation(tableId, one));
export const inline = ['propagating_vgws'];

export const table = (gateways = [], more = {}) =>
  declared('table', 'aws_route_table.private', {
    resource: tableId,
    entries: entriesOf(gateways),
    inline: [],
    ...more,
  });

export const defaultTable = (gateways = []) =>
  table(gateways, { address: 'aws_default_route_table.main', type: 'aws_default_route_table', inline });

export const propagationOf = (from) =>
  declared('propagation', 'aws_vpn_gateway_route_propagation.private', {
    resource: tableId,
    entries: entriesOf([from]),
    state: stateInfo('vpn.tfstate'),
  });
export const propagation = propagationOf(gateway);

export const liveTable = (...propagatingGateways) => ({
  tables: [{ id: tableId, vpc: 'vpc-1', main: false, tags: {}, propagatingGateways }],
});

export const enable = (at, more = {}) =>
  call('enable-propagation', { resource: tableId, gateway, at, by: terraform('ci-vpn'), ...more });

export const disable = (at, more = {}) =>
  call('disable-propagation', { resource: tableId, gateway, at, by: terraform('ci-network'), ...more });
