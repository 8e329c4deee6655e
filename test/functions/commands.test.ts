import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { fileWith, folderWith } from '../sources/terraform/files.ts';
import { accountWith, groupId, leftover, protocolChange } from '../support/guard/applies.ts';
import { down, guardForTest } from '../support/guard/for-test.ts';
import { offlineEnv } from '../support/offline-env.ts';

function tfmedic(guard, ...args) {
  const env = {
    ...offlineEnv,
    AWS_ENDPOINT_URL: guard.cloud.url,
    AWS_ENDPOINT_URL_EC2: guard.ec2.url,
    XDG_STATE_HOME: folderWith({}),
  };
  return promisify(execFile)(process.execPath, ['dist/cli/tfmedic.js', ...args], { env }).then(
    (result) => ({ ...result, code: 0 }),
    (failure) => failure,
  );
}

test('`findings` lists what is open, and no longer once it is resolved', async () => {
  const guard = await guardForTest();
  guard.send(...protocolChange(guard.now()));
  await guard.run(90);
  const open = await tfmedic(guard, 'findings', '--format', 'json');
  expect([open.code, JSON.parse(open.stdout).findings]).toEqual([1, [guard.cloud.published[0].finding]]);
  guard.ec2.data = accountWith({ [groupId()]: ['udp 53'] });
  await guard.sweep(2);
  const none = await tfmedic(guard, 'findings', '--format', 'json');
  expect([none.code, JSON.parse(none.stdout).findings]).toEqual([0, []]);
});

test('`replay` brings the finding of events that an outage made dead letters', async () => {
  const guard = await guardForTest();
  guard.cloud.fault = down('dynamodb');
  guard.send(...protocolChange(guard.now()));
  await guard.run(900);
  guard.cloud.fault = undefined;
  expect((await tfmedic(guard, 'replay')).stdout).toBe('Dead letters replayed: 2.\n');
  await guard.run(90);
  expect([guard.told(), guard.cloud.queues.dead]).toEqual([['opened revoke-wrong-protocol'], []]);
});

test('`replay` sends each letter to its own queue, and keeps one that it cannot send', async () => {
  const guard = await guardForTest();
  const { queues, outputs } = guard.cloud;
  const bodies = (queue) => queues[queue].map(({ body }) => body);
  for (const body of ['{"history":"vpn"}', '{"finding":"1"}']) guard.cloud.enqueue('dead', body);
  delete outputs.repairQueue;
  expect((await tfmedic(guard, 'replay')).stdout).toContain('repair is off: 1');
  expect([bodies('diagnose'), bodies('dead')]).toEqual([['{"history":"vpn"}'], ['{"finding":"1"}']]);

  guard.cloud.enqueue('dead', '{"deliver":true}');
  guard.cloud.fault = ({ action }) =>
    action === 'SendMessage' ? { status: 403, body: '{"__type":"AccessDenied"}' } : undefined;
  expect((await tfmedic(guard, 'replay')).code).toBe(2);
  expect(bodies('dead')).toContain('{"deliver":true}');
});

test.each([
  [2, [], 2],
  [3, [], 0],
  [3, ['--yes'], 3],
])('`repair` of %i leftovers with %j asks the event history about %i', async (count, flags, lookups) => {
  const ids = [1, 2, 3].slice(0, count).map((n) => groupId(n));
  const guard = await guardForTest({ account: accountWith(Object.fromEntries(ids.map((id) => [id, leftover]))) });
  const Records = ids.flatMap((id) => protocolChange(Date.now() - 60_000, id));
  const { stdout, stderr } = await tfmedic(guard, 'repair', fileWith({ Records }), ...flags);
  expect(guard.cloud.requests.filter(({ action }) => action === 'LookupEvents')).toHaveLength(lookups);
  expect(stdout.match(/Risk: Nothing shows that this Terraform made it/g)).toHaveLength(count);
  expect(stderr.includes('Not checked: who made the leftovers of 3 groups')).toBe(lookups === 0);
});
