import {
  DescribeRegionsCommand,
  DescribeVpnConnectionsCommand,
  DescribeVpnGatewaysCommand,
  EC2Client,
  type Filter,
  paginateDescribeManagedPrefixLists,
  paginateDescribeNetworkAcls,
  paginateDescribeNetworkInterfaces,
  paginateDescribeRouteTables,
  paginateDescribeSecurityGroupRules,
  paginateDescribeSecurityGroups,
} from '@aws-sdk/client-ec2';
import { chunk } from 'es-toolkit';
import { TokenBucket } from 'limiter';
import { type AwsSettings, clientConfig } from '../../aws/settings.ts';
import type { Descriptions, Kind } from './descriptions.ts';

type Pages = AsyncIterable<Descriptions> | Promise<Descriptions>[];

/** Each kind's call at its largest page, and its filter by id: an id parameter would fail for an id that is gone. */
const calls: Record<Kind, { filter: string; pages(client: EC2Client, input: { Filters?: Filter[] }): Pages }> = {
  SecurityGroups: {
    filter: 'group-id',
    pages: (client, input) => paginateDescribeSecurityGroups({ client, pageSize: 1000 }, input),
  },
  SecurityGroupRules: {
    filter: 'group-id',
    pages: (client, input) => paginateDescribeSecurityGroupRules({ client, pageSize: 1000 }, input),
  },
  NetworkInterfaces: {
    filter: 'group-id',
    pages: (client, input) =>
      // An account can have EC2 hide the interfaces that services manage, and those hold a group like any other.
      paginateDescribeNetworkInterfaces({ client, pageSize: 1000 }, { ...input, IncludeManagedResources: true }),
  },
  RouteTables: {
    filter: 'route-table-id',
    pages: (client, input) => paginateDescribeRouteTables({ client, pageSize: 100 }, input),
  },
  NetworkAcls: {
    filter: 'network-acl-id',
    pages: (client, input) => paginateDescribeNetworkAcls({ client, pageSize: 1000 }, input),
  },
  PrefixLists: {
    filter: 'prefix-list-id',
    pages: (client, input) => paginateDescribeManagedPrefixLists({ client, pageSize: 100 }, input),
  },
  VpnConnections: {
    filter: 'vpn-connection-id',
    pages: (client, input) => [client.send(new DescribeVpnConnectionsCommand(input))],
  },
  VpnGateways: {
    filter: 'vpn-gateway-id',
    pages: (client, input) => [client.send(new DescribeVpnGatewaysCommand(input))],
  },
};

const mostFilterValues = 200;

/** Stays within EC2's bucket for Describe calls. A window of the same average would hold back a large audit. */
export function describingClient(aws: AwsSettings): EC2Client {
  const client = new EC2Client(clientConfig(aws));
  const bucket = new TokenBucket({ bucketSize: 100, tokensPerInterval: 20, interval: 'second' });
  bucket.content = bucket.bucketSize;
  client.middlewareStack.add((next) => async (request) => {
    await bucket.removeTokens(1);
    return next(request);
  });
  return client;
}

/** All of a kind, or those of these ids. With no id there is no call, and the kind stays unknown. */
export async function describe<K extends Kind>(
  client: EC2Client,
  kind: K,
  ids: string[] | 'all' = [],
): Promise<Descriptions[K]> {
  const { filter, pages } = calls[kind];
  const batches = ids === 'all' ? [undefined] : chunk([...new Set(ids)], mostFilterValues);
  const described = await Promise.all(
    batches.map(async (Values) => {
      const items: unknown[][] = [];
      for await (const page of pages(client, { Filters: Values && [{ Name: filter, Values }] }))
        items.push(page[kind] ?? []);
      return items.flat();
    }),
  );
  return (batches.length > 0 ? described.flat() : undefined) as Descriptions[K];
}

export async function enabledRegions(client: EC2Client): Promise<string[]> {
  const { Regions = [] } = await client.send(new DescribeRegionsCommand({}));
  return Regions.flatMap(({ RegionName }) => RegionName ?? []).sort();
}
