import { capitalize } from 'es-toolkit';
import { type FunctionName, physicalName } from '../src/guard/names.ts';
import { allow, arnOf, localArn, policy, type Resources, ref } from './cloudformation.ts';
import { functionId, type Lambdas } from './functions.ts';

/** SQS's own key, because EventBridge cannot send to a queue under the key that KMS manages. */
const kept = { SqsManagedSseEnabled: true, MessageRetentionPeriod: 14 * 24 * 60 * 60 };

/** The queue that feeds each function. Few invocations at once keep a storm within EC2's request rates. */
export const feeds: Partial<Record<FunctionName, { queue: string; batch: number; wait: number; atOnce: number }>> = {
  record: { queue: 'events', batch: 100, wait: 1, atOnce: 5 },
  diagnose: { queue: 'diagnose', batch: 100, wait: 2, atOnce: 2 },
  repair: { queue: 'repair', batch: 1, wait: 0, atOnce: 2 },
};

export const queueId = (queue: string): string => `${capitalize(queue)}Queue`;

export const deadLetters: Resources = {
  DeadLetterQueue: { Type: 'AWS::SQS::Queue', Properties: { QueueName: physicalName('dead-letters'), ...kept } },
};

export function openToRules(queue: string): Resources {
  const fromOwnRules = { ArnLike: { 'aws:SourceArn': localArn('events', `rule/${physicalName('*')}`) } };
  return {
    [`${queue}Policy`]: {
      Type: 'AWS::SQS::QueuePolicy',
      Properties: {
        Queues: [ref(queue)],
        PolicyDocument: policy({
          ...allow(['sqs:SendMessage'], [arnOf(queue)], fromOwnRules),
          Principal: { Service: 'events.amazonaws.com' },
        }),
      },
    },
  };
}

export function feedResources([name, { timeout }]: Lambdas[number]): Resources {
  const feed = feeds[name];
  if (!feed) return {};
  const queue = queueId(feed.queue);
  return {
    [queue]: {
      Type: 'AWS::SQS::Queue',
      Properties: {
        QueueName: physicalName(feed.queue),
        ...kept,
        VisibilityTimeout: timeout + 30,
        RedrivePolicy: { deadLetterTargetArn: arnOf('DeadLetterQueue'), maxReceiveCount: 5 },
      },
    },
    [`${queue}Mapping`]: {
      Type: 'AWS::Lambda::EventSourceMapping',
      Properties: {
        EventSourceArn: arnOf(queue),
        FunctionName: ref(functionId(name)),
        BatchSize: feed.batch,
        MaximumBatchingWindowInSeconds: feed.wait,
        ScalingConfig: { MaximumConcurrency: feed.atOnce },
        FunctionResponseTypes: ['ReportBatchItemFailures'],
      },
    },
  };
}
