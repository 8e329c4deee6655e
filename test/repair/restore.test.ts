import { expect, test } from 'vitest';
import { isStandIn } from '../../src/model/rule.ts';
import { day, minute } from '../../src/model/time.ts';
import { alice, rule, stateInfo } from '../support/story.ts';
import { cutOff } from './scenes.ts';
import { createWorld, groupInState, keysOf, owner, pass, risking, rules, useStoryClock } from './world.ts';

useStoryClock();

const peers = (world) => world.rules.map(({ peer }) => peer);

test('the guard puts back only what the failed request asked for, and approval adds the rest', async () => {
  const world = createWorld();
  const { finding, apply, wanted } = await cutOff(world);
  expect(await world.repair(finding, 'guard')).toMatchObject([
    { outcome: 'done', text: expect.stringContaining('will cut it again'), risks: [] },
    { outcome: 'proposed', risks: risking(/10\.2\.0\.0.*closed on purpose/) },
  ]);
  expect(await world.repair(finding)).toMatchObject([{ outcome: 'proposed' }]);
  expect(peers(world)).toEqual(['10.1.0.0/17', '10.1.128.0/17']);

  await world.repair(finding, 'bold');
  expect(peers(world).slice(2)).toEqual(['10.2.0.0/17', '10.2.128.0/17']);
  expect(apply()).toBe(true);
  await world.resume();
  expect(await world.repair(finding)).toEqual([]);
  expect(world.keys()).toEqual(keysOf(wanted));
});

test('the guard restores once for each failed apply', async () => {
  const world = createWorld();
  const { finding } = await cutOff(world);
  await world.repair(finding, 'guard');
  world.revokes(world.rules, { by: alice });
  expect(await world.repair(finding, 'guard')).toEqual([]);
  expect(world.rules).toEqual([]);
});

test('when inline rules revoke the stand-ins and fail again, the guard restores again', async () => {
  const world = createWorld();
  const { finding, wanted } = await cutOff(world);
  await world.repair(finding, 'guard');
  pass(day);
  world.revokes(world.rules);
  world.authorizes(wanted, { error: 'InvalidParameterValue' });
  await world.repair(await world.finding('revoked-not-restored'), 'guard');
  expect(peers(world)).toEqual(['10.1.0.0/17', '10.1.128.0/17']);
});

test.each([
  ['IAM refused the caller', undefined, 'UnauthorizedOperation', /IAM refused/],
  ['the request asked for none of it', rules('ingress tcp 8443 10.1.0.0/16'), undefined, /closed on purpose/],
])('a restore is a risk when %s', async (_, wanted, error, reason) => {
  const world = createWorld();
  const { finding } = await cutOff(world, undefined, wanted, error);
  expect((await world.repair(finding))[0]).toMatchObject({ outcome: 'proposed', risks: risking(reason) });
  expect(world.rules).toEqual([]);
});

test('inline rules go back as they were, since their next apply takes over what it finds', async () => {
  const world = createWorld();
  const old = [rule('ingress tcp 22 10.1.0.1/32', { description: 'office' })];
  const wanted = [...old, rule('ingress tcp 22 10.1.0.2/32')];
  const { finding } = await cutOff(world, old, wanted);
  world.state = [groupInState(wanted)];
  await world.repair(finding, 'guard');
  expect(world.rules).toMatchObject([{ key: old[0].key, description: 'office' }]);
  expect(await world.journal()).toMatchObject([{ status: 'finished' }]);
});

test('a rule with no other form is left out where the next apply would fail on it, and marked where not', async () => {
  const world = createWorld();
  const old = rules('ingress tcp 22 10.1.0.1/32', 'ingress tcp 22 10.1.0.2/32');
  const { finding, apply, wanted } = await cutOff(world, old, [old[0]]);
  expect(await world.repair(finding, 'bold')).toMatchObject([
    { text: expect.stringContaining('Only the rule itself admits ingress tcp 22 from 10.1.0.1/32') },
  ]);
  expect(world.rules.filter(isStandIn)).toMatchObject([{ peer: '10.1.0.2/32' }]);
  expect(await world.resume()).toMatchObject([{ outcome: 'waiting' }]);
  expect(apply()).toBe(true);
  await world.resume();
  expect(world.keys()).toEqual(keysOf(wanted));
});

