import assert from 'node:assert/strict';
import { countBy, once, range, sumBy } from 'es-toolkit';
import { lambdasOf } from '../../infra/functions.ts';
import { defaults } from '../../src/config/defaults.ts';
import { hour } from '../../src/model/time.ts';
import { toCall } from '../../src/sources/cloudtrail/record.ts';
import { descriptionsOf } from '../data/descriptions.ts';
import { estate, type Group } from '../data/estate.ts';
import { statesOf } from '../data/states.ts';
import { applyCalls, recorded, ruleCall } from '../data/trail.ts';
import { assertPublished, bundleOf, guardAfterApplies, startCold } from '../guard.ts';
import { afterApplies } from '../inputs.ts';
import { atMost, type Result, type Rows, rowsFor } from '../row.ts';
import type { Guard } from '../support.ts';
import { save } from '../trial.ts';

const inS3 = { states: ['s3://states/'] };
const megabytes = (bytes: number): number => Number((bytes / 1e6).toFixed(2));
const isOnHistory = ({ body }: { body: string }): boolean => /"S":"(calls |judged)/.test(body);

/** Two million items would not fit the local table, so each history gets its older calls as it is read. */
function padHistories({ cloud, now }: Guard, [group]: Group[], count: number): void {
  assert.ok(group?.blocks[0]);
  const throttled = ruleCall('Authorize', group, group.blocks[0], 'RequestLimitExceeded');
  const rows = recorded(Array(count).fill(throttled), now() - 24 * hour).map((record, index) => ({
    sk: { S: String(index) },
    format: { N: '1' },
    value: { S: JSON.stringify(toCall(record)) },
  }));
  const padding = JSON.stringify(rows).slice(1, -1);
  cloud.fault = async ({ action, body }, carryOut) => {
    const id = action === 'Query' && /"calls (sg-\w+)"/.exec(body)?.[1];
    if (!id) return undefined;
    const { Items } = JSON.parse(String((await carryOut()).body));
    return { body: `{"Items":[${JSON.stringify(Items).slice(1, -1)},${padding.replaceAll(group.id, id)}]}` };
  };
}

/** A state for each group, and an open finding on each but the last, whose events are kept back. */
const busyAccount = once(async () => {
  const { guard, groups, expected } = await guardAfterApplies(1001, inS3);
  const { objects, queues } = guard.cloud;
  objects.clear();
  for (const group of afterApplies(groups))
    for (const text of statesOf([{ ...group, vpc: group.id, blocks: group.blocks.toSpliced(-2, 1) }]).values())
      objects.set(`states/${group.id}.tfstate`, text);
  const last = groups.slice(-1);
  queues.events = queues.events.filter(({ body }) => !last.some(({ id }) => body.includes(`"groupId":"${id}"`)));
  padHistories(guard, groups, 2000);
  await guard.run(900);
  assertPublished(guard, expected.slice(0, -1));
  await guard.invoke('sweep');
  return { guard, last, expected: expected.slice(-1) };
});

/** What some work asks of AWS. DynamoDB's units are reckoned from the bytes on the wire, which overstates them. */
async function usageOf({ cloud, ec2 }: Guard, work: () => Promise<unknown>) {
  [cloud.requests.length, ec2.requests.length] = [0, 0];
  await work();
  const table = cloud.requests.filter(({ service }) => service === 'dynamodb');
  const reads = table.filter(({ action }) => action === 'Query' || action === 'GetItem');
  const writes = table.filter((request) => !reads.includes(request));
  const fetched = cloud.requests.filter(({ service, url }) => service === 's3' && !url.searchParams.has('list-type'));
  const bytes = sumBy(reads, ({ answerBytes = 0 }) => answerBytes);
  const requests = Object.entries({ ...countBy(cloud.requests, ({ service }) => service), ec2: ec2.requests.length });
  const text = [
    `requests: ${requests.map((entry) => entry.join(' ')).join(', ')}`,
    `${fetched.length} states fetched`,
    `${megabytes(bytes)} MB from the table`,
    `${sumBy(reads, ({ answerBytes = 0 }) => Math.ceil(answerBytes / 4096))} read units`,
    `${sumBy(writes, ({ body }) => Math.ceil(body.length / 1024))} write units`,
  ].join('; ');
  return { text, bytes, fetched: fetched.length, histories: table.filter(isOnHistory).length };
}

