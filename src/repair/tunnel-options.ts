import { providerDefaults } from '../causes/vpn/tunnels.ts';
import type { LiveVpn } from '../model/live.ts';
import { type TunnelOptionName, type TunnelOptions, tunnelOptionNames } from '../model/tunnel.ts';

/** EC2 leaves out an option that is at its default, and going back to one takes the default spelt out. */
export function withDefaults(options: TunnelOptions): TunnelOptions {
  // The one default in which the provider differs from AWS.
  return { ...providerDefaults, rekey_margin_time_seconds: '270', ...options };
}

function requestValue(name: TunnelOptionName, text: string): unknown {
  if (name === 'log_options')
    return { CloudWatchLogOptions: text === 'off' ? { LogEnabled: false } : { LogEnabled: true, LogGroupArn: text } };
  if (name === 'enable_tunnel_lifecycle_control') return text === 'true';
  const typed = (value: string): string | number => (/^\d+$/.test(value) ? Number(value) : value);
  return /(versions|algorithms|numbers)$/.test(name)
    ? text.split(',').map((value) => ({ Value: typed(value) }))
    : typed(text);
}

/** As ModifyVpnTunnelOptions takes them. */
export function toRequestOptions(options: TunnelOptions): object {
  const entries = Object.entries(options) as [TunnelOptionName, string][];
  return Object.fromEntries(entries.map(([name, text]) => [tunnelOptionNames[name], requestValue(name, text)]));
}

/** Why a tunnel must not be modified now: a modify takes it down for minutes. */
export function tunnelObstacle({ id, state, tunnels }: LiveVpn, outsideAddress: string): string | undefined {
  if (state !== 'available') return `${id} is ${state}, and takes one change at a time.`;
  const mayBeUp = tunnels.some((tunnel) => tunnel.outsideAddress === outsideAddress && tunnel.status?.up !== false);
  const otherIsUp = tunnels.some((tunnel) => tunnel.outsideAddress !== outsideAddress && tunnel.status?.up);
  return mayBeUp && !otherIsUp ? `${outsideAddress} is the only tunnel that is up.` : undefined;
}
