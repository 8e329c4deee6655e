import { relative } from 'node:path';
import { isPlainObject, mapValues } from 'es-toolkit';
import { array, type GenericSchema, getDotPath, nullish, type ObjectEntries, object, safeParse, string } from 'valibot';
import { parseJson } from '../../input/json.ts';
import { listFiles, nameOf, readBytes } from '../../input/read.ts';
import type { Scope } from '../../model/call.ts';
import { InputError } from '../../model/errors.ts';
import { type Descriptions, type Kind, kinds } from './descriptions.ts';

export const snapshotFormat = 1;

/** What `aws ec2 describe-*` prints, or what `tfmedic snapshot` saves: several such answers in one, under a header. */
export interface SnapshotContent extends Descriptions {
  tfmedic?: Scope & { format: number; takenAt: string };
  NextToken?: string;
}

export interface SnapshotFile {
  name: string;
  content: SnapshotContent;
}

const texts = (...names: string[]): ObjectEntries => Object.fromEntries(names.map((name) => [name, nullish(string())]));
const listOf = (entries: ObjectEntries): GenericSchema => nullish(array(object(entries)));

const tags = listOf({ Key: string(), ...texts('Value') });
const peerGroup = texts('GroupId', 'UserId', 'Description');
const permissions = listOf({
  IpProtocol: string(),
  IpRanges: listOf({ CidrIp: string(), ...texts('Description') }),
  Ipv6Ranges: listOf({ CidrIpv6: string(), ...texts('Description') }),
  PrefixListIds: listOf({ PrefixListId: string(), ...texts('Description') }),
  UserIdGroupPairs: listOf(peerGroup),
});

/** The parts that tfmedic reads. A file may hold anything, and the model trusts its types. */
const shapes: Record<Kind, ObjectEntries> = {
  SecurityGroups: {
    GroupId: string(),
    ...texts('GroupName', 'Description', 'VpcId', 'OwnerId', 'SecurityGroupArn'),
    IpPermissions: permissions,
    IpPermissionsEgress: permissions,
    Tags: tags,
  },
  SecurityGroupRules: {
    GroupId: string(),
    IpProtocol: string(),
    ReferencedGroupInfo: nullish(object(peerGroup)),
    Tags: tags,
    ...texts('SecurityGroupRuleId', 'SecurityGroupRuleArn', 'GroupOwnerId', 'Description'),
    ...texts('CidrIpv4', 'CidrIpv6', 'PrefixListId'),
  },
  VpnConnections: {
    VpnConnectionId: string(),
    State: string(),
    Tags: tags,
    VgwTelemetry: listOf(texts('OutsideIpAddress')),
    ...texts('CustomerGatewayId', 'VpnGatewayId', 'TransitGatewayId'),
    Options: nullish(object({ TunnelOptions: listOf(texts('OutsideIpAddress')) })),
  },
  RouteTables: {
    RouteTableId: string(),
    ...texts('VpcId', 'OwnerId'),
    Tags: tags,
    Associations: listOf(texts('RouteTableAssociationId', 'SubnetId', 'GatewayId')),
    PropagatingVgws: listOf({ GatewayId: string() }),
    Routes: listOf(texts('Origin')),
  },
  NetworkAcls: {
    NetworkAclId: string(),
    Tags: tags,
    Entries: listOf({}),
    Associations: listOf(texts('SubnetId')),
  },
  NetworkInterfaces: {
    NetworkInterfaceId: string(),
    Groups: listOf({ GroupId: string() }),
    Attachment: nullish(object(texts('InstanceId'))),
    ...texts('InterfaceType', 'Status', 'Description'),
  },
  PrefixLists: { PrefixListId: string(), ...texts('PrefixListName') },
  VpnGateways: { VpnGatewayId: string(), VpcAttachments: listOf(texts('VpcId')) },
};

const described = object({ ...mapValues(shapes, listOf), tfmedic: nullish(object(texts('account', 'region'))) });

const wayOut = 'Save one with `tfmedic snapshot`, or with `aws ec2 describe-security-groups --output json`';

function toSnapshotFile(value: unknown, name: string): SnapshotFile | undefined {
  if (!isPlainObject(value) || !kinds.some((kind) => Array.isArray(value[kind]))) return undefined;
  if (value.tfmedic && value.tfmedic.format !== snapshotFormat) {
    throw new InputError(`${name} was saved in another format than this tfmedic reads. Upgrade, or save it again`);
  }
  const [issue] = safeParse(described, value, { abortEarly: true }).issues ?? [];
  if (!issue) return { name, content: value };
  throw new InputError(
    `${name} is not as \`aws ec2 describe-*\` writes it, at ${getDotPath(issue)}. Save it again, without --query`,
  );
}

/** A folder may hold other things, but a broken `.json` file could be a part of the snapshot. */
async function readFile(path: string, inFolder: boolean): Promise<SnapshotFile | undefined> {
  try {
    return toSnapshotFile(parseJson(await readBytes(path), nameOf(path)), nameOf(path));
  } catch (error) {
    if (inFolder && !/\.json(\.gz)?$/i.test(path)) return undefined;
    throw error;
  }
}

export async function readSnapshotFiles(path: string): Promise<SnapshotFile[]> {
  const files: SnapshotFile[] = [];
  for (const file of await listFiles(path)) {
    const isHidden = /(^|[\\/])\./.test(relative(path, file));
    const read = isHidden ? undefined : await readFile(file, file !== path);
    if (read) files.push(read);
  }
  if (files.length === 0) throw new InputError(`${nameOf(path)} holds no \`aws ec2 describe-*\` output. ${wayOut}`);
  return files;
}
