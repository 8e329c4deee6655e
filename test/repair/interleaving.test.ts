import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { diagnose } from '../../src/engine/verdicts.ts';
import { isStandIn } from '../../src/model/rule.ts';
import { day, hour, minute, second } from '../../src/model/time.ts';
import { listRepairs } from '../../src/repair/journal.ts';
import { repairFinding } from '../../src/repair/repair-finding.ts';
import { resumeRepairs, undo } from '../../src/repair/resume.ts';
import { alice, groupId, start } from '../support/story.ts';
import { admittedOnlyBy } from './packets.ts';
import { createStack } from './stack.ts';
import { createWorld, memoryStore, pass, rules, useStoryClock } from './world.ts';

useStoryClock();

const https = (...nets) => rules(...nets.map((net) => `ingress tcp 443 10.${net}.0.0/16`));
const only = (rules, more) => ({ resources: { a: { rules, ...more } } });
const [first, refused] = [{ createFirst: true }, { refused: true }];
const [udp, tcp] = [rules('ingress udp 53 10.1.0.0/16'), rules('ingress tcp 53 10.1.0.0/16')];
const [all, narrowed] = [rules('egress -1 - 10.1.0.0/16'), rules('egress tcp 443 10.1.0.0/16')];

/** The first configuration passes, the second goes wrong, and any of them may be applied afterwards. */
const stories = {
  overlap: { configs: [only(https(1, 2), first), only(https(1, 3), first), only(https(3), first), {}] },
  'second resource': {
    configs: [
      only(https(1, 2), first),
      { resources: { b: { rules: https(1, 3) }, a: { rules: https(1, 2), ...first } } },
    ],
  },
  'by hand': { byHand: https(1), configs: [{}, only(https(1)), only(https(1, 2))] },
  'stuck protocol': { provider: '2.62.0', configs: [only(all), only(narrowed), {}] },
  leftover: { configs: [only(udp), only(tcp), {}] },
  cut: { configs: [only(https(1, 2)), only(https(1, 3), refused), only(https(1, 3)), only(https(3)), {}] },
  'inline cut': {
    configs: [https(1, 2), rules('ingress tcp 8443 10.1.0.0/16'), https(1), []].map((rules, index) => ({
      inline: { rules, refused: index === 1 },
    })),
  },
  'inline description': {
    configs: [https(1, 2), https(1).map((one) => ({ ...one, description: 'new' })), []].map((rules, index) => ({
      inline: { rules, refused: index === 1 },
    })),
  },
  rename: { configs: [only(https(1)), { resources: { b: { rules: https(1) } } }, {}] },
};

const gap = fc.constantFrom(0, 0, second, 5 * second, minute, 6 * minute, hour, day, day + minute);
const machine = fc.nat(1);
const move = fc.oneof(
  { weight: 4, arbitrary: fc.record({ repair: machine, bold: fc.boolean(), lagging: fc.boolean() }) },
  { weight: 1, arbitrary: fc.record({ undo: machine }) },
  { weight: 2, arbitrary: fc.record({ apply: fc.constantFrom(1, 1, 1, 0, 2, 3, 4), gap }) },
  { weight: 14, arbitrary: fc.record({ advance: fc.nat(5), steps: fc.constantFrom(1, 1, 2, 3, 5, 40) }) },
  { weight: 1, arbitrary: fc.record({ kill: fc.nat(3) }) },
  { weight: 1, arbitrary: fc.record({ gap }) },
);
const scenario = fc.record({
  story: fc.constantFrom(...Object.keys(stories)),
  backend: fc.record({ timed: fc.boolean(), locks: fc.boolean() }),
  pace: fc.constantFrom(0, second),
  gap,
  oneJournal: fc.boolean(),
  moves: fc.array(move, { minLength: 10, maxLength: 60, size: 'max' }),
});

const rulesOf = ({ resources = {}, inline }) =>
  [...Object.values(resources), inline ?? []].flat().flatMap(({ rules }) => rules);
const group = { id: groupId, kind: 'group' };
const turn = () => new Promise(setImmediate);

async function repairAll(context) {
  const { findings } = await diagnose(await context.calls(), context, Number.POSITIVE_INFINITY);
  await resumeRepairs(group, context);
  for (const finding of findings) await repairFinding(finding, context);
}

