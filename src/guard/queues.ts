import { SendMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import { clamp, isPlainObject } from 'es-toolkit';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import type { Call } from '../model/call.ts';
import { second } from '../model/time.ts';

/** An event that arrived without all that is needed of it. `call` is what could be read. */
export interface FetchMessage {
  event: string;
  since: number;
  call?: Call;
}

/** Apart from a fetch, a timer and no more: what there is to do stands in the store, where the sweep finds it too. */
export type DiagnoseMessage = { history: string } | { deliver: true } | FetchMessage;

export interface RepairMessage {
  finding: string;
}

export function isDiagnoseMessage(message: unknown): message is DiagnoseMessage {
  return isPlainObject(message) && (typeof (message.history ?? message.event) === 'string' || message.deliver === true);
}

export function isRepairMessage(message: unknown): message is RepairMessage {
  return isPlainObject(message) && typeof message.finding === 'string';
}

/** A message for later than SQS can delay comes early. */
export type Queue<Message> = (message: Message, at?: number) => Promise<void>;

const longestDelaySeconds = 900;

export function sqsClient(aws: AwsSettings): SQSClient {
  return new SQSClient({ ...clientConfig(aws), useQueueUrlAsEndpoint: false });
}

export function sqsQueue<Message>(QueueUrl: string, aws: AwsSettings): Queue<Message> {
  const client = sqsClient(aws);
  // Lambda would take a chain of timers for a runaway loop, and not every region has the setting that allows one.
  client.middlewareStack.remove('recursionDetectionMiddleware');
  return async (message, at = 0) => {
    const DelaySeconds = clamp(Math.ceil((at - Date.now()) / second), 0, longestDelaySeconds);
    await client.send(new SendMessageCommand({ QueueUrl, MessageBody: JSON.stringify(message), DelaySeconds }));
  };
}
