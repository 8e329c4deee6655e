import { once } from 'es-toolkit';
import { throwExplained } from '../../aws/errors.ts';
import { type AwsSettings, accountOfArn } from '../../aws/settings.ts';
import type { Account, Live, Needs } from '../../model/live.ts';
import { scopeOf } from './descriptions.ts';
import { toLive } from './to-live.ts';

/** EC2 as it is now. Its client loads at the first read. Keep one per region: the request rate is counted in it. */
export function ec2Account(aws: AwsSettings): Account {
  const connect = once(async () => (await import('./ec2-calls.ts')).describingClient(aws));

  async function read(needs: Needs | 'everything'): Promise<Live> {
    const [client, { describeEverything, describeNeeds }] = await Promise.all([
      connect(),
      import('./describe-needs.ts'),
    ]);
    const region = await client.config.region();
    const described = await (needs === 'everything' ? describeEverything(client) : describeNeeds(client, needs));
    return toLive(described, { account: accountOfArn(aws.role) ?? scopeOf(described).account, region });
  }

  return { settled: false, read: (needs) => read(needs).catch(throwExplained) };
}
