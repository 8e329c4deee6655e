import { retriesEndAt } from '../../families/index.ts';
import { callsOf } from '../../model/call.ts';
import { declarationsOf } from '../../model/declaration.ts';
import { fix, set } from '../../model/fix.ts';
import type { Cause, Problem } from '../cause.ts';

export const gatewayNotAttached: Cause = {
  name: 'gateway-not-attached',

  inCalls: ({ tables, live }) =>
    tables.flatMap((table) =>
      callsOf(table.failures, 'enable-propagation')
        .filter(({ error }) => error?.code === 'Gateway.NotAttached')
        .map((call): Problem => {
          const { gateway } = call;
          const owners = declarationsOf(table.declared, 'table');
          const vpc = table.live?.vpc ?? owners[0]?.vpc;
          const attached = live.gateways?.find(({ id }) => id === gateway)?.attachedVpcs;
          const attachedSince = vpc !== undefined && attached?.includes(vpc);
          const elsewhere = vpc !== undefined && !attachedSince && attached?.[0];
          return {
            on: table,
            severity: attachedSince ? 'medium' : 'high',
            confidence: 'certain',
            summary: `Terraform could not enable propagation: ${gateway} was not attached to ${vpc ?? "the table's VPC"}.`,
            why: elsewhere
              ? `The gateway is attached to ${elsewhere}, and can send routes only to that VPC's tables.`
              : 'The provider retries for about two minutes. A propagation that refers only to the gateway does not wait for its attachment.',
            calls: [call],
            facts: attached && [{ when: 'now', text: `${gateway} is attached to ${attached.join(', ') || 'no VPC'}` }],
            fixes: [
              elsewhere
                ? fix(`Use the gateway of ${vpc}, or a route table of ${elsewhere}.`)
                : fix(
                    `${attachedSince ? 'It is attached now, so the next apply passes' : 'Attach the gateway'}. To keep the order, take the id from the attachment.`,
                    set(call.address, 'vpn_gateway_id', {
                      expression: 'aws_vpn_gateway_attachment.this.vpn_gateway_id',
                    }),
                    { blank: 'For `this`, put the name of the attachment.' },
                  ),
            ],
            owners,
            settlesAt: retriesEndAt(call, table.applyOf(call)),
            cleared: table.missing || table.live?.propagatingGateways.includes(gateway),
          };
        }),
    ),
};
