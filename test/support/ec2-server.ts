import { readdirSync, readFileSync } from 'node:fs';
import type { IncomingHttpHeaders } from 'node:http';
import { join } from 'node:path';
import type { Descriptions } from '../../src/sources/account/descriptions.ts';
import { type LocalServer, type Reply, serve } from './http-server.ts';

interface Ec2Request {
  action: string;
  params: URLSearchParams;
  /** From the request's signature. */
  region: string;
  headers: IncomingHttpHeaders;
}

/** An EC2 error; `hang` never answers; `reset` drops the connection; `xml` is the content of a successful answer. */
type Ec2Fault = { code: string; status?: number; message?: string } | { xml: string } | 'hang' | 'reset';

export interface Ec2Server extends LocalServer {
  requests: Ec2Request[];
  /** `aws ec2 describe-*` JSON, all in one object. Replace it at any time, or give a function for several regions. */
  data: Descriptions | ((request: Ec2Request) => Descriptions);
  regions: string[];
  /** Asked first for every request. Give undefined for the usual answer. */
  fault?: (request: Ec2Request) => Ec2Fault | undefined | Promise<Ec2Fault | undefined>;
  /** The most items on a page, however many were asked for. */
  pageSize: number;
  /** For benchmarks: a request that was seen before gets the same bytes again, at no cost. */
  replay: boolean;
}

const actions = {
  DescribeSecurityGroups: ['SecurityGroups', 'securityGroupInfo', 1000],
  DescribeSecurityGroupRules: ['SecurityGroupRules', 'securityGroupRuleSet', 1000],
  DescribeNetworkInterfaces: ['NetworkInterfaces', 'networkInterfaceSet', 1000],
  DescribeRouteTables: ['RouteTables', 'routeTableSet', 100],
  DescribeNetworkAcls: ['NetworkAcls', 'networkAclSet', 1000],
  DescribeManagedPrefixLists: ['PrefixLists', 'prefixListSet', 100],
  DescribeVpnConnections: ['VpnConnections', 'vpnConnectionSet', 0],
  DescribeVpnGateways: ['VpnGateways', 'vpnGatewaySet', 0],
};

const filters = {
  'group-id': (item) => item.Groups?.map((group) => group.GroupId) ?? [item.GroupId],
  'security-group-rule-id': (item) => [item.SecurityGroupRuleId],
  'route-table-id': (item) => [item.RouteTableId],
  'network-acl-id': (item) => [item.NetworkAclId],
  'prefix-list-id': (item) => [item.PrefixListId],
  'vpn-connection-id': (item) => [item.VpnConnectionId],
  'vpn-gateway-id': (item) => [item.VpnGatewayId],
};

/** Where an element's name is not the JSON key with a small first letter. */
const elementNames = {
  'SecurityGroups.Description': 'groupDescription',
  Tags: 'tagSet',
  UserIdGroupPairs: 'groups',
  Groups: 'groupSet',
  Associations: 'associationSet',
  PropagatingVgws: 'propagatingVgwSet',
  'RouteTables.Routes': 'routeSet',
  'NetworkAcls.Entries': 'entrySet',
  'NetworkAcls.IsDefault': 'default',
  VpcAttachments: 'attachments',
  TunnelOptions: 'tunnelOptionSet',
  IkeVersions: 'ikeVersionSet',
  Phase1EncryptionAlgorithms: 'phase1EncryptionAlgorithmSet',
  Phase2EncryptionAlgorithms: 'phase2EncryptionAlgorithmSet',
  Phase1IntegrityAlgorithms: 'phase1IntegrityAlgorithmSet',
  Phase2IntegrityAlgorithms: 'phase2IntegrityAlgorithmSet',
  Phase1DHGroupNumbers: 'phase1DHGroupNumberSet',
  Phase2DHGroupNumbers: 'phase2DHGroupNumberSet',
};

