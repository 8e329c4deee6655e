import type { Slotted } from './network.ts';
import type { Direction, Rule, RuleSource } from './rule.ts';
import type { Toolchain } from './toolchain.ts';
import type { TunnelSettings } from './tunnel.ts';

export interface Scope {
  account?: string;
  region?: string;
}

export interface CallBase extends Scope {
  /** CloudTrail's event id. A repeated delivery has the same one. */
  id: string;
  requestId?: string;
  /** Milliseconds since 1970. CloudTrail gives whole seconds, and no order within one. */
  time: number;
  caller: Caller;
  /**
   * The id of the group, connection, gateway, table, subnet or ACL. A group that a call gives only by name, or fails to create,
   * goes by that name; a connection that it fails to create, by its customer gateway.
   */
  resource: string;
  /** The code has no `Client.` or `Server.` prefix. */
  error?: { code: string; message: string };
  /** CloudTrail left the parameters out, so an empty list in this call means unknown. */
  incomplete?: boolean;
  /** The Terraform resource behind it, where a plan or Terraform's error text tells. CloudTrail never does. */
  address?: string;
  /** Forecast from a plan, not yet made. */
  planned?: boolean;
  /** Worked out from Terraform's output, which gives its order but neither its time nor its caller. */
  fromOutput?: boolean;
  /** It failed, and the guard has since seen that mended in a way that leaves no call. */
  isOvercome?: boolean;
  /** It may have asked for more than is known of it. */
  isPartial?: boolean;
  /** The values of its resource that the plan marks sensitive, where no state has that resource yet. */
  sensitive?: string[];
}

export interface RuleCall extends CallBase {
  action: 'authorize' | 'revoke' | 'set-description';
  direction: Direction;
  /** As requested, repeats included, with ids where the response has them. For a call by id, the response's rules. */
  rules: Rule[];
  /** The ids that the request gave in place of rules. */
  ruleIds: string[];
  /** In a default VPC a revoke succeeds although these matched nothing. */
  unmatched: Rule[];
}

export interface ModifyRulesCall extends CallBase {
  action: 'modify-rules';
  /** The new values. The request has neither the old ones nor a direction. */
  edits: Omit<RuleSource, 'direction'>[];
}

export interface CreateGroupCall extends CallBase {
  action: 'create-group';
  name: string;
  description?: string;
  vpc?: string;
}

export interface CreateVpnCall extends CallBase {
  action: 'create-vpn';
  customerGateway?: string;
  /** The virtual private gateway or transit gateway. */
  gateway?: string;
  tunnels: TunnelSettings[];
}

export interface ModifyTunnelCall extends CallBase, TunnelSettings {
  action: 'modify-tunnel';
  outsideAddress?: string;
  /** True whether or not the key was masked. */
  setsKey: boolean;
}

export interface PropagationCall extends CallBase {
  action: 'enable-propagation' | 'disable-propagation';
  gateway: string;
}

export interface SlotCall<E extends Slotted = Slotted> extends CallBase {
  action: 'add-route' | 'remove-route' | 'associate' | 'disassociate' | 'add-acl-rule' | 'remove-acl-rule';
  entry: E;
  /** It takes the place of what is there, in one call. Once that is known, it stands as a removal and an add. */
  isReplace?: boolean;
}

export interface PlainCall extends CallBase {
  action: 'delete-group' | 'delete-vpn' | 'modify-vpn' | 'delete-customer-gateway';
}

export type Call =
  | RuleCall
  | ModifyRulesCall
  | CreateGroupCall
  | CreateVpnCall
  | ModifyTunnelCall
  | PropagationCall
  | SlotCall
  | PlainCall;

export type Action = Call['action'];

type Narrowed<C extends Call, A> = C extends Call ? (A extends C['action'] ? C : never) : never;
export type CallOf<A extends Action> = Narrowed<Call, A>;

export function callsOf<A extends Action>(calls: Call[], ...actions: A[]): CallOf<A>[] {
  return calls.filter((call): call is CallOf<A> => actions.includes(call.action as A));
}

export type ResourceKind = 'group' | 'vpn' | 'customer-gateway' | 'table' | 'subnet' | 'acl';

export function succeeded(call: Call): boolean {
  return call.error === undefined;
}

export function byTerraform(call: Call): boolean {
  return call.caller.kind === 'terraform';
}

export function rulesOf(call: Call): Rule[] {
  return 'rules' in call ? call.rules : [];
}

const idPrefixes: Record<ResourceKind, string> = {
  group: 'sg',
  vpn: 'vpn',
  'customer-gateway': 'cgw',
  table: 'rtb',
  subnet: 'subnet',
  acl: 'acl',
};
const idPattern = new RegExp(`^(${Object.values(idPrefixes).join('|')})-[0-9a-f]+$`);

export const isResourceId = (text: string): boolean => idPattern.test(text);

export const failedWith =
  (code: string | RegExp) =>
  ({ error }: Call): boolean =>
    error !== undefined && (typeof code === 'string' ? code === error.code : code.test(error.code));

/** IAM, or a policy of the organisation, refused the call. */
export const isDenial = failedWith(/^(UnauthorizedOperation|AccessDenied)/);

export interface Caller {
  /** `terraform` covers OpenTofu. `program` is any other SDK client, such as a Kubernetes controller. */
  kind: 'terraform' | 'pulumi' | 'crossplane' | 'person' | 'service' | 'program' | 'guard';
  /** Short, for people: `ci-main`, `alice`, `eks.amazonaws.com`. */
  name: string;
  /** The role, user or service. It is the same from one run to the next. */
  principal: string;
  /** The session's ARN, which may change from run to run. */
  session: string;
  /** Such as `Terraform 1.9.5, AWS provider 5.70.0`, `AWS CLI` or `console`. */
  tool?: string;
  toolchain?: Toolchain;
  /** `tfmedic doctor --self-test`, which plays Terraform's part. */
  isTest?: boolean;
}

export function describeCaller({ name, tool }: Caller): string {
  return tool ? `${name} (${tool})` : name;
}

/** In place of an error code, where the provider would not send a request. */
export const ownRefusal = 'RefusedByProvider';
