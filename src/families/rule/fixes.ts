import { hclBlock, hclList, hclString, isAddress } from '../../fix/hcl.ts';
import { awsEc2, shell } from '../../fix/shell.ts';
import { hcl, importCode } from '../../fix/state-edits.ts';
import type { FixStep } from '../../model/finding.ts';
import { indexBy } from '../../model/index-by.ts';
import { allProtocols, describeTraffic, hasPorts, legacyRuleType, type Rule, sharedRules } from '../../model/rule.ts';
import { providerBefore, type Toolchain } from '../../model/toolchain.ts';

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
export function revokeCode(rules: Rule[], region: string | undefined): FixStep['code'] {
  const commands = [...indexBy(rules, (rule) => [`${rule.direction} ${rule.group}`])].map(([target, rules]) => {
    const [direction, group = ''] = target.split(' ');
    const which = rules.every(hasId)
      ? ['--security-group-rule-ids', ...rules.map((rule) => rule.id)]
      : ['--ip-permissions', JSON.stringify(rules.map((rule) => permissionOf({ ...rule, description: undefined })))];
    return awsEc2(region, `revoke-security-group-${direction}`, '--group-id', group, ...which);
  });
  return shell(...commands);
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
const idOf = (id: string): string => (id.startsWith('aws_') && isAddress(id) ? `${id}.id` : hclString(id));

function perRuleArguments(rule: Rule): Record<string, string | number | undefined> {
  const names = { ipv4: 'cidr_ipv4', ipv6: 'cidr_ipv6', 'prefix-list': 'prefix_list_id' };
  const peer = writtenPeer(rule) === 'self' ? rule.peer : writtenPeer(rule);
  return {
    ip_protocol: hclString(rule.protocol),
    ...(hasPorts(rule.protocol) && { from_port: rule.fromPort, to_port: rule.toPort }),
    [names[rule.peerKind as keyof typeof names] ?? 'referenced_security_group_id']: idOf(peer),
  };
}

function legacyArguments(rule: Rule): Record<string, string | number | undefined> {
  const names = { ipv4: 'cidr_blocks', ipv6: 'ipv6_cidr_blocks', 'prefix-list': 'prefix_list_ids' };
  const list = names[rule.peerKind as keyof typeof names];
  const [from_port, to_port] = legacyPorts(rule);
  const peer = writtenPeer(rule);
  return {
    type: hclString(rule.direction),
    protocol: hclString(rule.protocol),
    from_port,
    to_port,
    ...(list
      ? { [list]: hclList([peer]) }
      : peer === 'self'
        ? { self: 'true' }
        : { source_security_group_id: idOf(peer) }),
  };
}

/**
 * One resource for each rule, and imports for those in `live`. The per-rule types came in provider 4.56, and import
 * only by rule id.
 */
export function onePerRuleSteps(text: string, rules: Rule[], live: Rule[], toolchain: Toolchain): FixStep[] {
  const liveByKey = new Map(live.map((rule) => [rule.key, rule]));
  const legacy = providerBefore(toolchain, '4.56.0') || !live.every(hasId);
  const resources = rules.map((rule) => {
    const type = legacy ? legacyRuleType : `aws_vpc_security_group_${rule.direction}_rule`;
    const name = `${rule.group.slice(0, 9)} ${rule.direction} ${describeTraffic(rule)} ${rule.peer}`.replace(
      /\W+/g,
      '_',
    );
    const existing = liveByKey.get(rule.key);
    const block = hclBlock(`resource "${type}" "${name}"`, {
      security_group_id: idOf(rule.group),
      description: rule.description && hclString(rule.description),
      ...(legacy ? legacyArguments(rule) : perRuleArguments(rule)),
    });
    return { block, address: `${type}.${name}`, id: existing && ruleImportId(type, [{ ...rule, id: existing.id }]) };
  });
  const imports = resources.flatMap(({ address, id }) => (id ? { address, id } : []));
  return [
    { text, code: hcl(...resources.map(({ block }) => block)) },
    ...(imports.length > 0
      ? [{ text: 'Import the rules that are live, then apply.', code: importCode(imports, toolchain) }]
      : []),
  ];
}

/** What to take out of the configuration. An instance is one entry of a resource, whose other entries must stay. */
export function placeOf(address: string | undefined): string {
  if (!address) return 'the resource that fails (or only its entry, if it has count or for_each)';
  return address.endsWith(']') ? `the entry that makes ${address}, keeping the others` : address;
}

/** How a resource that wants these rules takes over those that are live. An import needs them all to be. */
export function adoptionSteps(
  address: string | undefined,
  wanted: Rule[],
  live: Rule[],
  toolchain: Toolchain,
): FixStep[] {
  const existing = sharedRules(live, wanted);
  const type = address && /(?:^|\.)(aws_\w+_rule)\./.exec(address)?.[1];
  if (address && !type)
    return [{ text: `Plan again: the refresh takes the live rule into the inline rules of ${address}.` }];
  const id =
    type && existing.length === wanted.length && ruleImportId(type, type === legacyRuleType ? wanted : existing);
  return address && id
    ? [{ text: `Import the live rule into ${address}, then apply.`, code: importCode([{ address, id }], toolchain) }]
    : onePerRuleSteps(`Put this in place of ${placeOf(address)}.`, wanted, existing, toolchain);
}
