import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { offlineEnv } from '../support/offline-env.ts';

const root = join(import.meta.dirname, '../..');
const cleanUps = [];
afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

/** The built command, against a recorded case's account. Its server takes a revoke by id, and refuses other writes. */
async function accountOf(name) {
  const folder = join(root, 'test/fixtures/cases', name);
  const home = mkdtempSync(join(tmpdir(), 'tfmedic-repair-'));
  const server = await startEc2Server(describedIn(join(folder, 'after')));
  cleanUps.push(server.close, () => rmSync(home, { recursive: true }));
  server.fault = ({ action, params }) => {
    if (action?.startsWith('Authorize')) return { code: 'UnauthorizedOperation', status: 403, message: 'Not you.' };
    if (!action?.startsWith('Revoke')) return undefined;
    const { SecurityGroups, SecurityGroupRules } = server.data;
    server.data = {
      SecurityGroups: SecurityGroups.map((group) => ({ ...group, IpPermissions: [], IpPermissionsEgress: [] })),
      SecurityGroupRules: SecurityGroupRules.filter(
        (rule) => rule.SecurityGroupRuleId !== params.get('SecurityGroupRuleId.1'),
      ),
    };
    return { xml: '<return>true</return>' };
  };
  const env = { ...offlineEnv, AWS_ENDPOINT_URL: server.url, AWS_MAX_ATTEMPTS: '1', HOME: home };
  const tfmedic = (...args) =>
    new Promise((resolve) => {
      execFile(
        process.execPath,
        [join(root, 'dist/cli/tfmedic.js'), ...args],
        { env, cwd: folder },
        (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }),
      );
    });
  const writes = () => server.requests.filter(({ action }) => /^(Authorize|Revoke)/.test(action));
  return { tfmedic, writes, home };
}

const repair = ['repair', 'events.json', '--state', 'main.tfstate'];

test.each([
  ['protocol-change-revoke', ['authorize', 'revoke']],
  ['protocol-change-leaves-old-rule', ['revoke']],
  ['create-before-destroy-overlap', ['authorize', 'revoke']],
  ['rule-added-by-hand', ['authorize', 'revoke']],
  ['rule-inserted-mid-list', ['authorize', 'revoke']],
  ['one-cidr-removed-by-hand', ['authorize', 'revoke']],
  ['revoked-then-failed', ['authorize']],
  ['rule-renamed-without-moved', ['authorize']],
  ['rule-declared-twice', []],
])('without --yes, %s prints %j and writes nothing', async (name, calls) => {
  const { tfmedic, writes, home } = await accountOf(name);
  const { status, stdout } = await tfmedic(...repair);
  expect(stdout.match(/(?<=aws ec2 )[a-z]+/g) ?? []).toEqual(calls);
  expect([status, writes(), readdirSync(home)]).toEqual([1, [], []]);
});

test('a risk needs --accept-risk, and undo finds the repair in the local journal and only prints', async () => {
  const { tfmedic, writes } = await accountOf('protocol-change-leaves-old-rule');
  expect(await tfmedic(...repair, '--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Risk: A rule this wide.*\n.*Risk: It has been open/),
    stderr: expect.stringContaining('--yes --accept-risk'),
  });
  expect(writes()).toEqual([]);
  const { status, stdout } = await tfmedic(...repair, '--yes', '--accept-risk');
  expect(status).toBe(0);
  expect(await tfmedic(...repair, '--yes')).toMatchObject({ status: 0, stdout: '' });
  const undone = await tfmedic('undo', /repair (\w+-1)/.exec(stdout)[1]);
  expect(undone.stdout).toMatch(/authorize-security-group-egress .*"IpProtocol":"-1".*0\.0\.0\.0\/0/);
  expect([undone.status, writes().length]).toEqual([1, 1]);
});

test.each([
  ['cannot be made', (home) => writeFileSync(join(home, '.local'), ''), /cannot be written: not a directory/],
  [
    'is cut short',
    (home) => {
      const folder = join(home, '.local/state/tfmedic/repairs.items');
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'a-1.json'), '{"format":1,"key":"a-');
    },
    /a-1.json is cut short/,
  ],
])('when the journal %s, it names the cause and takes no step', async (_, damage, cause) => {
  const { tfmedic, writes, home } = await accountOf('rule-added-by-hand');
  damage(home);
  expect(await tfmedic(...repair, '--yes')).toMatchObject({ status: 2, stderr: expect.stringMatching(cause) });
  expect(writes()).toEqual([]);
});

test('when EC2 refuses the stand-ins, it revokes nothing and exits 2', async () => {
  const { tfmedic, writes } = await accountOf('rule-added-by-hand');
  expect(await tfmedic(...repair, '--yes')).toMatchObject({
    status: 2,
    stdout: expect.stringContaining('Access denied'),
  });
  expect(writes()).toMatchObject([{ action: 'AuthorizeSecurityGroupIngress' }]);
});

test.each([
  [['repair'], 'or CloudTrail files'],
  [['repair', '--finding', 'f1'], 'No finding f1'],
  [['undo', 'r-1'], 'No repair r-1'],
])('%j exits 2 and says why', async (args, reason) => {
  const { tfmedic } = await accountOf('rule-added-by-hand');
  expect(await tfmedic(...args)).toMatchObject({ status: 2, stderr: expect.stringContaining(reason) });
});

test('shows no network of a group whose state marks one sensitive', async () => {
  const { tfmedic, home } = await accountOf('create-before-destroy-overlap');
  const state = JSON.parse(readFileSync(join(root, 'test/fixtures/cases/create-before-destroy-overlap/main.tfstate')));
  const [rule] = state.resources.find(({ type }) => type === 'aws_security_group_rule').instances;
  rule.sensitive_attributes = [[{ type: 'get_attr', value: 'cidr_blocks' }]];
  writeFileSync(join(home, 'marked.tfstate'), JSON.stringify(state));
  const { stdout } = await tfmedic('repair', 'events.json', '--state', join(home, 'marked.tfstate'));
  expect(stdout).toContain('(sensitive)');
  expect(stdout).not.toMatch(/\d+\.\d+\.\d+\.\d+\/\d+/);
});
