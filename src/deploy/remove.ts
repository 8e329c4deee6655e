import { CloudFormationClient, DescribeStackResourcesCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { DeleteBucketCommand, DeleteObjectCommand, type S3Client } from '@aws-sdk/client-s3';
import pMap from 'p-map';
import { httpStatusOf } from '../aws/errors.ts';
import { listObjects, s3Client } from '../aws/s3.ts';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import { codeStackName } from '../guard/names.ts';
import { deleteStack, ownStack } from './cloudformation.ts';
import { describeStack } from './outputs.ts';

/** The guard first, since it needs the code. Either may be absent, as after a removal that was cut short. */
export async function deployedStacks(aws: AwsSettings): Promise<Stack[]> {
  const client = new CloudFormationClient(clientConfig(aws));
  const stacks = [await ownStack(client), await describeStack(client, codeStackName)];
  return stacks.filter((stack) => stack !== undefined);
}

async function empty(s3: S3Client, bucket: string): Promise<void> {
  const objects = await listObjects(s3, { bucket, key: '' });
  await pMap(objects, ({ key }) => s3.send(new DeleteObjectCommand({ Bucket: bucket, Key: key })), { concurrency: 16 });
}

function unlessGone(error: unknown): void {
  if (httpStatusOf(error) !== 404) throw error;
}

/** With its buckets, which CloudFormation either keeps or cannot delete while they hold anything. */
export async function removeStack(stack: Stack, aws: AwsSettings): Promise<void> {
  const client = new CloudFormationClient(clientConfig(aws));
  const s3 = s3Client(aws);
  const { StackResources = [] } = await client.send(new DescribeStackResourcesCommand({ StackName: stack.StackId }));
  const buckets = StackResources.filter(({ ResourceType }) => ResourceType === 'AWS::S3::Bucket').flatMap(
    ({ PhysicalResourceId }) => PhysicalResourceId ?? [],
  );
  for (const bucket of buckets) await empty(s3, bucket).catch(unlessGone);
  await deleteStack(client, stack);
  for (const Bucket of buckets) await s3.send(new DeleteBucketCommand({ Bucket })).catch(unlessGone);
}
