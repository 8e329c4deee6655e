import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isStandIn } from '../../src/model/rule.ts';
import { day, minute } from '../../src/model/time.ts';
import { repairFinding } from '../../src/repair/repair-finding.ts';
import { resumeRepairs, undo } from '../../src/repair/resume.ts';
import { rule } from '../support/story.ts';
import { admittedOnlyBy, randomGroup } from './packets.ts';
import { addedByHand, cutOff, leftover, overlap, stuckProtocol } from './scenes.ts';
import { createWorld, findingWith, keysOf, owner, pass, rules, useStoryClock } from './world.ts';

useStoryClock();

/** Fails when too few of the random groups were repaired for the property to mean much. */
async function forRandomGroups(isRepaired) {
  let repaired = 0;
  const property = fc.asyncProperty(randomGroup, fc.boolean(), async (group, coin) => {
    const world = createWorld();
    world.has(...group.others);
    if (await isRepaired(world, group, coin)) repaired++;
  });
  await fc.assert(property, { seed: 5, numRuns: 300 });
  expect(repaired).toBeGreaterThan(150);
}

function atEveryStep(world, { admitsAll = [], admitsOnly }) {
  world.hooks.afterWrite = () => {
    expect(admittedOnlyBy(admitsAll, world.rules)).toEqual([]);
    expect(admittedOnlyBy(world.rules, admitsOnly)).toEqual([]);
  };
}

test('the oracle sees one address, port or ICMP code of difference', () => {
  const differ = (a, ...b) => admittedOnlyBy(rules(a), rules(...b)).length > 0;
  expect(differ('ingress tcp 1:9 10.0.0.0/30', 'ingress tcp 1:9 10.0.0.0/31', 'ingress tcp 1:9 10.0.0.2/32')).toBe(
    true,
  );
  expect(differ('ingress tcp 1:9 sg-2', 'ingress tcp 1:4 sg-2', 'ingress tcp 6:9 sg-2')).toBe(true);
  expect(differ('ingress icmp 3:-1 ::/0', 'ingress icmp 3:4 ::/0')).toBe(true);
  expect(differ('ingress udp 1:9 ::/0', 'ingress -1 - ::/1', 'ingress udp 0:9 8000::/1')).toBe(false);
});

test('a hand-over admits exactly the same packets at every step, to its finish or back', () =>
  forRandomGroups(async (world, { old, wanted, others }, applies) => {
    const { finding, apply } = await overlap(world, old, wanted);
    const before = world.rules;
    atEveryStep(world, { admitsAll: before, admitsOnly: before });
    const [{ outcome }] = await world.repair(finding);
    if (outcome === 'done' && applies) {
      expect(apply()).toBe(true);
      atEveryStep(world, { admitsAll: [...others, ...wanted], admitsOnly: [...before, ...wanted] });
    } else pass(day + minute);
    await world.resume();
    expect(world.keys()).toEqual(keysOf(outcome === 'done' && applies ? [...others, ...wanted] : before));
    return outcome === 'done';
  }));

test('a restore admits no packet that was not admitted before the apply, and the next apply passes', () =>
  forRandomGroups(async (world, { old, wanted, others }, automatic) => {
    const { finding, apply } = await cutOff(world, old, wanted);
    const stillWanted = wanted.slice(0, -1);
    atEveryStep(world, { admitsAll: others, admitsOnly: [...others, ...(automatic ? stillWanted : old)] });
    const [{ outcome, text }] = await world.repair(finding, automatic ? 'guard' : 'bold');
    if (!text.includes('Only the rule itself')) expect(admittedOnlyBy(stillWanted, world.rules)).toEqual([]);
    expect(apply()).toBe(true);
    atEveryStep(world, { admitsAll: [...others, ...wanted], admitsOnly: [...others, ...old, ...wanted] });
    await world.resume();
    expect(world.keys()).toEqual(keysOf([...others, ...wanted]));
    return outcome === 'done';
  }));

test('closing a leftover, and undoing that, admits nothing new and cuts nothing that is declared', () =>
  forRandomGroups(async (world, { old, others }) => {
    const replacements = old.map(({ direction, peer }) => rule(`${direction} 47 - ${peer}`));
    world.authorizes(old);
    world.revokes(replacements);
    world.authorizes(replacements);
    world.state.push(owner('new', replacements));
    const before = world.rules;
    atEveryStep(world, { admitsAll: [...others, ...replacements], admitsOnly: before });
    await world.repair(
      findingWith('revoke-wrong-protocol', {
        kind: 'close-leftover',
        call: world.calls[1].id,
        leftovers: old,
        replacements,
      }),
      'bold',
    );
    expect(world.keys()).toEqual(keysOf([...others, ...replacements]));
    await world.undo('bold');
    expect(world.keys()).toEqual(keysOf(before));
    return true;
  }));

