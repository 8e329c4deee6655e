import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { call, change, declared, findingOf } from '../support/story.ts';
import { account, connection, successor } from '../support/vpn-stories.ts';

const address = 'aws_customer_gateway.office';
const gateway = declared('customer-gateway', address, { resource: 'cgw-01' });
const refused = (error = 'IncorrectState') => [call('delete-customer-gateway', { resource: 'cgw-01', error })];
const replaced = (more = {}) =>
  change(gateway, { ...gateway, resource: address }, { forcedBy: ['ip_address'], ...more });
const moved = change(connection(), connection(undefined, { customerGateway: address }), { action: 'update' });

causeTable('customer-gateway-in-use', {
  raises: {
    'the delete is refused': { calls: refused(), live: account(), state: [gateway, connection()] },
    'only the call is known': { calls: refused() },
    'a plan updates the connection after the delete': { changes: [replaced(), moved] },
    'the connection is not in the plan': { changes: [replaced({ createFirst: true })], live: account() },
    'only another state knows the connection': { changes: [change(gateway, undefined)], state: [connection()] },
  },
  lookAlikes: {
    'the connection is replaced too': [
      'vpn-replaced',
      {
        changes: [replaced(), change(connection(), successor(undefined, { customerGateway: address }))],
        live: account(),
      },
    ],
    'the delete is denied': ['permission-denied', { calls: refused('UnauthorizedOperation'), live: account() }],
  },
  silent: {
    'the connection has moved since': { calls: refused(), live: account(undefined, { customerGateway: 'cgw-02' }) },
    'the new gateway is made first': { changes: [replaced({ createFirst: true }), moved], live: account() },
    'both are destroyed': { changes: [change(gateway, undefined), change(connection(), undefined)], live: account() },
  },
});

it('names the attribute and both resources', async () => {
  const { summary, addresses } = await findingOf('customer-gateway-in-use', { changes: [replaced(), moved] });
  expect(summary).toContain('ip_address');
  expect(addresses).toEqual([address, 'aws_vpn_connection.office']);
});
