import { isTrue, objectsOf, textOf, textsOf, type Values } from '../../input/values.ts';
import type { DeclaredTunnel } from '../../model/declaration.ts';
import { digestKey, type TunnelOptions, type TunnelStatus, tunnelOptionNames } from '../../model/tunnel.ts';

/** The provider writes 0, false or [] for an option that EC2 leaves out. */
function optionOf(name: string, value: unknown): string | undefined {
  if (name === 'log_options') {
    const [log] = objectsOf(objectsOf(value)[0]?.cloudwatch_log_options);
    return isTrue(log?.log_enabled) ? textOf(log?.log_group_arn) : undefined;
  }
  if (Array.isArray(value)) return textsOf(value).sort().join() || undefined;
  const text = value === true ? 'true' : textOf(value);
  return text === '0' || text === 'false' ? undefined : text;
}

export function tunnelOf(values: Values, prefix: 'tunnel1' | 'tunnel2'): DeclaredTunnel {
  const options = Object.keys(tunnelOptionNames).map((name) => [name, optionOf(name, values[`${prefix}_${name}`])]);
  return {
    outsideAddress: textOf(values[`${prefix}_address`]),
    insideAddress: textOf(values[`${prefix}_vgw_inside_address`]),
    key: digestKey(values[`${prefix}_preshared_key`]),
    options: Object.fromEntries(options.filter(([, value]) => value !== undefined)) as TunnelOptions,
  };
}

export function telemetryOf(values: Values): TunnelStatus[] {
  return objectsOf(values.vgw_telemetry).map((status) => ({
    outsideAddress: textOf(status.outside_ip_address) ?? '',
    up: status.status === 'UP',
    changedAt: Date.parse(textOf(status.last_status_change) ?? '') || undefined,
  }));
}
