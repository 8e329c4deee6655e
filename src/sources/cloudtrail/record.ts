import type { Topic } from '../../families/family.ts';
import { actionsByEventName, readerOf, topicsByAction } from '../../families/index.ts';
import { answeredRules } from '../../families/rule/calls.ts';
import { withoutKeys } from '../../families/tunnel/calls.ts';
import { field, isObject, list, text, unwrapped } from '../../input/fields.ts';
import { parseJsonText } from '../../input/json.ts';
import type { Action, Call } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { callerOf } from './caller.ts';

/** The record inside an EventBridge envelope or an item of `lookup-events`. */
function recordIn(item: unknown): unknown {
  const inner = isObject(item) ? (item.detail ?? item.CloudTrailEvent ?? item) : item;
  return typeof inner === 'string' ? parseJsonText(inner, 'holds text that') : inner;
}

function resourceIn(parent: unknown, { namedBy }: Topic): string | undefined {
  return namedBy.fields.map((name) => text(parent, name)).find(Boolean);
}

/** The last resort, where CloudTrail left the parameters out. */
function resourceMentioned(record: Record<string, unknown>, item: unknown, { namedBy }: Topic): string | undefined {
  const listed = [record, item].flatMap((one) => list(one, 'resources'));
  const mentions = [
    text(record, 'errorMessage'),
    ...listed.map((one) => text(one, 'ARN') ?? text(one, 'ResourceName')),
  ];
  return namedBy.id.exec(mentions.join(' '))?.[0];
}

function timeOf(record: Record<string, unknown>): number {
  // Without a zone, a time would be read as this machine's.
  const time = Date.parse(
    /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-][\d:]+)$/.exec(text(record, 'eventTime') ?? '')?.[0] ?? '',
  );
  if (Number.isNaN(time)) throw new InputError('has no eventTime of the form 2026-01-31T09:00:00Z');
  return time;
}

function callOf(record: Record<string, unknown>, item: unknown, eventName: string, action: Action): Call {
  const topic = topicsByAction[action];
  const request = unwrapped(record.requestParameters);
  const response = unwrapped(record.responseElements);
  const requested = resourceIn(request, topic);
  const answer = field(response, 'vpnConnection') ?? answeredRules(response)[0] ?? response;
  const answered = topic.namedBy.isOnlyInRequest ? undefined : resourceIn(answer, topic);
  const resource = answered ?? requested ?? resourceMentioned(record, item, topic);
  const requestId = text(record, 'requestID');
  const id = text(record, 'eventID') ?? requestId;
  if (!id) throw new InputError('has no eventID');
  if (!resource) throw new InputError(`is a ${eventName} whose parameters are missing, so its resource is unknown`);

  const code = text(record, 'errorCode')?.replace(/^(Client|Server)\./, '');
  const message = (text(record, 'errorMessage') ?? '').replace(/ Encoded authorization failure message:.*/s, '');
  return {
    id,
    requestId,
    time: timeOf(record),
    account: text(record, 'recipientAccountId') ?? text(record.userIdentity, 'accountId'),
    region: text(record, 'awsRegion'),
    caller: callerOf(record),
    action,
    resource,
    error: code && { code, message: topic.kind === 'vpn' ? withoutKeys(code, message, request, !requested) : message },
    incomplete: requested ? undefined : true,
    ...readerOf(action).read({ eventName, resource, request, response }),
  } as Call;
}

/**
 * A record, bare or in its envelope. Undefined where it concerns no cause.
 * An error's message has no subject, so that the caller can say which record it was.
 */
export function toCall(item: unknown): Call | undefined {
  const record = recordIn(item);
  if (!isObject(record)) throw new InputError('is not a CloudTrail record');
  if (record.insightDetails) return undefined;
  const { eventName, eventSource = 'ec2.amazonaws.com' } = record;
  if (typeof eventName !== 'string' || typeof eventSource !== 'string' || !eventSource.includes('.'))
    throw new InputError('is not a CloudTrail record');
  const action = eventSource === 'ec2.amazonaws.com' ? actionsByEventName.get(eventName) : undefined;
  return action && callOf(record, item, eventName, action);
}
