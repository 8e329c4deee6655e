import { expect, test } from 'vitest';
import { byHand, hostileTexts, leftover, many, withText } from '../report/findings.ts';
import { huge, opened, outlets, topic } from './outlets.ts';

async function published(notice, sns = {}, name = 'sns') {
  const { channel, received } = await outlets({ sns });
  await channel(name).send(notice);
  const [request] = received;
  const attributes = Object.keys(request)
    .filter((key) => key.endsWith('.Name'))
    .map((key) => [request[key], request[key.replace(/Name$/, 'Value.StringValue')]]);
  return { ...request, attributes: Object.fromEntries(attributes), body: JSON.parse(request.Message) };
}

test('programs get the finding as JSON, with the failed call’s ids', async () => {
  const { TopicArn, MessageStructure, body, attributes } = await published(opened());
  const ids = { eventId: 'event-1', requestId: 'request-1' };
  expect([TopicArn, MessageStructure]).toEqual([topic, undefined]);
  expect(body).toMatchObject({ version: 1, kind: 'opened', ...ids });
  expect(body.finding).toEqual(leftover);
  expect(attributes).toEqual({
    kind: 'opened',
    severity: 'high',
    cause: 'revoke-wrong-protocol',
    resource: 'sg-0a1',
    account: '123456789012',
    accountName: 'prod',
    region: 'us-east-1',
    findingId: leftover.id,
    ...ids,
  });
});

test('every kind of notice reads well as email', async () => {
  const notices = [
    opened(),
    ...[undefined, 'deleted', 'expired'].map((reason) => ({ kind: 'resolved', finding: byHand, count: 3, reason })),
    { kind: 'resolved', finding: byHand, count: 1, reason: 'replaced', replacedBy: leftover, missed: true },
    {
      ...opened(byHand),
      kind: 'worsened',
      change: { worse: ['ingress tcp 443 from 10.0.0.0/8'], better: [], was: 'low' },
    },
    opened({ ...byHand, isTest: true }),
    { kind: 'digest', opened: [byHand, leftover], changed: [leftover], resolved: many(1), closed: [byHand] },
    {
      kind: 'repair',
      risks: ['A rule this wide may carry traffic that people rely on.'],
      outcome: 'done',
      finding: leftover,
      repair: 'r-1',
      text: 'The leftover is closed.',
      steps: ['revoke sgr-8d6'],
    },
    { kind: 'repair', outcome: 'refused', finding: byHand, text: 'Another state owns the rule.', risks: [], steps: [] },
    { kind: 'test' },
  ];
  const emails = [];
  for (const notice of notices) {
    const { Subject, body } = await published(notice);
    emails.push(`Subject: ${Subject}\n\n${body.text.join('\n')}\n`);
  }
  await expect(emails.join('\n----\n\n')).toMatchFileSnapshot('golden/emails.txt');
});

test('the plain format has text for email, and JSON for programs', async () => {
  const { MessageStructure, body } = await published(opened(), { format: 'plain' });
  expect(MessageStructure).toBe('json');
  expect(body.email).toMatch(/^HIGH: revoke-wrong-protocol/);
  expect(JSON.parse(body.default).finding).toEqual(leftover);
});

test('a central topic is published to in its own region', async () => {
  const centralTopic = 'arn:aws:sns:eu-west-1:210987654321:alerts';
  const { TopicArn, headers } = await published(opened(), { centralTopic }, 'sns central');
  expect(TopicArn).toBe(centralTopic);
  expect(headers.authorization).toContain('/eu-west-1/sns/');
});

test.each([
  ['finding', opened(huge)],
  ['digest', { kind: 'digest', opened: many(5000), resolved: many(5000) }],
  ['repair', { kind: 'repair', outcome: 'dry-run', finding: huge, text: huge.why, risks: [], steps: huge.doubts }],
])('a huge %s is abridged to the limits', async (_, notice) => {
  const { Subject, Message, attributes, body } = await published(notice);
  expect(Subject.length).toBeLessThan(100);
  expect(Buffer.byteLength(Message + JSON.stringify(attributes))).toBeLessThan(262_144);
  expect(body.abridged).toBe(true);
  expect(body.text.join()).not.toMatch(/import \{|Apply\./);
  expect((await published(notice, { format: 'amazon-q' })).body.content.description.length).toBeLessThanOrEqual(8000);
});

test.each(hostileTexts)(
  'users’ text breaks no subject, and pings nobody through Amazon Q (sample %#)',
  async (text) => {
    const { Subject, Message, body } = await published(opened(withText(text)), { format: 'amazon-q' });
    expect(Subject).not.toMatch(/\p{Cc}/u);
    expect(body).toMatchObject({ version: '1.0', source: 'custom', metadata: { threadId: leftover.id } });
    expect(Message).not.toMatch(/<|@here/);
  },
);

test('a refusal by SNS is thrown', async () => {
  const { channel, replies } = await outlets();
  replies.push({ status: 403, body: '<ErrorResponse><Error><Code>AuthorizationError</Code></Error></ErrorResponse>' });
  await expect(channel('sns').send(opened())).rejects.toMatchObject({ name: 'AuthorizationErrorException' });
});
