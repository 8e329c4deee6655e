import { expect, test } from 'vitest';
import { toPropagation } from '../../src/families/propagation/index.ts';
import { hour } from '../../src/model/time.ts';
import { declared, start, stateInfo, terraform } from '../support/story.ts';
import { createWorld, findingWith, pass, useStoryClock } from './world.ts';

useStoryClock();

const on = { resource: 'rtb-1', gateway: 'vgw-1' };
const findingIn = ({ calls }) =>
  findingWith(
    'propagation-two-owners',
    { kind: 're-enable', call: calls.at(-1).id, gateway: 'vgw-1' },
    { resource: { id: 'rtb-1', kind: 'table' } },
  );
const table = declared('table', 'aws_route_table.private', {
  ...on,
  entries: [],
  state: stateInfo('network'),
});
const propagation = (name, writtenAt) =>
  declared('propagation', 'aws_vpn_gateway_route_propagation.vpn', {
    ...on,
    entries: [toPropagation(on.resource, on.gateway)],
    state: { ...stateInfo(name), writtenAt },
  });

function disabled(state, enabler = 'vpn') {
  const world = Object.assign(createWorld(), { state });
  world.records('enable-propagation', { ...on, by: terraform(enabler) });
  world.records('disable-propagation', { ...on, by: terraform('network') });
  return world;
}

test.each([
  ['another state declares it', 'done', [table, propagation('vpn')]],
  ["the table's own state was written after the disable", 'done', [table, propagation('network', start + hour)]],
  ["the table's own state is older", 'refused', [table, propagation('network', start)]],
  ["the table's own state has no time", 'refused', [table, propagation('network')]],
  ['no state declares it', 'refused', [table]],
  ["only the propagation's state is known", 'done', [propagation('vpn')]],
  ['that state may be the one that disabled it', 'proposed', [propagation('vpn')], 'network'],
])('when %s, re-enabling is %s', async (_, outcome, state, enabler) => {
  const world = disabled(state, enabler);
  expect(await world.repair(findingIn(world), 'guard')).toMatchObject([{ outcome }]);
  expect(world.gateways).toEqual(outcome === 'done' ? ['vgw-1'] : []);
});

test('undo disables it again only where no state declares it, and the risk is accepted', async () => {
  const world = disabled([table, propagation('vpn')]);
  await world.repair(findingIn(world));
  expect(await world.undo('bold')).toMatchObject([{ outcome: 'refused' }]);
  world.state = [];
  expect(await world.undo()).toMatchObject([{ outcome: 'proposed' }]);
  expect(world.gateways).toEqual(['vgw-1']);
  expect(await world.undo('bold')).toMatchObject([{ outcome: 'undone' }]);
  expect(world.gateways).toEqual([]);
});

test('the guard stops, and says so, when it keeps making the same repair', async () => {
  const world = disabled([table, propagation('vpn')]);
  const outcomes = [];
  for (let round = 0; round < 4; round++) {
    outcomes.push(...(await world.repair(findingIn(world), 'guard')));
    pass(hour);
    world.gateways = [];
    world.records('disable-propagation', { ...on, by: terraform('network') });
  }
  expect(outcomes.map(({ outcome }) => outcome)).toEqual(['done', 'done', 'done', 'proposed']);
  expect(outcomes[3].text).toContain('3 times in a day');
});
