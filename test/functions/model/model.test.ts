import { mapValues, range, remove, uniq } from 'es-toolkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { day, minute } from '../../../src/model/time.ts';
import { reportOf } from '../../cli/run.ts';
import { guardForTest, outage } from '../../support/guard/for-test.ts';
import { createWorld } from './world.ts';

const severities = ['critical', 'high', 'medium', 'low'];
const centralTopic = 'arn:aws:sns:us-east-1:123456789012:central';
const stacks = ['main', 'team'];
const keyOf = (stack) => `states/${stack}.tfstate`;

function picker(seed) {
  const draws = fc.sample(fc.noBias(fc.nat(2 ** 20)), { seed, numRuns: 2000 });
  return (choices) => choices[draws.pop() % choices.length];
}

const configOf = (pick) => ({
  states: pick([stacks, stacks, ['main'], []]).map((stack) => `s3://${keyOf(stack)}`),
  notify: {
    digestAfter: pick([1, 100]),
    sns: pick([{}, { centralTopic }]),
    eventBridge: { routes: pick([[], [], [{ severity: 'high' }]]) },
  },
});

/** What a channel believes to be open. It fails on word of a finding that the channel was never told of. */
function believed(messages) {
  const open = new Map();
  for (const { kind, finding, digest, missed } of messages) {
    for (const { id, severity } of [...(digest?.opened ?? []), ...(digest?.changed ?? [])]) open.set(id, { severity });
    for (const { id } of [...(digest?.resolved ?? []), ...(digest?.closed ?? [])]) open.delete(id);
    if (digest) continue;
    if (kind !== 'opened' && !missed) expect([...open.keys()], `${kind} ${finding.cause}`).toContain(finding.id);
    if (kind === 'resolved') open.delete(finding.id);
    else open.set(finding.id, extentOf([finding]));
  }
  return Object.fromEntries(open);
}

const extentOf = (findings) => ({
  severity: severities.find((one) => findings.some(({ severity }) => severity === one)),
  entries: uniq(findings.flatMap(({ entries }) => entries.map(({ entry }) => entry))).sort(),
});

/** What the command line says of the groups that still exist. */
async function truthOf(guard, records, groups) {
  const options = [...guard.config.states.flatMap((state) => ['--state', state]), '--lock-timeout', '0s'];
  const reports = await Promise.all([
    reportOf(['diagnose', '-', ...options], { input: JSON.stringify({ Records: records }), env: guard.env }),
    reportOf(['audit', ...options], { env: guard.env }),
  ]);
  const findings = reports.flatMap((report) => report.findings);
  const open = findings.filter(({ severity, resource }) => severity !== 'info' && groups.includes(resource.id));
  return Object.fromEntries(open.map(({ id }) => [id, extentOf(open.filter((one) => one.id === id))]));
}

async function play(seed) {
  const pick = picker(seed);
  const world = createWorld(pick);
  const guard = await guardForTest({ config: configOf(pick) });
  const { objects } = guard.cloud;
  const [records, underWay, log] = [[], [], []];
  const [broken, downed] = [new Set(), new Set()];
  const toggle = (set, item) => set.delete(item) || set.add(item);
  guard.setClock(Date.now() - day);
  guard.cloud.fault = ({ service }) => (downed.has(service) ? outage : undefined);

  const moves = {
    act() {
      const made = world.act(guard.now());
      records.push(...made.records);
      const copies = made.records.flatMap((record) => pick([[record], [record], [record, record]]));
      underWay.push(...copies.map((record) => ({ record, at: guard.now() + pick([0, 0, 0, 2, 20, 90]) * minute })));
      return made.deed;
    },
    lock: (stack = pick(stacks)) =>
      objects.delete(`${keyOf(stack)}.tflock`) || objects.set(`${keyOf(stack)}.tflock`, '{}'),
    breakState: () => toggle(broken, pick(stacks)),
    outage: () => toggle(downed, pick(['sns', 'events'])),
    redeploy: () => guard.redeploy(configOf(pick)),
    audit: () => guard.invoke('audit'),
    sweep: () => guard.sweep(pick([1, 3])),
  };
  function publish() {
    guard.ec2.data = world.account();
    for (const [stack, text] of Object.entries(world.states()))
      objects.set(keyOf(stack), broken.has(stack) ? '{"cut' : text);
    guard.send(...remove(underWay, ({ at }) => at <= guard.now()).map(({ record }) => record));
  }

  for (const _ of range(40)) {
    publish();
    await guard.run(pick([40, 400, 1500]));
    const name = pick([...Object.keys(moves), ...Array(6).fill('act'), 'sweep']);
    const outcome = await moves[name]();
    log.push(name === 'act' ? outcome : name);
  }

  // Locks and broken states stay as they are, and must not hold anything up for ever.
  downed.clear();
  for (const _ of range(3)) {
    publish();
    await guard.invoke('audit');
    await guard.sweep(6);
    await guard.run(3600);
  }
  await guard.sweep(6);
  return { guard, log, truth: await truthOf(guard, records, world.groups) };
}

const seeds = range(1, 1 + Number(process.env.TFMEDIC_SEEDS ?? 4));

test.each(seeds)(
  'each channel was last told what the command line says of the same world (seed %i)',
  async (seed) => {
    const { guard, log, truth } = await play(seed);
    const { published, central, bus, queues } = guard.cloud;
    const { sns, eventBridge } = guard.config.notify;
    const channels = { published, bus, ...(sns.centralTopic && { central }) };
    for (const [name, belief] of Object.entries(mapValues(channels, believed))) {
      const isRouted = ({ severity }) => name !== 'bus' || !eventBridge.routes[0] || severities.indexOf(severity) < 2;
      const owed = Object.entries(truth).filter(([id, extent]) => id in belief || isRouted(extent));
      // A digest names no entries.
      const expected = owed.map(([id, extent]) => [id, belief[id]?.entries ? extent : { severity: extent.severity }]);
      expect(belief, `${name}, after ${log.join(', ')}`).toEqual(Object.fromEntries(expected));
    }
    expect(published).not.toEqual([]);
    expect(queues.dead).toEqual([]);
  },
  180_000,
);
