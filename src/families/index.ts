import { memoize } from 'es-toolkit';
import { typeOf } from '../model/address.ts';
import type { Action, Call } from '../model/call.ts';
import { type Declaration, entriesHeldBy, type Holder } from '../model/declaration.ts';
import type { Entry } from '../model/entry.ts';
import { indexBy } from '../model/index-by.ts';
import type { Live, Needs } from '../model/live.ts';
import { remembered } from '../model/remembered.ts';
import { minute } from '../model/time.ts';
import { aclRules } from './acl/index.ts';
import { associations } from './association/index.ts';
import type { ActionReader, Actions, Family, Topic } from './family.ts';
import { propagations } from './propagation/index.ts';
import { routes } from './route/index.ts';
import { rules } from './rule/index.ts';
import { customerGateways, tunnels } from './tunnel/index.ts';

export const families: Family[] = [rules, propagations, routes, associations, aclRules];
const topics: Topic[] = [rules, tunnels, customerGateways, ...families.slice(1)];

const actions: Actions<Action> = {
  ...rules.actions,
  ...tunnels.actions,
  ...customerGateways.actions,
  ...propagations.actions,
  ...routes.actions,
  ...associations.actions,
  ...aclRules.actions,
};
const actionOrder = Object.keys(actions) as Action[];

/** Every EC2 write that tfmedic reads, by its name in CloudTrail. */
export const actionsByEventName: Map<string, Action> = new Map(
  actionOrder.flatMap((action) => actions[action].events.map((name) => [name, action])),
);

export const topicsByAction = Object.fromEntries(
  topics.flatMap((topic) => Object.keys(topic.actions).map((action) => [action, topic])),
) as Record<Action, Topic>;

type TypeReader = Topic['types'][string];

/** A route table's resource lists the entries of two families. */
function together(one: TypeReader, other: TypeReader): TypeReader {
  const read: TypeReader['read'] = (values, id) => {
    const first = one.read(values, id) as Holder<Entry>;
    const second = other.read(values, id) as Holder<Entry>;
    return {
      ...second,
      ...first,
      entries: [...first.entries, ...second.entries],
      inline: [...first.inline, ...second.inline],
    };
  };
  return { ...one, read } as TypeReader;
}

export const resourceTypes = new Map(
  Array.from(
    indexBy(
      topics.flatMap(({ types }) => Object.entries(types)),
      ([type]) => [type],
    ),
    ([type, same]) => [type, same.map(([, reader]) => reader).reduce(together)],
  ),
);

export const kindAt = (address = ''): Declaration['kind'] | undefined => resourceTypes.get(typeOf(address))?.kind;

/** The families whose entries a resource of this kind claims or lists. */
export const familiesOf = (kind: Declaration['kind'] | undefined): Family[] =>
  families.filter(({ declaredBy: { claim, holder } }) => kind !== undefined && (claim === kind || holder === kind));

export const isHolderKind = (kind: Declaration['kind'] | undefined): boolean =>
  familiesOf(kind).some(({ declaredBy }) => declaredBy.holder === kind);

/** The arguments in which a resource of this kind can list entries. */
export const inlineArgumentsOf = (kind: Declaration['kind'] | undefined): string[] =>
  isHolderKind(kind) ? familiesOf(kind).flatMap(({ inlineArguments }) => inlineArguments) : [];

export const isAdd = (action: Action): boolean => families.some(({ writes }) => writes.add === action);

export const isDuplicateIn = ({ onDuplicate }: Family, { error }: Pick<Call, 'error'>): boolean =>
  onDuplicate !== 'succeeds' && onDuplicate.code === error?.code;

export const isOwn = (family: Family, entry: Entry): boolean => family.isOwn?.(entry) ?? true;

/** Those of a resource's entries that are of this family. */
export const ownEntries = <E extends Entry>(family: Family<E>, owner: Declaration | undefined): E[] =>
  entriesHeldBy<E>(owner).filter((entry) => isOwn(family, entry));

const readById = remembered((live: Live) =>
  memoize((topic: Topic) => {
    const read = topic.liveIn(live);
    return read && new Map(read.map((one) => [one.id, one]));
  }),
);

/** A resource as it was read. Undefined where it is missing, or its kind was not read. */
export function liveResource<L extends { id: string }>(topic: Topic<L>, live: Live, id: string): L | undefined {
  const read = readById(live)(topic);
  return read && ((read.get(id) as L | undefined) ?? topic.unlisted?.(id));
}

export function entriesRead<E extends Entry>(family: Family<E>, live: Live, id: string): E[] | undefined {
  const parent = liveResource(family, live, id);
  return parent && family.entriesIn(parent);
}

/** What to read to see a resource, with no call or change in question. */
export const plainReads = (topic: Topic, id: string): Needs =>
  topic.reads({ id, calls: [], failures: [], changes: [] });

/** The argument of a resource of this kind that an entry would stand in. */
export const argumentIn = (kind: Declaration['kind'], entry: Entry): string | undefined =>
  familiesOf(kind)
    .find((family) => isOwn(family, entry))
    ?.argumentOf(entry);

export const topicsByKind = new Map(
  topics
    .toReversed()
    .flatMap((topic) => Object.values(topic.types).map(({ kind }) => [kind as string, topic] as const)),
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
