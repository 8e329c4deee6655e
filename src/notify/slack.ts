import { attempt } from 'es-toolkit';
import { readSecret } from '../aws/secrets.ts';
import type { SlackDestination } from '../config/config.ts';
import type { Outlets, Send } from './channels.ts';
import { DeliveryError, type Notice } from './notice.ts';
import { type SlackMessage, slackMessage } from './slack-blocks.ts';
import { postToSlack, refusal } from './slack-http.ts';

/** An error that was expected comes back as its word. */
type Api = (method: string, body: object, expected?: RegExp) => Promise<{ channel: string; ts: string } | string>;

function botApi(url: string, token: string, signal: AbortSignal): Api {
  return async (method, body, expected) => {
    const text = await postToSlack(`${url}/${method}`, body, signal, token);
    const [, answer] = attempt(() => JSON.parse(text));
    if (answer?.ok) return answer;
    if (expected?.test(answer?.error)) return answer.error;
    throw refusal(answer?.error ?? 'internal_error');
  };
}

/** Someone has deleted the first message, or the workspace lets nobody change it. */
const unchangeable = /^(message_not_found|cant_update_message|edit_window_closed)$/;

/** A thread is the channel's id, which `chat.update` needs in place of its name, and the first message's time. */
async function sendAsBot(
  api: Api,
  to: string,
  kind: Notice['kind'],
  message: SlackMessage,
  thread?: string,
): Promise<string | undefined> {
  const [channel, ts] = kind === 'opened' ? [] : (thread?.split(' ') ?? []);
  const update =
    ts && kind !== 'repair' ? await api('chat.update', { channel, ts, ...message }, unchangeable) : undefined;
  if (kind === 'repeated') return thread;
  const isInThread = ts !== undefined && update !== 'message_not_found';
  const isUpdated = typeof update === 'object';
  // A reply is seen only by those who follow the thread, and a first message that stands unchanged misleads the rest.
  const isForAll = kind === 'worsened' || (kind !== 'repair' && !isUpdated);
  const posted = await api('chat.postMessage', {
    ...(isInThread ? { channel, thread_ts: ts, reply_broadcast: isForAll } : { channel: to }),
    ...(isUpdated && kind === 'resolved' ? { text: message.text } : message),
    unfurl_links: false,
  });
  const startsThread = !isInThread && (kind === 'opened' || kind === 'worsened' || kind === 'eased');
  return startsThread && typeof posted === 'object' ? `${posted.channel} ${posted.ts}` : thread;
}

/** The secret is read once, and again after a failure, since it may have been rotated. */
export function slackSend(to: SlackDestination, accountName: string | undefined, outlets: Outlets): Send {
  const { aws, slackApi = 'https://slack.com/api' } = outlets;
  const [reference, shape, what] =
    'channel' in to
      ? [to.tokenSecret, /^xox[\w.-]+$/, 'a bot token']
      : [to.webhookSecret, /^https?:\/\/\S+$/, "a webhook's URL"];
  let secret: string | undefined;
  return async (notice, signal, thread) => {
    const message = slackMessage(notice, accountName);
    try {
      const known = secret ?? (await readSecret(reference, aws, signal));
      if (!shape.test(known))
        throw new DeliveryError(`${reference} must hold ${what} and nothing else`, { permanent: true });
      secret = known;
      if ('channel' in to)
        return await sendAsBot(botApi(slackApi, known, signal), to.channel, notice.kind, message, thread);
      await postToSlack(known, { ...message, unfurl_links: false }, signal);
      return undefined;
    } catch (error) {
      secret = undefined;
      throw error;
    }
  };
}
