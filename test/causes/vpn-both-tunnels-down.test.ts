import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { call, findingOf } from '../support/story.ts';
import {
  account,
  connection,
  createVpn,
  down,
  first,
  hours,
  mixedUp,
  modify,
  second,
  up,
  update,
  vpnId,
} from '../support/vpn-stories.ts';

const options = { ike_versions: 'ikev2' };
const calls = [modify(first, options, { at: hours }), modify(second, options, { at: hours + 300 })];
const dropped = [down(first, hours + 5), down(second, hours + 305)];
const neverUp = [down(first), down(second)];
const modifiesFirst = (before?) => update([first, second], ['tunnel1_ike_versions'], before);

causeTable('vpn-both-tunnels-down', {
  raises: {
    'a plan changes a network CIDR': { changes: [update(undefined, ['local_ipv4_network_cidr'])], live: account() },
    'a plan changes the key storage, by the state alone': { changes: [update(undefined, ['preshared_key_storage'])] },
    'a plan changes both keys': {
      changes: [update(undefined, ['tunnel1_preshared_key', 'tunnel2_preshared_key'])],
      live: account(),
    },
    'both dropped at a modify': { calls, live: account(dropped) },
    'only the state shows that it was up': { calls, live: account(neverUp), state: [connection()] },
    'the gateway was changed': {
      calls: [call('modify-vpn', { resource: vpnId, at: hours })],
      live: account(dropped),
    },
    'the grace period is over': { calls, live: account(dropped), now: hours + 700 },
    'an audit finds down what the state has as up': { live: account(dropped), state: [connection()] },
    'a plan modifies the only tunnel that is up': {
      changes: [modifiesFirst()],
      live: account([up(first), down(second)]),
    },
    'only the plan knows the status': { changes: [modifiesFirst(connection([up(first), down(second)]))] },
  },
  lookAlikes: {
    'the tunnels are mixed up, and up': ['vpn-tunnels-swapped', { calls, live: account(), state: [mixedUp] }],
  },
  silent: {
    'a plan changes one key': { changes: [update(undefined, ['tunnel1_preshared_key'])], live: account() },
    'a plan moves a connection that is down already': {
      changes: [update(undefined, ['customer_gateway_id'])],
      live: account([down(first), down(second)]),
    },
    'one tunnel came back': { calls, live: account([up(first, hours + 90), dropped[1]]) },
    'the connection never came up': {
      calls: [createVpn(), ...calls],
      live: account(neverUp),
      state: [connection(neverUp)],
    },
    'an audit finds one that never came up': { live: account(neverUp), state: [connection(neverUp)] },
    'the far end failed a day later': {
      calls,
      live: account([down(first, 24 * hours), down(second, 24 * hours)]),
      state: [connection()],
    },
    'the grace period is running': { calls, live: account(dropped), now: hours + 400 },
    'EC2 is still modifying': { calls, live: account(dropped, { state: 'modifying' }), now: hours + 1200 },
    'the connection is deleted': { calls, live: account(dropped, { state: 'deleted' }) },
    'a plan modifies the tunnel that is down': { changes: [modifiesFirst()], live: account([down(first), up(second)]) },
    'a plan modifies one of two that are up': { changes: [modifiesFirst()], live: account() },
  },
});

it('offers to revert options, but not keys', async () => {
  const remediesOf = async (calls) =>
    (await findingOf('vpn-both-tunnels-down', { calls, live: account(dropped) })).remedies;
  expect(await remediesOf(calls)).toMatchObject([
    { kind: 'revert-tunnel', outsideAddresses: ['52.0.0.1', '34.0.0.1'] },
  ]);
  expect(await remediesOf([modify(first, {}, { key: second.key, at: hours })])).toEqual([]);
});
