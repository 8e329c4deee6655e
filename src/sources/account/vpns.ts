import type { TunnelOption, VgwTelemetry, VpnConnection } from '@aws-sdk/client-ec2';
import { objectsOf, textsOf } from '../../input/values.ts';
import type { LiveVpn } from '../../model/live.ts';
import {
  digestKey,
  type Tunnel,
  type TunnelOptions,
  type TunnelStatus,
  tunnelOptionNames,
} from '../../model/tunnel.ts';
import { toTags } from './descriptions.ts';

/** A response spells `IKEVersions` and `DPD…` in another case than a request does. */
const optionsByName = new Map(Object.entries(tunnelOptionNames).map(([option, name]) => [name.toLowerCase(), option]));

function optionText(value: TunnelOption[keyof TunnelOption]): string {
  if (Array.isArray(value))
    return textsOf(objectsOf(value).map(({ Value }) => Value))
      .sort()
      .join();
  if (typeof value !== 'object') return String(value ?? '');
  const log = value?.CloudWatchLogOptions;
  return log?.LogEnabled ? (log.LogGroupArn ?? '') : 'off';
}

function toOptions(tunnel: TunnelOption): TunnelOptions {
  const options = Object.entries(tunnel).flatMap(([name, value]) => {
    const option = optionsByName.get(name.toLowerCase());
    const text = option && optionText(value);
    return text ? [[option, text]] : [];
  });
  return Object.fromEntries(options);
}

function toStatus({ OutsideIpAddress, Status, LastStatusChange }: VgwTelemetry): TunnelStatus {
  const changedAt = new Date(LastStatusChange ?? Number.NaN).getTime() || undefined;
  return { outsideAddress: OutsideIpAddress ?? '', up: Status === 'UP', changedAt };
}

/** Neither list has a documented order, so they are joined on the outside address, which a pending tunnel may lack. */
function toTunnels({ Options, VgwTelemetry }: VpnConnection): Tunnel[] {
  const statuses = (VgwTelemetry ?? []).filter((status) => status.OutsideIpAddress).map(toStatus);
  const described = Options?.TunnelOptions ?? [];
  const addresses = new Set([
    ...described.flatMap((tunnel) => tunnel.OutsideIpAddress || []),
    ...statuses.map((status) => status.outsideAddress),
  ]);
  return [...addresses].map((outsideAddress) => {
    const tunnel = described.find(({ OutsideIpAddress }) => OutsideIpAddress === outsideAddress) ?? {};
    const status = statuses.find((status) => status.outsideAddress === outsideAddress);
    return { outsideAddress, options: toOptions(tunnel), key: digestKey(tunnel.PreSharedKey), status };
  });
}

export function toVpn(vpn: VpnConnection): LiveVpn {
  return {
    id: vpn.VpnConnectionId ?? '',
    state: vpn.State ?? '',
    customerGateway: vpn.CustomerGatewayId ?? undefined,
    gateway: (vpn.VpnGatewayId || vpn.TransitGatewayId) ?? undefined,
    tags: toTags(vpn.Tags),
    tunnels: toTunnels(vpn),
  };
}