async function idleSweep(isCold: boolean): Promise<Result> {
  const { guard } = await busyAccount();
  await (isCold ? guard.kill() : guard.invoke('sweep'));
  const { text, bytes, histories } = await usageOf(guard, () => guard.invoke('sweep').then(() => guard.run(300)));
  return {
    measured: `${text}; ${histories} histories`,
    target: 'no history, 5 MB',
    met: histories === 0 && bytes < 5e6,
  };
}

async function coldDiagnosis(): Promise<Result> {
  const { guard, last, expected } = await busyAccount();
  await guard.kill();
  guard.send(...recorded(last.flatMap(applyCalls), guard.now()));
  await guard.run(0);
  const { text, fetched } = await usageOf(guard, () => guard.run(120));
  assertPublished(guard, expected);
  return { measured: text, target: '1 state', met: fetched === 1 };
}

/** Twenty applies, of which every tenth has a finding, each with its state written anew. */
async function ordinaryEvents(): Promise<Result> {
  const { guard } = await guardAfterApplies(0, inS3);
  const groups = estate(20, 4).map(
    (group, index): Group => ({ ...group, troubled: index % 10 === 0, style: 'legacy' }),
  );
  Object.assign(guard.ec2, { data: descriptionsOf(afterApplies(groups)), replay: false });
  let events = 0;
  const { text } = await usageOf(guard, async () => {
    for (const [index, group] of groups.entries()) {
      for (const text of statesOf(groups.slice(0, index + 1)).values())
        guard.cloud.objects.set('states/main.tfstate', text);
      for (const record of recorded(applyCalls(group), guard.now())) {
        guard.send(record);
        events++;
        await guard.run(1);
      }
      await guard.run(120);
    }
  });
  return { measured: `${events} events; ${text}` };
}

/** A state of 120 MB in which this many of each six resources are rules and groups, beside `own`. */
function largeState(stack: number, own: object[], share: number): Buffer {
  const [sample = ''] = statesOf(estate(50, 60)).values();
  const { resources, ...rest } = JSON.parse(sample);
  const copies = range(Math.ceil(120e6 / sample.length)).flatMap((n) => {
    const text = JSON.stringify(resources).replace(/"sg-\w{6}/g, `"sg-${stack}${String(n).padStart(5, '0')}`);
    return JSON.parse(n % 6 < share ? text : text.replaceAll('"type":"aws_', '"type":"other_'));
  });
  return Buffer.from(JSON.stringify({ ...rest, lineage: `${stack}`, resources: [...own, ...copies] }, null, 2));
}

async function amongLargeStates(name: string): Promise<Result> {
  const { guard, expected } = await guardAfterApplies(1, { ...inS3, repair: { mode: 'dry-run' } });
  const { objects, queues } = guard.cloud;
  const { resources } = JSON.parse(String([...objects.values()][0]));
  await guard.run(name === 'repair' ? 120 : 0);
  objects.clear();
  // An audit holds every rule in memory, so there they are about as many as a region's quota allows.
  for (const stack of range(8))
    objects.set(`states/${stack}.tfstate`, largeState(stack, stack === 0 ? resources : [], name === 'audit' ? 1 : 6));
  const payload = save(
    `${name}.json`,
    JSON.stringify({ Records: name === 'repair' ? queues.repair : queues.diagnose }),
  );
  const { peakMb, ms } = await startCold(guard, bundleOf(name), payload);
  if (name === 'diagnose') assertPublished(guard, expected);
  objects.clear();
  const { memorySize = 0 } = new Map(lambdasOf({ ...defaults, repair: { mode: 'auto' } })).get(name as 'sweep') ?? {};
  return {
    ...atMost(Math.round(peakMb), Math.floor(0.6 * memorySize), 'MB'),
    baseline: `in ${(ms / 1000).toFixed(1)} s`,
  };
}

const busy = '1,000 states and findings';

export const scaleRows: Rows = {
  'guard, ordinary events': ordinaryEvents,
  ...rowsFor(`idle sweep, ${busy}`, { cold: true, warm: false }, idleSweep),
  [`cold diagnosis, ${busy}`]: coldDiagnosis,
  ...rowsFor(
    'eight states of 120 MB',
    { diagnose: 'diagnose', sweep: 'sweep', audit: 'audit', repair: 'repair' },
    amongLargeStates,
  ),
};
