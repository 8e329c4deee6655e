import { callerAccount } from '../../aws/caller-account.ts';
import { throwExplained } from '../../aws/errors.ts';
import type { AwsSettings } from '../../aws/settings.ts';
import type { Scope } from '../../model/call.ts';
import { isoTime } from '../../model/time.ts';
import { type Answers, answersTo } from './describe-needs.ts';
import { kinds, scopeOf } from './descriptions.ts';
import { describe, describingClient } from './ec2-calls.ts';
import { type SnapshotContent, snapshotFormat } from './snapshot-file.ts';

/** The gateway's XML holds both keys. */
const secrets = new Set(['PreSharedKey', 'CustomerGatewayConfiguration']);

async function describeAccount(aws: AwsSettings): Promise<{ scope: Scope; described: Answers }> {
  const client = describingClient(aws);
  const region = await client.config.region();
  const account = callerAccount(aws);
  const described = await answersTo(Object.fromEntries(kinds.map((kind) => [kind, describe(client, kind, 'all')])));
  return { scope: { account: (await account) ?? scopeOf(described).account, region }, described };
}

/** One account and region, without its keys, as the text of a file that `readSnapshots` reads. */
export async function takeSnapshot(
  aws: AwsSettings,
  now: number,
): Promise<Scope & { text: string; refused?: string[] }> {
  const { scope, described: answers } = await describeAccount(aws).catch(throwExplained);
  const { refused, ...described } = answers;
  const content: SnapshotContent = {
    tfmedic: { format: snapshotFormat, takenAt: isoTime(now), ...scope },
    ...described,
  };
  return {
    ...scope,
    refused,
    text: `${JSON.stringify(content, (key, value) => (secrets.has(key) ? undefined : value))}\n`,
  };
}
