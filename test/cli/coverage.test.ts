import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { fileWith, folderWith } from '../sources/terraform/files.ts';
import { filesOf, reportOf, tfmedic, trustCase } from './run.ts';

const accounts = trustCase('wrong-account').folder;
const audit = (snapshot, ...more) => [
  'audit',
  '--snapshot',
  `${accounts}/${snapshot}`,
  '--state',
  `${accounts}/main.tfstate`,
  ...more,
];

it('says what it judged, where, and against which states', async () => {
  expect(await reportOf(audit('right', '--strict'))).toMatchObject({
    status: 0,
    coverage: {
      resources: 3,
      scopes: [{ account: '123456789012', region: 'us-east-1', accountRead: true }],
      states: [`${accounts}/main.tfstate`],
    },
  });
});

it('exits 2 in the wrong account, and names the right one', async () => {
  expect(await reportOf(audit('wrong', '--fail-on', 'never'))).toMatchObject({
    status: 2,
    notChecked: [{ what: '210987654321 us-east-1', reason: expect.stringContaining('123456789012 us-east-1') }],
  });
});

it.each([
  ['check', filesOf('rule-renamed-without-moved').plan, 'right'],
  ['check', filesOf('rule-added-by-hand').plan, 'wrong'],
  ['diagnose', filesOf('rule-added-by-hand').events, 'wrong'],
])("%s exits 2 against another account's snapshot (%#)", async (command, input, snapshot) => {
  expect(await reportOf([command, input, '--snapshot', `${accounts}/${snapshot}`])).toMatchObject({ status: 2 });
});

it('exits 2 for a state that is cut short, unless the configuration skips it', async () => {
  const args = audit('right', '--state', `${accounts}/cut-short.tfstate`);
  expect(await reportOf(args)).toMatchObject({ status: 2, notChecked: [{ fails: true }] });
  expect(await reportOf([...args, '--strict', '--config', fileWith("skipStates: '*/cut-short.*'")])).toMatchObject({
    status: 0,
    coverage: { statesLeftOut: [{ name: `${accounts}/cut-short.tfstate` }] },
  });
});

it('lists a remote state that a snapshot rules out, and fails for it only under --strict', async () => {
  const args = audit('right', '--state', 's3://states/');
  expect(await reportOf(args)).toMatchObject({ status: 0, notChecked: [{ what: 'state s3://states/' }] });
  expect(await reportOf([...args, '--strict'])).toMatchObject({ status: 2 });
});

it.each([
  ['alias', /id = "sgr-\w+"/],
  ['region', /id = "sgr-\w+@eu-west-1"/],
])('judges a resource in the region that its %s gives', async (way, importId) => {
  const { folder } = trustCase('other-region');
  const check = (...regions) =>
    reportOf([
      'check',
      `${folder}/${way}.plan.json`,
      ...regions.flatMap((region) => ['--snapshot', `${folder}/${region}`]),
    ]);
  const { findings } = await check('us', 'eu');
  expect(findings.map(({ region }) => region)).toEqual(['eu-west-1', 'eu-west-1']);
  expect(findings.flatMap(({ fix }) => fix.map(({ code }) => code?.text)).join()).toMatch(importId);
  expect(await check('us')).toMatchObject({ status: 2 });
});

it.each([
  ['shared-vpc', 'diagnose', [expect.any(String)]],
  ['awscc', 'audit', []],
  ['prefix-weight', 'check', ['rule-quota-exceeded']],
  ['first-entry-dropped', 'diagnose', ['revoke-wrong-protocol']],
])('%s (%s) has its causes, and nothing unchecked', async (name, command, causes) => {
  expect(await reportOf(trustCase(name)[command])).toMatchObject({ causes, notChecked: [] });
});

it("knows the plan's own state after a module has moved", async () => {
  const { check, folder } = trustCase('moved-module');
  expect((await reportOf([...check, '--state', `${folder}/main.tfstate`])).causes).toEqual([]);
});

const formats = ['text', 'json', 'markdown', 'sarif', 'html'];

it.each(formats)('judges a sensitive value of a plan, and does not show it as %s', async (format) => {
  const { stdout } = await tfmedic([...trustCase('sensitive-value').check, '--format', format]);
  expect(stdout).toContain('rule-declared-twice');
  expect(stdout).not.toMatch(/198.51.100.77/);
});

it.each(formats)("hides a state's sensitive value in the calls too, as %s", async (format) => {
  const { events, after, states } = filesOf('create-before-destroy-overlap');
  const state = JSON.parse(readFileSync(states[0], 'utf8'));
  const [rule] = state.resources.find(({ type }) => type === 'aws_security_group_rule').instances;
  const run = async () =>
    (await tfmedic(['diagnose', events, '--snapshot', after, '--state', fileWith(state), '--format', format])).stdout;
  const [peer] = rule.attributes.cidr_blocks;
  expect(await run()).toContain(peer);
  rule.sensitive_attributes = [[{ type: 'get_attr', value: 'cidr_blocks' }]];
  const hidden = await run();
  expect(hidden).toContain('create-before-destroy-overlap');
  expect(hidden).not.toMatch(new RegExp(peer.replace(/\W/g, '.')));
});

it.each(formats)("shows no URL's password, and no command for a CI system, as %s", async (format) => {
  const folder = folderWith({ '##[error]a ##vso[task.complete]b.tfstate': '{' });
  const states = ['https://ci:hunter2@states.test/a', 'tfe://ci:hunter2@tfe.test/acme', folder];
  const { stdout, stderr } = await tfmedic(
    audit('right', '--format', format, ...states.flatMap((state) => ['--state', state])),
  );
  expect(stdout).toContain('states.test');
  expect(stdout + stderr).not.toMatch(/hunter2|##\[|##vso\[/);
});

it.each([
  ['aws_main_route_table_association', { vpc_id: 'vpc-01' }],
  ['aws_route_table_association', { gateway_id: 'igw-01', subnet_id: '' }],
])('lists an %s of no subnet as not checked, but only if the plan changes it', async (type, values) => {
  const address = `${type}.a`;
  function checking(action, table) {
    const [before, after] = ['rtb-01', table].map((route_table_id) => ({ ...values, route_table_id }));
    const resource_changes = [
      { address, mode: 'managed', type, name: 'a', change: { actions: [action], before, after } },
    ];
    const plan = fileWith({ format_version: '1.2', planned_values: {}, resource_changes });
    return reportOf(['check', plan, '--offline', '--strict']);
  }
  expect(await checking('update', 'rtb-02')).toMatchObject({ status: 2, notChecked: [{ what: address }] });
  expect(await checking('no-op', 'rtb-01')).toMatchObject({ status: 0, notChecked: [] });
});
