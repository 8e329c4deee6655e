import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { readRun } from '../../../src/sources/output/error-text.ts';
import { withoutKeys } from '../../../src/sources/output/run.ts';
import { caseNames, cases } from '../cloudtrail/records.ts';

const cluesIn = (text) => readRun(text).clues;
const logOf = (name) => readFileSync(`${cases}/${name}/apply.log`, 'utf8');
const requestId = '8e8baa20-6979-4be0-899e-666578b62ba9';
const duplicate = `InvalidPermission.Duplicate: the specified rule "peer: sg-22222222, TCP" already exists`;

it.each(caseNames)('finds every error and request id in the output of %s', (name) => {
  const clues = cluesIn(logOf(name));
  expect(clues).toHaveLength(logOf(name).match(/^Error: /gm)?.length ?? 0);
  expect(clues.flatMap((clue) => clue.requestId ?? [])).toEqual(logOf(name).match(/(?<=id: )[\w-]{36}/gi) ?? []);
});

it.each([
  ['rule-added-by-hand', ['aws_vpc_security_group_ingress_rule.partners']],
  ['rule-declared-twice', ['aws_security_group_rule.ssh["remote"]']],
  ['group-replacement-blocked', [expect.stringMatching(/^aws_security_group\./)]],
  ['rule-inserted-mid-list', [undefined, 'aws_security_group_rule.listed[2]']],
])('finds the addresses in %s', (name, addresses) => {
  expect(cluesIn(logOf(name)).map(({ address }) => address)).toEqual(addresses);
});

const address = 'module.web.aws_security_group_rule.in[1]';
const summary = `authorizing Security Group (sg-11111111) Rule: RequestID: ${requestId}, api error ${duplicate}`;
const boxed = (prefix) =>
  ['╷', `│ Error: ${summary.replace('ID: ', 'ID:\n│ ')}`, '│ ', `│   with ${address},`, '╵']
    .join('\n')
    .replace(/^/gm, prefix);

it.each([
  ['a coloured box', boxed('\x1b[31m').replaceAll('\n', '\x1b[0m\r\n')],
  ['a CI log', boxed('2026-12-01T09:00:00.1234567Z ')],
  ['-json', JSON.stringify({ '@level': 'error', '@message': `Error: ${summary}`, diagnostic: { address } })],
  [
    'Terraform 0.11',
    `Error: Error applying plan:\n\n* ${address}: 1 error(s) occurred:\n\n* aws_security_group_rule.in.1: Error authorizing sg-11111111: ${duplicate}\n\tstatus code: 400, request id: ${requestId}`,
  ],
])('reads %s, and does not take the peer for the group', (_, text) => {
  expect(cluesIn(text)).toMatchObject([{ requestId, resources: ['sg-11111111'], address }]);
});

it("gives no address for a module's block whose instance is unknown", () => {
  const text = `Error: ${summary}\n\n  on modules/web/main.tf line 3, in resource "aws_security_group_rule" "in":`;
  expect(cluesIn(text)).toMatchObject([{ address: undefined }]);
});

it('passes over errors of other services', () => {
  expect(cluesIn(`Error: creating S3 Bucket (logs): RequestID: ${requestId}, BucketAlreadyExists`)).toEqual([]);
});

it.each([
  'Error: creating EC2 VPN Connection: api error InvalidParameterValue: Value (canary) is invalid',
  '  12:   tunnel1_preshared_key = "canary"',
  'Error: the PSK canary is too short',
])('keeps a key out of the line %s', (line) => {
  expect(withoutKeys(line)).not.toContain('canary');
});
