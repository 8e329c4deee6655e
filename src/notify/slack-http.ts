import ky, { HTTPError } from 'ky';
import { DeliveryError } from './notice.ts';

/** A longer wait is left to the caller, so that it holds up no other channel. */
const longestWaitSeconds = 3;
const passingErrors = /^(ratelimited|rate_limited|internal_error|fatal_error|service_unavailable|request_timeout)$/;

const retryAfterOf = ({ headers }: Response): number | undefined => Number(headers.get('retry-after')) || undefined;

/** Only a word such as `channel_not_found` is repeated: a proxy's error page may quote the URL. */
export function refusal(answer: string, response?: Response): DeliveryError {
  const word = /^[a-z_]{1,50}$/.test(answer) ? answer : undefined;
  const status = response?.status ?? 200;
  const passing = status === 408 || status === 429 || status >= 500 || passingErrors.test(answer);
  return new DeliveryError(`Slack answered ${[response?.status, word].filter(Boolean).join(' ') || 'with an error'}`, {
    permanent: !passing,
    retryAfterSeconds: response && retryAfterOf(response),
  });
}

/** Gives the answer's text. The errors of ky and fetch quote the URL or the token, so none of them gets out. */
export async function postToSlack(url: string, json: object, signal: AbortSignal, token?: string): Promise<string> {
  try {
    const response = await ky.post(url, {
      json,
      headers: { 'content-type': 'application/json; charset=utf-8', authorization: token && `Bearer ${token}` },
      redirect: 'manual',
      timeout: false,
      signal,
      retry: {
        limit: 2,
        methods: ['post'],
        // Only a 429 is sure to have posted nothing.
        shouldRetry: ({ error }) =>
          error instanceof HTTPError &&
          error.response.status === 429 &&
          (retryAfterOf(error.response) ?? 0) <= longestWaitSeconds &&
          undefined,
      },
    });
    return await response.text();
  } catch (error) {
    if (error instanceof HTTPError) throw refusal(await error.response.text().catch(() => ''), error.response);
    throw new DeliveryError('Slack could not be reached', { permanent: false });
  }
}
