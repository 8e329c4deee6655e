import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Mutex } from 'es-toolkit';
import { expect, onTestFinished, vi } from 'vitest';
import { selfTest } from '../../src/deploy/self-test/self-test.ts';
import { envelope, queued } from '../support/event-rules.ts';
import { serve } from '../support/http-server.ts';
import { deployGuard } from './support/guard.ts';
import { root } from './support/lab.ts';
import { allStates, story } from './support/story.ts';

/** A guard with Slack, and beside it what only the self-test calls: Lambda's Invoke, and CloudWatch's alarms. */
async function guarded(lab, mode = 'off') {
  await lab.s3.putObject({ Bucket: 'states', Key: 'main.tfstate', Body: '{"version": 4, "resources": []}' });
  const slack = [{ webhookSecret: 'secretsmanager:slack', routes: [{ severity: 'critical' }] }];
  const guard = await deployGuard(lab, { states: [allStates], notify: { slack }, repair: { mode } });
  lab.guard = guard;
  if (mode === 'off') delete guard.cloud.outputs.repairQueue;
  const oneAtATime = new Mutex();
  const inTurn = (work) =>
    oneAtATime
      .acquire()
      .then(work)
      .finally(() => oneAtATime.release());
  const cloudWatch = { alarms: new Map(), outcome: 'Successfully executed action' };
  const answers = {
    PutMetricAlarm: ({ AlarmName, AlarmActions }) =>
      void cloudWatch.alarms.set(AlarmName, { AlarmActions, history: [] }),
    SetAlarmState({ AlarmName }) {
      const { AlarmActions, history } = cloudWatch.alarms.get(AlarmName);
      history.push(...AlarmActions.map((topic) => ({ HistorySummary: `${cloudWatch.outcome} ${topic}` })));
    },
    DescribeAlarmHistory: ({ AlarmName }) => ({ AlarmHistoryItems: cloudWatch.alarms.get(AlarmName).history }),
    DeleteAlarms: ({ AlarmNames }) => void cloudWatch.alarms.delete(AlarmNames[0]),
  };
  const server = await serve(async ({ url, headers, body }) => {
    const name = /functions\/tfmedic-(\w+)\/invocations/.exec(url.pathname)?.[1];
    const answer = name
      ? await inTurn(() => guard.invoke(name, JSON.parse(body)))
      : answers[headers['x-amz-target'].split('.').at(-1)](JSON.parse(body));
    return { body: JSON.stringify(answer ?? {}) };
  });
  onTestFinished(server.close);
  Object.assign(lab.servedBy, { lambda: server.url, monitoring: server.url, secretsmanager: guard.cloud.url });
  const groups = async () => (await lab.ec2().describeSecurityGroups({})).SecurityGroups;
  const before = await groups();
  const expectClean = async () => expect([await groups(), [...cloudWatch.alarms]]).toEqual([before, []]);
  return { guard, cloudWatch, groups, expectClean, aMinute: () => inTurn(() => guard.work(1)) };
}

/** Starts the built command, and keeps the guard at work until it ends. */
function doctor(lab, aMinute, ...args) {
  const options = { env: lab.envOf('admin.oncall'), detached: true };
  const child = spawn(process.execPath, [join(root, 'dist/cli/tfmedic.js'), 'doctor', '--self-test', ...args], options);
  const run = { log: '', status: undefined, kill: (signal) => child.kill(signal) };
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (run.log += text));
  const closed = once(child, 'close').then(([status]) => Object.assign(run, { status }));
  run.until = async (pattern) => {
    while (run.status === undefined && !pattern?.test(run.log))
      await aMinute().then(() => new Promise((go) => setTimeout(go, 200)));
    return pattern ? run : closed;
  };
  return run;
}

story('the self-test asks first, and then follows a duplicate to every channel and its end', async ({ lab }) => {
  const { guard, aMinute, expectClean } = await guarded(lab, 'auto');
  const writes = lab.records.length;
  expect(await doctor(lab, aMinute).until()).toMatchObject({
    status: 2,
    log: expect.stringMatching(/It will:.*Give --yes/s),
  });
  expect(lab.records).toHaveLength(writes);

  const { log } = await doctor(lab, aMinute, '--yes').until();
  const steps = log.split('\n').filter((line) => /\d\.\d s {2}/.test(line));
  expect(
    steps.filter((line) => !line.startsWith('ok')),
    log,
  ).toEqual([]);
  expect(steps, log).toHaveLength(27);
  const stories = [guard.cloud.published, guard.cloud.bus].map((all) =>
    all.map(({ kind, tests }) => `${kind} ${tests}`),
  );
  expect(stories).toEqual(Array(2).fill(['test undefined', 'test opened', 'test resolved']));
  expect(guard.cloud.slack.slice(1).map(({ text }) => text)).toEqual(
    Array(2).fill(expect.stringMatching(/^Self-test/)),
  );
  const passed = lab.records.slice(writes).filter(({ errorCode }) => !errorCode);
  expect(passed.map(({ eventName }) => eventName.replace('SecurityGroup', ''))).toEqual([
    'Create',
    'AuthorizeIngress',
    'RevokeIngress',
    'Delete',
  ]);
  await expectClean();
});

