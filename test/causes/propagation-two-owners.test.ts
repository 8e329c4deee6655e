import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import {
  defaultTable,
  disable,
  enable,
  gateway,
  inline,
  liveTable,
  propagation,
  table,
} from '../support/route-stories.ts';
import { alice, change, findingOf, terraform } from '../support/story.ts';

const once = [enable(0), disable(3600)];
const twice = [...once, enable(7200), disable(10800)];
const both = [table(), propagation];
const drops = change(table([gateway]), table([], { inline }), {
  action: 'update',
  changed: ['propagating_vgws'],
});
const keeps = change(table([gateway]), table([gateway], { inline }), { action: 'no-op' });
const twin = { ...propagation, address: 'aws_vpn_gateway_route_propagation.again' };

causeTable('propagation-two-owners', {
  raises: {
    'a state still declares what Terraform disabled': { calls: once, live: liveTable(), state: both },
    'with no state, the pair repeats': { calls: twice, live: liveTable() },
    'only the calls are known': { calls: twice },
    'the routes are back until the next apply': {
      calls: [...twice, enable(14400)],
      live: liveTable(gateway),
      state: both,
    },
    'a plan disables what another state declares': { changes: [drops], state: [propagation] },
    'a plan adopts the default table': {
      changes: [change(undefined, defaultTable())],
      live: { tables: liveTable(gateway).tables.map((one) => ({ ...one, routes: [] })) },
      state: [propagation],
    },
    'one plan creates both owners': {
      changes: [change(undefined, table([], { inline })), change(undefined, propagation)],
    },
    'a plan renames it': {
      plan: { state: propagation.state },
      changes: [change(twin, undefined), change(undefined, propagation)],
    },
    'a person keeps disabling it': {
      calls: [enable(0), disable(3600, { by: alice }), enable(7200), disable(10800, { by: alice })],
      live: liveTable(),
      state: both,
    },
    'an audit finds a default table without the gateway': { live: liveTable(), state: [defaultTable(), propagation] },
  },
  lookAlikes: {
    'an audit cannot tell who disabled it': ['propagation-missing', { live: liveTable(), state: both }],
  },
  silent: {
    'with no state, it was removed once': { calls: once, live: liveTable() },
    'it was removed on purpose': { calls: once, live: liveTable(), state: [table()] },
    'one configuration turned it on and off twice': {
      calls: twice.map((call) => ({ ...call, caller: terraform() })),
      live: liveTable(),
      state: [table()],
    },
    'a person disabled it': { calls: [enable(0), disable(60, { by: alice })], live: liveTable(), state: both },
    'the state may not have been saved yet': { calls: once, live: liveTable(), state: both, now: 3610 },
    'the table now keeps it': {
      calls: [...twice, enable(14400)],
      live: liveTable(gateway),
      state: [table([gateway]), propagation],
    },
    'the table is gone': { calls: twice, live: { tables: [] } },
    'a plan ignores the changes': { changes: [keeps], live: liveTable(gateway), state: [propagation] },
    'a plan puts the propagation back after the fix': {
      changes: [change(defaultTable(), defaultTable(), { action: 'no-op' }), change(undefined, propagation)],
      live: liveTable(),
    },
    'a plan drops a gateway that nobody else declares': { changes: [drops], live: liveTable(gateway) },
    'a plan creates a table that omits the argument': {
      changes: [change(undefined, table(), { unknown: ['propagating_vgws'] }), change(undefined, propagation)],
    },
    'a plan destroys the only propagation': { changes: [keeps, change(propagation, undefined)] },
  },
});

it('offers to re-enable only what a state declares', async () => {
  const remediesOf = async (state) =>
    (await findingOf('propagation-two-owners', { calls: twice, live: liveTable(), state })).remedies;
  expect(await remediesOf(both)).toMatchObject([{ kind: 're-enable', gateway }]);
  expect(await remediesOf([])).toEqual([]);
});
