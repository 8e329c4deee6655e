import { readFileSync } from 'node:fs';
import { Logger } from '@aws-lambda-powertools/logger';
import { Metrics, MetricUnit } from '@aws-lambda-powertools/metrics';
import middy, { type MiddyfiedHandler } from '@middy/core';
import sqsPartialBatchFailure from '@middy/sqs-partial-batch-failure';
import type { Context, SQSEvent, SQSRecord } from 'aws-lambda';
import { isPlainObject } from 'es-toolkit';
import { describeError } from '../aws/errors.ts';
import { dynamoStore } from '../store/dynamodb.ts';
import type { RoleReport } from './checks.ts';
import { metricNamespace, setting } from './names.ts';
import { sqsQueue } from './queues.ts';
import type { Core } from './runtime.ts';

const log = new Logger();
const metrics = new Metrics({ namespace: metricNamespace });
const count: Core['count'] = (metric, value = 1) => metrics.addMetric(metric, MetricUnit.Count, value);

export function deployedCore(): Core {
  const aws = { region: process.env.AWS_REGION };
  return {
    config: JSON.parse(readFileSync(setting('configFile'), 'utf8')),
    aws,
    store: dynamoStore(setting('store'), aws),
    timers: sqsQueue(setting('diagnoseQueue'), aws),
    log,
    count,
  };
}

function publishMetrics(): void {
  if (metrics.hasStoredMetrics()) metrics.publishStoredMetrics();
}

/**
 * A handler with structured logs and metrics. Lambda logs a thrown error whole, so only its description leaves. A
 * timeout is left to Lambda too, which counts it as an error and stops the work.
 */
export function lambda<Event, Result>(handler: (event: Event) => Promise<Result>): MiddyfiedHandler<Event, Result> {
  return middy<Event, Result>((event: Event) => handler(event), { timeoutEarlyInMillis: 0 })
    .before(({ context }) => log.addContext(context))
    .after(publishMetrics)
    .onError((request) => {
      publishMetrics();
      request.error = new Error(describeError(request.error));
    });
}

function reportFailure(error: unknown, { messageId }: SQSRecord): void {
  log.error('A message failed and goes back to its queue', { messageId, reason: describeError(error) });
  count('MessageFailures');
}

/** A handler of SQS batches, in which each message succeeds or fails by itself. A failure of all is the function's. */
export function queueLambda(
  handler: (bodies: string[]) => Promise<PromiseSettledResult<unknown>[]>,
): MiddyfiedHandler<SQSEvent> {
  const { after } = sqsPartialBatchFailure({ logger: reportFailure });
  return lambda(({ Records }: SQSEvent) => handler(Records.map(({ body }) => body))).use({ after });
}

type Handler<Event> = (event: Event, context: Context) => unknown;

/** `tfmedic doctor --self-test` invokes each function, to have it try its reads with its own role. */
export function withSelfTest<Event>(handler: Handler<Event>, report: () => Promise<RoleReport>): Handler<Event> {
  const test = lambda(report);
  return (event, context) => (isPlainObject(event) && event.selfTest === true ? test : handler)(event, context);
}