/** The content of an element, from the JSON that the AWS CLI prints for it under the key `parent`. */
function toEc2Xml(value, parent = ''): string {
  if (Array.isArray(value)) return value.map((item) => `<item>${toEc2Xml(item, parent)}</item>`).join('');
  if (typeof value !== 'object') return String(value).replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const elements = Object.entries(value).map(([key, child]) => {
    const name = elementNames[`${parent}.${key}`] ?? elementNames[key] ?? key[0].toLowerCase() + key.slice(1);
    return child === undefined || child === null ? '' : `<${name}>${toEc2Xml(child, key)}</${name}>`;
  });
  return elements.join('');
}

function filtersIn(params: URLSearchParams) {
  const entries = [...params];
  return entries
    .filter(([key]) => /^Filter\.\d+\.Name$/.test(key))
    .map(([key, name]) => {
      const prefix = key.replace('Name', 'Value.');
      return { name, values: new Set(entries.filter(([other]) => other.startsWith(prefix)).map(([, value]) => value)) };
    });
}

function usualAnswer(server: Ec2Server, request: Ec2Request): Ec2Fault {
  const { action, params } = request;
  if (action === 'DescribeRegions') {
    return { xml: toEc2Xml({ RegionInfo: server.regions.map((RegionName) => ({ RegionName })) }) };
  }
  if (!(action in actions)) return { code: 'InvalidAction' };
  const [kind, element, largestPage] = actions[action];
  const given = filtersIn(params);
  const asked = Number(params.get('MaxResults') ?? 0);
  if (asked > largestPage || given.some(({ name }) => !filters[name])) return { code: 'InvalidParameterValue' };
  if (given.some(({ values }) => values.size > 200)) return { code: 'FilterLimitExceeded' };

  const data = typeof server.data === 'function' ? server.data(request) : server.data;
  const items = (data[kind] ?? []).filter((item) =>
    given.every(({ name, values }) => filters[name](item).some((value) => values.has(value))),
  );
  const start = Number(params.get('NextToken') ?? 0);
  const end = asked ? start + Math.min(asked, server.pageSize) : items.length;
  const nextToken = end < items.length ? `<nextToken>${end}</nextToken>` : '';
  return { xml: `<${element}>${toEc2Xml(items.slice(start, end), kind)}</${element}>${nextToken}` };
}

function toReply(action: string, answer: Ec2Fault): Reply {
  if (typeof answer === 'string') return answer;
  const headers = { 'content-type': 'text/xml;charset=UTF-8' };
  if ('xml' in answer) return { headers, body: Buffer.from(`<${action}Response>${answer.xml}</${action}Response>`) };
  const { code, message = code, status = code === 'RequestLimitExceeded' ? 503 : 400 } = answer;
  const error = `<Error><Code>${code}</Code><Message>${toEc2Xml(message)}</Message></Error>`;
  return { status, headers, body: `<Response><Errors>${error}</Errors><RequestID>local</RequestID></Response>` };
}

/** EC2's Describe calls on loopback. Point `AWS_ENDPOINT_URL_EC2` at its `url`. */
export async function startEc2Server(
  data: Ec2Server['data'] = {},
  settings: Partial<Ec2Server> = {},
): Promise<Ec2Server> {
  const replies = new Map<string, Reply>();
  const local = await serve(async ({ body, headers }) => {
    const params = new URLSearchParams(body);
    const region = headers.authorization?.split('/')[2] ?? '';
    const request = { action: params.get('Action') ?? '', params, region, headers };
    server.requests.push(request);
    const fault = await server.fault?.(request);
    if (fault) return toReply(request.action, fault);
    const reply = replies.get(region + body) ?? toReply(request.action, usualAnswer(server, request));
    if (server.replay) replies.set(region + body, reply);
    return reply;
  });
  const server: Ec2Server = {
    ...local,
    requests: [],
    data,
    regions: ['us-east-1'],
    pageSize: 1000,
    replay: false,
    ...settings,
  };
  return server;
}

/** A recorded case's `before/` or `after/` folder, as the server's `data`. */
export function describedIn(folder: string): Descriptions {
  return Object.assign({}, ...readdirSync(folder).map((file) => JSON.parse(readFileSync(join(folder, file), 'utf8'))));
}
