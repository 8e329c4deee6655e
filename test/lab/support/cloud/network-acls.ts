import { isEqual } from 'es-toolkit';
import { canonicalCidr } from './permissions.ts';
import { Ec2Error } from './query.ts';

const directionOf = (egress: string): string => (egress === 'true' ? 'egress' : 'ingress');
const slotOf = ({ egress, ruleNumber }): string => `${directionOf(egress)} ${ruleNumber}`;

/** As it is described: ports only for TCP and UDP, and no host bits. */
function toEntry({ Egress, RuleNumber, RuleAction, Protocol, CidrBlock, Ipv6CidrBlock, PortRange, Icmp }) {
  return {
    egress: Egress,
    ruleNumber: RuleNumber,
    ruleAction: RuleAction?.toLowerCase(),
    protocol: Protocol,
    [CidrBlock ? 'cidrBlock' : 'ipv6CidrBlock']: canonicalCidr(CidrBlock ?? Ipv6CidrBlock),
    ...(['6', '17'].includes(Protocol) && { portRange: { from: PortRange?.From, to: PortRange?.To } }),
    ...(Icmp && ['1', '58'].includes(Protocol) && { icmpTypeCode: { type: Icmp.Type, code: Icmp.Code } }),
  };
}

/** The entries of network ACLs. moto refuses one that is sent again, and has no error for one that is missing. */
export function networkAcls(moto) {
  const entries = new Map<string, Map<string, object>>();
  const entriesOf = ({ networkAclId: id, entrySet }) =>
    entries.get(id) ?? entries.set(id, new Map((entrySet || []).map((entry) => [slotOf(entry), entry]))).get(id);

  async function placeOf(params, mustBeFilled: boolean) {
    const [acl] = (await moto('DescribeNetworkAcls', { 'NetworkAclId.1': params.NetworkAclId })).networkAclSet;
    const [all, entry] = [entriesOf(acl), toEntry(params)];
    const message = `no ${directionOf(entry.egress)} entry with number ${entry.ruleNumber} in network ACL ${acl.networkAclId}`;
    if (mustBeFilled && !all.has(slotOf(entry))) throw new Ec2Error('InvalidNetworkAclEntry.NotFound', message);
    return { all, entry, slot: slotOf(entry) };
  }

  const actions = {
    async CreateNetworkAclEntry(params) {
      const { all, entry, slot } = await placeOf(params, false);
      const message = `The network acl entry identified by ${entry.ruleNumber} already exists.`;
      if (!isEqual(all.get(slot) ?? entry, entry)) throw new Ec2Error('NetworkAclEntryAlreadyExists', message);
      all.set(slot, entry);
      return { return: true };
    },

    async ReplaceNetworkAclEntry(params) {
      const { all, entry, slot } = await placeOf(params, true);
      all.set(slot, entry);
      return { return: true };
    },

    async DeleteNetworkAclEntry(params) {
      const { all, slot } = await placeOf(params, true);
      all.delete(slot);
      return { return: true };
    },

    // Providers filter by entry, and then look for it in the answer themselves.
    async DescribeNetworkAcls({ Filter = [], NetworkAclId = [] }) {
      const asked = Object.fromEntries([
        ...NetworkAclId.map((id, index) => [`NetworkAclId.${index + 1}`, id]),
        ...Filter.filter(({ Name }) => !/^(entry\.|network-acl-id)/.test(Name)).flatMap(({ Name, Value }, index) => [
          [`Filter.${index + 1}.Name`, Name],
          ...Value.map((value, place) => [`Filter.${index + 1}.Value.${place + 1}`, value]),
        ]),
      ]);
      const ids = Filter.find(({ Name }) => Name === 'network-acl-id')?.Value;
      const all = (await moto('DescribeNetworkAcls', asked)).networkAclSet || [];
      const acls = all.filter(({ networkAclId }) => ids?.includes(networkAclId) ?? true);
      return { networkAclSet: acls.map((acl) => ({ ...acl, entrySet: [...entriesOf(acl).values()] })) };
    },
  };

  /** Sorted and without the final deny, as in `ingress 100 allow 6 443 10.0.0.0/8`. */
  const rulesOf = (acl: string): string[] =>
    [...(entries.get(acl) ?? [])]
      .filter(([, { ruleNumber }]) => ruleNumber < 32_767)
      .map(([slot, one]) =>
        [slot, one.ruleAction, one.protocol, one.portRange?.from ?? '-', one.cidrBlock ?? one.ipv6CidrBlock].join(' '),
      )
      .sort();

  return { actions, rulesOf };
}
