import type { Vpn } from '../../evidence/evidence.ts';
import { cidrContains } from '../../model/cidr.ts';
import { type DeclaredTunnel, type DeclaredVpn, declarationsOf } from '../../model/declaration.ts';
import { type Change, changesOf } from '../../model/plan.ts';
import {
  type KeyDigest,
  type TunnelOptionName,
  type TunnelOptions,
  type TunnelSettings,
  type TunnelStatus,
  tunnelOptionNames,
} from '../../model/tunnel.ts';

const encryption = 'AES128,AES128-GCM-16,AES256,AES256-GCM-16';
const integrity = 'SHA1,SHA2-256,SHA2-384,SHA2-512';
const dhGroups = '14,15,16,17,18,19,2,20,21,22,23,24';

/** What the provider sends for an option that the configuration no longer sets. */
export const providerDefaults: TunnelOptions = {
  phase1_lifetime_seconds: '28800',
  phase2_lifetime_seconds: '3600',
  rekey_margin_time_seconds: '540',
  rekey_fuzz_percentage: '100',
  replay_window_size: '1024',
  dpd_timeout_seconds: '30',
  dpd_timeout_action: 'clear',
  startup_action: 'add',
  enable_tunnel_lifecycle_control: 'false',
  ike_versions: 'ikev1,ikev2',
  phase1_encryption_algorithms: encryption,
  phase2_encryption_algorithms: encryption,
  phase1_integrity_algorithms: integrity,
  phase2_integrity_algorithms: integrity,
  phase1_dh_group_numbers: dhGroups,
  phase2_dh_group_numbers: `${dhGroups},5`,
  log_options: 'off',
};

export function isDefaultOption(name: TunnelOptionName, value: string | undefined): boolean {
  return value === undefined || value === providerDefaults[name];
}

export const optionNames = Object.keys(tunnelOptionNames) as TunnelOptionName[];

export function declaredVpn({ declared }: Vpn): DeclaredVpn | undefined {
  return declarationsOf(declared, 'vpn')[0];
}

/** EC2 goes on listing a deleted connection for a while. */
export function isGone({ deleted, live }: Vpn): boolean {
  return deleted || (live?.state.startsWith('delet') ?? false);
}

export function statusesOf({ live }: Vpn): TunnelStatus[] {
  return live?.tunnels.flatMap(({ status }) => status ?? []) ?? [];
}

export function isDown(vpn: Vpn): boolean {
  const statuses = statusesOf(vpn);
  return !isGone(vpn) && statuses.length > 0 && statuses.every(({ up }) => !up);
}

export type VpnChange = Change<DeclaredVpn> & { before: DeclaredVpn };

/** The plan's change to a connection that exists already. */
export function changeTo(vpn: Vpn): VpnChange | undefined {
  return changesOf(vpn.changes, 'vpn').find((change): change is VpnChange => change.before?.resource === vpn.id);
}

export interface PlannedModify {
  /** `tunnel1` or `tunnel2`. */
  prefix: string;
  before: DeclaredTunnel;
  after?: DeclaredTunnel;
  options: TunnelOptionName[];
  setsKey: boolean;
}

/** The ModifyVpnTunnelOptions calls that an update would make. */
export function plannedModifies({ action, before, after, changed }: VpnChange): PlannedModify[] {
  if (action !== 'update') return [];
  return before.tunnels
    .map((tunnel, index) => {
      const prefix = `tunnel${index + 1}`;
      const options = optionNames.filter((name) => changed.includes(`${prefix}_${name}`));
      const setsKey = changed.includes(`${prefix}_preshared_key`);
      return { prefix, before: tunnel, after: after?.tunnels[index], options, setsKey };
    })
    .filter(({ options, setsKey }) => options.length > 0 || setsKey);
}

/** Whether some `tunnelN_inside_cidr` belongs to the tunnel that `tunnelN_address` does not. */
export function mixesTunnels({ tunnels }: DeclaredVpn, { live }: Vpn): boolean {
  return tunnels.some(({ outsideAddress, options: { inside_cidr: cidr } }, index) => {
    if (!cidr || !outsideAddress) return false;
    const otherInside = tunnels[1 - index]?.insideAddress;
    if (otherInside && cidrContains(cidr, otherInside)) return true;
    const holder = live?.tunnels.find(({ options }) => options.inside_cidr === cidr);
    return holder !== undefined && holder.outsideAddress === tunnels[1 - index]?.outsideAddress;
  });
}

export const crossables = ['preshared_key', 'inside_cidr'] as const;
export type Crossable = (typeof crossables)[number];

export function settingOf({ key, options }: TunnelSettings, attribute: Crossable): KeyDigest | string | undefined {
  return attribute === 'preshared_key' ? key : options.inside_cidr;
}

/** The attributes for which the plan gives each tunnel the value that the other has now. */
export function crossedBy({ before, after }: VpnChange): Crossable[] {
  return crossables.filter((attribute) => {
    const [first, second] = before.tunnels.map((tunnel) => settingOf(tunnel, attribute));
    const [newFirst, newSecond] = after?.tunnels.map((tunnel) => settingOf(tunnel, attribute)) ?? [];
    if (!first || !second || first === second || !(newFirst ?? newSecond)) return false;
    return (newFirst ?? second) === second && (newSecond ?? first) === first;
  });
}
