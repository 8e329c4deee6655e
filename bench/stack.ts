import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { once, sumBy } from 'es-toolkit';
import { offlineEnv } from '../test/support/offline-env.ts';
import type { Group } from './data/estate.ts';
import { sourceOf } from './data/source.ts';
import { stateOf } from './data/states.ts';
import { saveFolder } from './inputs.ts';
import { providers } from './support.ts';
import { run, save, scratch } from './trial.ts';

const provider = `provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
}
`;

/** A root module that declares these groups, with a local state of those that exist. Gives its folder. */
export function saveStack(name: string, declared: Group[], existing: Group[]): string {
  return saveFolder(name, [...sourceOf(declared), ['provider.tf', provider], ['terraform.tfstate', stateOf(existing)]]);
}

const timings = join(scratch, 'terraform.log');

/** Real Terraform, which plans from the state alone, behind a script that notes how long each command takes. */
export const terraformEnv = once(async () => {
  const { file, env } = await providers(scratch, offlineEnv).setUp('current');
  const script = save(
    'bin/terraform',
    `#!/bin/bash\nstart=$EPOCHREALTIME\n"${file}" "$@" && echo "$1 $start $EPOCHREALTIME" >> "${timings}"\n`,
  );
  chmodSync(script, 0o755);
  return { ...env, PATH: [dirname(script), process.env.PATH].join(delimiter), TF_CLI_ARGS_plan: '-refresh=false' };
});

export async function terraform(folder: string, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await run(['terraform', `-chdir=${folder}`, ...args], await terraformEnv());
  assert.equal(status, 0, stderr.slice(0, 999));
  return stdout;
}

/** What some work gives, how many plans it made, and how long Terraform took to make and show them. */
export async function withPlans<T>(work: () => Promise<T>): Promise<[T, plans: number, ms: number]> {
  save('terraform.log', '');
  const result = await work();
  const runs = [...readFileSync(timings, 'utf8').matchAll(/^(plan|show) (\S+) (\S+)$/gm)];
  const seconds = sumBy(runs, ([, , start, end]) => Number(end) - Number(start));
  return [result, runs.filter(([, name]) => name === 'plan').length, seconds * 1000];
}
