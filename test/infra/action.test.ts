import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { filesOf } from '../cli/run.ts';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { serve } from '../support/http-server.ts';

const action = parse(readFileSync('infra/action/action.yml', 'utf8'));
const bot = { login: 'github-actions[bot]', type: 'Bot' };

/** The comments of pull request 7, behind as much of GitHub's API as a workflow's token sees. */
async function github(comments = [], mayWrite = true) {
  const server = await serve(({ method, url, body }) => {
    const json = (value) => ({ body: JSON.stringify(value) });
    if (url.pathname === '/user' || (method !== 'GET' && !mayWrite)) return { status: 403 };
    const page = Number(url.searchParams.get('page'));
    if (method === 'GET') return json(comments.slice(page * 100 - 100, page * 100));
    if (method === 'POST') return json(comments.push({ id: comments.length, user: bot, ...JSON.parse(body) }));
    return json(Object.assign(comments[url.pathname.split('/').at(-1)], JSON.parse(body)));
  });
  onTestFinished(server.close);
  return { comments, url: server.url };
}

/** Takes the action's steps as a runner does. One that `uses` another action is only noted. */
async function job({ url }, story, given = {}, workflow = 'plan.yml') {
  const files = filesOf(story);
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-action-'));
  const ec2 = await startEc2Server(describedIn(given['apply-log'] ? files.after : files.before));
  onTestFinished(() => Promise.all([ec2.close(), rmSync(folder, { recursive: true })]));
  const context = { 'github.token': 'token', 'github.event.pull_request.number': '7' };
  const filled = (value = '') => value.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? '');
  const inputs = { 'working-directory': dirname(files.plan), plan: files.plan, ...given };
  for (const [name, input] of Object.entries(action.inputs))
    context[`inputs.${name}`] = inputs[name] ?? filled(input.default);
  const holds = (term) => (term.endsWith(" == 'true'") ? context[term.split(' ')[0]] === 'true' : context[term]);
  const [output, summary] = [join(folder, 'output'), join(folder, 'summary')];
  const runner = {
    GITHUB_ACTION_PATH: resolve('infra/action'),
    GITHUB_OUTPUT: output,
    GITHUB_STEP_SUMMARY: summary,
    RUNNER_TEMP: folder,
  };
  const about = {
    GITHUB_API_URL: url,
    GITHUB_REPOSITORY: 'acme/infra',
    GITHUB_WORKFLOW_REF: `${workflow}@${folder}`,
    GITHUB_JOB: 'check',
  };
  const uploads = [];
  for (const step of action.runs.steps) {
    if (step.if && !step.if.split(' && ').every(holds)) continue;
    if (step.uses) {
      uploads.push(JSON.parse(readFileSync(filled(step.with.sarif_file), 'utf8')));
      continue;
    }
    writeFileSync(output, '');
    const own = Object.fromEntries(Object.entries(step.env ?? {}).map(([name, value]) => [name, filled(value)]));
    const env = {
      ...process.env,
      ...runner,
      ...about,
      ...own,
      XDG_STATE_HOME: folder,
      AWS_MAX_ATTEMPTS: '1',
      AWS_ENDPOINT_URL_EC2: ec2.url,
      PATH: `${dirname(process.execPath)}:/usr/bin:/bin`,
    };
    const [status] = await once(
      spawn('bash', ['--noprofile', '--norc', '-eo', 'pipefail', '-c', step.run], { env, stdio: 'ignore' }),
      'close',
    );
    if (status !== 0)
      return { status, failed: step.name, uploads, summary: existsSync(summary) && readFileSync(summary, 'utf8') };
    for (const [, name, value] of readFileSync(output, 'utf8').matchAll(/^(\w+)=(.*)$/gm))
      context[`steps.${step.id}.outputs.${name}`] = value;
  }
  return { status: 0, uploads };
}

describe.runIf(process.platform === 'linux')('the GitHub Action', () => {
  it('comments, uploads SARIF and only then fails, and mends its own comment next time', async () => {
    const hub = await github();

    const first = await job(hub, 'rule-added-by-hand');
    expect(first).toMatchObject({
      status: 1,
      failed: 'Give the verdict',
      summary: expect.stringContaining('rule-exists-outside-state'),
    });
    expect(first.uploads[0].runs[0].results[0].partialFingerprints.primaryLocationLineHash).toMatch(/^\w+:1$/);

    await job(hub, 'rule-added-by-hand', { plan: 'no such; file' });
    expect(hub.comments).toMatchObject([{ body: expect.stringContaining('It could not run') }]);
  });

  it("leaves alone another workflow's comment and a person's copy of its own, past the first page", async () => {
    const hub = await github();
    await job(hub, 'healthy-lifecycle');
    const [{ body }] = hub.comments.splice(0);
    hub.comments.push(
      ...Array.from({ length: 120 }, (_, id) => ({ id, body, user: { login: 'someone', type: 'User' } })),
    );

    for (const workflow of ['other.yml', 'plan.yml', 'plan.yml']) await job(hub, 'healthy-lifecycle', {}, workflow);

    expect(hub.comments.slice(120).map((one) => one.body === body)).toEqual([false, true]);
  });

  it("verifies an apply that passed, with other stacks' states, where it may not comment", async () => {
    const { log, states } = filesOf('inline-and-standalone');
    const given = { 'apply-log': log, states: `${states.join('\n')}\n` };
    expect(await job(await github([], false), 'inline-and-standalone', given)).toMatchObject({
      failed: 'Give the verdict',
      summary: expect.stringMatching(/^## tfmedic why.*inline-vs-standalone/s),
    });
  });

  it('puts no input into a script', () => {
    expect(action.runs.steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
  });
});
