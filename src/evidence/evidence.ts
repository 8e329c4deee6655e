import type { Family, Topic } from '../families/family.ts';
import type { Call, PropagationCall, RuleCall, Scope } from '../model/call.ts';
import type { Declaration, States } from '../model/declaration.ts';
import type { Entry, Propagation } from '../model/entry.ts';
import type { Live, LiveGroup, LiveTable, LiveVpn } from '../model/live.ts';
import type { Change, Plan } from '../model/plan.ts';
import type { Rule } from '../model/rule.ts';

/** One resource, with what each of the sources says of it. */
export interface Subject<L = { id: string }> {
  id: string;
  topic: Topic;
  /** In order, each once. For a plan, the calls that are forecast. */
  calls: Call[];
  /** The calls on this resource from the same run as `call`, itself included. */
  applyOf(call: Call): Call[];
  /** Terraform's failed calls that are not normal errors and that nothing later has overcome. */
  failures: Call[];
  /** Those that stand only by the calls, since the source no longer asks for them. */
  retired: Call[];
  /** Absent when it is missing or was not read. For a plan, a parent as the apply would leave it. */
  live?: L;
  /** Its delete is among the calls, and succeeded. Where deletes are not heard, it is missing. */
  deleted: boolean;
  /** It was looked for and not found: deleted, too new to show, or left out of the snapshot. */
  missing: boolean;
  /** For a plan, the other states, and its own as the apply would leave it. */
  declared: Declaration[];
  /** The plan's changes that have this resource before or after, no-ops included. */
  changes: Change[];
}

/** A resource with entries under it. */
export interface Parent<E extends Entry = Entry, C extends Call = Call> extends Subject {
  family: Family<E, C>;
}

export const isParent = (subject: Subject): subject is Parent => 'writes' in subject.topic;

export type Group = Parent<Rule, RuleCall> & Subject<LiveGroup>;
export type Vpn = Subject<LiveVpn>;
type Table = Parent<Propagation, PropagationCall> & Subject<LiveTable>;

/** All that the causes may know, for one account and region. */
export interface Evidence extends Scope {
  /** The resources in question: those that the calls or the plan touch, or in an audit all that are live. */
  subjects: Subject[];
  /** The same, by kind. */
  groups: Group[];
  vpns: Vpn[];
  customerGateways: Subject[];
  tables: Table[];
  /** Any resource, in question or not, such as a peer or one that holds a name. */
  group(id: string): Group;
  table(id: string): Table;
  vpn(id: string): Vpn;
  parent(family: Family, id: string): Parent;
  /** The ids of all that have been asked for so far. */
  named: Set<string>;
  /** A parent with the calls that were really made on it. In a plan, its own are forecast. */
  past(parent: Parent): Parent;
  /** As read: for a plan, before the apply. */
  live: Live;
  /** When the account was read. A snapshot does not say. */
  readAt?: number;
  /** When calls were judged against the running account. Against a snapshot they go by their own times. */
  judgedAt?: number;
  states: States;
  plan?: Plan;
  /** Rules per group, direction and address family. */
  ruleQuota: number;
}
