import { once } from 'node:events';
import { readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { describe, expect, it, onTestFinished } from 'vitest';
import { fileWith, folderWith } from '../input/files.ts';
import { startHistoryServer } from '../sources/cloudtrail/history-server.ts';
import { recordsOf } from '../sources/cloudtrail/records.ts';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { serve } from '../support/http-server.ts';
import { filesOf, partly, refusal, reportOf, start, tfmedic } from './run.ts';

const { events, after, states, plan } = filesOf('rule-added-by-hand');
const records = recordsOf('rule-added-by-hand');
const cause = 'rule-exists-outside-state';
const saved = ['--snapshot', after, '--state', ...states];
const mentionsLiveRule = (finding) => finding.evidence.some(({ when }) => when === 'now');

describe('from files', () => {
  it('prints plain text to a pipe, and exits 1', async () => {
    const { status, stdout, stderr } = await tfmedic(['diagnose', events, ...saved]);
    expect([status, stderr]).toEqual([1, '']);
    expect(stdout).toContain(cause);
    expect(stdout).not.toContain('\x1b');
  });

  it('finds the same in gzip, and in UTF-16 on standard input', async () => {
    const { findings } = await reportOf(['diagnose', events, ...saved]);
    const input = Buffer.from(`\ufeff${readFileSync(events, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
    expect((await reportOf(['diagnose', '-', ...saved], { input })).findings).toEqual(findings);
    expect((await reportOf(['diagnose', fileWith(gzipSync(input)), ...saved])).findings).toEqual(findings);
  });

  it.each([
    ['high', 1],
    ['critical', 0],
    ['never', 0],
  ])('with --fail-on %s exits %i', async (severity, status) => {
    expect(await reportOf(['diagnose', events, ...saved, '--fail-on', severity])).toMatchObject({
      status,
      causes: [cause],
    });
  });

  it('leaves out what the configuration suppresses', async () => {
    const config = fileWith(`suppress:\n  - {cause: ${cause}, reason: known, until: 2999-01-01}`, 'tfmedic.yml');
    expect(await reportOf(['diagnose', events, ...saved, '--config', config])).toMatchObject({ status: 0, causes: [] });
  });

  it('reports a malformed record and diagnoses the rest', async () => {
    const report = await reportOf(['diagnose', fileWith([7, ...records]), ...saved]);
    expect(report).toMatchObject({ status: 1, causes: [cause], stderr: expect.stringContaining('record 1') });
  });

  it('diagnoses the rest of a folder with a damaged file, and exits 2', async () => {
    const report = await reportOf(['diagnose', folderWith({ 'a.json': records, 'b.json': '{"Records":[' }), ...saved]);
    expect(report).toMatchObject({
      status: 2,
      causes: [cause],
      stderr: expect.stringContaining('b.json: is cut short'),
    });
  });

  it('refuses a state of 500 MB', async () => {
    const state = fileWith('');
    truncateSync(state, 500_000_000);
    expect(await tfmedic(['diagnose', events, '--offline', '--state', state])).toEqual(partly(/larger than the limit/));
  });

  it('names a broken state as unreadable and goes on', async () => {
    const report = await reportOf([
      'diagnose',
      events,
      '--snapshot',
      after,
      '--state',
      fileWith('{"version":4,"lineage'),
    ]);
    expect(report).toMatchObject({ causes: [cause], notChecked: [{ what: expect.stringContaining('input.json') }] });
  });

  it.each([
    [['gone.json', '--offline'], /gone\.json does not exist/],
    [[plan, '--offline'], /plan\.json is a Terraform plan/],
    [['-', '--offline', '--state', '-'], /Only one input/],
    [['s3://trail/', '--offline'], /no network call/],
    [[], /--since/],
  ])('refuses %j in one line', async (args, message) => {
    expect(await tfmedic(['diagnose', ...args])).toEqual(refusal(message));
  });

  it.each([
    [['--offline', '--state', 'gone.tfstate'], /gone\.tfstate/],
    [['--offline', '--state', plan], /plan\.json/],
    [['--snapshot', 'gone'], /gone does not exist/],
    [['--offline', '--terraform-dir', 'gone'], /gone is not a folder/],
    [['gone.json', '--offline'], /gone\.json/],
  ])('gives the report and status 2 with %j', async (args, message) => {
    expect(await tfmedic(['diagnose', events, ...args])).toEqual(partly(message));
  });

  it.each([[['--offline']], [['--snapshot', after]]])(
    'makes no request with %j, even for a remote state',
    async (args) => {
      const requests = [];
      const server = await serve((request) => ({ status: requests.push(request) && 500 }));
      onTestFinished(server.close);
      const env = { AWS_ENDPOINT_URL: server.url };
      const { notChecked } = await reportOf(['diagnose', events, '--state', 's3://states/', ...args], { env });
      expect([requests, notChecked]).toMatchObject([[], [{ what: 'state s3://states/' }]]);
    },
  );

  it.each([
    ['account', { recipientAccountId: '111122223333' }],
    ['region', { awsRegion: 'eu-west-1' }],
  ])('does not judge another %s by the snapshot', async (_, scope) => {
    const elsewhere = records.map((record) => ({ ...record, ...scope, eventID: `other-${record.eventID}` }));
    const moved = fileWith(JSON.stringify(elsewhere).replaceAll('"sg-', '"sg-0'));
    const { findings, notChecked } = await reportOf(['diagnose', events, moved, '--snapshot', after]);
    expect(findings.map(mentionsLiveRule).sort()).toEqual([false, true]);
    expect(JSON.stringify(findings)).not.toContain('not found in the account');
    expect(notChecked).toMatchObject([{ what: expect.stringContaining(Object.values(scope)[0]) }]);
  });
});

describe('against the account', () => {
  async function account(history = records, options = {}) {
    const ec2 = await startEc2Server(describedIn(after));
    onTestFinished(ec2.close);
    const trail = await startHistoryServer(history, options);
    return { ec2, env: { AWS_ENDPOINT_URL_EC2: ec2.url, AWS_ENDPOINT_URL_CLOUDTRAIL: trail.url } };
  }

  it("reads EC2 in the events' region, and asks the event history who made the rule", async () => {
    const { ec2, env } = await account();
    const args = ['diagnose', fileWith(records.at(-1)), '--region', 'eu-west-1'];
    const { causes, findings } = await reportOf(args, { env });
    expect(causes).toEqual([cause]);
    expect(JSON.stringify(findings)).toContain('alice');
    expect(new Set(ec2.requests.map(({ region }) => region))).toEqual(new Set(['us-east-1']));
  });

  it('does without a history that it may not read', async () => {
    const { env } = await account([], { fault: 'AccessDeniedException' });
    const report = await reportOf(['diagnose', fileWith(records.at(-1))], { env });
    expect(report).toMatchObject({
      causes: [cause],
      notChecked: [{ reason: expect.stringContaining('Access denied') }],
    });
  });

  it('reads recent calls with --since', async () => {
    const shift = Date.now() - 3_600_000 - Date.parse(records.at(-1).eventTime);
    const shifted = (time) => new Date(Date.parse(time) + shift).toISOString();
    const { env } = await account(records.map((record) => ({ ...record, eventTime: shifted(record.eventTime) })));
    expect((await reportOf(['diagnose', '--since', '2h'], { env })).causes).toEqual([cause]);
    expect((await reportOf(['diagnose', '--since', '30m'], { env })).causes).toEqual([]);
  });

  it("does not judge one account's calls with another's credentials", async () => {
    const { env } = await account();
    const elsewhere = records.map((record) => ({ ...record, recipientAccountId: '111122223333' }));
    const { findings, notChecked } = await reportOf(['diagnose', fileWith(elsewhere)], { env });
    expect(findings.map(mentionsLiveRule)).toEqual([false]);
    expect(notChecked).toMatchObject([{ reason: expect.stringContaining('credentials are for account 123456789012') }]);
  });

  it('holds back a delete that the provider is still retrying', async () => {
    const blocked = { ...recordsOf('group-replacement-blocked').at(-1), eventTime: new Date().toISOString() };
    const { ec2, env } = await account([]);
    ec2.data = describedIn(filesOf('group-replacement-blocked').after);
    const report = await reportOf(['diagnose', fileWith(blocked)], { env });
    expect(report).toMatchObject({ status: 0, causes: [], pending: [expect.anything()] });
  });

  it('waits for a lock, and then judges by the state that the apply wrote', async () => {
    const { env } = await account();
    const lock = '.terraform.tfstate.lock.info';
    const folder = folderWith({
      'terraform.tfstate': readFileSync(states[0]),
      [lock]: { ID: '1', Who: 'ci', Operation: 'OperationTypeApply' },
    });
    const args = ['diagnose', events, '--state', join(folder, 'terraform.tfstate')];

    const impatient = await reportOf([...args, '--lock-timeout', '1s'], { env });
    expect(impatient.stderr).toContain('Waiting up to 1 s for the lock');
    expect(impatient.notChecked).toMatchObject([{ reason: expect.stringContaining('still locked by ci') }]);

    const child = start([...args, '--format', 'json'], env);
    await once(child.stderr, 'data');
    writeFileSync(join(folder, 'terraform.tfstate'), '{"version":4,"lineage');
    rmSync(join(folder, lock));
    expect(JSON.parse(await text(child.stdout)).notChecked).toMatchObject([{ what: expect.stringMatching(/^state /) }]);
  });

  it('names missing credentials and a missing region', async () => {
    const bare = { HOME: folderWith(), AWS_PROFILE: undefined };
    const keyless = { ...bare, AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };
    expect(await tfmedic(['diagnose', events], { env: keyless })).toEqual(partly(/No AWS credentials.*--offline/));
    const nowhere = { ...bare, AWS_REGION: undefined, AWS_DEFAULT_REGION: undefined };
    expect(await tfmedic(['diagnose', '--since', '1h'], { env: nowhere })).toEqual(refusal(/--region/));
  });
});
