import { describe, expect, test, vi } from 'vitest';
import { isStandIn } from '../../src/model/rule.ts';
import { day, hour, minute } from '../../src/model/time.ts';
import { repairStored, roundOf } from '../../src/repair/duties.ts';
import { announce } from '../../src/repair/outcome.ts';
import { repairFinding } from '../../src/repair/repair-finding.ts';
import { resumeRepairs } from '../../src/repair/resume.ts';
import { updateFinding } from '../../src/store/findings.ts';
import { alice, rule } from '../support/story.ts';
import { admittedOnlyBy } from './packets.ts';
import { addedByHand, cutOff, leftover, overlap } from './scenes.ts';
import { createWorld, memoryStore, owner, pass, risking, useStoryClock } from './world.ts';

useStoryClock();

const noHistory = async () => [];
const lock = (world, name = 'main.tfstate') =>
  void Object.assign(world.states, { locked: [{ name, who: 'ci@runner' }] });
const round = async (world) =>
  (await Promise.all((await roundOf(world.context('guard'), noHistory)).map((duty) => duty()))).flat();

async function noticesOf(outcomes) {
  const send = vi.fn();
  await announce(outcomes, [{ name: 'sns', accepts: () => true, send }], memoryStore());
  return send.mock.calls.flat();
}

test('an alert lists the risks, and its approval carries the flag that they need', async () => {
  const world = createWorld({ mode: 'approve' });
  const { finding } = await cutOff(world);
  expect(await noticesOf(await world.repair(finding, 'guard'))).toMatchObject([
    { risks: [], text: expect.stringMatching(/--yes$/) },
    { risks: risking(/reopens/), text: expect.stringMatching(/--yes --accept-risk$/) },
  ]);
});

