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

/** The guard of one account and region. */
export interface Deployment {
  /** The name of its DynamoDB table. */
  store: string;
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

export function outputsOf<Outputs>({ Outputs = [] }: Stack): Outputs {
  return Object.fromEntries(
    Outputs.map(({ OutputKey = '', OutputValue }) => [lowerFirst(OutputKey), OutputValue]),
  ) as Outputs;
}

/** Undefined for a CloudFormation stack that is not whole. */
export function deploymentOf(stack: Stack | undefined): Deployment | undefined {
  const outputs = stack && outputsOf<Deployment & { table?: string }>(stack);
  return outputs?.table ? { ...outputs, store: outputs.table } : undefined;
}

/** For commands that also work without a guard: undefined where there is none, or CloudFormation cannot be asked. */
export function findDeployment(aws: AwsSettings): Promise<Deployment | undefined> {
  return findStack(new CloudFormationClient({ ...clientConfig(aws), maxAttempts: 3 })).then(
    deploymentOf,
    () => undefined,
  );
}

export async function notDeployed(client: CloudFormationClient): Promise<string> {
  return `tfmedic is not deployed in ${await client.config.region()}. Run \`tfmedic deploy\`, or give --region.`;
}

export async function requireDeployment(aws: AwsSettings): Promise<Deployment> {
  const client = new CloudFormationClient(clientConfig(aws));
  const deployment = deploymentOf(await findStack(client));
  if (!deployment) throw new InputError(await notDeployed(client));
  return deployment;
}