async function play({ story, backend, pace, gap, oneJournal, moves }, seen) {
  vi.setSystemTime(start);
  const { configs, provider, byHand = [] } = stories[story];
  const world = Object.assign(createWorld(), { pace });
  const stack = createStack(world, { provider, ...backend });
  const journals = oneJournal ? [world.store, world.store] : [world.store, memoryStore()];
  const faults = [];
  let isRaceAccepted = false;
  /** Every configuration whose apply has begun, and how many have ended. */
  const begun = configs.slice(0, 2);
  let ended = 2;
  let lastPassed = 0;
  let applying = null;
  const actors = [];

  stack.apply(configs[0]);
  if (byHand.length > 0) world.authorizes(byHand, { by: alice });
  pass(gap);
  stack.apply(configs[1]);
  // A restore asks the event history too, so it lacks only the latest apply. Other repairs may have just an old file.
  const isRestored = /cut|inline|rename/.test(story);
  let oldEvents = [...world.calls];

  /** Each read and write waits for its turn. A write answers for what was wanted and live when its run last looked, and since. */
  function launch(actor, store, calls, work) {
    const real = world.context(actor);
    const run = { done: false, resume: undefined };
    const stalled =
      (act) =>
      async (...args) => {
        await new Promise((resolve) => Object.assign(run, { resume: resolve }));
        return act(...args);
      };
    let inForceFrom = 0;
    let knownFrom = 0;
    let admitted = [];
    let callsSeen = 0;
    let risks = [];
    const context = {
      ...real,
      calls: async () => [...calls()],
      states() {
        inForceFrom = ended - 1;
        // An apply that fails may show in nothing but its calls.
        knownFrom = calls() === world.calls ? inForceFrom : lastPassed;
        return real.states();
      },
      account: {
        read: stalled(() => {
          admitted = world.rules;
          callsSeen = world.calls.length;
          return real.account.read();
        }),
      },
      store: {
        ...store,
        put: stalled((at, value, options) => {
          risks = value.risks ?? [];
          return store.put(at, value, options);
        }),
      },
      write: stalled(async (resource, step) => {
        const before = world.rules;
        const refusal = await real.write(resource, step);
        const isTakenOver = world.calls.some(({ caller, error }) => caller.kind === 'terraform' && !error);
        const wantedFrom = (index) =>
          begun.slice(index).map((config) => [...rulesOf(config), ...(isTakenOver ? [] : byHand)]);
        // What an apply has revoked since the look is cut by that apply, just as if it had come after the write.
        const revokedByApply = world.calls
          .slice(callsSeen)
          .flatMap(({ action, caller, error, rules }) =>
            action === 'revoke' && caller.kind === 'terraform' && !error ? rules : [],
          );
        const cut = admittedOnlyBy(before, [...world.rules, ...revokedByApply], ...wantedFrom(knownFrom));
        const opened = admittedOnlyBy(world.rules, [...before, ...wantedFrom(inForceFrom).flat(), ...admitted]);
        const said = risks.join(' ');
        isRaceAccepted ||= said.includes('leave none');
        if (cut.length > 0 && !isRaceAccepted && !/closes|cuts/.test(said)) faults.push({ cut: cut[0], step });
        if (opened.length > 0 && !/reopens/.test(said)) faults.push({ opened: opened[0], step });
        if (!refusal) seen.add(`${story}: ${actor === 'bold' && risks.length > 0 ? 'risky ' : ''}${step.action}`);
        return refusal;
      }),
      wait: async () => {},
    };
    work(context).then(
      () => Object.assign(run, { done: true }),
      (error) => faults.push({ error: error.stack }),
    );
    actors.push({
      async step() {
        await turn();
        run.resume?.();
        await turn();
        return run.done;
      },
    });
  }

  function beginApply(config) {
    begun.push(config);
    if (isRestored) oldEvents = [...world.calls];
    const steps = stack.applying(config);
    applying = {
      step() {
        const { done, value: passed } = steps.next();
        if (!done) return false;
        if (passed) lastPassed = ended;
        ended++;
        applying = null;
        return true;
      },
    };
    actors.push(applying);
  }

  async function advance(actor, steps) {
    for (let left = steps; left > 0; left--)
      if (await actor.step()) return void actors.splice(actors.indexOf(actor), 1);
  }

  for (const move of moves) {
    const actor = actors[(move.advance ?? move.kill) % actors.length];
    if ('gap' in move) pass(move.gap);
    if ('repair' in move)
      launch(
        move.bold ? 'bold' : 'person',
        journals[move.repair],
        () => (move.lagging ? oldEvents : world.calls),
        repairAll,
      );
    if ('undo' in move) {
      const repair = (await listRepairs(journals[move.undo])).at(-1);
      if (repair)
        launch(
          'person',
          journals[move.undo],
          () => [],
          (context) => undo(repair, context),
        );
    }
    if ('apply' in move && !applying) beginApply(configs[move.apply % configs.length]);
    if ('advance' in move && actor) await advance(actor, move.steps);
    if ('kill' in move && actor && actor !== applying) actors.splice(actors.indexOf(actor), 1);
  }
  for (const actor of [...actors]) await advance(actor, 200);
  expect(faults).toEqual([]);

  // Once Terraform has dropped everything, a repair leaves no stand-in behind.
  pass(minute);
  if (!stack.apply(configs[0].inline ? { inline: { rules: [] } } : {})) return;
  pass(3 * day);
  await resumeRepairs(group, world.context('bold'));
  expect(world.rules.filter(isStandIn)).toEqual([]);
}

test('however repairs, undos, kills and applies interleave, no write cuts or opens what it has not said', async () => {
  const seen = new Set();
  const { TFMEDIC_SEED: seed = 11, TFMEDIC_RUNS: runs = 600 } = process.env;
  await fc.assert(
    fc.asyncProperty(scenario, (one) => play(one, seen)),
    { seed: Number(seed), numRuns: Number(runs) },
  );
  const withoutRisk = ['overlap', 'by hand', 'stuck protocol', 'cut', 'rename'].flatMap((story) => [
    `${story}: authorize`,
    `${story}: revoke`,
  ]);
  expect([...seen]).toEqual(
    expect.arrayContaining([...withoutRisk, 'leftover: revoke', 'inline description: authorize']),
  );
}, 600_000);
