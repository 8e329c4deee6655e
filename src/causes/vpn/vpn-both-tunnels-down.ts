import type { Vpn } from '../../evidence/evidence.ts';
import { type Call, callsOf, succeeded } from '../../model/call.ts';
import { declarationsOf } from '../../model/declaration.ts';
import type { Fact } from '../../model/finding.ts';
import { fix, run } from '../../model/fix.ts';
import { hour, isoTime, minute, second } from '../../model/time.ts';
import { type TunnelStatus, vpnWaits } from '../../model/tunnel.ts';
import type { Cause, Problem } from '../cause.ts';
import { revertOf } from './tunnel-history.ts';
import {
  changeTo,
  crossedBy,
  declaredVpn,
  isDown,
  mixesTunnels,
  plannedModifies,
  statusesOf,
  type VpnChange,
} from './tunnels.ts';

/** A healthy modify drops a tunnel, and the far end needs this long to bring it back. */
const gracePeriod = 5 * minute;
const clockSkew = 15 * second;

export const vpnBothTunnelsDown: Cause = {
  name: 'vpn-both-tunnels-down',
  givesWayTo: ['customer-gateway-in-use'],

  inCalls: ({ vpns }) =>
    vpns.filter(isDown).flatMap((vpn): Problem[] => {
      const changes = callsOf(vpn.calls, 'modify-tunnel', 'modify-vpn').filter(succeeded);
      const dropped = droppedAt(vpn);
      const last = changes.at(-1);
      const nearDrop = changes.findLast(({ time }) => time <= dropped + clockSkew && dropped <= time + hour);
      // A drop long after the last change is the far end's doing.
      const culprit = nearDrop ?? (wasUpInState(vpn) && last && dropped < last.time ? last : undefined);
      if (!culprit || !last) return [];
      const calls = changes.filter((call) => vpn.applyOf(culprit).includes(call));
      return [
        {
          ...down(vpn),
          confidence: nearDrop ? 'certain' : 'likely',
          summary: `Both tunnels are down after a change by ${culprit.caller.name}.`,
          why: `The connection was up until ${whatChanged(calls)} changed. A tunnel stays down when its settings no longer match the far end's.`,
          calls,
          fixes: [fix(`Put back the earlier ${whatChanged(calls)} and apply, or change the far end to match.`)],
          remedy: revertOf(vpn, calls),
          settlesAt: Math.max(dropped, last.time) + waitFor(vpn),
        },
      ];
    }),

  inPlan: ({ vpns }) =>
    vpns.flatMap((vpn): Problem[] => {
      const change = changeTo(vpn);
      if (!change) return [];
      const statuses = vpn.live ? statusesOf(vpn) : change.before.telemetry;
      const both =
        change.action === 'update' && (statuses.length === 0 || statuses.some(({ up }) => up))
          ? dropOfBoth(change, vpn)
          : undefined;
      const seen = { on: vpn, severity: 'high', confidence: vpn.live ? 'certain' : 'likely' } as const;
      const facts = statusFacts(statuses, vpn.live ? 'now' : 'plan');
      if (both) return [{ ...seen, ...both, facts, owners: [change.before] }];
      const [only, ...others] = statuses.filter(({ up }) => up);
      const modify = plannedModifies(change).find(({ before }) => before.outsideAddress === only?.outsideAddress);
      if (!only || others.length > 0 || !modify) return [];
      return [
        {
          ...seen,
          summary: `This plan modifies ${modify.prefix} (${only.outsideAddress}), the only tunnel that is up.`,
          why: 'A modify drops its tunnel for minutes, and there is no other to carry the traffic meanwhile.',
          facts,
          fixes: [fix('Bring the other tunnel up first, or apply at a time when an outage is acceptable.')],
          owners: [change.before],
        },
      ];
    }),

  inAudit: ({ vpns }) =>
    vpns
      .filter((vpn) => isDown(vpn) && wasUpInState(vpn))
      .map((vpn) => ({
        ...down(vpn),
        confidence: 'likely',
        summary: 'Both tunnels are down, and the connection was up when Terraform last read it.',
        why: "Either a change left the tunnels' settings unlike the far end's, or the far end itself is down.",
        fixes: [
          fix(
            'Find the last change and put it back. If there was none, check the far end.',
            run('tfmedic', 'why', vpn.id),
          ),
        ],
        doubts: ['An audit sees no calls, so it cannot tell a change from a fault at the far end.'],
        settlesAt: droppedAt(vpn) + waitFor(vpn),
      })),
};

/** A change to any of these takes the whole connection down. */
const wideAttributes = /^(\w+_gateway_id|(local|remote)_ipv[46]_network_cidr|preshared_key_storage)$/;

function dropOfBoth(change: VpnChange, vpn: Vpn): Pick<Problem, 'summary' | 'why' | 'fixes'> | undefined {
  const wide = change.changed.filter((attribute) => wideAttributes.test(attribute));
  if (wide.length > 0)
    return {
      summary: `This plan changes ${wide.join(' and ')}, which takes both tunnels down.`,
      why: 'It belongs to the whole connection, so EC2 replaces both endpoints. No traffic passes for minutes, or until the far end matches.',
      fixes: [fix('Apply at a time when an outage is acceptable, together with whoever runs the far end.')],
    };
  const breaking = plannedModifies(change).filter(
    ({ setsKey, options }) => setsKey || options.some((name) => name.startsWith('inside_')),
  );
  // Where the tunnels have only changed places, that is the cause.
  if (breaking.length < 2 || crossedBy(change).length > 0 || mixesTunnels(change.before, vpn)) return undefined;
  return {
    summary: `This plan changes the ${breaking.some(({ setsKey }) => setsKey) ? 'pre-shared keys' : 'inside CIDRs'} of both tunnels in one apply.`,
    why: 'The provider modifies the second tunnel without waiting for the first to come back. Each stays down until the far end has its new value.',
    fixes: [fix('Change one tunnel, together with the far end. Once it is up, change the other in a second apply.')],
  };
}

const droppedAt = (vpn: Vpn): number => Math.max(...statusesOf(vpn).map(({ changedAt = 0 }) => changedAt));
const wasUpInState = (vpn: Vpn): boolean => declaredVpn(vpn)?.telemetry.some(({ up }) => up) ?? false;
const waitFor = ({ live }: Vpn): number => (live?.state === 'available' ? gracePeriod : vpnWaits.modify);

function whatChanged(calls: Call[]): string {
  const names = calls.flatMap((call) =>
    call.action === 'modify-tunnel'
      ? [...Object.keys(call.options), ...(call.setsKey ? ['pre-shared keys'] : [])]
      : ['gateway or network CIDRs'],
  );
  return [...new Set(names)].join(', ') || 'tunnel options';
}

function statusFacts(statuses: TunnelStatus[], when: string): Fact[] {
  return statuses.map(({ outsideAddress, up, changedAt }) => ({
    when,
    text: `${outsideAddress} is ${up ? 'up' : 'down'}${changedAt ? `, since ${isoTime(changedAt)}` : ''}`,
  }));
}

function down(vpn: Vpn): Pick<Problem, 'on' | 'severity' | 'facts' | 'owners'> {
  const wasUp = declaredVpn(vpn)?.telemetry.filter(({ up }) => up) ?? [];
  return {
    on: vpn,
    severity: 'critical',
    facts: [
      ...wasUp.map(({ outsideAddress }) => ({ when: 'state', text: `${outsideAddress} was up` })),
      ...statusFacts(statusesOf(vpn), 'now'),
    ],
    owners: declarationsOf(vpn.declared, 'vpn'),
  };
}
