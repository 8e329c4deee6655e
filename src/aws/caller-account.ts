import { GetCallerIdentityCommand, STSClient } from '@aws-sdk/client-sts';
import { type AwsSettings, accountOfArn, clientConfig } from './settings.ts';

/** Undefined where STS cannot be reached, as from a network with only an EC2 endpoint. */
export async function callerAccount(aws: AwsSettings): Promise<string | undefined> {
  if (aws.role) return accountOfArn(aws.role);
  const identity = new STSClient({ ...clientConfig(aws), maxAttempts: 2 }).send(new GetCallerIdentityCommand());
  return (await identity.catch(() => undefined))?.Account;
}
