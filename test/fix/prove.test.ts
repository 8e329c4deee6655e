import fc from 'fast-check';
import { expect, it } from 'vitest';
import { prove } from '../../src/fix/prove.ts';
import { stackOf } from '../../src/fix/stack.ts';
import { ask, isStateEdit } from '../../src/model/fix.ts';
import { change, declared, groupId, liveGroup, rule, verdictOf } from '../support/story.ts';

const peers = ['10.1.0.0/16', '10.2.0.0/16', '10.3.0.0/16', '10.4.0.0/16'];
const rulesFor = (some) => some.map((peer) => rule(`ingress tcp 443 ${peer}`));
const addressOf = (index) => `aws_security_group_rule.r${index}`;

/** Three resources: each peer is in the state of one, made by hand or absent, and is wanted by one or by none. */
const worlds = fc
  .record({
    had: fc.array(fc.integer({ min: -2, max: 2 }), { minLength: 4, maxLength: 4 }),
    wants: fc.array(fc.integer({ min: -1, max: 2 }), { minLength: 4, maxLength: 4 }),
    first: fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }),
  })
  .map(({ had, wants, first }) => ({
    live: peers.filter((_, at) => had[at] > -2),
    resources: first.map((createFirst, index) => ({
      address: addressOf(index),
      createFirst,
      had: peers.filter((_, at) => had[at] === index),
      wants: peers.filter((_, at) => wants[at] === index),
    })),
  }));

/** Whether some order of the apply fails or removes a wanted peer, by trying them all. It shares nothing with the proof. */
function goesWrong({ live, resources }) {
  const wanted = resources.flatMap(({ wants }) => wants);
  const queues = resources
    .filter(({ had, wants }) => had.join() !== wants.join())
    .map(({ had, wants, createFirst }) => (createFirst ? [{ wants }, { had }] : [{ had }, { wants }]));
  const tries = (live, queues) =>
    queues.some(([{ had = [], wants = [] } = {}, ...rest], index) => {
      if (queues[index].length === 0) return false;
      if (had.some((peer) => wanted.includes(peer)) || wants.some((peer) => live.includes(peer))) return true;
      return tries([...live.filter((peer) => !had.includes(peer)), ...wants], queues.with(index, rest));
    });
  return tries(live, queues);
}

function planned({ live, resources }) {
  const changes = resources.flatMap(({ address, had, wants, createFirst }) => {
    const [before, after] = [had, wants].map((some) =>
      some[0] ? declared('rules', address, { entries: rulesFor(some) }) : undefined,
    );
    const isSame = had.join() === wants.join();
    return before || after
      ? change(before, after, isSame ? { action: 'no-op' } : { createFirst: createFirst && !!before && !!after })
      : [];
  });
  return verdictOf({ changes, live: { groups: [liveGroup(rulesFor(live))] } });
}

/** The world as a fix's blocks and commands leave it. `closed` is revoked after the apply. */
function following({ live, resources }, { steps }) {
  const all = new Map(resources.map((one) => [one.address, { ...one }]));
  const at = (address) => all.get(address) ?? all.set(address, { address, had: [], wants: [] }).get(address);
  const peersOf = (rules = []) => rules.map(({ peer }) => peer);
  for (const step of steps) {
    const { op, address } = step;
    if (op === 'ask' && step.entries) at(address).wants = peersOf(step.entries);
    if (op === 'rename')
      Object.assign(at(`aws_security_group_rule.${step.name}`), {
        wants: at(address).wants,
        createFirst: at(address).createFirst,
      });
    if (op === 'rename') at(address).wants = [];
    if (op === 'move') at(step.to).had = at(address).had;
    if (isStateEdit(step)) at(address).had = op === 'import' ? step.id.split('_').slice(5) : [];
  }
  const commands = (effect) => steps.flatMap((step) => peersOf(step[effect]));
  return { live: [...live, ...commands('opens')], resources: [...all.values()], closed: commands('closes') };
}

it('finds a flaw exactly when some order of the apply goes wrong', () =>
  fc.assert(
    fc.asyncProperty(worlds, async (world) => {
      const { evidence } = await planned(world);
      const { flaws } = prove(
        stackOf(evidence, evidence.group(groupId), {}),
        world.resources.map(({ address }) => ask(address)),
      );
      expect(flaws.length > 0).toBe(goesWrong(world));
    }),
    { seed: 14, numRuns: 500 },
  ));

it('has a fix for every finding, and each passes in every order and leaves just what is wanted', async () => {
  let played = 0;
  for (const world of fc.sample(worlds, { seed: 15, numRuns: 500 })) {
    for (const offer of [...(await planned(world)).offers.values()].flat(2)) {
      expect(offer.forecast, `${offer.title} ${JSON.stringify(world)}`).toBeDefined();
      const { live, resources, closed } = following(world, offer);
      const touched = resources.filter(({ address }) => offer.forecast.some((one) => one.address === address));
      const [had, wanted] = ['had', 'wants'].map((side) => touched.flatMap((one) => one[side]));
      const former = world.resources.flatMap((one) =>
        touched.some(({ address }) => address === one.address) ? one.had : [],
      );
      expect(goesWrong({ live, resources: touched }), JSON.stringify([world, offer.steps])).toBe(false);
      expect(former.filter((peer) => ![...wanted, ...had, ...closed].includes(peer))).toEqual([]);
      played++;
    }
  }
  expect(played).toBeGreaterThan(300);
});
