import { asText, field, list, text } from '../../input/fields.ts';
import {
  type Action,
  type Call,
  type CallBase,
  isResourceId,
  type ModifyRulesCall,
  type RuleCall,
  succeeded,
} from '../../model/call.ts';
import { entriesWithout } from '../../model/entry.ts';
import { InputError } from '../../model/errors.ts';
import {
  allProtocols,
  type Direction,
  describeRules,
  type PeerKind,
  type Rule,
  type RuleSource,
  toRule,
  unknownValue,
} from '../../model/rule.ts';
import { minute } from '../../model/time.ts';
import { has } from '../../model/toolchain.ts';
import type { ActionReader, Actions, Exchange } from '../family.ts';

type Traffic = Pick<RuleSource, 'protocol' | 'fromPort' | 'toPort'>;
type Peer = Pick<RuleSource, 'peer' | 'peerKind' | 'peerAccount' | 'description'>;

const noPeer: Peer = { peer: '', peerKind: 'none' };

/** Each kind of peer: its list in a permission, and the names that its value goes by there and in a single rule. */
const peerFields: [PeerKind, string, string[]][] = [
  ['ipv4', 'ipRanges', ['cidrIp', 'cidrIpv4']],
  ['ipv6', 'ipv6Ranges', ['cidrIpv6']],
  ['prefix-list', 'prefixListIds', ['prefixListId']],
  ['group', 'groups', ['referencedGroupId', 'sourceSecurityGroupName']],
];

function port(parent: unknown, name: string): number | undefined {
  const written = text(parent, name);
  if (written !== undefined && !/^-?\d+$/.test(written)) throw new InputError(`has a ${name} that is not a number`);
  return written === undefined ? undefined : Number(written);
}

function trafficOf(rule: unknown): Traffic {
  const protocol = text(rule, 'ipProtocol');
  if (protocol === undefined) throw new InputError('has a rule without an ipProtocol');
  return { protocol, fromPort: port(rule, 'fromPort'), toPort: port(rule, 'toPort') };
}

function peerIn(parent: unknown, peerKind: PeerKind, names: string[]): Peer[] {
  const peer = names.map((name) => text(parent, name)).find(Boolean);
  return peer
    ? [{ peer, peerKind, peerAccount: text(parent, 'userId'), description: text(parent, 'description') }]
    : [];
}

const groupPair = ['groupId', 'groupName'];

/** Peers in lists, as in a permission, or one beside the ports, as in flat parameters and rules with ids. */
function peersOf(rule: unknown): [Peer, ...Peer[]] {
  const [first = noPeer, ...others] = [
    ...peerFields.flatMap(([kind, listName, names]) => [
      ...list(rule, listName).flatMap((item) => peerIn(item, kind, kind === 'group' ? groupPair : names)),
      ...peerIn(rule, kind, names),
    ]),
    ...peerIn(field(rule, 'referencedGroupInfo'), 'group', groupPair),
  ];
  return [first, ...others];
}

function rulesIn(items: unknown[], group: string, direction: Direction): Rule[] {
  return items.flatMap((item) => {
    const source = { group, direction, id: text(item, 'securityGroupRuleId'), ...trafficOf(item) };
    return peersOf(item).map((peer) => toRule({ ...source, ...peer }));
  });
}

/** The rules that a response says were added or removed. Responses from before late 2021 do not say. */
export function answeredRules(response: unknown): unknown[] {
  return [...list(response, 'securityGroupRuleSet'), ...list(response, 'revokedSecurityGroupRuleSet')];
}

function ruleDetails(exchange: Exchange): Omit<RuleCall, keyof CallBase | 'action'> {
  const { eventName, resource: group, request, response } = exchange;
  const direction = eventName.endsWith('Egress') ? 'egress' : 'ingress';
  const permissions = [...list(request, 'ipPermissions'), ...(text(request, 'ipProtocol') ? [request] : [])];
  const requested = rulesIn(permissions, group, direction);
  const answered = rulesIn(answeredRules(response), group, direction);
  const idsByKey = new Map(answered.map(({ key, id }) => [key, id]));
  const namesAPeer = requested.some(({ peerKind, peer }) => peerKind === 'group' && !isResourceId(peer));
  const onlyResponseTells = requested.length === 0 || (namesAPeer && answered.length > 0);
  return {
    direction,
    rules: onlyResponseTells ? answered : requested.map((rule) => ({ ...rule, id: idsByKey.get(rule.key) })),
    ruleIds: [...list(request, 'securityGroupRuleIds'), ...list(request, 'securityGroupRuleDescriptions')].flatMap(
      (item) => text(item, 'securityGroupRuleId') ?? asText(item) ?? [],
    ),
    unmatched: rulesIn(list(response, 'unknownIpPermissionSet'), group, direction),
  };
}

