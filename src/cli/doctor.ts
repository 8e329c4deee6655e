import { setTimeout as wait } from 'node:timers/promises';
import type { AwsSettings } from '../aws/settings.ts';
import { loadConfig } from '../config/load.ts';
import { examine } from '../deploy/doctor.ts';
import { type Deployment, requireDeployment } from '../deploy/outputs.ts';
import { selfTest, selfTestPlan } from '../deploy/self-test/self-test.ts';
import type { Check } from '../guard/checks.ts';
import { InputError } from '../model/errors.ts';
import { second } from '../model/time.ts';
import { printable } from '../report/printable.ts';
import { askOnTerminal, say } from './stderr.ts';

interface DoctorOptions extends AwsSettings {
  config?: string;
  selfTest?: boolean;
  yes?: boolean;
  vpc?: string;
}

function print({ status, name, text, took }: Check, width: number): void {
  const time = took === undefined ? '' : `${(took / second).toFixed(1).padStart(5)} s  `;
  process.stdout.write(`${printable(`${status.padEnd(7)}  ${name.padEnd(width)}  ${time}${text}`)}\n`);
  if (status === 'failed') process.exitCode = 1;
}

async function consented(aws: AwsSettings, yes?: boolean): Promise<Deployment> {
  const deployment = await requireDeployment(aws);
  const [, , , region, account] = deployment.topic.split(':');
  process.stderr.write(`${selfTestPlan}\n`);
  const answer = yes ? 'yes' : await askOnTerminal(`Go ahead in ${account} ${region}? [y/N] `);
  if (answer === undefined) throw new InputError('There is no terminal to ask on. Give --yes to go ahead.');
  if (!/^y(es)?$/i.test(answer)) throw new InputError('Nothing was done.');
  return deployment;
}

function runSelfTest(aws: AwsSettings, deployment: Deployment, vpc?: string): Promise<void> {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.on(name, () => {
      say('Cleaning up.');
      stop.abort(new InputError('The self-test was stopped.'));
    });
  const clock = { now: Date.now, pause: () => wait(second) };
  return selfTest({ aws, deployment, clock, signal: stop.signal, report: (check) => print(check, 34) }, vpc);
}

export async function runDoctor({ config, selfTest: isTesting, yes, vpc, ...aws }: DoctorOptions): Promise<void> {
  const settings = await loadConfig(config);
  const deployment = isTesting && (await consented(aws, yes));
  const checks = await examine(aws, settings);
  for (const check of checks) print(check, Math.max(...checks.map(({ name }) => name.length)));
  if (deployment) await runSelfTest(aws, deployment, vpc);
}
