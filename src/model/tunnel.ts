import { createHmac, randomBytes } from 'node:crypto';
import { minute } from './time.ts';

/** Stands for a pre-shared key. Equal keys give one symbol, and JSON leaves a symbol out, so none is stored or shown. */
export type KeyDigest = symbol;

const secret = randomBytes(32);
const digests = new Map<string, KeyDigest>();
const mask = /REDACTED|HIDDEN_DUE_TO_SECURITY_REASONS|sensitiveDataRemoved/;

/** Undefined for a key that is absent or masked. */
export function digestKey(key: unknown): KeyDigest | undefined {
  if (typeof key !== 'string' || key === '' || mask.test(key)) return undefined;
  const hash = createHmac('sha256', secret).update(key).digest('base64');
  if (!digests.has(hash)) digests.set(hash, Symbol('key'));
  return digests.get(hash);
}

/** Each option by its Terraform name after `tunnelN_`, with its name in a ModifyVpnTunnelOptions request. */
export const tunnelOptionNames = {
  inside_cidr: 'TunnelInsideCidr',
  inside_ipv6_cidr: 'TunnelInsideIpv6Cidr',
  phase1_lifetime_seconds: 'Phase1LifetimeSeconds',
  phase2_lifetime_seconds: 'Phase2LifetimeSeconds',
  rekey_margin_time_seconds: 'RekeyMarginTimeSeconds',
  rekey_fuzz_percentage: 'RekeyFuzzPercentage',
  replay_window_size: 'ReplayWindowSize',
  dpd_timeout_seconds: 'DPDTimeoutSeconds',
  dpd_timeout_action: 'DPDTimeoutAction',
  startup_action: 'StartupAction',
  enable_tunnel_lifecycle_control: 'EnableTunnelLifecycleControl',
  ike_versions: 'IKEVersions',
  phase1_encryption_algorithms: 'Phase1EncryptionAlgorithms',
  phase2_encryption_algorithms: 'Phase2EncryptionAlgorithms',
  phase1_integrity_algorithms: 'Phase1IntegrityAlgorithms',
  phase2_integrity_algorithms: 'Phase2IntegrityAlgorithms',
  phase1_dh_group_numbers: 'Phase1DHGroupNumbers',
  phase2_dh_group_numbers: 'Phase2DHGroupNumbers',
  log_options: 'LogOptions',
} as const;

export type TunnelOptionName = keyof typeof tunnelOptionNames;

/**
 * Values as text; a list is sorted and joined with commas. An option that is unset is absent.
 * `log_options` is the log group's ARN, or `off`.
 */
export type TunnelOptions = Partial<Record<TunnelOptionName, string>>;

export interface TunnelSettings {
  options: TunnelOptions;
  key?: KeyDigest;
}

export interface TunnelStatus {
  outsideAddress: string;
  up: boolean;
  changedAt?: number;
}

/** A tunnel is known by its outside address, never by its position. */
export interface Tunnel extends TunnelSettings {
  outsideAddress: string;
  status?: TunnelStatus;
}

/** How long the provider waits for a connection to be `available`, after a create or a modify. */
const providerWait = 30 * minute;

export const vpnWaits = {
  /** A repair, for a modify to end. */
  repair: providerWait,
  /** Between two calls of one apply. */
  betweenCalls: providerWait + 5 * minute,
  /** Before a connection that is still being modified counts as down. */
  modify: providerWait + 10 * minute,
  /** With create_before_destroy, from the create to the delete of the old connection. */
  replacement: providerWait + 15 * minute,
};
