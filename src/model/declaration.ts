import type { Scope } from './call.ts';
import type { Entry, Propagation } from './entry.ts';
import { indexBy } from './index-by.ts';
import type { AclRule, Association, Route } from './network.ts';
import type { Rule } from './rule.ts';
import type { Source } from './source.ts';
import { hour } from './time.ts';
import type { Toolchain } from './toolchain.ts';
import type { TunnelSettings, TunnelStatus } from './tunnel.ts';

/** One instance of a Terraform resource. */
export interface Owner {
  /** With module and key, as Terraform prints it. */
  address: string;
  type: string;
  state: StateInfo;
  /**
   * The id of the group, connection, table or the like that it declares or adds to; a workload's own id.
   * In a plan, the address of a resource that has no id yet.
   */
  resource: string;
  createBeforeDestroy?: boolean;
  tainted?: boolean;
  deposed?: boolean;
  /** The values that Terraform marks sensitive. They are judged like any other, and never shown. */
  sensitive?: string[];
}

/** A resource that declares entries by itself. */
export interface Claim<E extends Entry> extends Owner {
  /** The id in state, such as `sgrule-…` or `sgr-…`. */
  id?: string;
  /** In the configuration's order, repeats included. */
  entries: E[];
}

/** The resource of a parent itself. */
export interface Holder<E extends Entry> extends Owner {
  /** In a state, all that the last refresh saw, whoever made it. After a planned change, what it lists inline. */
  entries: E[];
  /** The arguments that are known to list entries. A state shows that only by the resource's type, or with its source. */
  inline: string[];
  vpc?: string;
}

/** `aws_security_group_rule` or a per-rule resource. With no source, it has one rule whose peer kind is `none`. */
export interface DeclaredRules extends Claim<Rule> {
  kind: 'rules';
}

/** `aws_security_group` or `aws_default_security_group`. */
export interface DeclaredGroup extends Holder<Rule> {
  kind: 'group';
  /** Absent in a plan where it is generated. */
  name?: string;
  namePrefix?: string;
  description?: string;
}

/** `aws_vpc_security_group_rules_exclusive`. */
interface DeclaredExclusive extends Owner {
  kind: 'exclusive';
  /** In a plan, the address of a rule that has no id yet. */
  ruleIds: string[];
}

/** The `tunnelN_*` attributes of one N, which may mix two real tunnels. */
export interface DeclaredTunnel extends TunnelSettings {
  outsideAddress?: string;
  /** `tunnelN_vgw_inside_address`. */
  insideAddress?: string;
}

export interface DeclaredVpn extends Owner {
  kind: 'vpn';
  customerGateway?: string;
  gateway?: string;
  tunnels: [DeclaredTunnel, DeclaredTunnel];
  telemetry: TunnelStatus[];
}

interface DeclaredCustomerGateway extends Owner {
  kind: 'customer-gateway';
}

/** `aws_route_table` or `aws_default_route_table`. It lists the entries of two families. */
interface DeclaredTable extends Holder<Propagation | Route> {
  kind: 'table';
}

/** `aws_route`. */
interface DeclaredRoute extends Claim<Route> {
  kind: 'route';
}

/** `aws_route_table_association`. Its resource is the subnet. */
interface DeclaredAssociation extends Claim<Association> {
  kind: 'association';
}

/** `aws_network_acl` or `aws_default_network_acl`. */
interface DeclaredAcl extends Holder<AclRule> {
  kind: 'acl';
}

/** `aws_network_acl_rule`. */
interface DeclaredAclRule extends Claim<AclRule> {
  kind: 'acl-rule';
}

/** `aws_vpn_gateway_route_propagation`. Its resource is the table. */
interface DeclaredPropagation extends Claim<Propagation> {
  kind: 'propagation';
}

/** An instance, load balancer, database, function or anything else that is put in groups. */
export interface DeclaredWorkload extends Owner {
  kind: 'workload';
  groups: string[];
}

