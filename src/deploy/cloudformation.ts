import {
  type CloudFormationClient,
  CreateStackCommand,
  type CreateStackInput,
  DeleteStackCommand,
  paginateDescribeStackEvents,
  type Stack,
  type StackEvent,
  UpdateStackCommand,
  waitUntilStackCreateComplete,
  waitUntilStackDeleteComplete,
  waitUntilStackUpdateComplete,
} from '@aws-sdk/client-cloudformation';
import { takeWhile } from 'es-toolkit';
import { stackName } from '../guard/names.ts';
import { InputError } from '../model/errors.ts';
import { describeStack, findStack } from './outputs.ts';

type Waiter = typeof waitUntilStackCreateComplete;

/** The first resource that failed in the latest operation. Those after it were only cancelled. */
async function reasonOfFailure(client: CloudFormationClient, id?: string): Promise<string> {
  const latest: StackEvent[] = [];
  for await (const { StackEvents = [] } of paginateDescribeStackEvents({ client }, { StackName: id })) {
    const page = takeWhile(StackEvents, ({ ResourceStatusReason }) => ResourceStatusReason !== 'User Initiated');
    latest.push(...page);
    if (page.length < StackEvents.length) break;
  }
  const first = latest.findLast(({ ResourceStatus }) => ResourceStatus?.endsWith('_FAILED'));
  return first ? `${first.LogicalResourceId}: ${first.ResourceStatusReason}` : 'see its events in CloudFormation';
}

async function finish(
  client: CloudFormationClient,
  wait: Waiter,
  id: string | undefined,
  failure: string,
): Promise<void> {
  try {
    await wait({ client, minDelay: 2, maxDelay: 10, maxWaitTime: 3600 }, { StackName: id });
  } catch {
    throw new InputError(`${failure}: ${await reasonOfFailure(client, id)}`);
  }
}

/** Creates or updates a stack, and waits for it. One that cannot be created is deleted, so that a retry can work. */
export async function applyStack(
  client: CloudFormationClient,
  StackName: string,
  input: Partial<CreateStackInput>,
): Promise<Stack> {
  const existing = await describeStack(client, StackName);
  if (existing) {
    try {
      await client.send(new UpdateStackCommand({ ...input, StackName }));
    } catch (error) {
      if (error instanceof Error && error.message.includes('No updates are to be performed')) return existing;
      throw error;
    }
    await finish(client, waitUntilStackUpdateComplete, existing.StackId, `The stack ${StackName} was not updated`);
  } else {
    const { StackId } = await client.send(new CreateStackCommand({ ...input, StackName, OnFailure: 'DELETE' }));
    await finish(client, waitUntilStackCreateComplete, StackId, `The stack ${StackName} was not created`);
  }
  return (await describeStack(client, StackName)) as Stack;
}

export async function deleteStack(client: CloudFormationClient, { StackId, StackName }: Stack): Promise<void> {
  await client.send(new DeleteStackCommand({ StackName: StackId }));
  await finish(client, waitUntilStackDeleteComplete, StackId, `The stack ${StackName} was not deleted`);
}

/** The stack, where it is there and this command line may change it. */
export async function ownStack(client: CloudFormationClient): Promise<Stack | undefined> {
  const stack = await findStack(client);
  if (!stack || stack.StackName === stackName) return stack;
  throw new InputError(`${stack.StackName} belongs to a StackSet. Change or remove it there.`);
}
