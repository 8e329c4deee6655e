import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { filesOf, partly, refusal, reportOf, tfmedic } from './run.ts';

const { plan, states } = filesOf('protocol-change-leaves-old-rule');

it('checks a plan from standard input with nothing else', async () => {
  const report = await reportOf(['check', '-', '--offline'], { input: readFileSync(plan) });
  expect(report).toMatchObject({ status: 1, causes: ['revoke-wrong-protocol'] });
});

it('finds in the account what the plan alone does not show', async () => {
  const { plan, before } = filesOf('rule-added-by-hand');
  const ec2 = await startEc2Server(describedIn(before));
  onTestFinished(ec2.close);
  const { causes } = await reportOf(['check', plan], { env: { AWS_ENDPOINT_URL_EC2: ec2.url } });
  expect(causes).toEqual(['rule-exists-outside-state']);
});

it("points SARIF at the configuration's file", async () => {
  const { stdout } = await tfmedic(['check', plan, '--offline', '--format', 'sarif', '--terraform-dir', dirname(plan)]);
  expect(JSON.parse(stdout).runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri).toMatch(/main\.tf$/);
});

it('points to --offline where the account cannot be read', async () => {
  expect(await tfmedic(['check', plan])).toEqual(partly(/AWS did not answer.*--offline/));
});

it('refuses a state given as the plan', async () => {
  expect(await tfmedic(['check', ...states, '--offline'])).toEqual(refusal(/main\.tfstate .*state/));
});