export type Declaration =
  | DeclaredRules
  | DeclaredGroup
  | DeclaredExclusive
  | DeclaredVpn
  | DeclaredCustomerGateway
  | DeclaredTable
  | DeclaredPropagation
  | DeclaredRoute
  | DeclaredAssociation
  | DeclaredAcl
  | DeclaredAclRule
  | DeclaredWorkload;

export type DeclarationOf<K extends Declaration['kind']> = Extract<Declaration, { kind: K }>;

export function declarationsOf<K extends Declaration['kind']>(all: Declaration[], kind: K): DeclarationOf<K>[] {
  return all.filter((declaration): declaration is DeclarationOf<K> => declaration.kind === kind);
}

/** What a claim declares, or a holder lists. */
export function entriesHeldBy<E extends Entry = Entry>(owner: Declaration | undefined): E[] {
  return owner && 'entries' in owner ? (owner.entries as Entry[] as E[]) : [];
}

/** Those that groups list, and those of standalone resources. */
export function rulesDeclaredBy(all: Declaration[]): Rule[] {
  return all.flatMap((one) => (one.kind === 'rules' || one.kind === 'group' ? one.entries : []));
}

export interface StateInfo {
  /** Where it is, as the user would write it: a path, `s3://bucket/key`, a workspace. */
  name: string;
  toolchain: Toolchain;
  lineage?: string;
  /** Goes up whenever Terraform saves a change. */
  serial?: number;
  /** Only where the backend records it: a file's own time changes when it is copied. */
  writtenAt?: number;
  /** The accounts and regions that its resources' ARNs name. */
  scopes?: Scope[];
  /** Where the source that was given is this state's own. */
  source?: Source;
}

/** All the configured states, read. */
export interface States {
  readable: StateInfo[];
  /** Never to be taken for empty. `ruledOut` is by the user's own choice to make no network call. */
  unreadable: { name: string; reason: string; ruledOut?: boolean }[];
  /** Earlier copies, and those that the configuration skips. */
  leftOut?: { name: string; reason: string; isCopy?: boolean }[];
  /** The source that was given, beside no state in particular. */
  source?: Source;
  /** An apply is running on these. They are in `readable` too. */
  locked: { name: string; who?: string; since?: number }[];
  /** By `resource`; a workload is under each of its groups instead. */
  byResource: Map<string, Declaration[]>;
}

export const noStates: States = { readable: [], unreadable: [], locked: [], byResource: new Map() };

/** A lock on a state that has nothing of a resource is another team's apply, unless no state has anything of it yet. */
export function locksOn(resource: string, { locked, byResource }: States): States['locked'] {
  return locked.filter(({ name }) => byResource.get(resource)?.some(({ state }) => state.name === name) ?? true);
}

/** An owner as a finding or the journal names it. */
export function referenceTo({ address, state }: Owner): { address: string; state: string } {
  return { address, state: state.name };
}

export function resourcesDeclaredBy(declaration: Declaration): string[] {
  return declaration.kind === 'workload' ? declaration.groups : [declaration.resource];
}

export function allDeclarations({ byResource }: States): Declaration[] {
  return [...new Set([...byResource.values()].flat())];
}

export function indexByResource(declarations: Declaration[]): Map<string, Declaration[]> {
  return indexBy(declarations, resourcesDeclaredBy);
}

/** The names of the states that declare a resource, or something under it. */
export function holdingStates(resource: string, { byResource }: States): string[] {
  return [...new Set(byResource.get(resource)?.flatMap(({ kind, state }) => (kind === 'workload' ? [] : state.name)))];
}

/** A lock that is older than this was left by a run that died. */
const longestApply = 3 * hour;

/** By a stack that has a part in it. Nothing tells which stack will take in a resource that no state has. */
export function isBeingApplied(resource: string, states: States, now: number): boolean {
  const holders = holdingStates(resource, states);
  return states.locked.some(({ name, since = now }) => holders.includes(name) && now - since < longestApply);
}
