import { uniq } from 'es-toolkit';
import type { Scope } from './call.ts';
import { indexBy } from './index-by.ts';
import type { AclRule, Association, Route } from './network.ts';
import type { Rule, Tags } from './rule.ts';
import type { Tunnel } from './tunnel.ts';

export interface LiveGroup {
  id: string;
  /** Absent where only the group's rules were described. */
  name?: string;
  description?: string;
  vpc?: string;
  owner?: string;
  tags: Tags;
  /** With ids where the rules were described too. */
  rules: Rule[];
  /** Peer groups that EC2 marks as lying across a peering that is gone. */
  stalePeers?: string[];
}

export interface LiveVpn {
  id: string;
  /** `pending`, `available`, `modifying`, `deleting` or `deleted`. */
  state: string;
  customerGateway?: string;
  /** The virtual private gateway or transit gateway. */
  gateway?: string;
  tags: Tags;
  /** In the order of EC2's `TunnelOptions`, which is where the provider reads `tunnelN_*` options from. */
  tunnels: Tunnel[];
}

export interface LiveTable {
  id: string;
  vpc?: string;
  main: boolean;
  tags: Tags;
  propagatingGateways: string[];
  /** Without those that are propagated. Absent where a snapshot leaves them out. */
  routes?: Route[];
}

/** As the route tables show it. One that is not listed has no association, and uses the main table. */
export interface LiveSubnet {
  id: string;
  associations: Association[];
}

export interface LiveAcl {
  id: string;
  isDefault: boolean;
  tags: Tags;
  /** Without the final deny. */
  entries: AclRule[];
  subnets: string[];
}

export interface LiveInterface {
  id: string;
  groups: string[];
  /** EC2's `InterfaceType`, such as `interface` or `lambda`. */
  type?: string;
  status?: string;
  description?: string;
  instance?: string;
}

export interface LivePrefixList {
  id: string;
  name?: string;
  family: 'ipv4' | 'ipv6';
  /** Absent for a list that AWS manages. */
  maxEntries?: number;
}

export interface LiveGateway {
  id: string;
  attachedVpcs: string[];
}

/** A kind that is absent is unknown. A kind that is present holds all that was asked for and exists. */
export interface Live extends Scope {
  groups?: LiveGroup[];
  vpns?: LiveVpn[];
  tables?: LiveTable[];
  subnets?: LiveSubnet[];
  acls?: LiveAcl[];
  interfaces?: LiveInterface[];
  prefixLists?: LivePrefixList[];
  gateways?: LiveGateway[];
  /** The actions, such as `ec2:DescribeNetworkAcls`, that were refused and done without. */
  refused?: string[];
}

/** What to read. An id that does not exist is no error, and what is empty or false costs no call. */
export interface Needs {
  /** These groups, with their rules' ids. */
  groups?: string[];
  /** Every other group too, to look up names and references. Those that refer to `groups` get rule ids. */
  everyGroup?: boolean;
  /** The interfaces that hold these groups. */
  interfacesOf?: string[];
  /** The prefix lists with these ids, and those that the rules of `groups` refer to. */
  prefixLists?: string[];
  vpns?: boolean;
  tables?: string[];
  /** Only that shows which one a subnet has. */
  everyTable?: boolean;
  acls?: string[];
  gateways?: string[];
}

/** One account and region: EC2 itself, or a snapshot of it. */
export interface Account {
  /** A snapshot is taken as settled; EC2 may be in the middle of an apply. */
  settled: boolean;
  /** `everything` is every group, connection, table and ACL, and the prefix lists that rules refer to. */
  read(needs: Needs | 'everything'): Promise<Live>;
}

/** The resources that have been read. */
export function idsIn({ groups = [], vpns = [], tables = [], acls = [], subnets = [] }: Live): string[] {
  return [...groups, ...vpns, ...tables, ...acls, ...subnets].map(({ id }) => id);
}

export function unionOf(all: Needs[]): Needs {
  const asked = indexBy(all.flatMap(Object.entries), ([name, need]) => (need ? [name] : []));
  return Object.fromEntries(
    [...asked].map(([name, needs]) => [name, needs[0]?.[1] === true || uniq(needs.flatMap(([, ids]) => ids))]),
  );
}

export function needsNothing(needs: Needs): boolean {
  return Object.values(needs).every((need) => (Array.isArray(need) ? need.length === 0 : !need));
}
