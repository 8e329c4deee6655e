import type { Agent } from 'node:http';
import type { AwsCredentialIdentityProvider } from '@smithy/types';
import { memoize } from 'es-toolkit';
import { second } from '../model/time.ts';

/** What is absent comes from the SDK's usual places: the environment, then the shared config files. */
export interface AwsSettings {
  region?: string;
  profile?: string;
  /** The ARN of a role to assume. */
  role?: string;
}

export interface ClientConfig {
  region?: string;
  profile?: string;
  credentials?: AwsCredentialIdentityProvider;
  customUserAgent: string;
  maxAttempts: number;
  requestHandler: { connectionTimeout: number; socketTimeout: number; httpAgent?: Agent; httpsAgent?: Agent };
}

/** How this process reaches AWS. The command line sets it, and a function has the SDK's own ways. */
export const network: {
  agent?: Agent;
  credentialsOf?(profile: string | undefined): AwsCredentialIdentityProvider;
} = {};

export function requestHandler(): ClientConfig['requestHandler'] {
  const { agent } = network;
  return {
    connectionTimeout: 5 * second,
    socketTimeout: 15 * second,
    ...(agent && { httpAgent: agent, httpsAgent: agent }),
  };
}

/** The SDK backs off from 1 s when throttled and from 50 ms otherwise, so this waits about 35 s or 3 s in all. */
const attempts = 8;

/** The STS client loads only when a role is used, as the SDK's own providers beyond the environment do. */
function roleCredentials(role: string, aws: AwsSettings): AwsCredentialIdentityProvider {
  const provider = memoize(async () => (await import('./assume-role.ts')).assumeRole(role, clientConfig(aws)));
  return async (properties) => (await provider())(properties);
}

/** The settings of every SDK client. The user agent is how the guard knows its own calls in CloudTrail. */
export function clientConfig({ region, profile, role }: AwsSettings): ClientConfig {
  return {
    ...(region && { region }),
    ...(profile && { profile }),
    ...(network.credentialsOf && { credentials: network.credentialsOf(profile) }),
    ...(role && { credentials: roleCredentials(role, { region, profile }) }),
    customUserAgent: 'tfmedic',
    maxAttempts: Number(process.env.AWS_MAX_ATTEMPTS) || attempts,
    requestHandler: requestHandler(),
  };
}

export function accountOfArn(arn: string | undefined): string | undefined {
  return arn?.split(':')[4] || undefined;
}
