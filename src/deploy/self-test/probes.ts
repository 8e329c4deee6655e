import { randomBytes } from 'node:crypto';
import {
  CreateVpnConnectionCommand,
  DeleteCustomerGatewayCommand,
  DeleteVpnConnectionCommand,
  DisableVgwRoutePropagationCommand,
  EC2Client,
  EnableVgwRoutePropagationCommand,
  ModifyVpnConnectionCommand,
  ModifyVpnConnectionOptionsCommand,
  ModifyVpnTunnelOptionsCommand,
} from '@aws-sdk/client-ec2';
import { isMatch } from 'es-toolkit/compat';
import { clientConfig } from '../../aws/settings.ts';
import { type Check, failed, failure, passed, warned } from '../../guard/checks.ts';
import { dummyKey } from '../../guard/names.ts';
import type { Received } from '../../guard/record.ts';
import { minute } from '../../model/time.ts';
import { historyOf, loadCalls, placesOf } from '../../store/history.ts';
import { answerTo, awaited, type Trial } from './trial.ts';

/** A call that EC2 refuses, and the fields that the guard must read from its event. */
interface Probe {
  name: string;
  send(): Promise<{ $metadata: { requestId?: string } }>;
  fields: { resource: string; [field: string]: unknown };
}

/** With 68 random bits, no resource has it. */
const unusedId = (prefix: string): string => `${prefix}-${randomBytes(9).toString('hex').slice(1)}`;

/** One for each event that an EventBridge rule rebuilds, in each form that has a rule of its own, and the propagation's. */
function probesFor(ec2: EC2Client): Probe[] {
  const [vpn = '', cgw = '', vgw = '', table = ''] = ['vpn', 'cgw', 'vgw', 'rtb'].map(unusedId);
  const [outsideAddress, inside] = ['192.0.2.1', '169.254.200.0/30'];
  const connection = { Type: 'ipsec.1', CustomerGatewayId: cgw, VpnGatewayId: vgw };
  const tunnel = { VpnConnectionId: vpn, VpnTunnelOutsideIpAddress: outsideAddress };
  const propagation = { RouteTableId: table, GatewayId: vgw };
  const TunnelOptions = [{ PreSharedKey: dummyKey, TunnelInsideCidr: inside }];
  const options = {
    DPDTimeoutSeconds: 45,
    IKEVersions: [{ Value: 'ikev2' }],
    Phase1DHGroupNumbers: [{ Value: 14 }, { Value: 20 }],
  };
  const probe = (name: string, send: Probe['send'], resource: string, more = {}): Probe => ({
    name,
    send,
    fields: { resource, ...more },
  });
  return [
    probe('CreateVpnConnection', () => ec2.send(new CreateVpnConnectionCommand(connection)), cgw, { gateway: vgw }),
    probe(
      'CreateVpnConnection, with a key',
      () => ec2.send(new CreateVpnConnectionCommand({ ...connection, Options: { TunnelOptions } })),
      cgw,
      { gateway: vgw, tunnels: [{ options: { inside_cidr: inside } }] },
    ),
    probe(
      'ModifyVpnConnection',
      () => ec2.send(new ModifyVpnConnectionCommand({ VpnConnectionId: vpn, VpnGatewayId: vgw })),
      vpn,
    ),
    probe(
      'ModifyVpnConnectionOptions',
      () =>
        ec2.send(new ModifyVpnConnectionOptionsCommand({ VpnConnectionId: vpn, LocalIpv4NetworkCidr: '192.0.2.0/24' })),
      vpn,
    ),
    probe(
      'ModifyVpnTunnelOptions',
      () => ec2.send(new ModifyVpnTunnelOptionsCommand({ ...tunnel, TunnelOptions: options })),
      vpn,
      {
        outsideAddress,
        setsKey: false,
        options: { dpd_timeout_seconds: '45', ike_versions: 'ikev2', phase1_dh_group_numbers: '14,20' },
      },
    ),
    probe(
      'ModifyVpnTunnelOptions, with a key',
      () => ec2.send(new ModifyVpnTunnelOptionsCommand({ ...tunnel, TunnelOptions: { PreSharedKey: dummyKey } })),
      vpn,
      { outsideAddress, setsKey: true },
    ),
    probe('DeleteVpnConnection', () => ec2.send(new DeleteVpnConnectionCommand({ VpnConnectionId: vpn })), vpn),
    probe('DeleteCustomerGateway', () => ec2.send(new DeleteCustomerGatewayCommand({ CustomerGatewayId: cgw })), cgw),
    probe('EnableVgwRoutePropagation', () => ec2.send(new EnableVgwRoutePropagationCommand(propagation)), table, {
      gateway: vgw,
    }),
    probe('DisableVgwRoutePropagation', () => ec2.send(new DisableVgwRoutePropagationCommand(propagation)), table, {
      gateway: vgw,
    }),
  ];
}

function checkOf({ name, fields }: Probe, call: Received): Check {
  if (call.carriedKey || JSON.stringify(call).includes(dummyKey))
    return failed(
      name,
      'Its dummy key reached the guard, and so would a real one. Deploy again, to restore the rules.',
    );
  const lacking = Object.entries(fields).flatMap(([field, value]) => (isMatch(call, { [field]: value }) ? [] : field));
  if (lacking.length > 0) return failed(name, `It arrived without its ${lacking.join(', ')}. Please report that.`);
  return call.wasFetched
    ? warned(name, 'It has another shape than the rule expects, so it is read from the event history, minutes later.')
    : passed(name, 'It arrived with its fields, and with no key');
}

/** Sends the calls whose events have never been seen on AWS, and reports each as it arrives in the table. */
export async function sendProbes(trial: Trial): Promise<void> {
  const { aws, store, clock, signal, report } = trial;
  const waiting = new Map<string | undefined, Probe & { sentAt: number }>();
  for (const probe of probesFor(new EC2Client(clientConfig(aws)))) {
    signal?.throwIfAborted();
    const sentAt = clock.now();
    await answerTo(probe.send()).then(
      ({ requestId }) => waiting.set(requestId, { ...probe, sentAt }),
      (error) => report(failure(probe.name, error)),
    );
  }

  async function haveAllArrived(): Promise<boolean> {
    const histories = new Set([...waiting.values()].map(({ fields }) => historyOf(fields.resource)));
    for (const call of (await Promise.all([...histories].map((history) => loadCalls(store, history)))).flat()) {
      const probe = waiting.get(call.requestId);
      if (!probe) continue;
      waiting.delete(call.requestId);
      report({ ...checkOf(probe, call), took: clock.now() - probe.sentAt });
      for (const at of placesOf(call)) await store.delete(at);
    }
    return waiting.size === 0;
  }

  const fault = 'Its EventBridge rule does not pass it on, or tfmedic-record cannot read it.';
  await awaited(trial, 10 * minute, haveAllArrived, fault).catch((error) => {
    signal?.throwIfAborted();
    for (const { name, sentAt } of waiting.values()) report({ ...failure(name, error), took: clock.now() - sentAt });
  });
}
