import type { EC2Client, SecurityGroup } from '@aws-sdk/client-ec2';
import type { Needs } from '../../model/live.ts';
import type { Descriptions, Kind } from './descriptions.ts';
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

export type Answers = Descriptions & { refused?: string[] };

/** A role that was made for release 0.1.0 lacks this right, and all the rest is still worth reading. */
const dispensable = 'NetworkAcls';

export async function answersTo(asked: { [K in Kind]?: Promise<Descriptions[K]> }): Promise<Answers> {
  async function answer([kind, call]: [string, Promise<unknown> | undefined]): Promise<[string, unknown]> {
    try {
      return [kind, await call];
    } catch (error) {
      if (kind !== dispensable || (error as Error).name !== 'UnauthorizedOperation') throw error;
      return ['refused', [`ec2:Describe${kind}`]];
    }
  }
  return Object.fromEntries(await Promise.all(Object.entries(asked).map(answer)));
}

export async function describeNeeds(client: EC2Client, needs: Needs): Promise<Answers> {
  const { groups: ids = [], everyGroup, prefixLists } = needs;
  const asked = new Set<string | undefined>(ids);
  const groups = describe(client, 'SecurityGroups', everyGroup ? 'all' : ids);
  const rules = async () =>
    describe(client, 'SecurityGroupRules', everyGroup ? [...ids, ...referrersOf(asked, await groups)] : ids);
  const lists = async (named: string[]) => {
    const inRules = prefixListsIn((await groups)?.filter(({ GroupId }) => asked.has(GroupId)));
    return describe(client, 'PrefixLists', [...named, ...inRules]);
  };
  return answersTo({
    SecurityGroups: groups,
    SecurityGroupRules: rules(),
    PrefixLists: prefixLists && lists(prefixLists),
    NetworkInterfaces: describe(client, 'NetworkInterfaces', needs.interfacesOf),
    VpnConnections: describe(client, 'VpnConnections', needs.vpns ? 'all' : []),
    RouteTables: describe(client, 'RouteTables', needs.everyTable ? 'all' : needs.tables),
    NetworkAcls: describe(client, 'NetworkAcls', needs.acls),
    VpnGateways: describe(client, 'VpnGateways', needs.gateways),
  });
}

export async function describeEverything(client: EC2Client): Promise<Answers> {
  const groups = describe(client, 'SecurityGroups', 'all');
  return answersTo({
    SecurityGroups: groups,
    SecurityGroupRules: describe(client, 'SecurityGroupRules', 'all'),
    PrefixLists: groups.then((all) => describe(client, 'PrefixLists', prefixListsIn(all))),
    VpnConnections: describe(client, 'VpnConnections', 'all'),
    RouteTables: describe(client, 'RouteTables', 'all'),
    NetworkAcls: describe(client, 'NetworkAcls', 'all'),
  });
}
