import { asText, field, list, text } from '../../input/fields.ts';
import { isResourceId, type ModifyRulesCall, type RuleCall } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { type Direction, type PeerKind, type Rule, type RuleSource, toRule } from '../../model/rule.ts';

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

export function ruleDetails(
  request: unknown,
  response: unknown,
  group: string,
  direction: Direction,
): Pick<RuleCall, 'direction' | 'rules' | 'ruleIds' | 'unmatched'> {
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

export function ruleEdits(request: unknown, group: string): ModifyRulesCall['edits'] {
  return list(request, 'SecurityGroupRule').map((edit) => {
    const rule = field(edit, 'SecurityGroupRule');
    return { group, id: text(edit, 'SecurityGroupRuleId'), ...trafficOf(rule), ...peersOf(rule)[0] };
  });
}
