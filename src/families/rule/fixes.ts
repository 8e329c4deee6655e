import { isAddress } from '../../fix/hcl.ts';
import { sharedEntries } from '../../model/entry.ts';
import { type Body, type Command, type Edit, type Fix, fix, type Hcl, type Part, run } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { allProtocols, describeTraffic, hasPorts, legacyRuleType, type Rule } from '../../model/rule.ts';
import { has, type Toolchain } from '../../model/toolchain.ts';
import { peerArguments } from './claims.ts';

const hasId = (rule: Rule): rule is Rule & { id: string } => rule.id?.startsWith('sgr-') ?? false;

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

/** Revokes by id where the ids are known, since a match by properties depends on spelling. */
export function revoking(rules: Rule[]): Command[] {
  return [...indexBy(rules, (rule) => [`${rule.direction} ${rule.group}`])].map(([target, rules]) => {
    const [direction, group = ''] = target.split(' ');
    const which = rules.every(hasId)
      ? ['--security-group-rule-ids', ...rules.map((rule) => rule.id)]
      : ['--ip-permissions', JSON.stringify(rules.map((rule) => permissionOf({ ...rule, description: undefined })))];
    return run('ec2', `revoke-security-group-${direction}`, '--group-id', group, ...which);
  });
}

/** Terraform writes 0 for the ports of a protocol that has none. */
function legacyPorts({ protocol, fromPort, toPort }: Rule): [number, number] {
  return hasPorts(protocol) ? [fromPort, toPort] : [0, 0];
}

const writtenPeer = (rule: Rule): string => (rule.peerKind === 'group' && rule.written?.peer) || rule.peer;

/** The id that imports these rules into one resource of this type; undefined where it needs a rule id we lack. */
export function ruleImportId(type: string, rules: Rule[]): string | undefined {
  const [rule] = rules;
  if (!rule) return undefined;
  if (type !== legacyRuleType) return hasId(rule) ? rule.id : undefined;
  const protocol = rule.protocol === allProtocols ? 'all' : rule.protocol;
  return [rule.group, rule.direction, protocol, ...legacyPorts(rule), ...rules.map(writtenPeer)].join('_');
}

/** In a plan, what has no id yet goes by its address. */
const idOf = (id: string): Hcl => (id.startsWith('aws_') && isAddress(id) ? { expression: `${id}.id` } : id);

const argumentsFor = ({ peerKind }: Rule): { list: string; single: string } =>
  peerArguments[peerKind === 'none' ? 'ipv4' : peerKind];

function perRuleBody(rule: Rule): Body {
  return {
    ip_protocol: rule.protocol,
    ...(hasPorts(rule.protocol) && { from_port: rule.fromPort, to_port: rule.toPort }),
    [argumentsFor(rule).single]: idOf(writtenPeer(rule) === 'self' ? rule.peer : writtenPeer(rule)),
  };
}

function blockBody(rule: Rule, peer: Body | false): Body {
  const [from_port, to_port] = legacyPorts(rule);
  return { protocol: rule.protocol, from_port, to_port, ...(peer || { [argumentsFor(rule).list]: [rule.peer] }) };
}

function legacyBody(rule: Rule): Body {
  const source = writtenPeer(rule) === 'self' ? { self: true } : { source_security_group_id: idOf(writtenPeer(rule)) };
  return { type: rule.direction, ...blockBody(rule, rule.peerKind === 'group' && source) };
}

export function inlineBlock(address: string | undefined, rule: Rule): Edit {
  const body = { description: rule.description, ...blockBody(rule, rule.peer === rule.group && { self: true }) };
  return { op: 'add-block', address, name: rule.direction, body };
}

/** One resource for each rule, and imports for those in `live`. The per-rule types import only by rule id. */
export function onePerRule(rules: Rule[], live: Rule[], toolchain: Toolchain): Part[] {
  const liveByKey = new Map(live.map((rule) => [rule.key, rule]));
  const legacy = has(toolchain, 'lacksPerRuleTypes') || !live.every(hasId);
  const resources = rules.map((rule) => {
    const type = legacy ? legacyRuleType : `aws_vpc_security_group_${rule.direction}_rule`;
    const name = `${rule.group.slice(0, 9)} ${rule.direction} ${describeTraffic(rule)} ${rule.peer}`;
    const existing = liveByKey.get(rule.key);
    return {
      address: `${type}.${name.replace(/\W+/g, '_')}`,
      body: {
        security_group_id: idOf(rule.group),
        description: rule.description,
        ...(legacy ? legacyBody : perRuleBody)(rule),
      },
      id: existing && ruleImportId(type, [{ ...rule, id: existing.id }]),
    };
  });
  const imports = resources.flatMap(({ address, id }): Edit[] => (id ? [{ op: 'import', address, id }] : []));
  return [
    ...resources.map(({ address, body }): Edit => ({ op: 'declare', address, body })),
    imports.length > 0 && 'Import the rules that are live, then apply.',
    ...imports,
  ];
}

/** What to take out of the configuration. An instance is one entry of a resource, whose other entries must stay. */
export function placeOf(address: string | undefined): string {
  if (!address) return 'the resource that fails (or only its entry, if it has count or for_each)';
  return address.endsWith(']') ? `the entry that makes ${address}, keeping the others` : address;
}

/** How a resource that wants these rules takes over those that are live. An import needs them all to be. */
export function adopt(address: string | undefined, wanted: Rule[], live: Rule[], toolchain: Toolchain): Fix {
  const existing = sharedEntries(live, wanted);
  const type = address && /(?:^|\.)(aws_\w+_rule|awscc_\w+gress)\./.exec(address)?.[1];
  if (address && !type) return fix(`Plan again: the refresh takes the live rule into the inline rules of ${address}.`);
  const id =
    type && existing.length === wanted.length && ruleImportId(type, type === legacyRuleType ? wanted : existing);
  return address && id
    ? fix(`Import the live rule into ${address}, then apply.`, { op: 'import', address, id })
    : fix(`Put this in place of ${placeOf(address)}.`, onePerRule(wanted, existing, toolchain));
}
