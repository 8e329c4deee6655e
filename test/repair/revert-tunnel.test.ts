import { expect, test } from 'vitest';
import { day, minute } from '../../src/model/time.ts';
import { roundOf } from '../../src/repair/duties.ts';
import { seeThrough } from '../../src/repair/resume.ts';
import { createWorld, findingWith, pass, useStoryClock } from './world.ts';

useStoryClock();

const resource = { id: 'vpn-1', kind: 'vpn' };
const addresses = ['203.0.113.1', '203.0.113.2'];
const findingIn = ({ calls }, outsideAddresses = addresses) =>
  findingWith('vpn-both-tunnels-down', { kind: 'revert-tunnel', call: calls[0].id, outsideAddresses }, { resource });

async function look(world) {
  for (const duty of await roundOf(world.context('guard'), async () => [])) await duty();
}

function settle(world, ...ups) {
  world.vpn.state = 'available';
  for (const [index, up] of ups.entries()) world.vpn.tunnels[index].status = { up };
}

async function changed(
  ups,
  { seen = true, options = { ike_versions: 'ikev1', dpd_timeout_action: 'none' }, setsKey = false } = {},
) {
  const world = createWorld();
  world.vpn = {
    id: 'vpn-1',
    state: 'available',
    tunnels: addresses.map((outsideAddress) => ({ outsideAddress, options: { ike_versions: 'ikev2' } })),
  };
  if (seen) await look(world);
  for (const tunnel of world.vpn.tunnels) {
    world.records('modify-tunnel', { resource: 'vpn-1', outsideAddress: tunnel.outsideAddress, options, setsKey });
    Object.assign(tunnel.options, options);
    pass(5 * minute);
    await look(world);
  }
  settle(world, ...ups);
  return world;
}

test('the guard never reverts a tunnel by itself', async () => {
  const world = await changed([false, false]);
  expect(await world.repair(findingIn(world), 'guard')).toMatchObject([
    { outcome: 'proposed', text: expect.stringContaining('ike_versions = ikev2 on 203.0.113.1') },
  ]);
  expect(world.writes).toEqual([]);
});

test('the tunnel that is down goes first, and the other waits until it is up', async () => {
  const world = await changed([true, false]);
  expect(await world.repair(findingIn(world), 'bold')).toMatchObject([
    { outcome: 'paused', text: expect.stringContaining('modifying') },
  ]);
  expect(world.writes).toMatchObject([
    { outsideAddress: addresses[1], to: { ike_versions: 'ikev2', dpd_timeout_action: 'clear' } },
  ]);

  settle(world, true, false);
  expect(await world.resume('guard', resource)).toMatchObject([
    { outcome: 'paused', text: expect.stringContaining('only tunnel') },
  ]);
  settle(world, true, true);
  expect(await world.resume('guard', resource)).toMatchObject([{ outcome: 'done' }]);
  expect(world.vpn.tunnels.map(({ options }) => options.ike_versions)).toEqual(['ikev2', 'ikev2']);

  settle(world, true, true);
  await world.undo('bold');
  settle(world, true, true);
  expect(await world.resume('person', resource)).toMatchObject([{ outcome: 'undone' }]);
  expect(world.vpn.tunnels.map(({ options }) => options.ike_versions)).toEqual(['ikev1', 'ikev1']);
});

test('with both tunnels down, a person waits out the first change and makes the second', async () => {
  const world = await changed([false, false]);
  const [paused] = await world.repair(findingIn(world), 'bold');
  const wait = async () => settle(world, false, false);
  expect(await seeThrough(paused, { ...world.context('person'), wait })).toMatchObject([{ outcome: 'done' }]);
  expect(world.writes).toHaveLength(2);
});

test('a revert that cannot go on for a day stops where it is', async () => {
  const world = await changed([true, false]);
  await world.repair(findingIn(world), 'bold');
  settle(world, true, false);
  pass(day + minute);
  expect(await world.resume('guard', resource)).toMatchObject([{ outcome: 'stopped' }]);
  expect(world.writes).toHaveLength(1);
});

test.each([
  ['it is the only tunnel that is up', {}, /only tunnel/],
  ['the guard never saw the old options', { seen: false }, /has not seen/],
  ['only a key changed', { options: {}, setsKey: true }, /keeps no keys/],
])('a revert is refused when %s', async (_, story, reason) => {
  const world = await changed([true, false], story);
  expect(await world.repair(findingIn(world, [addresses[0]]))).toMatchObject([
    { outcome: 'refused', text: expect.stringMatching(reason) },
  ]);
});
