import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { filesOf, refusal, reportOf, tfmedic } from './run.ts';

const auditOf = (name) => ['audit', '--snapshot', filesOf(name).after, '--state', filesOf(name).states[0]];
const audit = auditOf('protocol-change-leaves-old-rule');

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-outputs-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (name) => join(folder, name);
}

it('writes several formats in one run', async () => {
  const at = scratch();
  const { stdout } = await tfmedic([
    ...audit,
    '--output',
    `json=${at('a/r.json')}`,
    '--output',
    `markdown=${at('r.md')}`,
  ]);
  const [{ id }] = JSON.parse(readFileSync(at('a/r.json'), 'utf8')).findings;
  expect([stdout, readFileSync(at('r.md'), 'utf8')]).toEqual([
    expect.stringContaining(id),
    expect.stringMatching(`^## [^]*${id}`),
  ]);
});

it('records a baseline, by which only another finding fails, and which the guard gets with its configuration', async () => {
  const at = scratch();
  expect((await tfmedic([...audit, '--write-baseline', at('known.json')])).status).toBe(0);
  writeFileSync(at('tfmedic.yml'), 'baseline: known.json');

  expect(await reportOf([...audit, '--baseline', at('known.json')])).toMatchObject({ status: 0, suppressed: [{}] });
  expect((await tfmedic([...audit, '--config', at('tfmedic.yml')])).status).toBe(0);
  expect((await tfmedic([...auditOf('inline-and-standalone'), '--baseline', at('known.json')])).status).toBe(1);
  expect((await loadConfig(at('tfmedic.yml'))).baseline).toMatchObject([{ entry: 'egress all to 0.0.0.0/0' }]);
});

it('refuses a baseline that is none', async () => {
  expect(await tfmedic([...audit, '--baseline', 'package.json'])).toEqual(refusal(/is not a baseline/));
});
