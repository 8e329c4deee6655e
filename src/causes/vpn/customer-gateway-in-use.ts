import { uniq } from 'es-toolkit';
import type { Evidence, Subject } from '../../evidence/evidence.ts';
import { callsOf, failedWith } from '../../model/call.ts';
import { allDeclarations, type DeclaredVpn, declarationsOf } from '../../model/declaration.ts';
import { createFirst, fix } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { changesOf, destroys, type Plan } from '../../model/plan.ts';
import { remembered } from '../../model/remembered.ts';
import type { Cause, Problem } from '../cause.ts';
import { keeping, letsGoFirst } from '../lifecycle.ts';

export const customerGatewayInUse: Cause = {
  name: 'customer-gateway-in-use',

  inCalls: (evidence) =>
    evidence.customerGateways.flatMap((gateway): Problem[] => {
      const calls = callsOf(gateway.failures, 'delete-customer-gateway').filter(failedWith('IncorrectState'));
      if (calls.length === 0) return [];
      const users = usersOf(gateway, evidence);
      return [
        {
          ...inUse(gateway, users),
          confidence: evidence.live.vpns ? 'certain' : 'likely',
          summary: `Terraform cannot delete the customer gateway while ${listed(users)} uses it.`,
          calls,
          doubts: users.length > 0 ? [] : ['The account would show which connection uses it.'],
          cleared: evidence.live.vpns !== undefined && users.length === 0,
        },
      ];
    }),

  inPlan: (evidence) =>
    evidence.customerGateways.flatMap((gateway): Problem[] => {
      const change = gateway.changes.find(({ before }) => before?.resource === gateway.id);
      if (!change?.before || !destroys(change)) return [];
      const planned = plannedByGateway(evidence.plan).get(gateway.id) ?? [];
      const leaving = planned.filter((vpn) => letsGoFirst(vpn, change)).map(({ before }) => before?.resource);
      const inPlan = planned.flatMap(({ before }) => before ?? []);
      const users = usersOf(gateway, evidence, inPlan).filter(({ id }) => !leaving.includes(id));
      if (users.length === 0) return [];
      const forced = change.forcedBy.length > 0 ? `, for its ${change.forcedBy.join(', ')},` : '';
      const problem = inUse(gateway, users);
      return [
        {
          ...problem,
          confidence: evidence.live.vpns || inPlan.length > 0 ? 'certain' : 'likely',
          summary: `This plan deletes the customer gateway${forced} while ${listed(users)} uses it. The apply will fail.`,
          explains: users.map(({ id }) => id),
          fixes: [...keeping(change), ...problem.fixes],
          owners: [change.before, ...(problem.owners ?? [])],
        },
      ];
    }),
};

interface User {
  id: string;
  owner?: DeclaredVpn;
}

const plannedByGateway = remembered(({ changes }: Plan) =>
  indexBy(changesOf(changes, 'vpn'), ({ before }) => [before?.customerGateway]),
);

const vpnsByGateway = remembered(({ live, states }: Evidence) => ({
  declared: indexBy(declarationsOf(allDeclarations(states), 'vpn'), ({ customerGateway }) => [customerGateway]),
  live: live.vpns && indexBy(live.vpns, ({ customerGateway, state }) => (state === 'deleted' ? [] : [customerGateway])),
}));

function usersOf(gateway: Subject, evidence: Evidence, inPlan: DeclaredVpn[] = []): User[] {
  const { declared, live } = vpnsByGateway(evidence);
  const owners = [...inPlan, ...(declared.get(gateway.id) ?? [])];
  const ids = live ? (live.get(gateway.id) ?? []).map(({ id }) => id) : uniq(owners.map(({ resource }) => resource));
  return ids.map((id) => ({ id, owner: owners.find(({ resource }) => resource === id) }));
}

const listed = (users: User[]): string => users.map(({ id }) => id).join(', ') || 'a VPN connection';

function inUse(gateway: Subject, users: User[]): Omit<Problem, 'summary'> {
  const own = declarationsOf(gateway.declared, 'customer-gateway');
  return {
    on: gateway,
    severity: 'high',
    confidence: 'certain',
    why: 'A new IP address or ASN replaces a customer gateway. Terraform deletes the old one before it moves the connection, and EC2 refuses.',
    facts: users.map(({ id, owner }) => ({
      when: owner ? 'state' : 'now',
      who: owner?.address,
      text: `${id} uses ${gateway.id}`,
    })),
    fixes: [
      fix(
        'If the gateway is meant to be replaced, make the new one first. Where no argument was changed on purpose, tfmedic fix finds the one that forces it.',
        createFirst(own[0]?.address),
        { risk: 'Moving the connection drops both tunnels for minutes.' },
      ),
      fix('If the connection is not in this configuration, move or delete it first.'),
    ],
    owners: [...own, ...users.flatMap(({ owner }) => owner ?? [])],
  };
}