function ruleEdits(request: unknown, group: string): ModifyRulesCall['edits'] {
  return list(request, 'SecurityGroupRule').map((edit) => {
    const rule = field(edit, 'SecurityGroupRule');
    return { group, id: text(edit, 'SecurityGroupRuleId'), ...trafficOf(rule), ...peersOf(rule)[0] };
  });
}

/** The rules that a call really added or removed. */
export function effectOf(call: RuleCall): Rule[] {
  return succeeded(call) ? entriesWithout(call.rules, call.unmatched) : [];
}

/** A new group's own egress. The provider revokes it with ports 0 to 0, which a resource's revoke leaves out. */
export function isDefaultEgress({ direction, protocol, peer, written }: Rule): boolean {
  return (
    direction === 'egress' && protocol === allProtocols && /^(0\.0\.0\.0|::)\/0$/.test(peer) && written?.toPort === 0
  );
}

/** The rules that a revoke asked for and did not find. */
export function missedBy(call: RuleCall): Rule[] {
  if (!call.error) return call.rules.every(isDefaultEgress) ? [] : call.unmatched;
  const unknownProtocol = call.rules.some((rule) => rule.protocol.startsWith(unknownValue));
  return call.error.code === 'InvalidPermission.NotFound' || unknownProtocol ? call.rules : [];
}

/** Whether the provider gives up at this revoke. Undefined where that hangs on a version that is not known. */
export function stopsTheApply({ error, caller }: Call): boolean | undefined {
  return error?.code === 'InvalidPermission.NotFound'
    ? has(caller.toolchain, 'stopsAtMissedRevoke')
    : error !== undefined;
}

export const duplicateCode = 'InvalidPermission.Duplicate';

export const isDuplicate = ({ error }: Call): boolean => error?.code === duplicateCode;

export function goesByName(call: Call): boolean {
  return call.action in ruleActions && !isResourceId(call.resource) && !call.planned;
}

function onRules(event: string, verb: string, ...neverAfter: Action[]): ActionReader<RuleCall> {
  return {
    events: [`${event}Ingress`, `${event}Egress`],
    read: ruleDetails,
    describe: ({ rules, ruleIds, direction }) =>
      `${verb} ${describeRules(rules, 6) || ruleIds.join(', ') || `${direction} with no rule`}`,
    keys: ({ rules }) => rules.map(({ key }) => key),
    neverAfter,
  };
}

/** The errors of a delete that something blocks. */
export const stillInUse = /^(DependencyViolation|InvalidGroup\.InUse)$/;

export const ruleActions: Actions<RuleCall['action'] | 'modify-rules' | 'create-group' | 'delete-group'> = {
  'create-group': {
    events: ['CreateSecurityGroup'],
    read: ({ request, resource }) => ({
      name: text(request, 'groupName') ?? resource,
      description: text(request, 'groupDescription'),
      vpc: text(request, 'vpcId'),
    }),
    describe: ({ name }) => `create group ${name}`,
  },
  revoke: {
    ...onRules('RevokeSecurityGroup', 'revoke', 'authorize'),
    isNormal({ code, message }, { ruleIds, rules: [rule, ...others] }) {
      if (ruleIds.length > 0) return code === 'InvalidSecurityGroupRuleId.NotFound' || code === 'InvalidGroup.NotFound';
      const probesIpv6Egress = rule?.peer === '::/0' && others.length === 0 && isDefaultEgress(rule);
      return (probesIpv6Egress && code === 'InvalidPermission.NotFound') || message.includes('remote-ipv6-range');
    },
  },
  authorize: onRules('AuthorizeSecurityGroup', 'authorize'),
  'modify-rules': {
    events: ['ModifySecurityGroupRules'],
    read: ({ request, resource }) => ({ edits: ruleEdits(request, resource) }),
    describe: ({ edits }) => `modify ${edits.map(({ id, peer }) => `${id} (peer ${peer})`).join(', ')}`,
    keys: ({ edits }) => edits.map(({ id = '' }) => id),
  },
  'set-description': onRules(
    'UpdateSecurityGroupRuleDescriptions',
    'set the description of',
    'set-description',
    'authorize',
  ),
  'delete-group': {
    events: ['DeleteSecurityGroup'],
    read: () => ({}),
    describe: ({ resource }) => `delete ${resource}`,
    isNormal: ({ code }) => code === 'InvalidGroup.NotFound',
    retries: { codes: stillInUse, for: 14.5 * minute },
  },
};
