import type { Evidence, Vpn } from '../../evidence/evidence.ts';
import { isInstalled } from '../../evidence/ownership.ts';
import { byTerraform, describeCaller } from '../../model/call.ts';
import { type DeclaredVpn, declarationsOf } from '../../model/declaration.ts';
import type { Fact } from '../../model/finding.ts';
import { type Fix, fix, inTurn, set } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { changesOf, destroys, type Plan } from '../../model/plan.ts';
import { remembered } from '../../model/remembered.ts';
import { minute } from '../../model/time.ts';
import type { Cause, Problem } from '../cause.ts';
import { keeping } from '../lifecycle.ts';
import { gatewayPair, knownPairOf, type Rebuild, rebuildsIn } from './rebuilds.ts';
import { creationOf } from './tunnel-history.ts';
import { changeTo, crossedBy, declaredVpn, isDown, optionNames, type VpnChange } from './tunnels.ts';

export const vpnReplaced: Cause = {
  name: 'vpn-replaced',

  inCalls: (evidence) =>
    rebuildsIn(evidence)
      .filter((rebuild) => !farEndFollowed(rebuild))
      .map((rebuild) => rebuilt(rebuild, evidence)),

  inPlan: ({ vpns, plan }) =>
    vpns.flatMap((vpn) => {
      const change = changeTo(vpn);
      return change && destroys(change) ? toBeRebuilt(vpn, change, plan) : [];
    }),
};

const protect = (address?: string): Fix =>
  fix('Make Terraform refuse to replace the connection unasked.', set(address, 'lifecycle.prevent_destroy', true));

/** A tunnel that came up well after a single rebuild shows that someone has seen to the far end. */
function farEndFollowed({ vpn, create, replaced }: Rebuild): boolean {
  const cameUp = vpn.live?.tunnels.some(
    ({ status }) => status?.up && (status.changedAt ?? 0) > create.time + 15 * minute,
  );
  return replaced.length === 1 && cameUp === true;
}

function addressFacts({ id, live }: Vpn, verb: string): Fact[] {
  const tunnels = live?.tunnels.map(({ outsideAddress }) => outsideAddress) ?? [];
  return tunnels.length > 0 ? [{ when: 'now', text: `${id} ${verb} outside addresses ${tunnels.join(' and ')}` }] : [];
}

function whatForced({ create, replaced }: Rebuild): string | undefined {
  const last = replaced.at(-1);
  if (last && !byTerraform(last.removal)) return `${describeCaller(last.removal.caller)} deleted the old connection.`;
  const earlier = last && creationOf(last.vpn);
  const differing = [0, 1].flatMap((index) =>
    optionNames
      .filter((name) => earlier && earlier.tunnels[index]?.options[name] !== create.tunnels[index]?.options[name])
      .map((name) => `tunnel${index + 1}_${name}`),
  );
  return differing.length > 0 ? `The new connection was asked for with another ${differing.join(', ')}.` : undefined;
}

function rebuilt(rebuild: Rebuild, evidence: Evidence): Problem {
  const { vpn, pair, create, replaced } = rebuild;
  const times = replaced.length > 1 ? ` ${replaced.length} times` : '';
  const down = isDown(vpn);
  const address = declaredVpn(vpn)?.address;
  const forced = whatForced(rebuild);
  const guessed = !replaced.some((old) => knownPairOf(old.vpn));
  return {
    on: vpn,
    identity: pair,
    severity: down ? 'critical' : 'high',
    confidence: guessed ? 'possible' : 'certain',
    summary: `Terraform rebuilt the connection between ${pair}${times}, so its outside addresses have changed.`,
    why: `${forced ?? 'An argument that cannot change in place, a taint or a new address made Terraform replace it.'} The far end cannot connect until it has the new addresses.`,
    calls: [...replaced.map(({ removal }) => removal), create],
    facts: [...replaced.slice(-1).flatMap((old) => addressFacts(old.vpn, 'had')), ...addressFacts(vpn, 'has')],
    fixes: [
      inTurn(
        fix(`Download the configuration of ${vpn.id} from the VPC console, and load it on the far end.`),
        !(address && isInstalled(evidence, address)) && protect(address),
      ),
    ],
    owners: declarationsOf(vpn.declared, 'vpn'),
    doubts: [
      ...(guessed
        ? ['The gateways of the deleted connection are unknown. Its CreateVpnConnection event has them.']
        : []),
      ...(forced ? [] : ['CloudTrail does not say what forced it. `tfmedic check` on the plan does.']),
    ],
    wantsHistoryOf: replaced.filter((old) => !creationOf(old.vpn)).map((old) => old.vpn.id),
  };
}

const toBeMade = remembered(({ changes }: Plan) => {
  const made = changesOf(changes, 'vpn').flatMap(({ action, after }) => (action === 'create' && after) || []);
  return {
    byPair: indexBy(made, (one) => [gatewayPair(one)]),
    byCustomer: indexBy(made, ({ customerGateway }) => [customerGateway]),
  };
});

function toBeRebuilt(vpn: Vpn, change: VpnChange, plan: Plan): Problem[] {
  const { before, forcedBy, reason } = change;
  const pair = gatewayPair(before);
  const { byPair, byCustomer } = toBeMade(plan);
  const successor = change.after ?? byPair.get(pair)?.[0] ?? byCustomer.get(before.customerGateway)?.[0];
  if (!successor) return [];
  const renamed = successor.address !== before.address;
  const forced = forcedBy.length > 0 ? `${forcedBy.join(', ')} cannot change in place` : undefined;
  const because = renamed
    ? `${before.address} is now ${successor.address}, with no moved block`
    : (forced ?? (reason === 'replace_because_tainted' ? 'The connection is tainted' : 'A replacement was asked for'));
  return [
    {
      on: { id: successor.resource, kind: 'vpn' },
      identity: pair,
      severity: 'high',
      confidence: 'certain',
      summary: `This plan rebuilds ${vpn.id}, and the far end will be cut off until it has the new outside addresses.`,
      why: `${because}, so Terraform deletes the connection and makes another. AWS gives each one new outside addresses.`,
      facts: addressFacts(vpn, 'has'),
      fixes: avoidances(change, successor),
      owners: [before, successor],
    },
  ];
}

function avoidances(change: VpnChange, successor: DeclaredVpn): Fix[] {
  const { address, forcedBy, before } = change;
  const to = successor.address;
  if (successor.gateway !== before.gateway && forcedBy.every((name) => name.endsWith('gateway_id')))
    return [
      fix(
        'Make the new connection beside the old one, move the far end to it, and delete the old one in a later apply.',
      ),
    ];
  if (to !== address) return [fix('Move it instead.', { op: 'move', address, to })];
  if (crossedBy(change).length > 0)
    return [
      fix(
        'Do not apply: the two tunnels have only changed places. The fix of the other finding on this connection mends this one too.',
      ),
    ];
  const agreeing = fix('If it is meant to be rebuilt, agree a time with whoever runs the far end.');
  return [...keeping(change), agreeing];
}
