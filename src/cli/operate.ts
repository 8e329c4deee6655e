import type { AwsSettings } from '../aws/settings.ts';
import { loadConfig } from '../config/load.ts';
import { type Deployment, deploymentOf, requireDeployment } from '../deploy/outputs.ts';
import { deployedStacks, removeStack } from '../deploy/remove.ts';
import { replayDeadLetters } from '../deploy/replay.ts';
import { worstFirst } from '../engine/judge.ts';
import { InputError } from '../model/errors.ts';
import { isUnfinished, listRepairs } from '../repair/journal.ts';
import { dynamoStore } from '../store/dynamodb.ts';
import { openFindings } from '../store/findings.ts';
import { printReport, type ReportOptions } from './output.ts';
import { say } from './stderr.ts';

export async function runFindings(options: ReportOptions & AwsSettings & { config?: string }): Promise<void> {
  const config = await loadConfig(options.config);
  const { store } = await requireDeployment(options);
  const findings = (await openFindings(dynamoStore(store, options))).map(({ finding }) => finding).sort(worstFirst);
  await printReport({ command: 'findings', findings, notChecked: [], evidence: [] }, options, { config });
}

export async function runReplay(aws: AwsSettings): Promise<void> {
  const { replayed, left } = await replayDeadLetters(await requireDeployment(aws), aws);
  console.log(`Dead letters replayed: ${replayed}.`);
  if (left > 0) console.log(`Left, since they ask for a repair and repair is off: ${left}.`);
}

/** Without the journal, nothing would take their stand-in rules away again. */
async function refuseWhileRepairing({ store }: Deployment, aws: AwsSettings): Promise<void> {
  const repair = (await listRepairs(dynamoStore(store, aws))).find(isUnfinished);
  if (!repair) return;
  throw new InputError(
    `The repair ${repair.id} of ${repair.resource.id} is unfinished. Let it end, or see \`tfmedic undo ${repair.id}\`.`,
  );
}

export async function runRemove({ yes, ...aws }: AwsSettings & { yes?: boolean }): Promise<void> {
  const stacks = await deployedStacks(aws);
  if (stacks.length === 0) return say('Nothing is deployed in this account and region.');
  const guard = stacks
    .filter((stack) => stack.StackStatus !== 'DELETE_FAILED')
    .map(deploymentOf)
    .find(Boolean);
  if (guard) await refuseWhileRepairing(guard, aws);
  if (!yes) {
    const ids = stacks.map(({ StackId }) => StackId).join(' and ');
    throw new InputError(`This deletes ${ids}, with all findings, journals and reports. Give --yes to go ahead.`);
  }
  for (const stack of stacks) {
    say(`Deleting the stack ${stack.StackName}`);
    await removeStack(stack, aws);
  }
  process.stdout.write('tfmedic is removed.\n');
}