test.each([
  ['nothing has another form', {}, rules('ingress tcp 22 sg-2'), /Only the rule itself/],
  ['the stand-ins do not fit', { ruleQuota: 1 }, rules('ingress tcp 22 10.1.0.0/16'), /2 ipv4/],
  ['they would leave the next apply no room', { ruleQuota: 2 }, rules('ingress tcp 22 10.1.0.0/16'), /3 ipv4/],
])('a restore is refused when %s', async (_, config, cut, reason) => {
  const world = createWorld(config);
  expect(await world.repair((await cutOff(world, cut, cut)).finding)).toMatchObject([
    { outcome: 'refused', text: expect.stringMatching(reason) },
  ]);
});

test('a rule that someone has added and closed again since stays closed', async () => {
  const world = createWorld();
  const cut = rules('ingress tcp 22 10.1.0.0/16');
  const { finding } = await cutOff(world, cut, cut);
  world.authorizes(cut, { by: alice });
  world.revokes(cut, { by: alice });
  expect(await world.repair(finding)).toEqual([]);
});

test('a rule that moved to another address is covered until the next apply makes it', async () => {
  const world = createWorld();
  const moved = rules('ingress tcp 443 10.2.0.0/16');
  world.authorizes(moved);
  pass(day);
  world.refresh();
  world.authorizes(moved);
  world.revokes(moved);
  await world.repair(await world.finding('rule-address-shift'), 'guard');
  expect(peers(world)).toEqual(['10.2.0.0/17', '10.2.128.0/17']);
  pass(2 * day);
  expect(await world.resume('guard')).toMatchObject([{ outcome: 'stopped' }]);
  expect(world.authorizes(moved)).toBe(true);
  pass(minute);
  await world.resume('guard');
  expect(world.keys()).toEqual(keysOf(moved));
});

test('stand-ins for dropped traffic go once a request that shares nothing with the failed one has passed', async () => {
  const world = createWorld();
  const { finding } = await cutOff(world, rules('ingress tcp 22 10.1.0.0/16'), rules('ingress tcp 22 sg-404'));
  await world.repair(finding, 'bold');
  world.refresh();
  world.authorizes(rules('ingress tcp 22 sg-2'));
  pass(2 * day);
  expect(await world.resume()).toMatchObject([{ outcome: 'proposed', risks: risking(/It closes/) }]);
  await world.resume('bold');
  expect(peers(world)).toEqual(['sg-2']);
});

test('events from before an apply that passed restore nothing that it dropped', async () => {
  const world = createWorld();
  const { wanted } = await cutOff(world);
  world.has(wanted[0]);
  expect(await world.repair(await world.finding('revoked-not-restored'))).toMatchObject([{ outcome: 'refused' }]);
  expect(peers(world)).toEqual(['10.1.0.0/16']);
});

test('with no newer events, only a state shows that the mended request has dropped a rule', async () => {
  const world = createWorld();
  const cut = rules('ingress tcp 443 10.1.0.0/16', 'ingress tcp 443 10.2.0.0/16');
  await world.repair((await cutOff(world, cut, cut)).finding);
  world.has(cut[0]);
  await world.resume();
  expect(peers(world)).toEqual(['10.2.0.0/17', '10.2.128.0/17', '10.1.0.0/16']);
  world.state.push(owner('https', [cut[0]]));
  await world.resume();
  expect(peers(world)).toEqual(['10.1.0.0/16']);
});

const cut = rules('ingress tcp 443 10.1.0.0/16');
test.each([
  ['a later state lacks the rule', (world) => world.refresh(), { outcome: 'needless' }],
  [
    'a retry failed before that state was saved',
    (world) => world.refresh() ?? world.authorizes(cut, { error: 'InvalidParameterValue' }),
    { outcome: 'proposed', risks: risking(/retired/) },
  ],
  ['no state was read', (world) => world.state.splice(0), { outcome: 'proposed', risks: risking(/retired/) }],
  [
    "the group's state may be another stack's",
    (world) => Object.assign(world.states, { readable: [stateInfo('a'), stateInfo('b')] }),
    { outcome: 'proposed', risks: risking(/retired/) },
  ],
])('a rule that may have been retired stays closed when %s', async (_, meanwhile, outcome) => {
  const world = createWorld();
  const { finding } = await cutOff(world, cut, cut);
  meanwhile(world);
  expect(await world.repair(finding)).toMatchObject([outcome]);
  expect(world.rules).toEqual([]);
});

test('a duplicate and then the destroy of the old resource is no rename to restore', async () => {
  const world = createWorld();
  world.authorizes(cut);
  pass(day);
  world.refresh();
  world.authorizes(cut);
  pass(minute);
  world.revokes(cut);
  expect(await world.repair(await world.finding('rule-address-shift'))).toMatchObject([{ outcome: 'proposed' }]);
});
