import { range } from 'es-toolkit';
import { expect, onTestFinished, test } from 'vitest';
import {
  accountWith,
  duplicate,
  groupId,
  leftover,
  protocolChange,
  revoke,
  stateWith,
} from '../support/guard/applies.ts';
import { guardForTest, stateKey } from '../support/guard/for-test.ts';
import { serve } from '../support/http-server.ts';

const group = groupId();
const otherKey = 'states/other.tfstate';
const config = { states: ['s3://states/'] };
const story = ['opened revoke-wrong-protocol', 'resolved revoke-wrong-protocol'];
const encrypted = '{"encryption_version": "v0", "encrypted_data": "AAAA"}';

test('better evidence replaces a finding, and does not call it gone', async () => {
  const guard = await guardForTest({
    account: accountWith({ [group]: ['tcp 22', 'tcp 80'] }),
    state: { [group]: ['tcp 80'] },
  });
  guard.cloud.objects.set(otherKey, stateWith({ [group]: ['tcp 22'] }, 'other'));
  guard.send(duplicate(guard.now()));
  await guard.sweep();
  await guard.redeploy(config);
  await guard.sweep(3);
  expect(guard.told().sort()).toEqual([
    'opened rule-declared-twice',
    'opened rule-exists-outside-state',
    'resolved rule-exists-outside-state',
  ]);
  expect(guard.cloud.published.find(({ kind }) => kind === 'resolved')).toMatchObject({
    reason: 'replaced',
    replacedBy: { cause: 'rule-declared-twice' },
  });
});

test.each([
  ['leaves the configuration', (guard) => guard.redeploy({})],
  ['is encrypted for good', (guard) => guard.cloud.objects.set(stateKey, encrypted)],
])('when the state that showed a finding %s, it is held for an hour and then closed as unverified', async (_, lose) => {
  const guard = await guardForTest({ state: { [group]: [...leftover, 'tcp 22'] } });
  guard.send(revoke(guard.now(), group, 'tcp 22'));
  await guard.sweep(2);
  await lose(guard);
  await guard.sweep(11);
  expect(guard.cloud.published).toMatchObject([{ kind: 'opened' }]);
  await guard.sweep(5);
  expect(guard.cloud.published).toMatchObject([{ kind: 'opened' }, { kind: 'resolved', reason: 'expired' }]);
});

test.each([
  ['locked', (objects) => objects.set(`${otherKey}.tflock`, '{}')],
  ['broken', (objects) => objects.set(otherKey, '{"version": 4, "reso')],
  ['encrypted', (objects) => objects.set(otherKey, encrypted)],
])("another team's state that is %s holds up no alert, resolution or audit", async (_, spoil) => {
  const [unheld, stray] = [groupId(2), groupId(3)];
  const account = (rules) => accountWith({ [group]: rules, [unheld]: rules, [stray]: ['tcp 80', 'tcp 22'] });
  const guard = await guardForTest({
    account: account(leftover),
    state: { [group]: ['udp 53'], [stray]: ['tcp 80'] },
    config,
  });
  guard.cloud.objects.set(otherKey, stateWith({ [groupId(9)]: ['tcp 1'] }, 'other'));
  await guard.sweep();
  spoil(guard.cloud.objects);
  guard.send(...protocolChange(guard.now()), ...protocolChange(guard.now(), unheld));
  await guard.run(90);
  expect(guard.told()).toEqual([story[0], story[0]]);
  guard.ec2.data = account(['udp 53']);
  await guard.sweep(2);
  expect(guard.cloud.published.slice(2)).toMatchObject([{ reason: 'gone' }, { reason: 'gone' }]);
  expect(await guard.invoke('audit')).toMatchObject({ opened: 1 });
});

test('a workspace that is locked by hand holds up its own findings, but not for ever', async () => {
  const json = (data) => ({ body: JSON.stringify({ data }) });
  const relationships = { 'current-state-version': { data: { id: 'sv-1' } } };
  const hcp = await serve(({ url: { pathname } }) => {
    if (pathname === '/state') return { body: stateWith({ [group]: ['udp 53'] }) };
    if (pathname.endsWith('version')) return json({ attributes: { 'hosted-state-download-url': '/state' } });
    return json({ id: 'ws-1', attributes: { name: 'main', locked: true }, relationships });
  });
  onTestFinished(hcp.close);
  const states = [{ hcp: 'acme/main', host: new URL(hcp.url).host, tokenSecret: 'secretsmanager:token' }];
  const guard = await guardForTest({ config: { states } });
  guard.send(...protocolChange(guard.now()));
  await guard.run(660);
  guard.ec2.data = accountWith({ [group]: ['udp 53', 'tcp 22'] });
  await guard.sweep(7);
  expect(guard.told()).toEqual(story);
  expect(await guard.invoke('audit')).toMatchObject({ opened: 0 });
  await guard.run(3600);
  expect(await guard.invoke('audit')).toMatchObject({ opened: 1 });
});

test('once the index is built, a cold diagnosis fetches only the states that hold its resource, and their locks', async () => {
  const guard = await guardForTest({
    state: { [group]: ['udp 53'] },
    config: { states: [{ s3: 's3://states/', lockTable: 'locks' }] },
  });
  for (const n of range(2, 40)) guard.cloud.objects.set(`states/${n}.tfstate`, stateWith({ [groupId(n)]: ['tcp 1'] }));
  guard.cloud.fault = ({ body }) => (body.includes('LockID') ? { body: '{}' } : undefined);
  await guard.sweep();
  guard.cloud.requests.length = 0;
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  const fetched = guard.cloud.requests.filter(
    ({ service, url }) => service === 's3' && !url.searchParams.has('list-type'),
  );
  expect(fetched.map(({ url }) => url.pathname)).toEqual([`/${stateKey}`]);
  expect(guard.cloud.requests.filter(({ body }) => body.includes('LockID'))).toHaveLength(1);
  expect(guard.cloud.published[0].finding.addresses).toEqual(['aws_security_group_rule.udp_53_0001']);
});

test('an earlier copy of a state is known for one, although the later one no longer has the resource', async () => {
  const kept = { [groupId(2)]: ['tcp 1'] };
  const guard = await guardForTest({ config });
  guard.cloud.objects.set(stateKey, stateWith(kept).replace('"serial":1', '"serial":2'));
  guard.cloud.objects.set(otherKey, stateWith({ ...kept, [group]: ['tcp 22'] }));
  guard.send(revoke(guard.now(), group, 'tcp 22'));
  await guard.sweep(2);
  expect(guard.told()).toEqual([]);
});
