import type { Action, Call } from '../model/call.ts';
import { minute } from '../model/time.ts';
import type { ActionReader, Actions, Family, Topic } from './family.ts';
import { propagations } from './propagation/index.ts';
import { rules } from './rule/index.ts';
import { customerGateways, tunnels } from './tunnel/index.ts';

export const families: Family[] = [rules, propagations];
const topics: Topic[] = [rules, tunnels, customerGateways, propagations];

const actions: Actions<Action> = {
  ...rules.actions,
  ...tunnels.actions,
  ...customerGateways.actions,
  ...propagations.actions,
};
const actionOrder = Object.keys(actions) as Action[];

/** Every EC2 write that tfmedic reads, by its name in CloudTrail. */
export const actionsByEventName: Map<string, Action> = new Map(
  actionOrder.flatMap((action) => actions[action].events.map((name) => [name, action])),
);

export const topicsByAction = Object.fromEntries(
  topics.flatMap((topic) => Object.keys(topic.actions).map((action) => [action, topic])),
) as Record<Action, Topic>;

export const resourceTypes = new Map(topics.flatMap(({ types }) => Object.entries(types)));

export const topicsByKind = new Map(
  topics.flatMap((topic) => Object.values(topic.types).map(({ kind }) => [kind as string, topic] as const)),
);

export const readerOf = (action: Action): ActionReader<Call> => actions[action];

export function keysOf(call: Call): string[] {
  return readerOf(call.action).keys?.(call) ?? [];
}

/** Each call once, in an order that does not depend on the order of delivery. */
export function inOrder(calls: Call[]): Call[] {
  return [...new Map(calls.map((call) => [call.id, call])).values()].sort(
    (a, b) =>
      a.time - b.time || actionOrder.indexOf(a.action) - actionOrder.indexOf(b.action) || (a.id < b.id ? -1 : 1),
  );
}

/** Such as `revoke egress tcp 0 to 0.0.0.0/0: InvalidPermission.NotFound`. */
export function describeCall(call: Call): string {
  const unmatched = 'unmatched' in call && call.unmatched.length > 0 ? 'no such rule, and no error' : undefined;
  const outcome = call.error?.code ?? unmatched;
  const what = call.incomplete
    ? `${call.action.replaceAll('-', ' ')} ${call.resource} (CloudTrail left the parameters out)`
    : readerOf(call.action).describe(call);
  return outcome ? `${what}: ${outcome}` : what;
}

const neverAFailure = /^(RequestLimitExceeded|Throttling(Exception)?|RequestThrottled|DryRunOperation)$/;

export function isNormalError(call: Call): boolean {
  const { error, action } = call;
  return error !== undefined && (neverAFailure.test(error.code) || readerOf(action).isNormal?.(error, call) === true);
}

const sdkRetries = { codes: /^(InternalError|InternalFailure|ServiceUnavailable|Unavailable)$/, for: 1.75 * minute };

/** When a failure becomes final, given the other calls of its apply. */
export function retriesEndAt(call: Call, apply: Call[]): number {
  const first = apply.find((other) => other.action === call.action && other.error?.code === call.error?.code) ?? call;
  const retries = [readerOf(call.action).retries, sdkRetries].find((one) => one?.codes.test(call.error?.code ?? ''));
  return first.time + (retries?.for ?? 0);
}
