import type { AwsSettings } from '../aws/settings.ts';
import { InputError } from '../model/errors.ts';
import { isUnfinished, listRepairs } from '../repair/journal.ts';
import { outputsOf, type StackOutputs } from '../stack/outputs.ts';
import { deployedStacks, removeStack } from '../stack/remove.ts';
import { dynamoStore } from '../store/dynamodb.ts';
import { say } from './stderr.ts';

/** Without the journal, nothing would take their stand-in rules away again. */
async function refuseWhileRepairing({ table }: StackOutputs, aws: AwsSettings): Promise<void> {
  const repair = (await listRepairs(dynamoStore(table, aws))).find(isUnfinished);
  if (!repair) return;
  throw new InputError(
    `The repair ${repair.id} of ${repair.resource.id} is unfinished. Let it end, or see \`tfmedic undo ${repair.id}\`.`,
  );
}

export async function runRemove({ yes, ...aws }: AwsSettings & { yes?: boolean }): Promise<void> {
  const stacks = await deployedStacks(aws);
  if (stacks.length === 0) return say('Nothing is deployed in this account and region.');
  const guard = stacks.find((stack) => stack.StackStatus !== 'DELETE_FAILED' && outputsOf(stack).table);
  if (guard) await refuseWhileRepairing(outputsOf(guard), aws);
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
