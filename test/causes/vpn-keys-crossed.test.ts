import { digestKey } from '../../src/model/tunnel.ts';
import { causeTable } from '../support/cause-table.ts';
import {
  account,
  createVpn,
  down,
  first,
  hours,
  mixedUp,
  modify,
  second,
  up,
  update,
  withKey,
  withOptions,
} from '../support/vpn-stories.ts';

const created = createVpn({ tunnels: [first, second] });
const setKeys = (one, other, at = hours) => [
  modify(first, {}, { key: one, at }),
  modify(second, {}, { key: other, at: at + 10 }),
];
const crossing = setKeys(second.key, first.key);
const planKeys = (one, other, before?) =>
  update([withKey(first, one), withKey(second, other)], ['tunnel1_preshared_key', 'tunnel2_preshared_key'], before);
const [third, fourth] = ['third_key', 'fourth_key'].map(digestKey);

causeTable('vpn-keys-crossed', {
  raises: {
    'a plan exchanges the keys': { changes: [planKeys(second.key, first.key)], live: account() },
    'a plan exchanges the inside CIDRs': {
      changes: [
        update(
          [withOptions(first, second.options), withOptions(second, first.options)],
          ['tunnel1_inside_cidr', 'tunnel2_inside_cidr'],
        ),
      ],
    },
    'an apply exchanged the keys of the create': { calls: [created, ...crossing] },
    'an apply exchanged the keys of an earlier rotation': {
      calls: [...setKeys(first.key, second.key, 0), ...crossing],
    },
  },
  lookAlikes: {
    'a plan rotates both keys': ['vpn-both-tunnels-down', { changes: [planKeys(third, fourth)], live: account() }],
    'the account shows the outage too': [
      ['vpn-both-tunnels-down', 'vpn-keys-crossed'],
      { calls: [created, ...crossing], live: account([down(first, hours), down(second, hours + 10)]) },
    ],
    'the arguments of a mixed state were swapped without the import': [
      ['vpn-keys-crossed', 'vpn-tunnels-swapped'],
      { changes: [planKeys(second.key, first.key, mixedUp)] },
    ],
  },
  silent: {
    'an apply rotated both keys': { calls: [created, ...setKeys(third, fourth)] },
    'a rotation was rolled back': {
      calls: [created, ...setKeys(third, fourth), ...setKeys(first.key, second.key, 2 * hours)],
    },
    'the keys were exchanged back': { calls: [created, ...crossing, ...setKeys(first.key, second.key, 2 * hours)] },
    'the far end was changed to match': {
      calls: [created, ...crossing],
      live: account([up(first, 2 * hours), up(second, 2 * hours)]),
    },
    'CloudTrail masks the keys': { calls: [createVpn(), ...setKeys(undefined, undefined)] },
  },
});
