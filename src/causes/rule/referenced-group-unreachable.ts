import type { Evidence, Group } from '../../evidence/evidence.ts';
import { ownershipOf, ownersOf } from '../../evidence/ownership.ts';
import { fix } from '../../model/fix.ts';
import { describeRules, type Rule } from '../../model/rule.ts';
import type { Cause, Problem } from '../cause.ts';
import { failedRequests } from '../entries/requests.ts';

const refersToAnother = (rule: Rule): boolean => rule.peerKind === 'group' && rule.peer !== rule.group;

const acrossVpcs = fix(
  'If it is in another VPC, make the rule depend on the accepted peering or the attachments to the transit gateway (depends_on), or give CIDRs instead.',
);

function unreachable(evidence: Evidence, group: Group, rule: Rule): Problem {
  const peer = evidence.group(rule.peer);
  const foreign = rule.peerAccount !== undefined && rule.peerAccount !== (group.live?.owner ?? evidence.account);
  const otherVpc = peer.live?.vpc !== group.live?.vpc ? peer.live?.vpc : undefined;
  const gone = peer.deleted || (peer.missing && !foreign);
  const where = gone
    ? 'is not in this account and region'
    : otherVpc
      ? `is in ${otherVpc}, another VPC`
      : 'cannot be reached from its VPC';
  const toSuccessor = fix(`If ${rule.peer} was deleted or replaced, refer to its successor or delete the rule.`);
  return {
    on: group,
    severity: 'high',
    confidence: peer.deleted || otherVpc ? 'certain' : 'likely',
    summary: `The peer of ${describeRules([rule])} ${where}.`,
    why: `The group that is not found is the peer, not ${group.id}. A rule can refer to a group only in its own VPC, or in the same region across an active peering. An inbound rule can also refer across a transit gateway that has security group referencing on.`,
    background: peer.calls.filter(({ action }) => action === 'delete-group'),
    owners: ownersOf(group, [rule]),
    entries: [rule],
    fixes: [...(gone ? [toSuccessor] : []), ...(peer.deleted ? [] : [acrossVpcs])],
  };
}

export const referencedGroupUnreachable: Cause = {
  name: 'referenced-group-unreachable',
  givesWayTo: ['source-group-not-an-id'],

  inCalls: (evidence) =>
    failedRequests(evidence.groups, 'InvalidGroup.NotFound').flatMap(({ parent: group, call, requested }) => {
      const message = call.error?.message ?? '';
      const peers = message.includes(group.id) ? [] : requested.filter(refersToAnother);
      const named = peers.filter(({ peer }) => message.includes(peer));
      const elsewhere = peers.filter(({ peer }) => !group.live || evidence.group(peer).live?.vpc !== group.live.vpc);
      return (named.length > 0 ? named : elsewhere).map((rule) => ({
        ...unreachable(evidence, group, rule),
        calls: [call],
      }));
    }),

  inAudit(evidence) {
    // Every VPC has a default group, so a snapshot without it was filtered, and a peer's absence proves nothing.
    const wholeVpcs = new Set(evidence.live.groups?.filter(({ name }) => name === 'default').map(({ vpc }) => vpc));
    return evidence.groups.flatMap((group) => {
      const { rules = [], stalePeers, owner, vpc } = group.live ?? {};
      const isGone = ({ peer, peerAccount = owner }: Rule): boolean =>
        peerAccount === owner && wholeVpcs.has(vpc) && evidence.group(peer).missing;
      const stale = rules.filter((rule) => refersToAnother(rule) && (stalePeers?.includes(rule.peer) || isGone(rule)));
      const lost = ownershipOf(group).unmet.flatMap(({ entries: rules }) =>
        rules.filter((rule) => refersToAnother(rule) && isGone(rule)),
      );
      return [
        ...lost.map((rule) => unreachable(evidence, group, rule)),
        ...stale.map((rule): Problem => ({ ...unreachable(evidence, group, rule), severity: 'medium' })),
      ];
    });
  },
};
