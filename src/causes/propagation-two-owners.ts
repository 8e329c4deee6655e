import type { Table } from '../evidence/evidence.ts';
import { forgetCode } from '../fix/state-edits.ts';
import { byTerraform, callsOf, type PropagationCall, succeeded } from '../model/call.ts';
import { type DeclaredPropagation, type DeclaredTable, declarationsOf, type Owner } from '../model/declaration.ts';
import { indexBy } from '../model/index-by.ts';
import { changesOf } from '../model/plan.ts';
import { minute } from '../model/time.ts';
import type { Cause, Problem } from './cause.ts';
import { ignoreChanges } from './lifecycle.ts';

export const propagationTwoOwners: Cause = {
  name: 'propagation-two-owners',
  watches: ['enable-propagation', 'disable-propagation'],

  inCalls: ({ tables }) =>
    tables.flatMap((table) => {
      const calls = callsOf(table.calls, 'enable-propagation', 'disable-propagation').filter(succeeded);
      const byGateway = indexBy(table.missing ? [] : calls, ({ gateway }) => [gateway]);
      return [...byGateway].flatMap(([gateway, calls]) => undone(table, gateway, calls));
    }),

  inPlan: ({ tables }) => tables.flatMap((table) => [...leftOutByTable(table), ...destroyedUnderAnother(table)]),

  inAudit: ({ tables }) =>
    tables.flatMap((table) => {
      const owner = declarationsOf(table.declared, 'table').find(isDefaultTable);
      return unlistedBy(owner, table).map((propagation): Problem => {
        const on = table.live?.propagatingGateways.includes(propagation.gateway);
        return {
          ...conflict(table, owner, [propagation]),
          severity: on ? 'info' : 'high',
          confidence: on ? 'possible' : 'likely',
          summary: `${owner?.address} ${on ? 'may disable' : 'has disabled'} the routes from ${propagation.gateway}, which ${propagation.address} enables.`,
          doubts: [lifecycleUnknown],
        };
      });
    }),
};

const lifecycleUnknown = 'Neither a plan nor a state shows ignore_changes. If the table has it, it disables nothing.';

const isDefaultTable = ({ type }: DeclaredTable): boolean => type === 'aws_default_route_table';

function unlistedBy(owner: DeclaredTable | undefined, { declared }: Table): DeclaredPropagation[] {
  return declarationsOf(declared, 'propagation').filter(
    ({ gateway }) => owner && !owner.propagatingGateways.includes(gateway),
  );
}

function undone(table: Table, gateway: string, calls: PropagationCall[]): Problem[] {
  const disable = calls.findLast(({ action }) => action === 'disable-propagation');
  if (!disable || !byTerraform(disable)) return [];
  const [owner] = declarationsOf(table.declared, 'table');
  const declared = declarationsOf(table.declared, 'propagation').filter((one) => one.gateway === gateway);
  const last = calls.at(-1) ?? disable;
  const off = last.time === disable.time && !(table.live?.propagatingGateways.includes(gateway) ?? last !== disable);
  const undoings = calls.filter(
    (call, index) => call.action === disable.action && byTerraform(call) && calls[index - 1]?.action !== disable.action,
  );
  const oneWriter = calls.every(({ caller }) => caller.principal === disable.caller.principal);
  // A table that has read the propagation and kept it no longer fights over it.
  const agreed = !off && owner?.propagatingGateways.includes(gateway);
  const toggled = owner !== undefined && declared.length === 0 && oneWriter;
  const stillWanted = off && declared.length > 0;
  if (!stillWanted && (undoings.length < 2 || agreed || toggled)) return [];
  return [
    {
      ...conflict(table, owner, declared),
      severity: off ? 'critical' : 'medium',
      confidence: stillWanted && owner ? 'certain' : 'likely',
      summary: off
        ? `Terraform disabled the propagation from ${gateway}, which another owner enables. Its routes are gone.`
        : `The propagation from ${gateway} is on again, but one apply keeps disabling what another enables.`,
      calls,
      doubts: declared.length > 0 ? [] : ['No state that was given declares the propagation. Its own would name it.'],
      remedy: stillWanted ? { kind: 're-enable', call: disable.id, gateway } : undefined,
      // A destroyed propagation leaves its state a little after the call.
      settlesAt: undoings.length < 2 ? disable.time + minute : undefined,
    },
  ];
}

