import type { Evidence } from '../../evidence/evidence.ts';
import { groupResources } from '../../evidence/ownership.ts';
import { callsOf, rulesOf, succeeded } from '../../model/call.ts';
import { fix, inTurn, run } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import type { LiveInterface } from '../../model/live.ts';
import { remembered } from '../../model/remembered.ts';
import { andMore } from '../../model/words.ts';
import type { Cause, Problem } from '../cause.ts';
import {
  type BlockedDelete,
  blockedDeletes,
  holderFacts,
  interfacesOf,
  isSurelyUsed,
  plannedRemovals,
  referencesIn,
  staying,
  usersIn,
  workloadsOf,
} from './group-holders.ts';

export const groupHeldByInterface: Cause = {
  name: 'group-held-by-interface',
  givesWayTo: ['group-replaced-while-in-use', 'group-address-shift'],

  inCalls: (evidence) =>
    blockedDeletes(evidence).flatMap((blocked): Problem[] => {
      const { group, calls, settlesAt } = blocked;
      const interfaces = interfacesOf(evidence, group);
      if (!interfaces?.length && referencesIn(evidence).has(group.id)) return [];
      const workloads = workloadsOf(group);
      const common = {
        on: group,
        calls,
        settlesAt,
        facts: holderFacts(workloads, interfaces),
        owners: [...groupResources(group), ...workloads],
      };
      if (!interfaces) return [{ ...common, ...suspected(evidence, blocked) }];
      return [{ ...common, ...(interfaces.length > 0 ? held(interfaces) : released) }];
    }),

  inPlan: (evidence) =>
    plannedRemovals(evidence).flatMap((removal): Problem[] => {
      const group = evidence.group(removal.before.resource);
      const { workloads, interfaces } = staying(evidence, group, removal);
      if (removal.action !== 'delete' || workloads.length + interfaces.length === 0) return [];
      const inTwoSteps = fix(
        `Take ${workloads.map(({ address }) => address).join(', ')} out of the group and apply. Delete the group in a later apply.`,
      );
      return [
        {
          ...held(interfaces),
          ...(workloads.length > 0 && { severity: 'high', fixes: [inTwoSteps] }),
          on: group,
          confidence: isSurelyUsed(evidence, { workloads, interfaces }) ? 'certain' : 'likely',
          summary: `This plan deletes the group, but ${usersIn(workloads, interfaces)} uses it, so the delete will fail.`,
          why: `${refusal} Terraform removes the group's rule resources first, so their traffic is cut, and then retries for 15 minutes by default.`,
          facts: holderFacts(workloads, interfaces),
          owners: [removal.before, ...workloads],
        },
      ];
    }),
};

type Wording = Omit<Problem, 'on'>;

const refusal = 'EC2 refuses to delete a group that a network interface is in.';

const isLambdas = ({ type, description }: LiveInterface): boolean =>
  type === 'lambda' || (description?.startsWith('AWS Lambda VPC ENI') ?? false);
const isLeaked = (one: LiveInterface): boolean => one.status === 'available' && !isLambdas(one);
const idsOf = (interfaces: LiveInterface[]): string => interfaces.map(({ id }) => id).join(', ');

function held(interfaces: LiveInterface[]): Wording {
  const lambdas = interfaces.filter(isLambdas);
  const leaked = interfaces.filter(isLeaked);
  const attached = interfaces.filter((one) => !isLambdas(one) && !isLeaked(one));
  const clears = lambdas.length === interfaces.length;
  const deletes = leaked.map(({ id }) => run('ec2', 'delete-network-interface', '--network-interface-id', id));
  const release = inTurn(
    leaked.length > 0 &&
      fix('Delete the interfaces that are attached to nothing, once you know that their maker is gone.', deletes),
    attached.length > 0 && fix(`Move what uses ${idsOf(attached)} to another group, or remove it.`),
    lambdas.length > 0 &&
      fix(
        `Wait for Lambda to release ${idsOf(lambdas)}, which can take 45 minutes once no function or version uses the group.`,
      ),
    fix('Then apply again.'),
  );
  return {
    severity: clears ? 'medium' : 'high',
    confidence: 'certain',
    summary: `Terraform cannot delete the group: it is held by ${idsOf(interfaces.slice(0, 3))}${andMore(interfaces.length - 3)}.`,
    why: `${refusal} ${clears ? "Lambda's interfaces outlive their function, and then go by themselves." : 'Terraform does not remove these, and they do not go by themselves.'}`,
    fixes: [release],
  };
}

const revokesByPeer = remembered(({ groups }: Evidence) =>
  indexBy(
    groups.flatMap(({ calls }) => callsOf(calls, 'revoke').filter(succeeded)),
    (call) => rulesOf(call).map(({ peer }) => peer),
  ),
);

/** By elimination, where the interfaces were not read. */
function suspected(evidence: Evidence, { group, calls }: BlockedDelete): Wording {
  const failedAt = calls.at(-1)?.time ?? 0;
  const referenceRemoved = revokesByPeer(evidence)
    .get(group.id)
    ?.some(({ time }) => time > failedAt);
  const filter = `Name=group-id,Values=${group.id}`;
  return {
    severity: 'high',
    confidence: evidence.live.groups ? 'likely' : 'possible',
    summary: 'Terraform cannot delete the group, and no known rule refers to it, so a network interface must hold it.',
    why: refusal,
    fixes: [
      fix(
        'List the interfaces, move or remove what uses them, and apply again.',
        run('ec2', 'describe-network-interfaces', '--filters', filter),
      ),
    ],
    doubts: ['The interfaces were not read. Add them to the snapshot, or give access to the account.'],
    cleared: referenceRemoved,
  };
}

const released: Wording = {
  severity: 'info',
  confidence: 'likely',
  summary: 'Terraform could not delete the group, but no interface or rule holds it now.',
  why: 'Whatever held it has gone since the last retry.',
  fixes: [fix("Apply again. If it fails again, look for a peered VPC's rule or a VPC association.")],
};
