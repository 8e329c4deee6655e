import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { cases } from '../sources/cloudtrail/records.ts';

/** Commands keep what they print for `repair`, and a test must not write to the home of whoever runs it. */
const scratch = resolve('node_modules/.cache/tfmedic-tests');

/** Starts the built command. Vitest's own settings for colour are not passed on. */
export function start(args, env = {}) {
  const settings = {
    ...process.env,
    FORCE_COLOR: undefined,
    NO_COLOR: undefined,
    AWS_MAX_ATTEMPTS: '1',
    XDG_STATE_HOME: scratch,
    ...env,
  };
  return spawn(process.execPath, [resolve('dist/cli/tfmedic.js'), ...args], { env: settings });
}

export async function tfmedic(args, { input, env } = {}) {
  const child = start(args, env);
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { stdout, stderr, status };
}

/** A run with `--format json`: its report, and the causes above `info`. */
export async function reportOf(args, options) {
  const { stdout, stderr, status } = await tfmedic([...args, '--format', 'json'], options);
  if (!stdout) throw new Error(`Exit ${status} with no report: ${stderr}`);
  const report = JSON.parse(stdout);
  const causes = report.findings.filter(({ severity }) => severity !== 'info').map(({ cause }) => cause);
  return { ...report, causes, stderr, status };
}

/** What a run that cannot do its job gives: status 2, no report, and one line. */
export const refusal = (pattern) => ({
  status: 2,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^tfmedic: .*${pattern.source}.*\n$`)),
});

export function filesOf(name) {
  const path = (file) => `${cases}/${name}/${file}`;
  const states = readdirSync(path('')).filter((file) => file.endsWith('.tfstate'));
  return {
    events: path('events.json'),
    plan: path('plan.json'),
    log: path('apply.log'),
    before: path('before'),
    after: path('after'),
    states: states.map(path),
  };
}

/** What a run that can do only a part of its job gives: the same, with the report. */
export const partly = (pattern) => ({
  status: 2,
  stdout: expect.stringContaining('Not checked'),
  stderr: expect.stringMatching(new RegExp(`^(tfmedic: No state was found.*\n)?tfmedic: .*${pattern.source}.*\n$`)),
});

/** The usual command lines for a story of test/fixtures/trust. */
export function trustCase(name) {
  const folder = `test/fixtures/trust/${name}`;
  const today = ['--snapshot', `${folder}/after`, '--state', `${folder}/main.tfstate`];
  return {
    folder,
    check: ['check', `${folder}/plan.json`, '--snapshot', `${folder}/before`],
    diagnose: ['diagnose', `${folder}/events.json`, ...today],
    audit: ['audit', ...today],
    source: ['--terraform-dir', folder],
  };
}
