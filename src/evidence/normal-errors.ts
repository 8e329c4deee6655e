import type { Action, Call } from '../model/call.ts';
import { allProtocols, type Rule } from '../model/rule.ts';
import { minute } from '../model/time.ts';

const neverAFailure = /^(RequestLimitExceeded|Throttling(Exception)?|RequestThrottled|DryRunOperation)$/;

/** What the provider takes for success, since the thing to remove is gone already. */
const alreadyGone: Partial<Record<Action, string[]>> = {
  'delete-group': ['InvalidGroup.NotFound'],
  'delete-vpn': ['InvalidVpnConnectionID.NotFound'],
  'delete-customer-gateway': ['InvalidCustomerGatewayID.NotFound'],
  'disable-propagation': ['InvalidRouteTableID.NotFound'],
};

/** A new group's own egress. The provider revokes it with ports 0 to 0, which a resource's revoke leaves out. */
export function isDefaultEgress({ direction, protocol, peer, written }: Rule): boolean {
  return (
    direction === 'egress' && protocol === allProtocols && /^(0\.0\.0\.0|::)\/0$/.test(peer) && written?.toPort === 0
  );
}

/** IAM, or a policy of the organisation, refused the call. */
export function isDenial({ error }: Call): boolean {
  return /^(UnauthorizedOperation|AccessDenied)/.test(error?.code ?? '');
}

export function isDuplicate({ error }: Call): boolean {
  return error?.code === 'InvalidPermission.Duplicate';
}

export function isNormalError(call: Call): boolean {
  const { code = '', message = '' } = call.error ?? {};
  if (neverAFailure.test(code) || alreadyGone[call.action]?.includes(code)) return true;
  if (call.action === 'create-vpn') return code.endsWith('LimitExceeded') && message.includes('mutating');
  if (call.action !== 'revoke') return false;
  if (call.ruleIds.length > 0)
    return code === 'InvalidSecurityGroupRuleId.NotFound' || code === 'InvalidGroup.NotFound';
  const [rule, ...others] = call.rules;
  const probesIpv6Egress = rule?.peer === '::/0' && others.length === 0 && isDefaultEgress(rule);
  return (probesIpv6Egress && code === 'InvalidPermission.NotFound') || message.includes('remote-ipv6-range');
}

/** How long the provider or its SDK keeps retrying, a little short so that the last retry falls outside. */
function retryWindow({ action, error }: Call): number {
  const code = error?.code ?? '';
  if (action === 'delete-group' && /^(DependencyViolation|InvalidGroup\.InUse)$/.test(code)) return 14.5 * minute;
  return /^(Gateway\.NotAttached|InternalError|InternalFailure|ServiceUnavailable|Unavailable)$/.test(code)
    ? 1.75 * minute
    : 0;
}

/** When a failure becomes final, given the other calls of its apply. */
export function retriesEndAt(call: Call, apply: Call[]): number {
  const first = apply.find((other) => other.action === call.action && other.error?.code === call.error?.code) ?? call;
  return first.time + retryWindow(call);
}
