import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { toCall } from '../src/sources/cloudtrail/record.ts';

it('shows a failed revoke, a duplicate a tunnel change and a diff', async () => {
  const { stdout, stderr } = await promisify(execFile)('npm', ['run', '--silent', 'demo']);
  expect(stdout).toMatch(/revoke-wrong-protocol.*rule-exists-outside-state.*vpn-(option-churn|tunnels-swapped)/s);
  expect(stdout).toMatch(/^--- a\/main.tf$.*^\+ +create_before_destroy = true$/ms);
  expect(stdout).not.toContain('sample_');
  expect(stderr).toBe('');
});

it('has payloads for a manual invoke that hold one failed call', () => {
  const payload = (name) => JSON.parse(readFileSync(`events/invoke/${name}.json`, 'utf8'));
  expect(toCall(payload('eventbridge')).error.code).toBe('InvalidPermission.Duplicate');
  expect(JSON.parse(payload('record').Records[0].body)).toEqual(payload('eventbridge'));
});
