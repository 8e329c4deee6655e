import {
  CloudFormationClient,
  DescribeStacksCommand,
  paginateDescribeStacks,
  type Stack,
} from '@aws-sdk/client-cloudformation';
import { lowerFirst } from 'es-toolkit';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import { stackName } from '../guard/names.ts';
import { InputError } from '../model/errors.ts';

export interface StackOutputs {
  table: string;
  /** An ARN. */
  topic: string;
  reportBucket: string;
  /** URLs. */
  eventsQueue: string;
  diagnoseQueue: string;
  deadLetterQueue: string;
  /** Absent while repair is off. */
  repairQueue?: string;
  configuration: 'default' | 'custom';
}

export async function describeStack(client: CloudFormationClient, StackName: string): Promise<Stack | undefined> {
  try {
    return (await client.send(new DescribeStacksCommand({ StackName }))).Stacks?.[0];
  } catch (error) {
    // CloudFormation has no code for this.
    if (error instanceof Error && error.message.includes('does not exist')) return undefined;
    throw error;
  }
}

/** A StackSet names each stack after itself, with a UUID. */
const stackSetMember = new RegExp(`^StackSet-${stackName}-[0-9a-f-]{36}$`);

async function stackOfStackSet(client: CloudFormationClient): Promise<Stack | undefined> {
  for await (const { Stacks } of paginateDescribeStacks({ client }, {})) {
    const stack = Stacks?.find(({ StackName }) => stackSetMember.test(StackName ?? ''));
    if (stack) return stack;
  }
  return undefined;
}

export async function findStack(client: CloudFormationClient): Promise<Stack | undefined> {
  return (await describeStack(client, stackName)) ?? stackOfStackSet(client);
}

export function outputsOf<Outputs = StackOutputs>({ Outputs = [] }: Stack): Outputs {
  return Object.fromEntries(
    Outputs.map(({ OutputKey = '', OutputValue }) => [lowerFirst(OutputKey), OutputValue]),
  ) as Outputs;
}

/** For commands that also work without a stack: undefined where there is none, or CloudFormation cannot be asked. */
export async function stackOutputs(aws: AwsSettings): Promise<StackOutputs | undefined> {
  const client = new CloudFormationClient({ ...clientConfig(aws), maxAttempts: 3 });
  const outputs = await findStack(client).then(
    (stack) => stack && outputsOf(stack),
    () => undefined,
  );
  return outputs?.table ? outputs : undefined;
}

/** For commands that need the stack: says why it cannot be had. */
export async function requireStack(aws: AwsSettings): Promise<StackOutputs> {
  const client = new CloudFormationClient(clientConfig(aws));
  const stack = await findStack(client);
  const outputs = stack && outputsOf(stack);
  if (outputs?.table) return outputs;
  throw new InputError(
    `tfmedic is not deployed in ${await client.config.region()}. Run \`tfmedic deploy\`, or give --region.`,
  );
}
