import {
  type AdvancedEventSelector,
  type AdvancedFieldSelector,
  CloudTrailClient,
  DescribeTrailsCommand,
  type EventSelector,
  GetEventSelectorsCommand,
  GetTrailStatusCommand,
  type Trail,
} from '@aws-sdk/client-cloudtrail';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import { attempt, type Check, failed, passed } from '../guard/checks.ts';

const ec2Write: Record<string, string> = {
  eventCategory: 'Management',
  readOnly: 'false',
  eventSource: 'ec2.amazonaws.com',
};

function admits({ Field = '', Equals, NotEquals }: AdvancedFieldSelector): boolean {
  const value = ec2Write[Field] ?? '';
  return (Equals?.includes(value) ?? true) && !NotEquals?.includes(value);
}

function logsWrites(basic: EventSelector[] = [], advanced: AdvancedEventSelector[] = []): boolean {
  return (
    basic.some(
      ({ IncludeManagementEvents, ReadWriteType }) => IncludeManagementEvents !== false && ReadWriteType !== 'ReadOnly',
    ) || advanced.some(({ FieldSelectors = [] }) => FieldSelectors.every(admits))
  );
}

/** By ARN and in its home region, which also works for a trail of the organisation. */
async function checkOne({ Name, TrailARN, HomeRegion }: Trail, aws: AwsSettings): Promise<Check[]> {
  const client = new CloudTrailClient(clientConfig({ ...aws, region: HomeRegion }));
  const [status, selectors] = await Promise.all([
    client.send(new GetTrailStatusCommand({ Name: TrailARN })),
    client.send(new GetEventSelectorsCommand({ TrailName: TrailARN })),
  ]);
  if (!status.IsLogging) return [failed('trail', `${Name} is not logging, so no event arrives. Start it.`)];
  if (!logsWrites(selectors.EventSelectors, selectors.AdvancedEventSelectors))
    return [failed('trail', `${Name} leaves out write management events. Add them to its event selectors.`)];
  return [passed('trail', `${Name} is logging`)];
}

/** EventBridge gets EC2's calls only while some trail logs them. */
export async function checkTrail(aws: AwsSettings): Promise<Check[]> {
  const client = new CloudTrailClient(clientConfig(aws));
  const { trailList = [] } = await client.send(new DescribeTrailsCommand({ includeShadowTrails: true }));
  if (trailList.length === 0)
    return [
      failed(
        'trail',
        'No trail covers this region, so no event arrives. Create one that logs write management events.',
      ),
    ];
  const checks = (await Promise.all(trailList.map((trail) => attempt('trail', () => checkOne(trail, aws))))).flat();
  const good = checks.find(({ status }) => status === 'ok');
  return good ? [good] : checks;
}
