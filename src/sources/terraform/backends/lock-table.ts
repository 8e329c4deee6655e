import { DynamoDBClient, GetItemCommand } from '@aws-sdk/client-dynamodb';
import { memoize } from 'es-toolkit';
import { type AwsSettings, clientConfig } from '../../../aws/settings.ts';
import { type Lock, parseLock } from './backend.ts';

const clientOf = memoize((aws: AwsSettings) => new DynamoDBClient(clientConfig(aws)));

/** The item `BUCKET/KEY` is there while the lock is held. Its neighbour `BUCKET/KEY-md5` always is, and is no lock. */
export async function tableLock(table: string, id: string, aws: AwsSettings): Promise<Lock | undefined> {
  const command = new GetItemCommand({ TableName: table, Key: { LockID: { S: id } }, ConsistentRead: true });
  const { Item } = await clientOf(aws).send(command);
  return Item && parseLock(Buffer.from(Item.Info?.S ?? ''));
}
