import { once } from 'es-toolkit';
import { explainAwsError, throwExplained } from '../../aws/errors.ts';
import { type AwsSettings, accountOfArn } from '../../aws/settings.ts';
import type { Unchecked } from '../../model/coverage.ts';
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
    const live = toLive(described, { account: accountOfArn(aws.role) ?? scopeOf(described).account, region });
    return { ...live, refused: described.refused };
  }

  return { settled: false, read: (needs) => read(needs).catch(throwExplained) };
}

/** A shared VPC shows other accounts' groups, so what EC2 describes names the account only where STS cannot be asked. */
export function identifiedAccount(aws: AwsSettings): Account {
  const ec2 = ec2Account(aws);
  const caller = once(async () => (await import('../../aws/caller-account.ts')).callerAccount(aws));
  return {
    ...ec2,
    async read(needs) {
      const [live, account] = await Promise.all([ec2.read(needs), caller()]);
      return { ...live, account: account ?? live.account };
    },
  };
}

export interface Targets {
  /** One per account and region. */
  targets: AwsSettings[];
  /** The roles whose regions could not be listed. */
  notChecked: Unchecked[];
}

/** Such as `123456789012 eu-west-1`. */
export function describeTarget({ role, region }: AwsSettings): string {
  return [accountOfArn(role), region].filter(Boolean).join(' ') || 'the default region';
}

async function regionsEnabledFor(aws: AwsSettings): Promise<string[]> {
  const { describingClient, enabledRegions } = await import('./ec2-calls.ts');
  const hasRegion = await describingClient(aws)
    .config.region()
    .then(Boolean, () => false);
  // Any region can list them all, so `all` works with none configured.
  return enabledRegions(describingClient(hasRegion ? aws : { ...aws, region: 'us-east-1' }));
}

/** Each region for each role. No region means the usual one, `all` every enabled one, and no role the caller itself. */
export async function targetsOf(aws: AwsSettings, regions: string[] = [], roles: string[] = []): Promise<Targets> {
  const notChecked: Targets['notChecked'] = [];

  async function inRegions(account: AwsSettings): Promise<AwsSettings[]> {
    const names = regions.includes('all') ? await regionsEnabledFor(account) : [...new Set(regions)];
    return regions.length > 0 ? names.map((region) => ({ ...account, region })) : [account];
  }

  const inRegionsAs = (role: string): Promise<AwsSettings[]> =>
    inRegions({ ...aws, role }).catch((error) => {
      notChecked.push({
        what: describeTarget({ role }),
        reason: explainAwsError(error) ?? throwExplained(error),
        fails: true,
      });
      return [];
    });

  const accounts = roles.length > 0 ? [...new Set(roles)].map(inRegionsAs) : [inRegions(aws).catch(throwExplained)];
  return { targets: (await Promise.all(accounts)).flat(), notChecked };
}
