import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { findingOf } from '../support/story.ts';
import { account, connection, first, second, withKey } from '../support/vpn-stories.ts';

const keyless = connection([first, second].map((tunnel) => withKey(tunnel, undefined)));

it.each([
  ['the state holds the keys', { live: account(), state: [connection()] }, 'in clear in main.tfstate'],
  ['the tunnels share a key', { live: account([first, withKey(second, first.key)]) }, 'the same pre-shared key'],
])('vpn-key-in-state is noted when %s', async (_, story, words) => {
  expect(await findingOf('vpn-key-in-state', story)).toMatchObject({
    severity: 'info',
    summary: expect.stringContaining(words),
  });
});

it.each([
  ['the keys are in Secrets Manager', { live: account(keyless.tunnels), state: [keyless] }],
  ['no state is known', { live: account() }],
  ['the connection is deleted', { live: account(undefined, { state: 'deleted' }), state: [connection()] }],
])('vpn-key-in-state is silent when %s', async (_, story) => {
  expect(await findingOf('vpn-key-in-state', story)).toBeUndefined();
});

causeTable('vpn-key-in-state', {
  raises: {},
  silent: { 'it only notes that the state holds the keys': { live: account(), state: [connection()] } },
});

it('does not send the user to tfmedic fix, which sees only what a plan raises', async () => {
  const { fix } = await findingOf('vpn-key-in-state', { live: account(), state: [connection()] });
  const words = fix.map(({ text }) => text).join(' ');
  expect(words).toContain('is not proved');
  expect(words).not.toContain('tfmedic fix');
});