story('it cleans up after Ctrl-C, and after an earlier run that was killed', async ({ lab }) => {
  const { aMinute, groups, expectClean } = await guarded(lab);
  const { GroupId } = await lab
    .ec2()
    .createSecurityGroup({ GroupName: 'tfmedic-self-test-000000000000', Description: 'Ours', VpcId: lab.vpc });
  const stopped = async (signal) => {
    const run = await doctor(lab, aMinute, '--yes').until(/^ok +duplicate/m);
    run.kill(signal);
    return run.until();
  };
  await stopped('SIGKILL');
  expect((await groups()).filter(({ GroupName }) => GroupName.startsWith('tfmedic'))).toHaveLength(2);
  expect(await stopped('SIGINT')).toMatchObject({
    status: 2,
    log: expect.stringMatching(/from an earlier run.*was stopped/s),
  });
  await lab.ec2().deleteSecurityGroup({ GroupId });
  await expectClean();
});

const isTunnel = ({ eventName }) => eventName === 'ModifyVpnTunnelOptions';
const tunnelSteps = ['ModifyVpnTunnelOptions', 'ModifyVpnTunnelOptions, with a key'];
const rulesBut =
  (isHit, instead) =>
  ({ guard }) => {
    guard.links.rules = (record) => (isHit(record) ? instead(record) : queued(envelope(record)));
  };
const refusing =
  (service) =>
  ({ guard }) => {
    guard.cloud.fault = (request) => (request.service === service ? { status: 403, body: '{}' } : undefined);
  };

/** Each way to break a link, and the steps that must then fail, or warn. */
const breaks = {
  'the rule for groups': [
    rulesBut(
      ({ eventName }) => eventName.startsWith('Authorize'),
      () => [],
    ),
    ['event'],
  ],
  'the rules for tunnels': [rulesBut(isTunnel, () => []), tunnelSteps],
  'their allow-list': [rulesBut(isTunnel, (record) => [JSON.stringify(envelope(record))]), [tunnelSteps[1]]],
  'a field that the allow-list expects': [
    rulesBut(isTunnel, (record) => queued(envelope(JSON.parse(JSON.stringify(record).replace('IKEVersion', 'Other'))))),
    [tunnelSteps[0]],
  ],
  'the shape of a record': [
    rulesBut(isTunnel, (record) => queued(envelope({ ...record, requestParameters: {} }))),
    tunnelSteps.map((step) => `warning ${step}`),
  ],
  'the diagnose queue': [({ guard }) => guard.links.off.add('diagnose'), ['diagnosis']],
  "the sweep's schedule": [({ guard }) => guard.links.off.add('sweep'), ['resolution']],
  'the topic': [refusing('sns'), ['sns', 'sns']],
  Slack: [refusing('slack'), Array(2).fill('slack secretsmanager:slack')],
  "the topic's key": [
    ({ cloudWatch }) => Object.assign(cloudWatch, { outcome: 'Failed to execute action' }),
    ['alarm'],
  ],
  'a right of one role': [
    ({ lab }) =>
      Object.assign(lab.hooks, {
        denies: (call) => call.accessKey === 'tfmedic-audit' && call.action === 'DescribeVpnGateways',
      }),
    ['role of audit'],
  ],
  'a right of the caller': [
    ({ lab }) => Object.assign(lab.hooks, { denies: ({ action }) => action === 'AuthorizeSecurityGroupIngress' }),
    ['duplicate'],
  ],
};

story('it names each link that is broken, and no other', async ({ lab }) => {
  const setUp = await guarded(lab);
  const { guard, cloudWatch, aMinute, expectClean } = setUp;
  const { rules } = guard.links;
  vi.stubEnv('AWS_ENDPOINT_URL', lab.url);
  onTestFinished(() => vi.unstubAllEnvs());
  const deployment = { ...guard.cloud.outputs, store: guard.cloud.outputs.table };

  for (const [name, [spoil, expected]] of Object.entries(breaks)) {
    spoil({ ...setUp, lab });
    const checks = [];
    await selfTest({
      aws: {},
      deployment,
      clock: { now: lab.clock.now, pause: aMinute },
      report: (check) => checks.push(check),
    });
    const faults = checks.filter(({ status }) => status !== 'ok');
    const named = faults.map(({ status, name }) => (status === 'failed' ? name : `${status} ${name}`));
    expect(named.sort(), `${name}: ${JSON.stringify(faults)}`).toEqual(expected);
    await expectClean();

    Object.assign(guard.links, { rules, off: new Set() });
    [guard.cloud.fault, lab.hooks.denies, cloudWatch.outcome] = [
      undefined,
      () => false,
      'Successfully executed action',
    ];
  }
});
