import { inspect } from 'node:util';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hostileTexts, leftover, many, withText } from '../report/findings.ts';
import { huge, opened, outlets } from './outlets.ts';

async function slackBy(slack) {
  const all = await outlets({ slack });
  return { ...all, send: all.channel('slack').send };
}

const webhook = () => slackBy({ webhookSecret: 'secretsmanager:hook' });
const bot = () => slackBy({ tokenSecret: 'ssm:/slack/token', channel: '#infra' });
const apiError = (error) => ({ body: JSON.stringify({ ok: false, error }) });
const elementsOf = (blocks) => blocks.flatMap(({ text, fields, elements }) => text ?? fields ?? elements);

describe('a webhook', () => {
  test('gets the cause, the place, who did it, a link and the fix', async () => {
    const { send, received } = await webhook();
    expect(await send(opened())).toBeUndefined();
    expect(received[0].pathname).toBe('/services/canary');
    const texts = elementsOf(received[0].blocks).map(({ text }) => text);
    await expect(`${texts.join('\n\n')}\n`).toMatchFileSnapshot('golden/slack.txt');
  });

  test.each(hostileTexts)('pings nobody and links nowhere (sample %#)', async (text) => {
    const { send, received } = await webhook();
    await send(opened(withText(text)));
    const markup = elementsOf(received[0].blocks).filter(({ type }) => type === 'mrkdwn');
    const all = [received[0].text, ...markup.map(({ text }) => text)].join('\n');
    expect(JSON.stringify(received[0].blocks)).not.toContain('<!');
    expect(markup.every(({ verbatim }) => verbatim)).toBe(true);
    expect(all.match(/<[^/]*\/\/[^/]*|</g)).toEqual(['<https://console.aws.amazon.com']);
    expect(all.match(/```/g)?.length ?? 0).toBe(/```| @/.test(text) ? 0 : 2);
  });

  test.each([
    ['finding', opened(huge)],
    ['finding of characters that grow when escaped', opened(withText('\u001b&'.repeat(5000)))],
    ['digest', { kind: 'digest', opened: many(5000), resolved: many(5000) }],
  ])('gets a huge %s within Slack’s limits', async (_, notice) => {
    const { send, received } = await webhook();
    await send(notice);
    const { blocks } = received[0];
    expect(blocks.length).toBeLessThanOrEqual(50);
    expect(blocks[0].text.text.length).toBeLessThanOrEqual(150);
    expect(blocks.filter(({ text }) => text?.text.length > 3000)).toEqual([]);
    expect(blocks.flatMap(({ fields = [] }) => fields).filter(({ text }) => text.length > 2000)).toEqual([]);
    expect(JSON.stringify(blocks).length).toBeLessThan(13_000);
  });

  test('waits out a short Retry-After', async () => {
    const { send, received, replies } = await webhook();
    replies.push({ status: 429, headers: { 'retry-after': '1' } });
    await send(opened());
    expect(received[1].time - received[0].time).toBeGreaterThan(950);
  });

  test.each([
    [
      { status: 429, headers: { 'retry-after': '30' } },
      { permanent: false, retryAfterSeconds: 30 },
    ],
    [
      { status: 503, body: 'Cannot reach /services/canary' },
      { permanent: false, message: 'Slack answered 503' },
    ],
    [
      { status: 404, body: 'no_service' },
      { permanent: true, message: 'Slack answered 404 no_service' },
    ],
    [{ status: 302, headers: { location: '/services/canary/elsewhere' } }, { permanent: true }],
    ['reset', { permanent: false }],
  ])('is sent to once, and its URL kept secret, on %j', async (reply, expected) => {
    const { send, received, replies } = await webhook();
    replies.push(reply);
    const error = await send(opened()).catch((error) => error);
    expect(error).toMatchObject({ name: 'DeliveryError', ...expected });
    expect(inspect(error, { depth: null, showHidden: true })).not.toContain('canary');
    expect(received).toHaveLength(1);
  });

  test('that never answers is given up on', async () => {
    const { send, replies } = await webhook();
    await send(opened());
    const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(AbortSignal.timeout(300));
    onTestFinished(() => timeout.mockRestore());
    replies.push('hang');
    await expect(send(opened())).rejects.toMatchObject({ permanent: false });
  });

  test('has its secret read once, and again after a failure', async () => {
    const { send, replies, secretReads } = await webhook();
    await send(opened());
    replies.push({ status: 403, body: 'invalid_token' });
    await expect(send(opened())).rejects.toThrow('invalid_token');
    expect(secretReads).toHaveLength(1);
    await send(opened());
    expect(secretReads).toHaveLength(2);
  });

  test('whose secret holds something else is named, and the secret is not', async () => {
    const { send, secrets } = await webhook();
    secrets.hook = '{"url": "canary"}';
    await expect(send(opened())).rejects.toMatchObject({
      permanent: true,
      message: "secretsmanager:hook must hold a webhook's URL and nothing else",
    });
  });
});

describe('a bot', () => {
  test('keeps the first message up to date, and answers in its thread', async () => {
    const { send, received, secretReads } = await bot();
    const thread = await send(opened());
    await send({ kind: 'repeated', finding: leftover, count: 4 }, thread);
    await send({ kind: 'repair', outcome: 'done', finding: leftover, text: 'Closed.', risks: [], steps: [] }, thread);
    await send({ kind: 'resolved', finding: leftover, count: 4 }, thread);
    expect(received).toMatchObject([
      { pathname: '/api/chat.postMessage', channel: '#infra', headers: { authorization: 'Bearer xoxb-1-canary' } },
      { pathname: '/api/chat.update', channel: 'C042', ts: '1700.1' },
      { pathname: '/api/chat.postMessage', thread_ts: '1700.1', text: expect.stringMatching(/^Repaired/) },
      { pathname: '/api/chat.update', ts: '1700.1', text: expect.stringMatching(/^Resolved/) },
      { pathname: '/api/chat.postMessage', thread_ts: '1700.1', text: expect.stringMatching(/^Resolved/) },
    ]);
    expect(JSON.stringify(received[1].blocks)).toContain('seen 4 times');
    expect(secretReads).toMatchObject([{ target: 'AmazonSSM.GetParameter', WithDecryption: true }]);
  });

  test('sends nothing for a repeat that has no first message', async () => {
    const { send, received } = await bot();
    await send({ kind: 'repeated', finding: leftover, count: 2 });
    expect(received).toEqual([]);
  });

  test('says resolved in the channel when the first message was deleted', async () => {
    const { send, received, replies } = await bot();
    replies.push(apiError('message_not_found'));
    await send({ kind: 'resolved', finding: leftover, count: 1 }, 'C042 1700.1');
    expect(received[1].channel).toBe('#infra');
    expect(received[1].thread_ts).toBeUndefined();
  });

  test.each([
    [apiError('channel_not_found'), true],
    [apiError('internal_error'), false],
    [{ body: '<html>Bearer xoxb-1-canary</html>' }, false],
  ])('takes %j for a failure, although its status is 200', async (reply, permanent) => {
    const { send, replies } = await bot();
    replies.push(reply);
    const error = await send(opened()).catch((error) => error);
    expect(error.permanent).toBe(permanent);
    expect(inspect(error)).not.toContain('canary');
  });
});
