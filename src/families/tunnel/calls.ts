import { asText, field, list, text } from '../../input/fields.ts';
import { digestKey, type TunnelSettings, tunnelOptionNames } from '../../model/tunnel.ts';

function logDestination(logOptions: unknown): string | undefined {
  const logging = field(logOptions, 'CloudWatchLogOptions');
  return text(logging, 'LogEnabled') === 'false' ? 'off' : text(logging, 'LogGroupArn');
}

function optionValue(tunnel: unknown, name: string): string | undefined {
  if (name === 'LogOptions') return logDestination(field(tunnel, name));
  const values = list(tunnel, name).flatMap((value) => asText(value) ?? []);
  return values.sort().join() || undefined;
}

export function keyOf(tunnel: unknown): string | undefined {
  return text(tunnel, 'PreSharedKey');
}

export function tunnelSettings(tunnel: unknown): TunnelSettings {
  const options = Object.entries(tunnelOptionNames).map(([option, name]) => [option, optionValue(tunnel, name)]);
  return { options: Object.fromEntries(options.filter(([, value]) => value)), key: digestKey(keyOf(tunnel)) };
}

/** Two for a create, and one for a modify. */
export function requestedTunnels(request: unknown): unknown[] {
  return list(field(request, 'options') ?? request, 'TunnelOptions');
}

export const leftOut = '(left out, since it may quote a pre-shared key)';

const quotesNoValue = /LimitExceeded$|NotFound$|^IncorrectState$|^UnauthorizedOperation$/;

/**
 * EC2 quotes a value that it refuses. CloudTrail may have masked that key in the request, and a refused key can look
 * like any word, so there is nothing to search for: a message that could hold one goes as a whole.
 */
export function withoutKeys(code: string, message: string, request: unknown, incomplete: boolean): string {
  const keys = requestedTunnels(request).flatMap((tunnel) => keyOf(tunnel) ?? []);
  const mayQuoteKey = quotesNoValue.test(code)
    ? keys.some((key) => message.includes(key))
    : incomplete || keys.length > 0;
  return mayQuoteKey || /shared.?key|psk/i.test(message) ? leftOut : message;
}
