import { randomBytes } from 'node:crypto';
import {
  CloudWatchClient,
  DescribeAlarmHistoryCommand,
  PutMetricAlarmCommand,
  SetAlarmStateCommand,
} from '@aws-sdk/client-cloudwatch';
import { clientConfig } from '../../aws/settings.ts';
import type { RoleReport } from '../../guard/checks.ts';
import { type FunctionName, metricNamespace, physicalName } from '../../guard/names.ts';
import { InputError } from '../../model/errors.ts';
import { minute } from '../../model/time.ts';
import { dynamoStore } from '../../store/dynamodb.ts';
import { askFunction } from '../doctor.ts';
import { followDuplicate } from './duplicate.ts';
import { sendProbes } from './probes.ts';
import { announce, cleanUp } from './scratch.ts';
import { awaited, step, type Trial } from './trial.ts';

export const selfTestPlan = `The self-test takes about 15 minutes. It will:
  - have each function try the reads of its role;
  - make an alarm, fire it once through the topic, and delete it;
  - send VPN and route propagation calls at ids that do not exist, which EC2 refuses, some with a dummy key;
  - make a security group that is attached to nothing, add a rule to it twice, and delete it.
Each channel gets the finding and its resolution, marked as a test. Nothing else in the account is touched.`;

/** Gives what the functions say of the guard's settings. */
async function tryRoles(trial: Trial): Promise<Omit<RoleReport, 'checks'>> {
  const names: FunctionName[] = ['record', 'diagnose', 'sweep', 'audit'];
  let settings = {};
  for (const name of trial.deployment.repairQueue ? [...names, 'repair' as const] : names)
    await step(trial, `role of ${name}`, async () => {
      const report = await askFunction<RoleReport>(name, { selfTest: true }, trial.aws);
      if (!report?.checks)
        throw new InputError(`${physicalName(name)} failed, or is of an earlier release. See its log.`);
      settings = { ...settings, ...report };
      const faults = report.checks.filter(({ status }) => status === 'failed');
      if (faults.length > 0) throw new InputError(faults.map((fault) => `${fault.name}: ${fault.text}`).join(' '));
      return `It can read: ${report.checks.map((check) => check.name).join(', ')}`;
    });
  return settings;
}

/** The topic's policy and its key's must both let CloudWatch in, and only the alarm's history says whether they do. */
async function fireAlarm(trial: Trial): Promise<string> {
  const { aws, name: AlarmName, deployment } = trial;
  const client = new CloudWatchClient(clientConfig(aws));
  const StateReason = 'A test by tfmedic doctor --self-test. There is nothing to do.';
  await client.send(
    new PutMetricAlarmCommand({
      AlarmName,
      AlarmDescription: StateReason,
      Namespace: metricNamespace,
      MetricName: 'SelfTest',
      Statistic: 'Maximum',
      Period: 300,
      EvaluationPeriods: 1,
      ComparisonOperator: 'GreaterThanThreshold',
      Threshold: 0,
      AlarmActions: [deployment.topic],
    }),
  );
  await client.send(new SetAlarmStateCommand({ AlarmName, StateValue: 'ALARM', StateReason }));
  const acted = async () =>
    (await client.send(new DescribeAlarmHistoryCommand({ AlarmName, HistoryItemType: 'Action' })))
      .AlarmHistoryItems?.[0];
  const { HistorySummary = '' } = await awaited(trial, 3 * minute, acted, 'CloudWatch has not acted on the alarm.');
  if (!HistorySummary.startsWith('Success')) throw new InputError(`CloudWatch says: ${HistorySummary}`);
  return 'CloudWatch published to the encrypted topic';
}

/** Settles in a real account what no mock can. Whatever it has made is removed, however it ends. */
export async function selfTest(setting: Omit<Trial, 'name' | 'store'>, vpc?: string): Promise<void> {
  const name = physicalName(`self-test-${randomBytes(6).toString('hex')}`);
  const trial = { ...setting, name, store: dynamoStore(setting.deployment.store, setting.aws) };
  await cleanUp(trial);
  await announce(trial);
  try {
    const settings = await tryRoles(trial);
    await step(trial, 'alarm', () => fireAlarm(trial));
    await sendProbes(trial);
    await followDuplicate(trial, settings, vpc);
  } finally {
    await cleanUp({ ...trial, signal: undefined });
  }
}
