import { createBeforeDestroyOverlap } from './create-before-destroy-overlap.ts';
import { customerGatewayInUse } from './customer-gateway-in-use.ts';
import { defaultGroupWiped } from './default-group-wiped.ts';
import { deferredDataSource } from './deferred-data-source.ts';
import { duplicateInRequest } from './duplicate-in-request.ts';
import { forgottenStandIn } from './forgotten-stand-in.ts';
import { gatewayNotAttached } from './gateway-not-attached.ts';
import { groupHeldByInterface } from './group-held-by-interface.ts';
import { groupNameTaken } from './group-name-taken.ts';
import { groupReplacedWhileInUse } from './group-replaced-while-in-use.ts';
import { groupStillReferenced } from './group-still-referenced.ts';
import { inlineVsStandalone } from './inline-vs-standalone.ts';
import { instanceReplacedByGroup } from './instance-replaced-by-group.ts';
import { invalidDescription } from './invalid-description.ts';
import { otherWriterConflict } from './other-writer-conflict.ts';
import { propagationMissing } from './propagation-missing.ts';
import { propagationTwoOwners } from './propagation-two-owners.ts';
import { referencedGroupUnreachable } from './referenced-group-unreachable.ts';
import { revokeWrongProtocol } from './revoke-wrong-protocol.ts';
import { revokedNotRestored } from './revoked-not-restored.ts';
import { ruleAddressShift } from './rule-address-shift.ts';
import { ruleDeclaredTwice } from './rule-declared-twice.ts';
import { ruleDescriptionFlap } from './rule-description-flap.ts';
import { ruleExistsOutsideState } from './rule-exists-outside-state.ts';
import { ruleIdCollision } from './rule-id-collision.ts';
import { ruleMissing } from './rule-missing.ts';
import { rulePartlyRemoved } from './rule-partly-removed.ts';
import { ruleQuotaExceeded } from './rule-quota-exceeded.ts';
import { ruleWithoutSource } from './rule-without-source.ts';
import type { Cause } from './shared/cause.ts';
import { sourceGroupNotAnId } from './source-group-not-an-id.ts';
import { unexplainedFailure } from './unexplained-failure.ts';
import { valueNormalisedByAws } from './value-normalised-by-aws.ts';
import { vpnBothTunnelsDown } from './vpn-both-tunnels-down.ts';
import { vpnKeyInState } from './vpn-key-in-state.ts';
import { vpnKeysCrossed } from './vpn-keys-crossed.ts';
import { vpnOptionChurn } from './vpn-option-churn.ts';
import { vpnReplaced } from './vpn-replaced.ts';
import { vpnTunnelsSwapped } from './vpn-tunnels-swapped.ts';

export const causes: Cause[] = [
  revokeWrongProtocol,
  ruleExistsOutsideState,
  ruleDeclaredTwice,
  createBeforeDestroyOverlap,
  ruleAddressShift,
  rulePartlyRemoved,
  ruleIdCollision,
  duplicateInRequest,
  inlineVsStandalone,
  otherWriterConflict,
  revokedNotRestored,
  ruleMissing,
  ruleQuotaExceeded,
  sourceGroupNotAnId,
  referencedGroupUnreachable,
  valueNormalisedByAws,
  ruleDescriptionFlap,
  invalidDescription,
  ruleWithoutSource,
  forgottenStandIn,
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
  propagationTwoOwners,
  propagationMissing,
  gatewayNotAttached,
  unexplainedFailure,
];