describe('nothing is written', () => {
  const suppress = [{ cause: 'rule-exists-outside-state', until: '2099-01-01' }];
  test.each([
    { when: 'repair is off', config: { mode: 'off' }, outcomes: [] },
    { when: 'it is a dry run', config: { mode: 'dry-run' }, outcomes: ['dry-run'] },
    { when: 'the mode is approve', config: { mode: 'approve' }, outcomes: ['proposed'] },
    { when: 'the group is not tagged', config: { tags: { 'tfmedic:repair': 'no' } }, outcomes: ['proposed'] },
    { when: 'the finding is not certain', more: { confidence: 'likely' }, outcomes: ['proposed'] },
    { when: 'the finding is suppressed', config: { suppress }, outcomes: [] },
    { when: 'a person approves a suppressed finding', config: { suppress }, actor: 'person', outcomes: ['refused'] },
    { when: 'a person only looks', actor: 'preview', outcomes: ['dry-run'] },
  ])('when $when', async ({ config, more, actor = 'guard', outcomes }) => {
    const world = createWorld(config);
    const { finding } = await addedByHand(world);
    expect((await world.repair({ ...finding, ...more }, actor)).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect([world.writes, await world.journal()]).toEqual([[], []]);
  });
});

test('a dry run lists the very calls that approval makes', async () => {
  const world = createWorld({ mode: 'off', tags: {} });
  const { finding } = await overlap(world);
  const [shown] = await world.repair(finding, 'preview');
  const [made] = await world.repair(finding);
  expect(made.steps).toHaveLength(2);
  expect(shown.steps).toEqual(made.steps);
});

test('a guard that may not write asks a person to finish', async () => {
  const world = createWorld({ mode: 'approve' });
  const { finding, apply } = await addedByHand(world);
  await world.repair(finding);
  apply();
  pass(minute);
  expect(await noticesOf(await world.resume('guard'))).toMatchObject([
    { outcome: 'proposed', text: expect.stringMatching(`tfmedic repair --finding ${finding.id} --yes$`) },
  ]);
  expect(world.writes).toHaveLength(2);
});

test('each step is in the journal before it is sent', async () => {
  const world = createWorld();
  const { finding } = await addedByHand(world);
  const journalled = [];
  world.hooks.beforeWrite = () => void journalled.push(world.journal());
  await world.repair(finding);
  expect((await Promise.all(journalled)).flat()).toMatchObject([
    { sent: 1, steps: [{ action: 'authorize' }] },
    { sent: 2, steps: [{ action: 'authorize' }, { action: 'revoke' }] },
  ]);
});

describe('while an apply holds the lock', () => {
  test('a repair does not start, and the next round makes it', async () => {
    const world = createWorld();
    const { finding } = await overlap(world);
    await updateFinding(world.store, finding.id, () => ({ finding }));
    lock(world);
    expect(await repairStored(finding.id, world.context('guard'), noHistory)).toMatchObject([{ outcome: 'paused' }]);
    expect(world.writes).toEqual([]);
    lock(world, 'unrelated');
    expect(await round(world)).toMatchObject([{ outcome: 'done' }]);
  });

  test('a repair stops between its steps, and goes on afterwards', async () => {
    const world = createWorld();
    const { finding, apply } = await addedByHand(world);
    world.hooks.afterWrite = () => lock(world);
    expect(await world.repair(finding)).toMatchObject([{ outcome: 'paused' }]);
    expect(world.writes).toHaveLength(1);
    world.states = {};
    await world.resume();
    expect(apply()).toBe(true);
  });
});

describe('between the stand-ins and the revoke', () => {
  test.each([
    ['someone adds a rule', (world) => world.has(rule('ingress tcp 1 10.9.0.0/16')), ['done'], 2],
    ['someone closes the original', (world) => world.revokes([world.rules[0]], { by: alice }), ['done', 'proposed'], 1],
    [
      'the original is imported',
      (world) => world.state.push(owner('it', [world.rules[0]])),
      ['stopped', 'proposed'],
      1,
    ],
    [
      'EC2 begins to refuse',
      (world) => Object.assign(world.hooks, { beforeWrite: () => 'Access denied' }),
      ['stopped'],
      1,
    ],
  ])('when %s, the stand-ins stay', async (_, happen, outcomes, writes) => {
    const world = createWorld();
    const { finding } = await addedByHand(world);
    world.hooks.afterWrite = () => {
      world.hooks.afterWrite = () => {};
      happen(world);
    };
    expect((await world.repair(finding)).map(({ outcome }) => outcome)).toEqual(outcomes);
    expect([world.writes.length, world.rules.filter(isStandIn).length]).toEqual([writes, 2]);
  });

  test('an undo makes the original anew, so that a run that stalled there revokes nothing', async () => {
    const world = createWorld();
    const { finding, wanted } = await addedByHand(world);
    const context = world.context('person');
    async function write(resource, step) {
      if (step.action === 'revoke') expect(await world.undo()).toMatchObject([{ outcome: 'undone' }]);
      return context.write(resource, step);
    }
    await repairFinding(finding, { ...context, write });
    expect(admittedOnlyBy(wanted, world.rules)).toEqual([]);
  });
});

test.each([2, 12])('reads that lag %i looks behind neither cut traffic nor stop the repair', async (lag) => {
  const world = createWorld();
  const { finding, apply } = await addedByHand(world);
  const context = world.context('person');
  const stale = [];
  world.hooks.beforeWrite = ({ action }) =>
    void (action === 'revoke' && stale.length === 0 && stale.push(...Array(lag).fill(context.account.read())));
  const lagging = { ...context, account: { read: () => stale.pop() ?? context.account.read() } };
  await repairFinding(finding, lagging);
  await resumeRepairs(finding.resource, lagging);
  await world.resume();
  expect(world.writes).toHaveLength(2);
  expect(await world.journal()).toMatchObject([{ status: 'waiting' }]);
  expect(apply()).toBe(true);
});

test('the guard makes at most ten repairs in an hour, however many come at once', async () => {
  const store = memoryStore();
  const stories = [];
  for (let index = 0; index < 12; index++) {
    const world = createWorld();
    // Each world has the same group id, so only the pace is shared.
    const own = world.store;
    const pick =
      (method) =>
      (at, ...rest) =>
        (at.partition === 'repair-pace' ? store : own)[method](at, ...rest);
    world.store = { ...own, get: pick('get'), put: pick('put') };
    stories.push({ world, ...(await overlap(world)) });
  }
  const repairAll = async () =>
    (await Promise.all(stories.map(({ world, finding }) => world.repair(finding, 'guard')))).flat();
  const held = (await repairAll()).filter(({ outcome }) => outcome !== 'done');
  expect(held).toMatchObject(Array(2).fill({ outcome: 'proposed', text: expect.stringContaining('its limit') }));
  pass(hour);
  expect(await repairAll()).toMatchObject(Array(2).fill({ outcome: 'done' }));
});

describe('undo', () => {
  const described = (text, description, tags) => rule(text, { description, tags });
  const withoutIds = (rules) => rules.map(({ id, ...rule }) => rule).sort((a, b) => a.key.localeCompare(b.key));

  test('puts back descriptions and tags, and a person can then repair again', async () => {
    const world = Object.assign(createWorld(), { recordsRepairs: false });
    const { finding } = await overlap(world, [
      described('ingress tcp 443 10.1.0.0/16', 'a'),
      described('ingress tcp 443 10.2.0.0/16', 'b'),
    ]);
    world.rules[0].tags = { team: 'web' };
    const before = withoutIds(world.rules);
    await world.repair(finding);
    expect(await world.undo('preview')).toMatchObject([{ outcome: 'dry-run' }]);
    expect(await world.undo()).toMatchObject([{ outcome: 'undone' }]);
    expect(withoutIds(world.rules)).toEqual(before);
    expect(await world.repair(finding)).toMatchObject([{ outcome: 'done', repair: expect.stringMatching(/-2$/) }]);
  });

  test.each([
    ['the hand-over is finished', (world) => world.resume()],
    ['only the account shows it', (world) => Object.assign(world, { state: [], calls: [] })],
  ])('is refused once Terraform has applied, when %s', async (_, then) => {
    const world = createWorld();
    const { finding, apply } = await overlap(world);
    await world.repair(finding);
    apply();
    await then(world);
    const { length } = world.writes;
    expect(await world.undo('bold')).toMatchObject([
      { outcome: 'refused', text: expect.stringMatching(/has applied/) },
    ]);
    expect(world.writes).toHaveLength(length);
  });

  test('cuts restored traffic again only where that risk is accepted', async () => {
    const world = createWorld();
    await world.repair((await cutOff(world)).finding);
    expect(await world.undo()).toMatchObject([{ outcome: 'proposed', risks: risking(/cuts.*10.1.0.0/) }]);
    await world.undo('bold');
    expect(world.rules).toEqual([]);
  });

  test('reopens a leftover once, and the guard does not close it again', async () => {
    const world = createWorld();
    const { finding } = await leftover(world);
    const before = world.keys();
    await world.repair(finding, 'guard');
    expect(await world.undo()).toMatchObject([{ outcome: 'proposed', risks: risking(/reopens/) }]);
    await world.undo('bold');
    await world.undo('bold');
    expect(await world.repair(finding, 'guard')).toEqual([]);
    expect([world.keys(), world.writes.length]).toEqual([before, 2]);
  });
});

test('each channel hears of a repair once, and one that was down hears in a later round', async () => {
  const world = createWorld();
  const channel = (name) => ({ name, accepts: () => true, send: vi.fn() });
  const [sns, slack] = [channel('sns'), channel('slack')];
  slack.send.mockRejectedValueOnce(new Error('down'));
  const outcomes = await world.repair((await overlap(world)).finding, 'guard');
  expect(await announce(outcomes, [slack, sns], world.store)).toMatchObject([{ message: 'down' }]);
  for (const wait of [hour, day / 2]) {
    pass(wait);
    await announce(await round(world), [slack, sns], world.store);
  }
  expect(sns.send.mock.calls).toMatchObject([[{ kind: 'repair', outcome: 'done', steps: outcomes[0].steps }]]);
  expect(slack.send).toHaveBeenCalledTimes(2);
});
