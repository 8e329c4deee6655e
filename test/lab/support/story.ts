import { test as base, expect } from 'vitest';
import { deployGuard } from './guard.ts';
import { appGroup, atoms } from './hcl.ts';
import { type Lab, startLab } from './lab.ts';
import { succeeded } from './run.ts';
import { type Stack, stateBucket } from './stack.ts';
import { admitsAll } from './traffic.ts';

export const allStates = `s3://${stateBucket}/`;

/** A test with a lab of its own, which fails if a watcher or the guard's own checks saw a fault. */
export const story = base.extend('lab', async ({ task: _ }, { onCleanup }) => {
  const lab = await startLab();
  onCleanup(async () => {
    try {
      const faults = [...lab.faults, ...((await lab.guard?.stop()) ?? [])];
      expect(faults, JSON.stringify(faults)).toEqual([]);
    } finally {
      await lab.stop();
    }
  });
  return lab;
});

/** Puts the guard in the lab, reading every state, with this repair mode. */
export async function deploy(lab: Lab, mode = 'off') {
  lab.guard = await deployGuard(lab, { states: [allStates], repair: { mode } });
  return lab.guard;
}

/** For stories that mostly wait for a provider. */
export const slowStory = story.runIf(process.env.TFMEDIC_LAB === 'all');

/** Runs a reporting command, expects just these causes above `info`, and returns their findings in that order. */
export async function reported(lab: Lab, command: string[], ...causes: string[]) {
  const { KeyCount } = await lab.s3.listObjectsV2({ Bucket: stateBucket });
  const states = KeyCount > 0 ? ['--state', allStates] : [];
  const { status, stdout, log } = await lab.tfmedic(...command, ...states, '--format', 'json');
  expect(status, log).toBe(causes.length > 0 ? 1 : 0);
  const findings = JSON.parse(stdout).findings.filter(({ severity }) => severity !== 'info');
  expect(findings.map(({ cause }) => cause).sort(), log).toEqual(causes.toSorted());
  return causes.map((cause) => findings.find((finding) => finding.cause === cause));
}

/** Plans a configuration, and expects `tfmedic check` to foresee just these causes. */
export const checked = async (lab: Lab, stack: Stack, config: string, ...causes: string[]) =>
  reported(lab, ['check', await stack.plan(config)], ...causes);

/** The code of the fix that starts like this, exactly as printed. */
export function printed({ fix }, start: string): string {
  const step = fix.find(({ code }) => code?.text.startsWith(start));
  expect(step, `a fix that starts with "${start}" in ${JSON.stringify(fix, null, 2)}`).toBeDefined();
  return `${step.code.text}\n`;
}

/** Applies a configuration with a printed fix: a block goes into it, and a command is run first. */
export async function applyWith(stack: Stack, config: string, code: string): Promise<void> {
  const isCommand = /^(terraform|tofu) /.test(code);
  await stack.write(isCommand ? config : config + code);
  if (isCommand) await stack.shell(code);
  await stack.apply();
}

export async function expectFailure(stack: Stack, config: string | undefined, error: RegExp) {
  const { status, log } = await stack.tryApply(config);
  expect(log).toMatch(error);
  expect(status).toBe(1);
}

export async function expectNoDiff(stack: Stack): Promise<void> {
  succeeded(await stack.terraform('plan', '-detailed-exitcode'));
}

/** The end of a story: the plan is empty, and the group has just these rules. */
export async function expectConverged(lab: Lab, stack: Stack, ...rules: string[]): Promise<void> {
  await expectNoDiff(stack);
  expect(lab.rulesOf(await stack.id(appGroup))).toEqual(atoms(...rules));
}

/**
 * From now on, after every EC2 write by anyone: all of `wanted` is admitted, and nothing is that the group does not
 * admit now, apart from `toBeOpened`.
 */
export function watchTraffic(lab: Lab, group: string, wanted: string[], toBeOpened: string[] = []): void {
  const allowed = [...lab.rulesOf(group), ...atoms(...toBeOpened)];
  lab.hooks.afterWrite = ({ eventName, userIdentity }) => {
    const live = lab.rulesOf(group);
    const cut = atoms(...wanted).filter((rule) => !admitsAll(live, rule));
    const opened = live.filter((rule) => !admitsAll(allowed, rule));
    if (cut.length + opened.length > 0) lab.faults.push({ eventName, by: userIdentity.arn, cut, opened });
  };
}

/** The ids of the lab's groups with these names. */
export async function groupsNamed(lab: Lab, ...names: string[]): Promise<string[]> {
  const { SecurityGroups } = await lab.ec2().describeSecurityGroups({});
  return names.map((name) => SecurityGroups.find(({ GroupName }) => GroupName === name).GroupId);
}

/** Saves a configuration, has `fix --write` mend it, applies once, and expects an empty plan. Gives what `fix` said. */
export async function fixed(stack: Stack, config: string, ...args: string[]) {
  await stack.write(config);
  const outcome = succeeded(await stack.fix('--write', ...args));
  const planArguments = args.includes('--') ? args.slice(args.indexOf('--') + 1) : [];
  succeeded(await stack.terraform('apply', '-auto-approve', ...planArguments));
  succeeded(await stack.terraform('plan', '-detailed-exitcode', ...planArguments));
  stack.config = await stack.read();
  return outcome;
}
