import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { diagnose } from '../../../src/engine/verdicts.ts';
import { noStates } from '../../../src/model/declaration.ts';
import { toCall } from '../../../src/sources/cloudtrail/record.ts';
import { dynamoStore } from '../../../src/store/dynamodb.ts';
import { updateFinding } from '../../../src/store/findings.ts';
import { startHistoryServer } from '../../sources/cloudtrail/history-server.ts';
import { recordsOf } from '../../sources/cloudtrail/records.ts';
import { describedIn, startEc2Server } from '../../support/ec2-server.ts';
import { startTable, tableName } from '../../support/guard/table.ts';
import { serve } from '../../support/http-server.ts';
import { filesOf, refusal, reportOf, start, tfmedic } from '../run.ts';

const story = 'rule-added-by-hand';
const { log, after, events } = filesOf(story);
const failure = recordsOf(story).at(-1);

/** Another group has a problem too. */
async function account(history = [...recordsOf(story), ...recordsOf('cidr-listed-twice')]) {
  const ec2 = await startEc2Server(describedIn(after));
  onTestFinished(ec2.close);
  const trail = await startHistoryServer(history);
  return { trail, env: { AWS_ENDPOINT_URL_EC2: ec2.url, AWS_ENDPOINT_URL_CLOUDTRAIL: trail.url } };
}

it.each([failure.requestID, failure.requestParameters.groupId])('answers for %s, and for nothing else', async (id) => {
  const report = await reportOf(['why', id], await account());
  expect(report).toMatchObject({ status: 1, causes: ['rule-exists-outside-state'] });
});

it("puts the address from Terraform's error into the fix", async () => {
  const { env } = await account();
  const { findings } = await reportOf(['why', '-'], { env, input: readFileSync(log) });
  expect(JSON.stringify(findings[0].fix)).toContain('to = aws_vpc_security_group_ingress_rule.partners');
});

it.each([
  ['protocol-change-revoke', 'revoke-wrong-protocol'],
  ['rule-inserted-mid-list', 'revoke-wrong-protocol'],
  ['group-name-taken', 'group-name-taken'],
])('reads the errors of %s against saved events', async (name, cause) => {
  const { log, events, after } = filesOf(name);
  const report = await reportOf(['why', '-', '--events', events, '--snapshot', after], { input: readFileSync(log) });
  expect(report).toMatchObject({ causes: [cause], notChecked: [] });
});

it("gives the guard's finding without asking CloudTrail", async () => {
  const [{ env, trail }, table] = [await account(), await startTable()];
  const outputs = `<member><OutputKey>Table</OutputKey><OutputValue>${tableName}</OutputValue></member>`;
  const result = `<DescribeStacksResult><Stacks><member><Outputs>${outputs}</Outputs></member></Stacks></DescribeStacksResult>`;
  const stack = await serve(() => ({ body: `<DescribeStacksResponse>${result}</DescribeStacksResponse>` }));
  onTestFinished(() => Promise.all([table.close(), stack.close(), vi.unstubAllEnvs()]));
  vi.stubEnv('AWS_ENDPOINT_URL_DYNAMODB', table.url);
  vi.stubEnv('AWS_ENDPOINT_URL_CLOUDFORMATION', stack.url);
  const { findings } = await diagnose(recordsOf(story).map(toCall), { states: async () => noStates }, 0);
  const finding = { ...findings[0], summary: 'As the guard saw it.' };
  await updateFinding(dynamoStore(tableName, {}), finding.id, () => ({ finding, histories: {}, told: {} }));

  const report = await reportOf(['why', failure.requestID], { env });
  expect(report).toMatchObject({ status: 1, findings: [{ summary: finding.summary }] });
  expect(trail.requests).toEqual([]);
});

it('says that CloudTrail is late, or waits for it', async () => {
  const history = [];
  const { env, trail } = await account(history);
  const args = ['why', failure.requestID];
  expect(await tfmedic(args, { env })).toEqual(refusal(/minutes late/));
  const waiting = reportOf([...args, '--wait', '4s'], { env });
  await expect.poll(() => trail.requests.length, { timeout: 30_000 }).toBe(2);
  history.push(...recordsOf(story));
  expect((await waiting).causes).toEqual(['rule-exists-outside-state']);
});

it('exits 0 after an apply with no error, without asking AWS', async () => {
  const report = await reportOf(['why', '-'], { input: readFileSync(filesOf('healthy-lifecycle').log) });
  expect(report).toMatchObject({ status: 0, findings: [], stderr: expect.stringContaining('no error') });
});

