import { createHash, randomUUID } from 'node:crypto';
import { request as httpRequest } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { type Received, type Reply, serve } from '../http-server.ts';
import { startTable, tableName } from './table.ts';

const topic = 'arn:aws:sns:us-east-1:123456789012:tfmedic';

export interface CloudRequest extends Received {
  /** As in the request's signature, or `slack`. */
  service: string;
  action: string;
}

const json = (value): Reply => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
const xml = (action, content): Reply => ({
  body: `<${action}Response><${action}Result>${content}</${action}Result></${action}Response>`,
});
const md5 = (text) => createHash('md5').update(text).digest('hex');

function forward(url: string, { headers, body }: Received): Promise<Reply> {
  return new Promise((resolve) => {
    const answered = async (answer) =>
      resolve({ status: answer.statusCode, headers: answer.headers, body: await buffer(answer) });
    httpRequest(url, { method: 'POST', headers }, answered)
      .on('error', () => resolve('reset'))
      .end(body);
  });
}

/** All that the functions call apart from EC2, on one loopback port. `now` is the clock of its queues and logs. */
export async function startCloud(now: () => number) {
  const table = await startTable();
  const queueAt = (url) => cloud.queues[url.split('/').at(-1)];

  const answers = {
    SendMessage({ QueueUrl, MessageBody, DelaySeconds }) {
      cloud.enqueue(QueueUrl.split('/').at(-1), MessageBody, DelaySeconds);
      return { MD5OfMessageBody: md5(MessageBody) };
    },
    ReceiveMessage({ QueueUrl, MaxNumberOfMessages, VisibilityTimeout }) {
      const messages = queueAt(QueueUrl).filter(({ visibleAt }) => visibleAt <= now());
      const Messages = messages.slice(0, MaxNumberOfMessages).map((message) => {
        message.visibleAt = now() + VisibilityTimeout * 1000;
        const { messageId, body } = message;
        return { MessageId: messageId, ReceiptHandle: messageId, Body: body, MD5OfBody: md5(body) };
      });
      return { Messages };
    },
    DeleteMessage({ QueueUrl, ReceiptHandle }) {
      const queue = queueAt(QueueUrl);
      queue.splice(
        queue.findIndex(({ messageId }) => messageId === ReceiptHandle),
        1,
      );
      return {};
    },
    PutEvents({ Entries }) {
      cloud.bus.push(...Entries.map(({ Detail }) => JSON.parse(Detail)));
      return { FailedEntryCount: 0, Entries: Entries.map(() => ({ EventId: randomUUID() })) };
    },
    LookupEvents: () => ({ Events: cloud.trail.map((record) => ({ CloudTrailEvent: JSON.stringify(record) })) }),
    GetSecretValue: () => ({ SecretString: `${server.url}/slack` }),
  };

  function answerAsS3({ method, url, body }: Received): Reply {
    const path = decodeURIComponent(url.pathname.slice(1));
    if (method === 'PUT') cloud.objects.set(path, body);
    if (url.searchParams.has('list-type')) {
      const bucket = path.replace(/\/?$/, '/');
      const contents = [...cloud.objects]
        .filter(([name]) => name.startsWith(bucket + (url.searchParams.get('prefix') ?? '')))
        .map(([name, text]) => `<Contents><Key>${name.slice(bucket.length)}</Key><ETag>${md5(text)}</ETag></Contents>`);
      return { body: `<ListBucketResult>${contents.join('')}</ListBucketResult>` };
    }
    const text = cloud.objects.get(path);
    if (text === undefined) return { status: 404, body: '<Error><Code>NoSuchKey</Code></Error>' };
    return { headers: { etag: md5(text) }, body: method === 'PUT' ? '' : text };
  }

  async function answer(request: CloudRequest): Promise<Reply> {
    const { service, action, body } = request;
    if (service === 'dynamodb') return forward(table.url, request);
    if (service === 's3') return answerAsS3(request);
    if (service === 'slack') return cloud.slack.push(JSON.parse(body)) && { body: 'ok' };
    if (action === 'Publish') {
      cloud.published.push({ at: now(), ...JSON.parse(JSON.parse(new URLSearchParams(body).get('Message')).default) });
      return xml(action, `<MessageId>${randomUUID()}</MessageId>`);
    }
    if (action === 'DescribeStacks') {
      const members = Object.entries(cloud.outputs).map(
        ([key, value]) => `<member><OutputKey>${key}</OutputKey><OutputValue>${value}</OutputValue></member>`,
      );
      return xml(action, `<Stacks><member><Outputs>${members.join('')}</Outputs></member></Stacks>`);
    }
    return action in answers ? json(answers[action](JSON.parse(body))) : { status: 400 };
  }

  const server = await serve(async (received) => {
    const { headers, body, method } = received;
    const service = headers.authorization?.split('/')[3] ?? 'slack';
    const action = headers['x-amz-target']?.split('.').at(-1) ?? /\bAction=(\w+)/.exec(body)?.[1] ?? method;
    const request = { ...received, service, action };
    cloud.requests.push(request);
    return (await cloud.fault?.(request, () => answer(request))) ?? answer(request);
  });

  const queueUrl = (name) => `${server.url}/123456789012/${name}`;
  const cloud = {
    url: server.url,
    table,
    outputs: {
      table: tableName,
      topic,
      eventsQueue: queueUrl('events'),
      diagnoseQueue: queueUrl('diagnose'),
      repairQueue: queueUrl('repair'),
      deadLetterQueue: queueUrl('dead'),
    },
    requests: [] as CloudRequest[],
    /** Asked first for every request. `carryOut` does what the service would; give undefined for just that. */
    fault: undefined as (request: CloudRequest, carryOut: () => Promise<Reply>) => unknown,
    queues: { events: [], diagnose: [], repair: [], dead: [] },
    /** The messages that reached SNS, EventBridge and Slack's webhook. */
    published: [],
    bus: [],
    slack: [],
    /** The records that LookupEvents gives. */
    trail: [],
    /** S3, by `bucket/key`. */
    objects: new Map<string, string>(),
    enqueue(queue: string, body: string, delaySeconds = 0) {
      cloud.queues[queue].push({ messageId: randomUUID(), body, visibleAt: now() + delaySeconds * 1000, receives: 0 });
    },
    close: () => Promise.all([server.close(), table.close()]),
  };
  return cloud;
}
