import { answeredRules, ruleDetails, ruleEdits } from '../../families/rule/calls.ts';
import { keyOf, requestedTunnels, tunnelSettings, withoutKeys } from '../../families/tunnel/calls.ts';
import { field, isObject, list, text, unwrapped } from '../../input/fields.ts';
import { parseJsonText } from '../../input/json.ts';
import {
  type Action,
  actionsByEventName,
  type Call,
  type EventName,
  kindsByAction,
  type ResourceKind,
} from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { callerOf } from './caller.ts';

/** The record inside an EventBridge envelope or an item of `lookup-events`. */
function recordIn(item: unknown): unknown {
  const inner = isObject(item) ? (item.detail ?? item.CloudTrailEvent ?? item) : item;
  return typeof inner === 'string' ? parseJsonText(inner, 'holds text that') : inner;
}

/** Where a request names each kind of resource, in order of preference, and how its id looks in other text. */
const resourceMarks: Record<ResourceKind, { names: string[]; id: RegExp }> = {
  // The group in the message of a duplicate is the rule's peer.
  group: { names: ['groupId', 'groupName'], id: /(?<!peer: |')\bsg-[0-9a-f]+\b|(?<=group ')sg-[0-9a-f]+\b/ },
  vpn: { names: ['vpnConnectionId', 'customerGatewayId'], id: /\bvpn-[0-9a-f]+\b/ },
  'customer-gateway': { names: ['customerGatewayId'], id: /\bcgw-[0-9a-f]+\b/ },
  table: { names: ['routeTableId'], id: /\brtb-[0-9a-f]+\b/ },
};

function resourceIn(parent: unknown, kind: ResourceKind): string | undefined {
  return resourceMarks[kind].names.map((name) => text(parent, name)).find(Boolean);
}

/** The last resort, where CloudTrail left the parameters out. */
function resourceMentioned(record: Record<string, unknown>, kind: ResourceKind): string | undefined {
  const mentions = [text(record, 'errorMessage'), ...list(record, 'resources').map((item) => text(item, 'ARN'))];
  return resourceMarks[kind].id.exec(mentions.join(' '))?.[0];
}

function detailsOf(action: Action, eventName: string, resource: string, request: unknown, response: unknown): object {
  switch (action) {
    case 'authorize':
    case 'revoke':
    case 'set-description':
      return ruleDetails(request, response, resource, eventName.endsWith('Egress') ? 'egress' : 'ingress');
    case 'modify-rules':
      return { edits: ruleEdits(request, resource) };
    case 'create-group':
      return {
        name: text(request, 'groupName') ?? resource,
        description: text(request, 'groupDescription'),
        vpc: text(request, 'vpcId'),
      };
    case 'create-vpn': {
      const ends = (name: string): string | undefined =>
        text(request, name) ?? text(field(response, 'vpnConnection'), name);
      return {
        customerGateway: ends('customerGatewayId'),
        gateway: ends('vpnGatewayId') ?? ends('transitGatewayId'),
        tunnels: requestedTunnels(request).map(tunnelSettings),
      };
    }
    case 'modify-tunnel': {
      const [tunnel] = requestedTunnels(request);
      const outsideAddress = text(request, 'VpnTunnelOutsideIpAddress');
      return { outsideAddress, setsKey: keyOf(tunnel) !== undefined, ...tunnelSettings(tunnel) };
    }
    case 'enable-propagation':
    case 'disable-propagation':
      return { gateway: text(request, 'gatewayId') ?? '' };
    default:
      return {};
  }
}

function timeOf(record: Record<string, unknown>): number {
  // Without a zone, a time would be read as this machine's.
  const time = Date.parse(
    /^\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-][\d:]+)$/.exec(text(record, 'eventTime') ?? '')?.[0] ?? '',
  );
  if (Number.isNaN(time)) throw new InputError('has no eventTime of the form 2026-01-31T09:00:00Z');
  return time;
}

function callOf(record: Record<string, unknown>, eventName: EventName): Call {
  const action = actionsByEventName[eventName];
  const kind = kindsByAction[action];
  const request = unwrapped(record.requestParameters);
  const response = unwrapped(record.responseElements);
  const requested = resourceIn(request, kind);
  const answered = resourceIn(field(response, 'vpnConnection') ?? answeredRules(response)[0] ?? response, kind);
  const resource = answered ?? requested ?? resourceMentioned(record, kind);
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
    error: code && { code, message: kind === 'vpn' ? withoutKeys(code, message, request, !requested) : message },
    incomplete: requested ? undefined : true,
    ...detailsOf(action, eventName, resource, request, response),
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
  const isWatched = eventSource === 'ec2.amazonaws.com' && Object.hasOwn(actionsByEventName, eventName);
  return isWatched ? callOf(record, eventName as EventName) : undefined;
}
