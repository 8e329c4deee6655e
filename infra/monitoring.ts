import { pascalCase } from 'es-toolkit';
import { type Metric, metricNamespace, physicalName, stackName } from '../src/guard/names.ts';
import { join, type Resources, ref, region } from './cloudformation.ts';
import type { Lambdas } from './functions.ts';
import { feeds } from './queues.ts';
import { callRules } from './rules.ts';

type Series = [namespace: string, metric: string, dimension: string, value: string];
type Statistic = 'Sum' | 'Maximum';

const own = (metric: Metric): Series => [metricNamespace, metric, 'service', stackName];
const ofFunction = (metric: string, name: string): Series => ['AWS/Lambda', metric, 'FunctionName', physicalName(name)];
const ofQueue = (metric: string, name: string): Series => ['AWS/SQS', metric, 'QueueName', physicalName(name)];
const ofRule = (metric: string, name: string): Series => ['AWS/Events', metric, 'RuleName', physicalName(name)];

const deadLetters = ofQueue('ApproximateNumberOfMessagesVisible', 'dead-letters');
const oldestIn = (queue: string): Series => ofQueue('ApproximateAgeOfOldestMessage', queue);
const queuesOf = (lambdas: Lambdas): string[] => lambdas.flatMap(([name]) => feeds[name]?.queue ?? []);

function alarm(name: string, AlarmDescription: string, series: Series, Threshold = 0): Resources {
  const [Namespace, MetricName, Name, Value] = series;
  return {
    [`${pascalCase(name)}Alarm`]: {
      Type: 'AWS::CloudWatch::Alarm',
      Properties: {
        AlarmName: physicalName(name),
        AlarmDescription,
        Namespace,
        MetricName,
        Dimensions: [{ Name, Value }],
        Statistic: 'Maximum',
        Period: 300,
        EvaluationPeriods: 1,
        ComparisonOperator: 'GreaterThanThreshold',
        Threshold,
        TreatMissingData: 'notBreaching',
        AlarmActions: [ref('Topic')],
      },
    },
  };
}

export function alarms(lambdas: Lambdas): Resources[] {
  return [
    alarm('dead-letters', 'Events were not processed. Mend the cause, then run `tfmedic replay`.', deadLetters),
    alarm('delivery-failures', 'A channel is not taking notices. Run `tfmedic doctor`.', own('DeliveryFailures')),
    alarm('unreadable-states', 'A Terraform state cannot be read. Run `tfmedic doctor`.', own('UnreadableStates')),
    ...lambdas.map(([name]) =>
      alarm(`${name}-errors`, 'The function failed. See its log.', ofFunction('Errors', name)),
    ),
    ...queuesOf(lambdas).map((queue) =>
      alarm(`${queue}-backlog`, 'A message has waited half an hour. Run `tfmedic doctor`.', oldestIn(queue), 1800),
    ),
    ...Object.keys(callRules).map((rule) =>
      alarm(`${rule}-undelivered`, 'EventBridge could not queue an event.', ofRule('FailedInvocations', rule)),
    ),
  ];
}

export function dashboard(lambdas: Lambdas): Resources {
  const perFunction = (metric: string): Series[] => lambdas.map(([name]) => ofFunction(metric, name));
  const charts: [title: string, stat: Statistic, metrics: Series[]][] = [
    ['Open findings', 'Maximum', [own('OpenFindings')]],
    ['Findings', 'Sum', [own('FindingsOpened'), own('FindingsResolved')]],
    ['Calls recorded', 'Sum', [own('CallsRecorded')]],
    ['Notices', 'Sum', [own('NoticesSent'), own('DeliveryFailures')]],
    [
      'Failures',
      'Sum',
      [own('MessageFailures'), own('UnreadEvents'), own('UnreadableStates'), own('RegionsNotAudited')],
    ],
    ['Dead letters', 'Maximum', [deadLetters]],
    ['Oldest message, seconds', 'Maximum', queuesOf(lambdas).map(oldestIn)],
    ['Function errors', 'Sum', perFunction('Errors')],
    ['Longest run, milliseconds', 'Maximum', perFunction('Duration')],
  ];
  const widgets = charts.map(([title, stat, metrics]) => ({
    type: 'metric',
    width: 8,
    height: 6,
    properties: { title, stat, metrics, period: 300, region: `\${AWS::Region}` },
  }));
  return {
    Dashboard: {
      Type: 'AWS::CloudWatch::Dashboard',
      // Dashboards are global.
      Properties: {
        DashboardName: join`${stackName}-${region}`,
        DashboardBody: { 'Fn::Sub': JSON.stringify({ widgets }) },
      },
    },
  };
}