function leftOutByTable(table: Table): Problem[] {
  const change = changesOf(table.changes, 'table').find(({ after }) => after?.resource === table.id);
  const owner = change?.after ?? declarationsOf(table.declared, 'table')[0];
  if (!owner) return [];
  const enabled = (change?.before ?? table.live)?.propagatingGateways ?? [];
  return unlistedBy(owner, table).flatMap((propagation): Problem[] => {
    const disables = change !== undefined && enabled.includes(propagation.gateway);
    const adds = table.changes.some(({ action, address }) => action !== 'no-op' && address === propagation.address);
    if (!disables && !((owner.inline || isDefaultTable(owner)) && (change || adds))) return [];
    // A table that this plan leaves alone may well have ignore_changes.
    const written = change !== undefined && change.action !== 'no-op';
    return [
      {
        ...conflict(table, owner, [propagation]),
        severity: disables ? 'critical' : written ? 'medium' : 'info',
        confidence: disables ? 'certain' : 'possible',
        summary: `${disables ? 'This plan' : `The next apply of ${owner.address}`} disables the routes from ${propagation.gateway}, which ${propagation.address} enables.`,
        doubts: disables ? [] : [lifecycleUnknown],
      },
    ];
  });
}

/** EC2 keeps one switch for each gateway, however many resources claim it. */
function destroyedUnderAnother(table: Table): Problem[] {
  // Under ignore_changes a table lists what it does not declare, so look for a reference to a gateway.
  const namesGateways = table.changes.some(({ references }) => references.propagating_vgws?.length);
  return changesOf(table.changes, 'propagation').flatMap(({ action, before }): Problem[] => {
    if (action !== 'delete' || !before) return [];
    const other = table.declared.find((one) =>
      one.kind === 'table'
        ? namesGateways && one.propagatingGateways.includes(before.gateway)
        : one.kind === 'propagation' && one.gateway === before.gateway,
    );
    if (!other) return [];
    return [
      {
        on: table,
        severity: 'high',
        confidence: 'likely',
        summary: `Destroying ${before.address} disables the routes from ${before.gateway}, which ${other.address} also declares.`,
        why: 'Two resources can claim one propagation, and destroying either turns it off until the next apply.',
        fix: [
          { text: 'Take it out of the state instead.', code: forgetCode([before.address], before.state.toolchain) },
        ],
        owners: [before, other],
      },
    ];
  });
}

function conflict(
  table: Table,
  owner: DeclaredTable | undefined,
  propagations: Owner[],
): Pick<Problem, 'on' | 'why' | 'facts' | 'fix' | 'owners'> {
  const live = table.live?.propagatingGateways;
  return {
    on: table,
    why:
      owner && isDefaultTable(owner)
        ? 'aws_default_route_table disables every gateway that its propagating_vgws leaves out, even when the argument is omitted. No call fails.'
        : 'A route table that sets propagating_vgws, even to [], disables every gateway that it does not list. No call fails.',
    facts: [
      ...propagations.map(({ address, state }) => ({ when: 'state', text: `${address} in ${state.name} enables it` })),
      ...(live ? [{ when: 'now', text: `${table.id} takes routes from ${live.join(', ') || 'no gateway'}` }] : []),
    ],
    fix: [
      {
        text: `In ${owner?.address ?? 'the route table resource'}, leave propagation to aws_vpn_gateway_route_propagation.`,
        code: ignoreChanges('propagating_vgws'),
      },
      { text: 'Then, if the routes are gone, apply the configuration that holds the propagation.' },
    ],
    owners: [...(owner ? [owner] : []), ...propagations],
  };
}