const withoutEvents = (name, ...more) => {
  const { log, after, states } = filesOf(name);
  const args = ['why', '-', '--snapshot', after, ...states.flatMap((state) => ['--state', state]), ...more];
  return reportOf(args, { input: readFileSync(log) });
};
const sourceOf = (name) => ['--terraform-dir', dirname(filesOf(name).log)];

it.each([
  ['cidr-listed-twice', 'duplicate-in-request'],
  ['create-before-destroy-inherited', 'create-before-destroy-overlap'],
  ['group-name-taken', 'group-name-taken'],
  ['group-replacement-blocked', 'group-still-referenced'],
  ['per-rule-list-shifted', 'rule-address-shift'],
  ['protocol-change-revoke', 'revoke-wrong-protocol'],
  ['rule-declared-twice', 'rule-declared-twice'],
  ['rule-renamed-without-moved', 'rule-address-shift'],
])('names the cause of %s from the output, with no events', async (name, cause) => {
  expect(await withoutEvents(name, ...sourceOf(name))).toMatchObject({ status: 1, causes: [cause] });
});

it.each([
  ['protocol-change-leaves-old-rule', ['revoke-wrong-protocol']],
  ['inline-and-standalone', ['inline-vs-standalone']],
  ['route-propagation-two-owners', ['propagation-missing']],
  ['healthy-lifecycle', []],
])('holds the account against the plan of %s, whose apply passed', async (name, causes) => {
  expect(await withoutEvents(name, '--plan', filesOf(name).plan)).toMatchObject({ status: causes.length, causes });
});

it('offers no edit and no repair where the output shows only one of the peers', async () => {
  const [finding] = (await withoutEvents('create-before-destroy-overlap')).findings;
  expect(finding).toMatchObject({
    confidence: 'likely',
    remedies: [],
    fix: [{ text: expect.stringContaining('tfmedic fix') }],
  });
});

it('says that an edit which failed has revoked what only the plan shows', async () => {
  const { notChecked } = await withoutEvents('revoked-then-failed');
  expect(notChecked).toMatchObject([{ what: 'what aws_security_group.edge revoked before it failed' }]);
});

it('does not wait for an event history that hangs', async () => {
  const [{ env }, trail] = [await account(), await serve(() => 'hang')];
  onTestFinished(trail.close);
  const report = await reportOf(['why', '-'], {
    env: { ...env, AWS_ENDPOINT_URL_CLOUDTRAIL: trail.url },
    input: readFileSync(log),
  });
  expect(report).toMatchObject({ status: 1, causes: ['rule-exists-outside-state'] });
});

const otherError = 'Error: creating S3 Bucket (logs): BucketAlreadyExists\n\n  with aws_s3_bucket.logs,\n';

it('passes the output on as it comes, less any key, and fails on an error that is not its own', async () => {
  const child = start(['why', '-', '--fail-on', 'never']);
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr += chunk));
  child.stdin.write('aws_s3_bucket.logs: Creating...\n');
  await expect.poll(() => stderr, { timeout: 30_000 }).toBe('aws_s3_bucket.logs: Creating...\n');
  child.stdin.end(`${otherError}  7:   tunnel1_preshared_key = "canary_one"\n`);

  expect(await once(child, 'close')).toEqual([2, null]);
  expect(stderr).toContain(otherError);
  expect(stderr).toMatch(/Terraform failed: aws_s3_bucket.logs: creating S3 Bucket \(logs\)\n$/);
  expect(stderr).not.toContain('canary');
});

it('names an error that it does not cover beside one that it does', async () => {
  const report = await reportOf(['why', '-', '--snapshot', after], { input: `${readFileSync(log)}\n${otherError}` });
  expect(report).toMatchObject({ status: 1, notChecked: [{ what: expect.stringContaining('aws_s3_bucket.logs') }] });
});

it('says that the event history may be behind where it has nothing against an id', async () => {
  const { stdout } = await tfmedic(
    ['why', failure.requestParameters.groupId],
    await account(recordsOf(story).slice(0, -1)),
  );
  expect(stdout).toMatch(/event history may be that far behind.*No findings in what could be checked/s);
});

it.each([
  [['-'], /2>&1/],
  [['web'], /Give a request id/],
  [['sg-1', '--offline'], /--events/],
  [['sg-1', '--offline', '--events', events], /sg-1 is not in the events/],
])('refuses %j in one line', async (args, message) => {
  expect(await tfmedic(['why', ...args])).toEqual(refusal(message));
});
