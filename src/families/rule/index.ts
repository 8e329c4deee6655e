import { type Call, callsOf, isResourceId, type RuleCall, rulesOf } from '../../model/call.ts';
import type { LiveGroup } from '../../model/live.ts';
import { changesOf, destroys } from '../../model/plan.ts';
import {
  describeRules,
  describeTraffic,
  directions,
  isOpenEgress,
  isOpenToAll,
  isStandIn,
  prefixListsIn,
  type Rule,
  toRule,
  writtenPeer,
} from '../../model/rule.ts';
import { isSpared } from '../../model/traffic.ts';
import type { Family, Topic } from '../family.ts';
import { duplicateCode, effectOf, goesByName, isDefaultEgress, missedBy, ruleActions } from './calls.ts';
import { ruleTypes } from './claims.ts';
import { declare, dropping, oneStyle, split, typesFor } from './declare.ts';
import { actionOf, authorizing, importing, revoking } from './fixes.ts';
import { quota } from './limits.ts';
import { managerOf } from './managers.ts';
import { rewriteOf } from './rewrites.ts';

/** A name, a peer that EC2 does not know, or whatever blocks a delete can be found only among the other groups. */
const pointsElsewhere = (call: Call): boolean =>
  goesByName(call) || /^(InvalidGroup|DependencyViolation)/.test(call.error?.code ?? '');

const reads: Topic['reads'] = ({ id, calls, failures, changes }) => {
  const own = changesOf(changes, 'group');
  const wanted = [...own, ...changesOf(changes, 'rules')].flatMap(({ after }) => after?.entries ?? []);
  const overQuota = failures.filter(({ error }) => error?.code === quota.code);
  // Interfaces block a delete, and tell whether a default group, known by its rule for itself, was in use when wiped.
  const mayBeInUse =
    own.some((change) => destroys(change) && change.before?.resource === id) ||
    callsOf(failures, 'delete-group').length > 0 ||
    callsOf(calls, 'revoke').some((call) => effectOf(call).some(({ peer }) => peer === id));
  const groups = [id].filter(isResourceId);
  return {
    groups,
    everyGroup:
      failures.some(pointsElsewhere) ||
      own.some(({ action }) => action !== 'no-op' && action !== 'update') ||
      wanted.some(({ peerKind, peer }) => peerKind === 'group' && !isResourceId(peer)),
    interfacesOf: mayBeInUse ? groups : [],
    prefixLists:
      changes.length + overQuota.length > 0 ? prefixListsIn([...wanted, ...overQuota.flatMap(rulesOf)]) : undefined,
  };
};

export const rules: Family<Rule, RuleCall, LiveGroup> & { actions: typeof ruleActions } = {
  kind: 'group',
  // The group in the message of a duplicate is the rule's peer.
  namedBy: { fields: ['groupId', 'groupName'], id: /(?<!peer: |')\bsg-[0-9a-f]+\b|(?<=group ')sg-[0-9a-f]+\b/ },
  actions: ruleActions,
  types: ruleTypes,
  liveIn: ({ groups }) => groups,
  reads,

  names: {
    'outside-state': 'rule-exists-outside-state',
    'declared-twice': 'rule-declared-twice',
    'inline-vs-standalone': 'inline-vs-standalone',
    missing: 'rule-missing',
    'address-shift': 'rule-address-shift',
    'other-writer': 'other-writer-conflict',
    normalised: 'value-normalised-by-aws',
    'not-restored': 'revoked-not-restored',
    quota: 'rule-quota-exceeded',
  },
  declaredBy: { claim: 'rules', holder: 'group' },
  writes: { add: 'authorize', remove: 'revoke', modify: 'modify-rules' },
  onDuplicate: {
    code: duplicateCode,
    // The wording has changed over the years, so only the peer is trusted.
    isNamedIn: (message, { peer }) => message.includes(`peer: ${peer},`) || message.includes(`'${peer}-`),
  },
  entriesIn: (group) => group.rules,
  requestOf(call, seen) {
    if (call.action !== 'modify-rules') return rulesOf(call);
    return call.edits.map((edit) => toRule({ direction: seen?.(edit.id ?? '')?.direction ?? 'ingress', ...edit }));
  },
  effectOf,
  missedBy,
  isStock: isDefaultEgress,
  isExempt: (rule) => rule.peerKind === 'none' || isStandIn(rule),
  managerOf,
  isSentInline: ({ rules }) => new Set(rules.map(describeTraffic)).size > 1,
  // An edit keeps a rule's traffic or its peer. The resources that revoke by id change their ports in place.
  isEditOf: (removed, wanted, { ruleIds }) =>
    wanted.direction === removed.direction &&
    (describeTraffic(wanted) === describeTraffic(removed) || (wanted.peer === removed.peer && ruleIds.length === 0)),
  rewriteOf,
  quota,
  isWide: isOpenToAll,
  inlineArguments: [...directions],
  argumentOf: ({ direction }) => direction,
  traits: { whenMissing: 'critical', isOftenIgnored: false, removesExactly: false },
  describe: describeRules,
  words: {
    entry: 'rule',
    parent: 'group',
    add: 'authorize',
    remove: 'revoke',
    sameness:
      'To EC2 a rule is its direction, protocol, ports and peer; a different description does not make another.',
    origin: (found) =>
      found.every(isOpenEgress)
        ? 'AWS gives every new group this egress rule, and Terraform removes it only from groups that it creates.'
        : undefined,
    inline: (direction) =>
      `An inline ${direction} block, or ${direction} = [], claims every rule and revokes what it does not list.`,
  },
  rehomed: (rule, idOf) => toRule({ ...rule, ...rule.written, group: idOf(rule.group), peer: idOf(writtenPeer(rule)) }),
  fixes: {
    actionOf,
    isSpared,
    importing,
    open: authorizing,
    close: revoking,
    split,
    dropping,
    typesFor,
    declare,
    oneStyle,
  },
  remedyFor(role, { id: call }, entries, requested) {
    if (role === 'outside-state') return { kind: 'hand-over', call, inTheWay: entries, requested, areOwn: false };
    return (role === 'address-shift' || role === 'not-restored') && entries.length > 0
      ? { kind: 'restore', call, cut: entries, requested }
      : undefined;
  },
};
