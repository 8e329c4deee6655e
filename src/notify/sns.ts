import { type MessageAttributeValue, PublishCommand, type PublishInput, SNSClient } from '@aws-sdk/client-sns';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import { clip, printable } from '../report/printable.ts';
import { fullest, withinBytes } from './abridge.ts';
import type { Send } from './channels.ts';
import { type Message, messageOf } from './message.ts';
import { outlineOf } from './outline.ts';
import { customNotification, emailOf, mostInDescription } from './sns-bodies.ts';

type Format = Config['notify']['sns']['format'];

const mostBytes = 262_144;
const mostInSubject = 99;

/** SNS refuses an empty attribute, and a queue with raw delivery takes ten at most. */
function attributesOf(message: Message): Record<string, MessageAttributeValue> {
  const { kind, severity, accountName, eventId, requestId, finding } = message;
  const { cause, account, region, id: findingId } = finding ?? {};
  const resource = finding?.resource.id;
  const values = { kind, severity, cause, resource, account, accountName, region, findingId, eventId, requestId };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value ? [[name, { DataType: 'String', StringValue: printable(value) }]] : [],
    ),
  );
}

function bodyOf(message: Message, format: Format): Pick<PublishInput, 'Message' | 'MessageStructure'> {
  // SNS passes attributes on only with one body for all, so that one begins with the lines that a person reads.
  if (format === 'json')
    return { Message: JSON.stringify({ text: emailOf(outlineOf(message)).split('\n'), ...message }, null, 2) };
  if (format === 'amazon-q') return { Message: JSON.stringify(customNotification(message)) };
  const byProtocol = {
    default: JSON.stringify(message),
    email: emailOf(outlineOf(message)),
    sms: printable(message.title),
  };
  return { Message: JSON.stringify(byProtocol), MessageStructure: 'json' };
}

function publication(message: Message, format: Format): PublishInput {
  const sender = message.accountName ? `tfmedic ${message.accountName}` : 'tfmedic';
  return {
    Subject: clip(printable(`[${sender}] ${message.title}`), mostInSubject),
    MessageAttributes: attributesOf(message),
    ...bodyOf(message, format),
  };
}

export function snsSend(topic: string, config: Config, aws: AwsSettings): Send {
  const { format } = config.notify.sns;
  const client = new SNSClient(clientConfig({ ...aws, region: topic.split(':')[3] }));
  const fits = (message: Message): boolean =>
    format === 'amazon-q'
      ? customNotification(message).content.description.length <= mostInDescription
      : withinBytes(mostBytes)(publication(message, format));
  return async (notice, abortSignal) => {
    const message = fullest((most) => messageOf(notice, config.accountName, most), fits);
    await client.send(new PublishCommand({ TopicArn: topic, ...publication(message, format) }), { abortSignal });
    return undefined;
  };
}
