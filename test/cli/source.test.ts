import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { folderWith } from '../sources/terraform/files.ts';
import { filesOf, reportOf, tfmedic, trustCase } from './run.ts';

const dynamicBlock = trustCase('dynamic-block-and-standalone');
const edited = ({ folder }, edit) => [
  '--terraform-dir',
  folderWith({ 'main.tf': edit(readFileSync(`${folder}/main.tf`, 'utf8')) }),
];

it('finds a dynamic block beside a standalone rule with the source, and lists it without', async () => {
  const { findings, notChecked } = await reportOf([...dynamicBlock.check, ...dynamicBlock.source]);
  expect(findings).toMatchObject([{ cause: 'inline-vs-standalone', confidence: 'certain' }]);
  expect(notChecked).toEqual([]);
  expect(await reportOf(dynamicBlock.check)).toMatchObject({
    status: 0,
    notChecked: [{ what: 'aws_security_group.web', reason: expect.stringContaining('--terraform-dir') }],
  });
  expect(await reportOf([...dynamicBlock.check, '--strict'])).toMatchObject({ status: 2 });
});

it('finds the same in an audit, before any rule is lost', async () => {
  expect((await reportOf([...dynamicBlock.audit, ...dynamicBlock.source])).causes).toEqual(['inline-vs-standalone']);
});

it.each(['check', 'audit'])('%s sees no conflict under ignore_changes', async (command) => {
  const source = edited(dynamicBlock, (text) =>
    text.replace('dynamic', 'lifecycle { ignore_changes = [ingress] }\ndynamic'),
  );
  expect(await reportOf([...dynamicBlock[command], ...source])).toMatchObject({ findings: [], notChecked: [] });
});

it.each(['text', 'json', 'markdown', 'sarif', 'html'])(
  'gives the file, the line and the coverage as %s',
  async (format) => {
    const text = readFileSync(`${dynamicBlock.folder}/main.tf`, 'utf8');
    const line = text.slice(0, text.indexOf('"metrics"')).split('\n').length;
    const { stdout } = await tfmedic([...dynamicBlock.check, ...dynamicBlock.source, '--format', format]);
    expect(stdout).toMatch(new RegExp(`main\\.tf(:|"[^\\d]*(line|startLine)": )${line}\\b`));
    expect(stdout).toMatch(/Judged .?1.? resource|"resources": 1/);
  },
);

it('judges new groups without their ids, by module, and with the source leaves nothing open', async () => {
  const { check, source } = trustCase('new-groups-behind-a-local');
  const [without, withSource] = [await reportOf(check), await reportOf([...check, ...source])];
  expect(without.causes.sort()).toEqual(['duplicate-in-request', 'value-normalised-by-aws']);
  expect(without.notChecked.map(({ addresses }) => addresses.length)).toEqual([1, 1, 1]);
  expect(withSource.findings.map(({ resource }) => resource.id)).toEqual([
    'module.api.aws_security_group.this[0]',
    'module.web.aws_security_group.this[0]',
  ]);
  expect(withSource.notChecked).toEqual([]);
});

it('finds a rule whose lookups all give nothing', async () => {
  const { check, source } = trustCase('rule-with-no-peer');
  expect((await reportOf([...check, ...source])).causes).toEqual(['rule-without-source']);
});

it.each(['check', 'audit'])('%s finds what the last inline block has left open', async (command) => {
  const story = trustCase('last-inline-block-removed');
  const [finding] = (await reportOf([...story[command], ...story.source])).findings;
  expect(finding).toMatchObject({ cause: 'rule-exists-outside-state', severity: 'medium', confidence: 'likely' });
  expect(finding.fix[0].code.text).toBe('ingress = []');
});

const retired = trustCase('failed-edit-then-retired');
const stillWanted = (peers) => (text) =>
  `${text}
  variable "peers" {}
  resource "aws_security_group_rule" "partner" {
    security_group_id = aws_security_group.db.id
    type = "ingress"
    protocol = "tcp"
    from_port = 5432
    to_port = 5432
    cidr_blocks = ${peers}
  }`;

it('takes a failure for mended once the source no longer asks for it, and says so', async () => {
  expect(await reportOf([...retired.diagnose, ...retired.source])).toMatchObject({
    status: 0,
    notChecked: [{ reason: expect.stringContaining('no longer asks') }],
  });
});

it.each([
  ['still asks for it', stillWanted('["198.51.100.0/24", "203.0.113.0/24"]'), ['aws_security_group_rule.partner']],
  ['has been reverted but not applied', stillWanted('["198.51.100.0/24"]'), []],
  ['may ask for it', stillWanted('var.peers'), []],
  ["is another stack's", () => 'resource "aws_s3_bucket" "logs" {}', []],
])('keeps a failure where the source %s', async (_, edit, addresses) => {
  const { findings } = await reportOf([...retired.diagnose, ...edited(retired, edit)]);
  expect(findings).toMatchObject([{ cause: 'revoked-not-restored' }, { cause: 'permission-denied', addresses }]);
});

it('goes on without source that does not parse, and exits 2', async () => {
  const { causes, notChecked, status } = await reportOf([
    ...retired.diagnose,
    ...edited(retired, (text) => `${text}\n}`),
  ]);
  expect(causes).toContain('revoked-not-restored');
  expect(notChecked[0]).toMatchObject({ what: expect.stringMatching(/main\.tf$/), fails: true });
  expect(status).toBe(2);
});

it('offers an import, and closes nothing, where the source declares a rule that its state lacks', async () => {
  const { after, states, plan } = filesOf('rule-added-by-hand');
  const { findings } = await reportOf([
    'audit',
    '--snapshot',
    after,
    '--state',
    ...states,
    '--terraform-dir',
    dirname(plan),
  ]);
  expect(findings.flatMap(({ fix }) => fix.flatMap(({ code }) => code?.text ?? []))).toEqual([
    expect.stringMatching(/^import \{/),
  ]);
});
