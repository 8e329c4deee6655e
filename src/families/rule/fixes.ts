import { typeOf } from '../../model/address.ts';
import { keyList, sharedEntries } from '../../model/entry.ts';
import { type Command, type Part, run } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import type { Change } from '../../model/plan.ts';
import { allProtocols, hasPorts, legacyRuleType, type Rule, writtenPeer } from '../../model/rule.ts';

export const hasId = (rule: Rule): rule is Rule & { id: string } => rule.id?.startsWith('sgr-') ?? false;

/** A rule as EC2's API and the AWS CLI take it. */
export function permissionOf(rule: Rule): object {
  const { protocol, peer, description: Description } = rule;
  const peers = {
    ipv4: { IpRanges: [{ CidrIp: peer, Description }] },
    ipv6: { Ipv6Ranges: [{ CidrIpv6: peer, Description }] },
    'prefix-list': { PrefixListIds: [{ PrefixListId: peer, Description }] },
    group: { UserIdGroupPairs: [{ GroupId: peer, UserId: rule.peerAccount, Description }] },
    none: {},
  };
  const ports = hasPorts(protocol) && { FromPort: rule.fromPort, ToPort: rule.toPort };
  return { IpProtocol: protocol, ...ports, ...peers[rule.peerKind] };
}

function commandsOn(verb: string, all: Rule[], which: (rules: Rule[]) => string[]): (Command & { rules: Rule[] })[] {
  return [...indexBy(all, (rule) => [`${rule.direction} ${rule.group}`])].map(([target, rules]) => {
    const [direction, group = ''] = target.split(' ');
    return { ...run('ec2', `${verb}-security-group-${direction}`, '--group-id', group, ...which(rules)), rules };
  });
}

const byProperties = (rules: Rule[]): string[] => ['--ip-permissions', JSON.stringify(rules.map(permissionOf))];

export function authorizing(all: Rule[]): Command[] {
  return commandsOn('authorize', all, byProperties).map(({ rules, ...command }) => ({ ...command, opens: rules }));
}

/** Revokes by id where the ids are known, since a match by properties depends on spelling. */
export function revoking(all: Rule[]): Command[] {
  const which = (rules: Rule[]): string[] =>
    rules.every(hasId)
      ? ['--security-group-rule-ids', ...rules.map((rule) => rule.id)]
      : byProperties(rules.map((rule) => ({ ...rule, description: undefined })));
  return commandsOn('revoke', all, which).map(({ rules, ...command }) => ({ ...command, closes: rules }));
}

/** Terraform writes 0 for the ports of a protocol that has none. */
export function legacyPorts({ protocol, fromPort, toPort }: Rule): [number, number] {
  return hasPorts(protocol) ? [fromPort, toPort] : [0, 0];
}

const peerInId = (rule: Rule): string => (rule.peerKind === 'group' ? writtenPeer(rule) : rule.peer);

/** The id that imports these rules into one resource of this type; undefined where it needs a rule id we lack. */
export function ruleImportId(type: string, rules: Rule[]): string | undefined {
  const [rule] = rules;
  if (!rule) return undefined;
  if (type !== legacyRuleType) return hasId(rule) ? rule.id : undefined;
  const protocol = rule.protocol === allProtocols ? 'all' : rule.protocol;
  return [rule.group, rule.direction, protocol, ...legacyPorts(rule), ...rules.map(peerInId)].join('_');
}

export function importing(address: string, entries: Rule[], live: Rule[]): Part[] {
  const type = typeOf(address);
  const id = ruleImportId(type, type === legacyRuleType ? entries : sharedEntries(live, entries));
  const blank = `For RULE_ID, put the rule's id, which \`aws ec2 describe-security-group-rules\` shows.`;
  return [{ op: 'import', address, id: id ?? 'RULE_ID', entries }, !id && { blank }];
}

/** A per-rule resource changes in place, unless its group or its kind of peer does. The older type never does. */
export function actionOf(type: string, had: Rule[], wants: Rule[]): Change['action'] {
  if (keyList(had) === keyList(wants)) return 'no-op';
  const isAlike = had[0]?.group === wants[0]?.group && had[0]?.peerKind === wants[0]?.peerKind;
  return type.startsWith('aws_vpc_') && isAlike ? 'update' : 'replace';
}
