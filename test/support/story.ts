import { judge } from '../../src/engine/judge.ts';
import { check } from '../../src/engine/verdicts.ts';
import { assemble } from '../../src/evidence/assemble.ts';
import { indexByResource } from '../../src/model/declaration.ts';
import { toRule } from '../../src/model/rule.ts';

export const groupId = 'sg-0a1';
export const start = Date.parse('2026-12-01T09:00:00Z');

const caller = (kind, name, more = {}) => ({ kind, name, principal: name, session: name, ...more });
export const terraform = (name = 'ci', toolchain = { version: '1.9.5', provider: '5.70.0' }) =>
  caller('terraform', name, { toolchain });
export const alice = caller('person', 'alice');
export const controller = caller('program', 'lb-controller');

const peerKindOf = (peer) => {
  if (!peer) return 'none';
  if (peer.startsWith('pl-')) return 'prefix-list';
  if (peer.includes(':')) return 'ipv6';
  return /^\d+\./.test(peer) ? 'ipv4' : 'group';
};

/** `rule('ingress tcp 443 10.0.0.0/8')`; ports are `443`, `80:90`, or `-` for none. */
export function rule(text, more = {}) {
  const [direction, protocol, ports, peer = ''] = text.split(' ');
  const [fromPort, toPort = fromPort] = ports === '-' ? [] : ports.split(':').map(Number);
  return toRule({ group: groupId, direction, protocol, fromPort, toPort, peer, peerKind: peerKindOf(peer), ...more });
}

let callCount = 0;

/** A call `at` seconds into the story, by Terraform unless `by` says otherwise. `error` is a code. */
export function call(action, { at = 0, by = terraform(), error, message = '', ...more } = {}) {
  const id = `event-${String(++callCount).padStart(6, '0')}`;
  const scope = { account: '123456789012', region: 'us-east-1', resource: groupId };
  const failure = error && { code: error, message };
  return {
    id,
    requestId: `request-${id}`,
    action,
    time: start + at * 1000,
    caller: by,
    error: failure,
    ...scope,
    ...more,
  };
}

const ruleCall = (action) => (rules, more) =>
  call(action, { direction: rules[0]?.direction ?? 'ingress', rules, ruleIds: [], unmatched: [], ...more });
export const authorize = ruleCall('authorize');
export const revoke = ruleCall('revoke');
export const setDescription = ruleCall('set-description');

export const stateInfo = (name = 'main.tfstate', toolchain = { flavour: 'terraform', version: '1.9.5' }) => ({
  name,
  toolchain,
});

/** A declaration; its type is read from its address. */
export function declared(kind, address, more = {}) {
  return { kind, address, type: /aws_\w+/.exec(address)?.[0], state: stateInfo(), resource: groupId, ...more };
}

export const liveGroup = (rules, more = {}) => ({
  id: groupId,
  name: 'web',
  vpc: 'vpc-1',
  tags: {},
  rules: rules.map((rule, index) => ({ ...rule, written: undefined, id: rule.id ?? `sgr-${index}` })),
  ...more,
});

/** A planned change; its action follows from its two sides unless `more` gives one. */
export function change(before, after, more = {}) {
  const { kind, address } = after ?? before;
  const action = before ? (after ? 'replace' : 'delete') : 'create';
  const empty = { changed: [], unknown: [], forcedBy: [], references: {} };
  return { kind, address, action, createFirst: false, before, after, ...empty, ...more };
}

export const statesOf = (declarations = [], more = {}) => ({
  readable: [...new Map(declarations.map(({ state }) => [state.name, state])).values()],
  unreadable: [],
  locked: [],
  byResource: indexByResource(declarations),
  ...more,
});

/**
 * Puts a story to every cause. With `changes` it is a plan, with `calls` a diagnosis, and otherwise an audit.
 * `state` is a list of declarations, and `now` is in seconds; without it the story has settled.
 */
export async function verdictOf({ calls, changes, plan, live, state, states = statesOf(state), now, ruleQuota }) {
  if (changes) {
    const whole = { state: stateInfo(), changes, vanished: [], deferredReads: [], notChecked: [], ...plan };
    const account = live && { settled: true, read: async () => live };
    return check(whole, { account, states: async () => states, ruleQuota });
  }
  const readAt = now === undefined ? undefined : start + now * 1000;
  const evidence = assemble({ calls, live, readAt, judgedAt: readAt, states, ruleQuota, everything: !calls });
  return judge(evidence, calls ? 'calls' : 'audit', readAt ?? Number.POSITIVE_INFINITY);
}

/** The causes that a story raises above `info`, sorted. */
export async function alertsOf(story) {
  const { findings } = await verdictOf(story);
  return findings.flatMap(({ cause, severity }) => (severity === 'info' ? [] : cause)).sort();
}

export async function findingOf(cause, story) {
  return (await verdictOf(story)).findings.find((finding) => finding.cause === cause);
}
