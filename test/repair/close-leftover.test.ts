import { expect, test } from 'vitest';
import { minute } from '../../src/model/time.ts';
import { rememberStates } from '../../src/repair/remedies/close-leftover.ts';
import { alice, rule, statesOf, terraform } from '../support/story.ts';
import { leftover } from './scenes.ts';
import { createWorld, keysOf, owner, pass, risking, useStoryClock } from './world.ts';

useStoryClock();

const old = rule('ingress udp 53 10.1.0.0/16');

test('straight after the apply, the guard revokes the leftover by its id', async () => {
  const world = createWorld();
  const { finding, wanted } = await leftover(world);
  expect(await world.repair(finding, 'guard')).toMatchObject([
    {
      outcome: 'done',
      steps: [
        'aws ec2 revoke-security-group-ingress --group-id sg-0a1 --security-group-rule-ids sgr-1 --region us-east-1',
      ],
    },
  ]);
  expect(world.keys()).toEqual(keysOf(wanted));
  expect(await world.journal()).toMatchObject([{ status: 'finished' }]);
});

test.each([
  { when: 'it allows every protocol', made: rule('egress -1 - 10.1.0.0/16'), reason: /this wide/ },
  { when: 'it is open to all', made: rule('ingress udp 53 0.0.0.0/0'), reason: /this wide/ },
  { when: 'it is old', meanwhile: () => pass(16 * minute), reason: /long enough/ },
  { when: 'no state is configured', meanwhile: (world) => world.state.splice(0), reason: /No state that was read/ },
  {
    when: 'a state is unreadable',
    meanwhile: (world) => Object.assign(world.states, { unreadable: [{ name: 'b' }] }),
    reason: /unreadable/,
  },
  { when: 'its maker is unknown', by: null, reason: /Nothing shows/ },
  { when: 'another Terraform made it', by: terraform('other'), reason: /Nothing shows/ },
  {
    when: 'its replacement is known only from the state',
    meanwhile: (_, { remedies }) => remedies[0].replacements.pop(),
    reason: /not on record/,
  },
])('closing a leftover is a risk when $when', async ({ made, by, meanwhile, reason }) => {
  const world = createWorld();
  const { finding, wanted } = await leftover(world, made, by);
  meanwhile?.(world, finding);
  for (const actor of ['guard', 'person'])
    expect(await world.repair(finding, actor)).toMatchObject([{ outcome: 'proposed', risks: risking(reason) }]);
  expect(world.writes).toEqual([]);
  await world.repair(finding, 'bold');
  expect(world.keys()).toEqual(keysOf(wanted));
});

test('every risk is listed, not only the first', async () => {
  const world = createWorld();
  const { finding } = await leftover(world, rule('ingress udp 53 0.0.0.0/0'), null);
  pass(16 * minute);
  const [{ risks }] = await world.repair(finding, 'preview');
  expect(risks.join()).toMatch(/this wide.*long enough.*Nothing shows/);
});

test.each([
  ['dns', 'done'],
  ['other', 'proposed'],
])('with no history, an earlier state that had it at the address %s makes it %s', async (name, outcome) => {
  const world = createWorld();
  await rememberStates(world.store, statesOf([owner(name, [old])]));
  const { finding } = await leftover(world, old, null);
  await rememberStates(world.store, statesOf(world.state));
  expect(await world.repair(finding, 'guard')).toMatchObject([{ outcome }]);
});

test.each([
  ['a resource declares it', (world) => world.state.push(owner('udp', [old])), /udp in main.tfstate declares/],
  ['its replacement is gone', (world, wanted) => world.revokes(wanted, { by: alice }), /replacement is not live/],
  [
    'someone has added it again',
    (world) => world.revokes([old], { by: alice }) ?? world.authorizes([old], { by: alice }),
    /again/,
  ],
])('not even approval closes a leftover when %s', async (_, meanwhile, reason) => {
  const world = createWorld();
  const { finding, wanted } = await leftover(world);
  meanwhile(world, wanted);
  expect(await world.repair(finding, 'bold')).toMatchObject([
    { outcome: 'refused', text: expect.stringMatching(reason) },
  ]);
  expect(world.writes).toEqual([]);
});
