import { uniq } from 'es-toolkit';
import { type Cause, forEachFamily } from './cause.ts';
import { addressShift } from './entries/address-shift.ts';
import { declaredTwice } from './entries/declared-twice.ts';
import { inlineVsStandalone } from './entries/inline-vs-standalone.ts';
import { missing } from './entries/missing.ts';
import { normalised } from './entries/normalised.ts';
import { notRestored } from './entries/not-restored.ts';
import { otherWriter } from './entries/other-writer.ts';
import { outsideState } from './entries/outside-state.ts';
import { quota } from './entries/quota.ts';
import { taken } from './entries/taken.ts';
import { defaultWiped } from './entries/wiped.ts';
import { defaultGroupWiped } from './group/default-group-wiped.ts';
import { deferredDataSource } from './group/deferred-data-source.ts';
import { groupAddressShift } from './group/group-address-shift.ts';
import { groupHeldByInterface } from './group/group-held-by-interface.ts';
import { groupNameTaken } from './group/group-name-taken.ts';
import { groupReplacedWhileInUse } from './group/group-replaced-while-in-use.ts';
import { groupStillReferenced } from './group/group-still-referenced.ts';
import { instanceReplacedByGroup } from './group/instance-replaced-by-group.ts';
import { permissionDenied } from './permission-denied.ts';
import { routeBlackhole } from './route/route-blackhole.ts';
import { createBeforeDestroyOverlap } from './rule/create-before-destroy-overlap.ts';
import { duplicateInRequest } from './rule/duplicate-in-request.ts';
import { forgottenStandIn } from './rule/forgotten-stand-in.ts';
import { invalidDescription } from './rule/invalid-description.ts';
import { invalidPorts } from './rule/invalid-ports.ts';
import { referencedGroupUnreachable } from './rule/referenced-group-unreachable.ts';
import { revokeWrongProtocol } from './rule/revoke-wrong-protocol.ts';
import { ruleDescriptionFlap } from './rule/rule-description-flap.ts';
import { ruleIdCollision } from './rule/rule-id-collision.ts';
import { rulePartlyRemoved } from './rule/rule-partly-removed.ts';
import { ruleWithoutSource } from './rule/rule-without-source.ts';
import { sourceGroupNotAnId } from './rule/source-group-not-an-id.ts';
import { ownIdAsGroup } from './rule/value-normalised-by-aws.ts';
import { unexplainedFailure } from './unexplained-failure.ts';
import { customerGatewayInUse } from './vpn/customer-gateway-in-use.ts';
import { gatewayNotAttached } from './vpn/gateway-not-attached.ts';
import { vpnBothTunnelsDown } from './vpn/vpn-both-tunnels-down.ts';
import { vpnKeyInState } from './vpn/vpn-key-in-state.ts';
import { vpnKeysCrossed } from './vpn/vpn-keys-crossed.ts';
import { vpnOptionChurn } from './vpn/vpn-option-churn.ts';
import { vpnReplaced } from './vpn/vpn-replaced.ts';
import { vpnTunnelsSwapped } from './vpn/vpn-tunnels-swapped.ts';

export const causes: Cause[] = [
  revokeWrongProtocol,
  ...forEachFamily(outsideState),
  ...forEachFamily(declaredTwice),
  createBeforeDestroyOverlap,
  ...forEachFamily(addressShift),
  rulePartlyRemoved,
  ruleIdCollision,
  duplicateInRequest,
  ...forEachFamily(inlineVsStandalone),
  ...forEachFamily(otherWriter),
  ...forEachFamily(notRestored),
  ...forEachFamily(missing),
  ...forEachFamily(quota),
  sourceGroupNotAnId,
  referencedGroupUnreachable,
  ...forEachFamily(normalised),
  ownIdAsGroup,
  ruleDescriptionFlap,
  invalidDescription,
  invalidPorts,
  ruleWithoutSource,
  forgottenStandIn,
  groupAddressShift,
  groupNameTaken,
  groupReplacedWhileInUse,
  groupStillReferenced,
  groupHeldByInterface,
  defaultGroupWiped,
  instanceReplacedByGroup,
  deferredDataSource,
  vpnTunnelsSwapped,
  vpnKeysCrossed,
  vpnOptionChurn,
  vpnReplaced,
  vpnBothTunnelsDown,
  vpnKeyInState,
  customerGatewayInUse,
  gatewayNotAttached,
  ...forEachFamily(taken),
  ...forEachFamily(defaultWiped),
  routeBlackhole,
  permissionDenied,
  unexplainedFailure,
];

/** Those that a plan can raise, and so `tfmedic fix` can see. */
export const causesInPlans = new Set(causes.flatMap(({ name, inPlan }) => (inPlan ? name : [])));

export const causeNames: string[] = uniq(causes.map(({ name }) => name));
