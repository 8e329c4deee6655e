import { expect, test } from 'vitest';
import { accountWith, duplicate, groupId, stateWith } from '../support/guard/applies.ts';
import { down, guardForTest, stateKey } from '../support/guard/for-test.ts';

const [group, abroad] = [groupId(1), groupId(2)];
const cause = 'rule-exists-outside-state';
const state = { [group]: ['tcp 80'], [abroad]: ['tcp 80'] };
const withStrayRule = (id) => accountWith({ [id]: ['tcp 80', 'tcp 22'] });
const importRule = (guard) => guard.cloud.objects.set(stateKey, stateWith({ ...state, [group]: ['tcp 80', 'tcp 22'] }));

test('an empty payload gives a summary and keeps the full report, and only what changes is told', async () => {
  const guard = await guardForTest({ account: withStrayRule(group), state });
  const summary = await guard.invoke('audit');
  const { findings } = JSON.parse(guard.cloud.objects.get(summary.report.replace('s3://', '')));
  expect(findings).toMatchObject([{ cause, resource: { id: group } }]);
  expect(summary).toMatchObject({ regionsAudited: 1, findings: { [findings[0].severity]: 1 }, opened: 1, resolved: 0 });
  expect(await guard.invoke('audit', null)).toMatchObject({ opened: 0, resolved: 0 });
  importRule(guard);
  expect(await guard.invoke('audit')).toMatchObject({ opened: 0, resolved: 1 });
  expect(guard.told()).toEqual([`opened ${cause}`, `resolved ${cause}`]);
});

test('a region that is denied or left out is not audited, and its findings stay open', async () => {
  const account = ({ region }) => withStrayRule(region === 'us-east-1' ? group : abroad);
  const guard = await guardForTest({ account, state, config: { audit: { regions: ['all'] } } });
  guard.ec2.regions = ['us-east-1', 'eu-west-1'];
  expect(await guard.invoke('audit')).toMatchObject({ regionsAudited: 2, opened: 2 });
  expect(await guard.invoke('audit', { regions: ['us-east-1'] })).toMatchObject({ regionsAudited: 1, resolved: 0 });
  guard.ec2.fault = ({ region }) =>
    region === 'eu-west-1' ? { code: 'UnauthorizedOperation', status: 403 } : undefined;
  expect(await guard.invoke('audit')).toMatchObject({
    regionsAudited: 1,
    resolved: 0,
    notChecked: expect.arrayContaining([expect.objectContaining({ what: 'eu-west-1', fails: true })]),
  });
  await expect(guard.invoke('audit', { regions: ['eu-west-1'] })).rejects.toThrow('eu-west-1: Access denied');
});

test('a state that is unreadable or locked resolves nothing', async () => {
  const guard = await guardForTest({ account: withStrayRule(group), state });
  await guard.invoke('audit');
  guard.cloud.fault = (request) => (request.method === 'GET' ? down('s3')(request) : undefined);
  expect(await guard.invoke('audit')).toMatchObject({
    resolved: 0,
    notChecked: [{ what: `state s3://${stateKey}` }, { what: 'what Terraform declares' }],
  });
  guard.cloud.fault = undefined;
  importRule(guard);
  guard.cloud.objects.set(`${stateKey}.tflock`, '{"ID": "1"}');
  expect(await guard.invoke('audit')).toMatchObject({ resolved: 0, regionsAudited: 1 });
});

test.each([
  ['the sweep', (guard) => guard.sweep(2), (guard) => guard.invoke('audit')],
  ['the audit', (guard) => guard.invoke('audit'), (guard) => guard.sweep(2)],
])(
  'a problem that both an audit and an event show is one finding, which %s alone does not resolve',
  async (_, one, other) => {
    const guard = await guardForTest({ account: withStrayRule(group), state });
    await guard.invoke('audit');
    guard.send(duplicate(guard.now()));
    await guard.run(90);
    importRule(guard);
    await one(guard);
    expect(guard.told().slice(0, 2)).toEqual([`opened ${cause}`, `worsened ${cause}`]);
    expect(guard.told()).not.toContain(`resolved ${cause}`);
    await other(guard);
    expect(guard.told().at(-1)).toEqual(`resolved ${cause}`);
  },
);

test('a mistake in the payload is named', async () => {
  const guard = await guardForTest();
  await expect(guard.invoke('audit', { regions: 'all' })).rejects.toThrow('"regions" must be a list of strings');
});

test('an audit tells of a stray rule beside the one that a failed apply ran into', async () => {
  const guard = await guardForTest({ account: accountWith({ [group]: ['tcp 80', 'tcp 22', 'tcp 23'] }), state });
  guard.send(duplicate(guard.now()));
  await guard.run(90);
  await guard.invoke('audit');
  expect(guard.cloud.published).toMatchObject([
    { kind: 'opened' },
    { kind: 'worsened', change: { worse: ['ingress tcp 23 from 10.0.0.0/16'] } },
  ]);
});

test('a finding in the baseline is silent until it gains a rule', async () => {
  const baseline = [{ cause, resource: group, entry: 'ingress tcp 22 from 10.0.0.0/16', severity: 'medium' }];
  const guard = await guardForTest({ account: withStrayRule(group), state, config: { baseline } });
  expect([await guard.invoke('audit'), guard.told()]).toMatchObject([{ suppressed: 1 }, []]);
  guard.ec2.data = accountWith({ [group]: ['tcp 80', 'tcp 22', 'tcp 23'] });
  await guard.invoke('audit');
  expect(guard.cloud.published).toMatchObject([
    { finding: { summary: expect.stringMatching(/^New: ingress tcp 23/) } },
  ]);
});
