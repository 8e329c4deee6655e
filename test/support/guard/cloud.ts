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
  answerBytes?: number;
}

const json = (value): Reply => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
const xml = (action, content): Reply => ({
  body: `<${action}Response><${action}Result>${content}</${action}Result></${action}Response>`,
});
const md5 = (text) => createHash('md5').update(text).digest('hex');
const attributesIn = (form) =>
  Object.fromEntries(
    [...form].flatMap(([key, name]) =>
      key.endsWith('.Name') ? [[name, form.get(key.replace(/Name$/, 'Value.StringValue'))]] : [],
    ),
  );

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
    LookupEvents({ LookupAttributes: [{ AttributeKey, AttributeValue }] }) {
      const records = cloud.trail.filter(({ eventID }) => AttributeKey !== 'EventId' || eventID === AttributeValue);
      return {
        Events: records.map(({ Resources, ...record }) => ({ Resources, CloudTrailEvent: JSON.stringify(record) })),
      };
    },
    GetSecretValue: ({ SecretId }) => ({ SecretString: SecretId === 'token' ? 'xoxb-1' : `${server.url}/slack` }),
  };

  const etags = new Map();
  function etagOf(name) {
    const content = cloud.objects.get(name);
    if (etags.get(name)?.content !== content) etags.set(name, { content, etag: md5(content) });
    return etags.get(name).etag;
  }

  function answerAsSlack({ url, body }: Received): Reply {
    const method = url.pathname.split('/api/')[1];
    const ts = String(cloud.slack.push({ method, ...JSON.parse(body) }));
    return method ? json({ ok: true, channel: 'C1', ts }) : { body: 'ok' };
  }

  /** As SNS does, it passes no attributes on with a body for each protocol. */
  function publish(form: URLSearchParams) {
    const isStructured = form.has('MessageStructure');
    const body = JSON.parse(form.get('Message'));
    const message = isStructured ? JSON.parse(body.default) : { ...body, attributes: attributesIn(form) };
    (form.get('TopicArn') === topic ? cloud.published : cloud.central).push({ at: now(), ...message });
  }

  function answerAsS3({ method, url, body }: Received): Reply {
    const path = decodeURIComponent(url.pathname.slice(1));
    if (method === 'PUT') cloud.objects.set(path, body);
    if (url.searchParams.has('list-type')) {
      const bucket = path.replace(/\/?$/, '/');
      const contents = [...cloud.objects]
        .filter(([name]) => name.startsWith(bucket + (url.searchParams.get('prefix') ?? '')))
        .map(
          ([name, text]) =>
            `<Contents><Key>${name.slice(bucket.length)}</Key><ETag>${etagOf(name)}</ETag><Size>${text.length}</Size></Contents>`,
        );
      return { body: `<ListBucketResult>${contents.join('')}</ListBucketResult>` };
    }
    const text = cloud.objects.get(path);
    if (text === undefined) return { status: 404, body: '<Error><Code>NoSuchKey</Code></Error>' };
    return {
      headers: { etag: etagOf(path), 'content-length': method === 'PUT' ? 0 : Buffer.byteLength(text) },
      body: method === 'PUT' ? '' : text,
    };
  }

  async function answer(request: CloudRequest): Promise<Reply> {
    const { service, action, body } = request;
    if (service === 'dynamodb') return forward(table.url, request);
    if (service === 's3') return answerAsS3(request);
    if (service === 'slack') return answerAsSlack(request);
    if (action === 'Publish') {
      publish(new URLSearchParams(body));
      return xml(action, `<MessageId>${randomUUID()}</MessageId>`);
    }
    if (action === 'DescribeStackResources') return xml(action, '');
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
    const reply = (await cloud.fault?.(request, () => answer(request))) ?? (await answer(request));
    request.answerBytes = reply.body?.length ?? 0;
    return reply;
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
    /** The messages that reached the guard's topic, any other, EventBridge and Slack. */
    published: [],
    central: [],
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