/** A process that dies at its nth chance: just before or just after any write to EC2 or the store. */
function mortal(context, chances) {
  const risk =
    (act) =>
    async (...args) => {
      if (chances-- <= 0) throw new Error('killed');
      const result = await act(...args);
      if (chances-- <= 0) throw new Error('killed');
      return result;
    };
  const { store, write } = context;
  return { ...context, write: risk(write), store: { ...store, put: risk(store.put), delete: risk(store.delete) } };
}

async function forEveryDeath(play) {
  let chances = 0;
  for (let died = true; died; chances++) {
    await play(async (world, work, actor = 'guard') => {
      died = await work(mortal(world.context(actor), chances)).then(
        () => false,
        (error) => error.message === 'killed' || Promise.reject(error),
      );
    });
  }
  expect(chances).toBeGreaterThan(6);
}

describe.each([addedByHand, overlap, stuckProtocol, cutOff, leftover])('the repair of %o', (scene) => {
  // That no state has a rule is never certain, so the guard does not take one over by itself.
  const starter = scene === addedByHand ? 'person' : 'guard';

  async function broken() {
    const world = createWorld();
    const story = await scene(world);
    const before = world.rules;
    // Only a restore may admit more than is live, and only a leftover's closing less.
    const admitsOnly = scene === cutOff ? story.wanted : before;
    atEveryStep(world, { admitsAll: scene === leftover ? story.wanted : before, admitsOnly });
    const applies = () => {
      expect(story.apply?.() ?? true).toBe(true);
      atEveryStep(world, { admitsAll: story.wanted, admitsOnly: world.rules });
      pass(minute);
    };
    async function expectEnd(status, rules) {
      expect(await world.journal()).toMatchObject([{ status }]);
      expect(world.keys()).toEqual(keysOf(rules));
      expect(world.rules.some(isStandIn)).toBe(false);
    }
    return { world, before, applies, expectEnd, ...story };
  }

  test('ends finished when it is killed at any point and delivered again', () =>
    forEveryDeath(async (die) => {
      const { world, finding, applies, expectEnd, wanted } = await broken();
      await die(world, (context) => repairFinding(finding, context), starter);
      await world.repair(finding, starter);
      await world.resume('guard');
      applies();
      await world.resume('guard');
      await expectEnd('finished', wanted);
    }));

  // Closing a leftover leaves nothing to finish.
  if (scene !== leftover)
    test('ends finished when it is killed at any point of finishing', () =>
      forEveryDeath(async (die) => {
        const { world, finding, applies, expectEnd, wanted } = await broken();
        await world.repair(finding, starter);
        applies();
        await die(world, (context) => resumeRepairs(finding.resource, context));
        await world.resume('guard');
        await expectEnd('finished', wanted);
      }));

  test('ends undone when its undo is killed at any point', () =>
    forEveryDeath(async (die) => {
      const { world, finding, before, expectEnd } = await broken();
      await world.repair(finding, starter);
      const [repair] = await world.journal();
      await die(world, (context) => undo(repair, context), 'bold');
      await world.undo('bold');
      await expectEnd('undone', before);
    }));

  test('is made once when several runs go at once, in any order', () =>
    fc.assert(
      fc.asyncProperty(fc.scheduler(), async (scheduler) => {
        const { world, finding, applies, expectEnd, wanted } = await broken();
        const context = world.context(starter);
        const stall =
          (act) =>
          async (...args) => {
            await scheduler.schedule(Promise.resolve());
            return act(...args);
          };
        const store = { ...context.store, put: stall(context.store.put) };
        const racing = { ...context, store, write: stall(context.write), wait: async () => {} };
        const runs = [
          repairFinding(finding, racing),
          repairFinding(finding, racing),
          resumeRepairs(finding.resource, racing),
        ];
        await scheduler.waitFor(Promise.all(runs));
        await world.repair(finding, starter);
        await world.resume('guard');
        expect(world.writes).toHaveLength(scene === cutOff || scene === leftover ? 1 : 2);
        applies();
        await world.resume('guard');
        await expectEnd('finished', wanted);
      }),
      { seed: 5, numRuns: 60 },
    ));
});
