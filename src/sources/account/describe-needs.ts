import type { EC2Client, SecurityGroup } from '@aws-sdk/client-ec2';
import type { Needs } from '../../model/live.ts';
import type { Descriptions } from './descriptions.ts';
import { describe } from './ec2-calls.ts';
import { permissionsOf } from './groups.ts';

function prefixListsIn(groups: SecurityGroup[] = []): string[] {
  const lists = groups.flatMap(permissionsOf).flatMap((permission) => permission.PrefixListIds ?? []);
  return lists.flatMap(({ PrefixListId }) => PrefixListId ?? []);
}

function referrersOf(ids: Set<string | undefined>, groups: SecurityGroup[] = []): string[] {
  const refers = (group: SecurityGroup): boolean =>
    permissionsOf(group).some(({ UserIdGroupPairs }) => UserIdGroupPairs?.some(({ GroupId }) => ids.has(GroupId)));
  return groups.filter(refers).flatMap(({ GroupId }) => GroupId ?? []);
}

export async function describeNeeds(client: EC2Client, needs: Needs): Promise<Descriptions> {
  const { groups: ids = [], everyGroup, prefixLists } = needs;
  const asked = new Set<string | undefined>(ids);
  const groups = describe(client, 'SecurityGroups', everyGroup ? 'all' : ids);
  const rules = async () =>
    describe(client, 'SecurityGroupRules', everyGroup ? [...ids, ...referrersOf(asked, await groups)] : ids);
  const lists = async (named: string[]) => {
    const inRules = prefixListsIn((await groups)?.filter(({ GroupId }) => asked.has(GroupId)));
    return describe(client, 'PrefixLists', [...named, ...inRules]);
  };
  const [SecurityGroups, SecurityGroupRules, PrefixLists, NetworkInterfaces, VpnConnections, RouteTables, VpnGateways] =
    await Promise.all([
      groups,
      rules(),
      prefixLists && lists(prefixLists),
      describe(client, 'NetworkInterfaces', needs.interfacesOf),
      describe(client, 'VpnConnections', needs.vpns ? 'all' : []),
      describe(client, 'RouteTables', needs.tables),
      describe(client, 'VpnGateways', needs.gateways),
    ]);
  return {
    SecurityGroups,
    SecurityGroupRules,
    PrefixLists,
    NetworkInterfaces,
    VpnConnections,
    RouteTables,
    VpnGateways,
  };
}

export async function describeEverything(client: EC2Client): Promise<Descriptions> {
  const groups = describe(client, 'SecurityGroups', 'all');
  const [SecurityGroups, SecurityGroupRules, PrefixLists, VpnConnections, RouteTables] = await Promise.all([
    groups,
    describe(client, 'SecurityGroupRules', 'all'),
    groups.then((all) => describe(client, 'PrefixLists', prefixListsIn(all))),
    describe(client, 'VpnConnections', 'all'),
    describe(client, 'RouteTables', 'all'),
  ]);
  return { SecurityGroups, SecurityGroupRules, PrefixLists, VpnConnections, RouteTables };
}
