import assert from 'node:assert/strict';
import { join } from 'node:path';
import { range } from 'es-toolkit';
import { build } from 'esbuild';
import { estate } from '../data/estate.ts';
import { seeded } from '../data/random.ts';
import { applyCalls, otherRecord, recorded, ruleCall } from '../data/trail.ts';
import { assertPublished, bundleOf, guardAfterApplies, guardOver, invocation, startCold } from '../guard.ts';
import { accountOf, accountSizes, afterApplies } from '../inputs.ts';
import { againstNothing, atMost, compare, type Result, type Rows, rowsFor, tenTimes } from '../row.ts';
import { scratch, type Trial } from '../trial.ts';

async function loadTime(): Promise<Result> {
  const outfile = join(scratch, 'default-bundle.cjs');
  await build({ entryPoints: ['functions/diagnose.ts'], outfile, bundle: true, platform: 'node' });
  const guard = await guardOver([]);
  const loading =
    (path: string): Trial =>
    async () => {
      const { loadMs, peakMb } = await startCold(guard, path);
      return { ms: loadMs, peakMb };
    };
  return compare(loading(bundleOf('diagnose')), "esbuild's defaults", loading(outfile), { ratio: 1 / 4 });
}

async function recording(count: number): Promise<Trial> {
  const { guard } = await guardAfterApplies(count);
  const { events, diagnose } = guard.cloud.queues;
  return invocation(guard, 'record', { Records: events }, () => assert.equal(diagnose.splice(0).length, count));
}

async function diagnosing(count: number): Promise<Trial> {
  const { guard, expected } = await guardAfterApplies(count);
  await guard.run(0);
  return invocation(guard, 'diagnose', { Records: guard.cloud.queues.diagnose }, () =>
    assertPublished(guard, expected),
  );
}

/** The timers are lost, so the sweep has to set them again. */
async function sweeping(count: number): Promise<Trial> {
  const { guard } = await guardAfterApplies(count);
  await guard.run(0);
  const { diagnose } = guard.cloud.queues;
  diagnose.length = 0;
  return invocation(guard, 'sweep', {}, () => assert.equal(diagnose.splice(0).length, count));
}

async function repairing(count: number): Promise<Trial> {
  const { guard } = await guardAfterApplies(count, { repair: { mode: 'dry-run' } });
  await guard.run(120);
  const { published, queues } = guard.cloud;
  published.length = 0;
  return invocation(guard, 'repair', { Records: queues.repair }, () => assert.equal(published.splice(0).length, count));
}

async function auditing(size: string): Promise<Trial> {
  const { live, declared, expected } = accountOf(size);
  const guard = await guardOver(live, declared);
  return invocation(guard, 'audit', {}, (summary) => assert.equal(Reflect.get(summary, 'opened'), expected.length));
}

async function callsForHarmlessEvents(): Promise<Result> {
  const groups = estate(100, 5).map((group) => ({ ...group, troubled: false }));
  const guard = await guardOver(groups);
  const throttled = groups.flatMap((group) =>
    group.blocks.map((block) => ruleCall('Authorize', group, block, 'RequestLimitExceeded')),
  );
  const random = seeded(1);
  guard.send(...recorded([...throttled, ...groups.flatMap(applyCalls)], guard.now()));
  guard.send(...range(100).map(() => otherRecord(random, guard.now())));
  await guard.run(900);
  assert.deepEqual([guard.cloud.published, Object.values(guard.cloud.queues).flat()], [[], []]);
  return atMost(guard.ec2.requests.length, 0, 'EC2 calls');
}

async function callsForOneApply(): Promise<Result> {
  const groups = estate(2, 1000).slice(1);
  const guard = await guardOver(afterApplies(groups));
  guard.send(...recorded(groups.flatMap(applyCalls), guard.now()));
  await guard.run(900);
  assertPublished(guard, [`revoke-wrong-protocol ${groups[0]?.id}`]);
  return atMost(guard.ec2.requests.length, 3, 'EC2 calls');
}

async function requestsForOneFinding(): Promise<Result> {
  const { guard, expected } = await guardAfterApplies(1);
  await guard.run(0);
  guard.cloud.requests.length = 0;
  await guard.run(120);
  assertPublished(guard, expected);
  return atMost(guard.cloud.requests.length + guard.ec2.requests.length, 20, 'requests');
}

const cold =
  <Input>(trialOf: (input: Input) => Promise<Trial>) =>
  async (input: Input): Promise<Result> =>
    againstNothing(await trialOf(input));

const applies = { '1 apply': 1, '10 applies': 10 };

export const functionRows: Rows = {
  'diagnose function, load': loadTime,
  'diagnose function, cold to published finding': async () =>
    againstNothing(await diagnosing(1), { extraMs: 120, peakMb: 80 }),
  'diagnose function, requests for one finding': requestsForOneFinding,
  'diagnose function, ten times': async () => compare(await diagnosing(10), '1 finding', await diagnosing(1), tenTimes),
  'guard, normal errors and other events': callsForHarmlessEvents,
  'guard, an apply of 1,000 rules on one group': callsForOneApply,
  ...rowsFor('record function', applies, cold(recording)),
  ...rowsFor('sweep function', { '1 lost timer': 1, '100 lost timers': 100 }, cold(sweeping)),
  ...rowsFor('repair function', applies, cold(repairing)),
  ...rowsFor('audit function', accountSizes, cold(auditing)),
};
