import type { ManagedPrefixList, NetworkAcl, NetworkInterface, RouteTable, VpnGateway } from '@aws-sdk/client-ec2';
import { liveAclRules } from '../../families/acl/acl-rule.ts';
import { toAssociation } from '../../families/association/index.ts';
import { liveRoute } from '../../families/route/route.ts';
import type { Scope } from '../../model/call.ts';
import type {
  Live,
  LiveAcl,
  LiveGateway,
  LiveInterface,
  LivePrefixList,
  LiveSubnet,
  LiveTable,
} from '../../model/live.ts';
import { type Descriptions, toTags } from './descriptions.ts';
import { toGroups } from './groups.ts';
import { toVpn } from './vpns.ts';

function toTable(table: RouteTable): LiveTable {
  return {
    id: table.RouteTableId ?? '',
    vpc: table.VpcId ?? undefined,
    main: table.Associations?.some((association) => association.Main) ?? false,
    tags: toTags(table.Tags),
    propagatingGateways: table.PropagatingVgws?.map(({ GatewayId }) => GatewayId ?? '') ?? [],
    routes: table.Routes?.flatMap((route) => liveRoute(route, table.RouteTableId ?? '')),
  };
}

function subnetsOf({ RouteTableId, Associations }: RouteTable): LiveSubnet[] {
  return (Associations ?? []).flatMap(({ SubnetId, GatewayId, RouteTableAssociationId, AssociationState }) => {
    const id = SubnetId ?? GatewayId;
    const isLive = /^associat/.test(AssociationState?.State ?? 'associated');
    return id && isLive
      ? { id, associations: [toAssociation(id, RouteTableId, RouteTableAssociationId ?? undefined)] }
      : [];
  });
}

function toAcl({ NetworkAclId: id = '', IsDefault, Tags, Entries, Associations }: NetworkAcl): LiveAcl {
  return {
    id,
    isDefault: IsDefault === true,
    tags: toTags(Tags),
    entries: liveAclRules(Entries ?? [], id, IsDefault === true),
    subnets: Associations?.flatMap(({ SubnetId }) => SubnetId ?? []) ?? [],
  };
}

function toInterface(described: NetworkInterface): LiveInterface {
  return {
    id: described.NetworkInterfaceId ?? '',
    groups: described.Groups?.map(({ GroupId }) => GroupId ?? '') ?? [],
    type: described.InterfaceType ?? undefined,
    status: described.Status ?? undefined,
    description: described.Description || undefined,
    instance: described.Attachment?.InstanceId ?? undefined,
  };
}

function toPrefixList(list: ManagedPrefixList): LivePrefixList {
  return {
    id: list.PrefixListId ?? '',
    name: list.PrefixListName ?? undefined,
    family: list.AddressFamily === 'IPv6' ? 'ipv6' : 'ipv4',
    maxEntries: list.OwnerId === 'AWS' ? undefined : Number(list.MaxEntries) || undefined,
  };
}

function toGateway({ VpnGatewayId, VpcAttachments }: VpnGateway): LiveGateway {
  const attached = (VpcAttachments ?? []).filter(({ State }) => State === 'attached');
  return { id: VpnGatewayId ?? '', attachedVpcs: attached.map(({ VpcId }) => VpcId ?? '') };
}

/** The one way from EC2's shapes into the model, for the SDK's answers and the CLI's files alike. Keys stop here. */
export function toLive(described: Descriptions, scope: Scope): Live {
  const { SecurityGroups, SecurityGroupRules } = described;
  return {
    ...scope,
    groups: (SecurityGroups ?? SecurityGroupRules) && toGroups(SecurityGroups, SecurityGroupRules),
    vpns: described.VpnConnections?.map(toVpn),
    tables: described.RouteTables?.map(toTable),
    subnets: described.RouteTables?.flatMap(subnetsOf),
    acls: described.NetworkAcls?.map(toAcl),
    interfaces: described.NetworkInterfaces?.map(toInterface),
    prefixLists: described.PrefixLists?.map(toPrefixList),
    gateways: described.VpnGateways?.map(toGateway),
  };
}
