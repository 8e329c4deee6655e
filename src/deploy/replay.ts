import { DeleteMessageCommand, ReceiveMessageCommand, SendMessageCommand } from '@aws-sdk/client-sqs';
import { attempt } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import { isDiagnoseMessage, isRepairMessage, sqsClient } from '../guard/queues.ts';
import type { Deployment } from './outputs.ts';

/** All queues share one for dead letters, and so does EventBridge, so a letter's shape tells where it belongs. */
function homeOf(body: string, deployment: Deployment): string | undefined {
  const [, message] = attempt(() => JSON.parse(body));
  if (isDiagnoseMessage(message)) return deployment.diagnoseQueue;
  return isRepairMessage(message) ? deployment.repairQueue : deployment.eventsQueue;
}

/** Puts each dead letter back on its queue, and only then deletes it. A repair's stays while repair is off. */
export async function replayDeadLetters(
  deployment: Deployment,
  aws: AwsSettings,
): Promise<{ replayed: number; left: number }> {
  const client = sqsClient(aws);
  const QueueUrl = deployment.deadLetterQueue;
  const left = new Set<string | undefined>();
  let replayed = 0;
  for (;;) {
    const receive = new ReceiveMessageCommand({
      QueueUrl,
      MaxNumberOfMessages: 10,
      WaitTimeSeconds: 2,
      VisibilityTimeout: 120,
    });
    const letters = ((await client.send(receive)).Messages ?? []).filter(({ MessageId }) => !left.has(MessageId));
    if (letters.length === 0) return { replayed, left: left.size };
    const moves = letters.map(async ({ MessageId, ReceiptHandle, Body = '' }) => {
      const home = homeOf(Body, deployment);
      if (!home) return void left.add(MessageId);
      await client.send(new SendMessageCommand({ QueueUrl: home, MessageBody: Body }));
      await client.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle }));
      replayed++;
    });
    await Promise.all(moves);
  }
}
