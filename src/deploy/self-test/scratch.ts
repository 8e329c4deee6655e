import { CloudWatchClient, DeleteAlarmsCommand } from '@aws-sdk/client-cloudwatch';
import {
  CreateSecurityGroupCommand,
  DeleteSecurityGroupCommand,
  DescribeSecurityGroupsCommand,
  DescribeVpcsCommand,
  EC2Client,
} from '@aws-sdk/client-ec2';
import { clientConfig } from '../../aws/settings.ts';
import { InputError } from '../../model/errors.ts';
import { step, type Trial } from './trial.ts';

/** What a run is about to make is written down first, under its name, so that a later run can remove it. */
const partition = 'self-tests';

interface Made {
  group?: string;
}

const description = 'Made by tfmedic doctor --self-test, which deletes it again. Attach it to nothing.';

export async function announce({ store, name }: Trial, made: Made = {}): Promise<void> {
  await store.put({ partition, key: name }, made);
}

async function someVpc(ec2: EC2Client): Promise<string | undefined> {
  const { Vpcs = [] } = await ec2.send(new DescribeVpcsCommand({}));
  if (Vpcs.length === 0) throw new InputError('There is no VPC here to make the scratch group in.');
  return (Vpcs.find(({ IsDefault }) => IsDefault) ?? Vpcs[0])?.VpcId;
}

export async function makeGroup(trial: Trial, vpc?: string): Promise<string> {
  const ec2 = new EC2Client(clientConfig(trial.aws));
  const input = { GroupName: trial.name, Description: description, VpcId: vpc ?? (await someVpc(ec2)) };
  const { GroupId: group = '' } = await ec2.send(new CreateSecurityGroupCommand(input));
  await announce(trial, { group });
  return group;
}

const unlessGone = (error: Error): unknown => /NotFound/.test(error.name) || Promise.reject(error);

async function remove({ aws, store }: Trial, name: string, { group }: Made): Promise<void> {
  const ec2 = new EC2Client(clientConfig(aws));
  // A run may have died before it learnt the id.
  async function named(): Promise<string[]> {
    const Filters = [{ Name: 'group-name', Values: [name] }];
    const { SecurityGroups = [] } = await ec2.send(new DescribeSecurityGroupsCommand({ Filters }));
    return SecurityGroups.flatMap(
      (one) => (one.GroupName === name && one.Description === description && one.GroupId) || [],
    );
  }
  for (const GroupId of group ? [group] : await named())
    await ec2.send(new DeleteSecurityGroupCommand({ GroupId })).catch(unlessGone);
  await new CloudWatchClient(clientConfig(aws)).send(new DeleteAlarmsCommand({ AlarmNames: [name] })).catch(unlessGone);
  await store.delete({ partition, key: name });
}

/** Removes what this run and any earlier one has left. */
export async function cleanUp(trial: Trial): Promise<void> {
  for (const { key: name, value } of await trial.store.list<Made>(partition))
    await step(trial, 'clean-up', async () => {
      await remove(trial, name, value);
      return `Nothing is left of ${name}${name === trial.name ? '' : ', from an earlier run'}`;
    });
}
