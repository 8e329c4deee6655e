import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { alice, change, findingOf } from '../support/story.ts';
import {
  account,
  connection,
  createVpn,
  deleteVpn,
  down,
  first,
  hours,
  liveVpn,
  modify,
  second,
  successor,
  up,
  vpnId,
  withOptions,
} from '../support/vpn-stories.ts';

const old = { resource: 'vpn-0ff' };
const removal = [createVpn({ ...old, tunnels: [first, second] }), deleteVpn({ ...old, at: hours })];
const recreate = (more = {}) => createVpn({ at: hours + 10, tunnels: [first, second], ...more });
const renamed = successor(undefined, { address: 'aws_vpn_connection.hq', resource: 'aws_vpn_connection.hq' });
const rename = [change(connection(), undefined), change(undefined, renamed)];
const forced = change(connection(), successor(), { forcedBy: ['static_routes_only'] });

causeTable('vpn-replaced', {
  raises: {
    'it moves to another gateway': { calls: [...removal, recreate({ gateway: 'tgw-01' })] },
    'a plan moves it to another gateway': {
      changes: [change(connection(), successor(undefined, { gateway: 'tgw-01' }))],
    },
    'a connection for Cloud WAN is rebuilt': {
      calls: [createVpn({ ...old, gateway: undefined }), removal[1], recreate({ gateway: undefined })],
    },
    'a create follows a delete on the same gateways': { calls: [...removal, recreate()] },
    'only EC2 knows the old gateways': {
      calls: [removal[1], recreate()],
      live: { vpns: [liveVpn([], { id: old.resource, state: 'deleted' }), liveVpn([down(first), down(second)])] },
    },
    'the new connection is made first': { calls: [...removal, recreate({ at: hours - 300 })] },
    'a plan replaces it': { changes: [forced] },
    'a plan renames it without a moved block': { changes: rename },
  },
  lookAlikes: {
    'the tunnels went down in place': [
      'vpn-both-tunnels-down',
      { calls: [modify(first, {})], live: account([down(first), down(second)]) },
    ],
  },
  silent: {
    'it is deleted for good': { calls: removal },
    'a second connection ran beside it for a day': {
      calls: [removal[0], recreate(), deleteVpn({ ...old, at: 24 * hours })],
    },
    'a person made the new one': { calls: [...removal, recreate({ by: alice })] },
    'the new one is deleted too': { calls: [...removal, recreate(), deleteVpn({ at: 2 * hours })] },
    'the far end has followed': {
      calls: [...removal, recreate()],
      live: account([up(first, 3 * hours), down(second)]),
    },
    'a plan deletes it for good': { changes: [change(connection(), undefined)] },
  },
});

it('is about the new connection, and names the option that differs', async () => {
  const tunnels = [withOptions(first, { inside_cidr: '169.254.20.0/30' }), second];
  const { resource, why } = await findingOf('vpn-replaced', { calls: [...removal, recreate({ tunnels })] });
  expect(resource.id).toBe(vpnId);
  expect(why).toContain('tunnel1_inside_cidr');
});

it('has one id in the plan and after the apply', async () => {
  const planned = await findingOf('vpn-replaced', { changes: [forced] });
  expect(planned.why).toContain('static_routes_only');
  expect((await findingOf('vpn-replaced', { calls: [...removal, recreate()] })).id).toBe(planned.id);
});

it('offers a moved block for a rename', async () => {
  const { fix } = await findingOf('vpn-replaced', { changes: rename });
  expect(fix[0].code.text).toBe('moved {\n  from = aws_vpn_connection.office\n  to   = aws_vpn_connection.hq\n}');
});

it('is only possible where nothing gives the gateways of the deleted connection', async () => {
  expect((await findingOf('vpn-replaced', { calls: [removal[1], recreate()] })).confidence).toBe('possible');
});
