import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import schema from '@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { afterAll, expect, test } from 'vitest';
import { render } from '../../src/report/formats.ts';
import { readCode } from '../../src/sources/hcl/source.ts';
import { worldOf } from '../../src/sources/terraform/world.ts';
import { hostileTexts, leftover, reportOf, reportWithText, sample } from './findings.ts';
import { recordedReport } from './recorded.ts';

// The schema is written in draft 4, of which it uses nothing that draft 7 changed but `id`.
const { $schema, id, ...definition } = schema;
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(definition);

async function runOf(report, folder?) {
  const code = folder && (await readCode(folder));
  const source = code?.beside(worldOf([]));
  const placed = (finding) => ({
    ...finding,
    places: finding.addresses.flatMap((address) =>
      source?.placeOf(address) ? { address, ...source.placeOf(address) } : [],
    ),
  });
  const log = JSON.parse(
    await render({ ...report, findings: report.findings.map(placed) }, 'sarif', { top: code?.top }),
  );
  expect(validate(log), JSON.stringify(validate.errors)).toBe(true);
  return log.runs[0];
}

const folder = mkdtempSync(join(tmpdir(), 'tfmedic-'));
afterAll(() => rmSync(folder, { recursive: true }));

const files = {
  'main.tf': [
    'locals { all = "arn:aws:s3:::logs/*" }',
    'resource "aws_security_group" "web" {}',
    '/*',
    'resource "aws_security_group" "web" {}',
    '*/',
    'module "app" {',
    '  # source = "./old"',
    '  source = "./my modules/app"',
    '  script = <<-EOT',
    'resource "aws_security_group" "web" {',
    '  EOT',
    '}',
    'module "vpc" {',
    '  source = "terraform-aws-modules/vpc/aws"',
    '}',
    'data "aws_security_group" "web" {}',
  ].join('\r\n'),
  'my modules/app/rules.tf': '\ufeffmodule db { source = "../db" }\n\nresource "aws_security_group_rule" "out" {\n}\n',
  'my modules/db/main.tofu': '\nresource aws_security_group web {}\n',
};
for (const [name, text] of Object.entries(files)) {
  mkdirSync(dirname(join(folder, name)), { recursive: true });
  writeFileSync(join(folder, name), text);
}

test('a result has its cause, level and the finding’s id as its fingerprint', async () => {
  const { results, tool } = await runOf(sample);
  expect(results).toMatchObject([
    {
      ruleId: 'revoke-wrong-protocol',
      level: 'error',
      partialFingerprints: { primaryLocationLineHash: `${leftover.id}:1`, 'tfmedicFinding/v1': leftover.id },
    },
    { ruleId: 'rule-exists-outside-state', level: 'warning' },
  ]);
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(results.map(({ ruleId }) => ruleId));
});

test('an empty report is valid, and the schema refuses a log that is not', async () => {
  expect((await runOf(reportOf([]))).results).toEqual([]);
  expect(validate({ version: '2.1.0', runs: [{ results: [] }] })).toBe(false);
});

test.each([
  ['aws_security_group.web[0]', 'main.tf', 2],
  ['data.aws_security_group.web', 'main.tf', 16],
  ['module.app["a.b\\"]"].aws_security_group_rule.out["x"]', 'my%20modules/app/rules.tf', 3],
  ['module.app.module.db[1].aws_security_group.web', 'my%20modules/db/main.tofu', 2],
  ['module.vpc.aws_route_table.private[0]', 'main.tf', 13],
  ['aws_security_group.deleted', 'main.tf', 1],
])('%s is at %s:%i', async (address, file, startLine) => {
  const { results } = await runOf(reportOf([{ ...leftover, addresses: [address] }]), folder);
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: `${relative('.', folder).replaceAll('\\', '/')}/${file}` },
    region: { startLine },
  });
});

test('a recorded case’s finding points into its configuration', async () => {
  const report = await recordedReport('rule-declared-twice', 'diagnose');
  const { results } = await runOf(report, 'test/fixtures/cases/rule-declared-twice');
  const { artifactLocation, region } = results[0].locations[0].physicalLocation;
  expect(artifactLocation.uri).toBe('test/fixtures/cases/rule-declared-twice/main.tf');
  expect(region.startLine).toBeGreaterThan(1);
});

test.each(hostileTexts)('users’ text makes no link or placeholder (sample %#)', async (text) => {
  const { results } = await runOf(reportWithText(text), folder);
  expect(results[0].message.text.replace(/\{\{|\}\}/g, '')).not.toMatch(/\]\(|[{}]/);
});
