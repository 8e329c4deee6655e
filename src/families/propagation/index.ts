import { text } from '../../input/fields.ts';
import { textOf, textsOf, type Values } from '../../input/values.ts';
import { type Call, callsOf, isResourceId, type PropagationCall, succeeded } from '../../model/call.ts';
import { type Propagation, sameEntries } from '../../model/entry.ts';
import { fix, ignoreChanges } from '../../model/fix.ts';
import type { LiveTable } from '../../model/live.ts';
import { minute } from '../../model/time.ts';
import type { ActionReader, Actions, Family, Topic } from '../family.ts';

const argument = 'propagating_vgws';

export const toPropagation = (table: string, gateway: string): Propagation => ({ key: `${table} ${gateway}`, gateway });

const requestOf = (call: Call): Propagation[] =>
  callsOf([call], 'enable-propagation', 'disable-propagation').map(({ resource, gateway }) =>
    toPropagation(resource, gateway),
  );

function switching(verb: 'Enable' | 'Disable'): ActionReader<PropagationCall> {
  return {
    events: [`${verb}VgwRoutePropagation`],
    read: ({ request }) => ({ gateway: text(request, 'gatewayId') ?? '' }),
    describe: ({ gateway }) => `${verb.toLowerCase()} propagation from ${gateway}`,
    keys: ({ gateway }) => [gateway],
    neverAfter: ['enable-propagation', 'disable-propagation'],
  };
}

const actions: Actions<PropagationCall['action']> = {
  'disable-propagation': { ...switching('Disable'), isNormal: ({ code }) => code === 'InvalidRouteTableID.NotFound' },
  'enable-propagation': { ...switching('Enable'), retries: { codes: /^Gateway\.NotAttached$/, for: 1.75 * minute } },
};

function routeTable(idAttribute: string, inline: string[]): Topic['types'][string] {
  const read = (values: Values, table: string) => ({
    vpc: textOf(values.vpc_id),
    entries: textsOf(values[argument]).map((gateway) => toPropagation(table, gateway)),
    inline,
  });
  return { kind: 'table', idAttribute, read };
}

export const propagations: Family<Propagation, PropagationCall, LiveTable> & { actions: typeof actions } = {
  kind: 'table',
  namedBy: { fields: ['routeTableId'], id: /\brtb-[0-9a-f]+\b/ },
  actions,
  types: {
    aws_route_table: routeTable('id', []),
    aws_default_route_table: routeTable('default_route_table_id', [argument]),
    aws_vpn_gateway_route_propagation: {
      kind: 'propagation',
      idAttribute: 'route_table_id',
      read(values, table) {
        const gateway = textOf(values.vpn_gateway_id);
        return gateway ? { entries: [toPropagation(table, gateway)] } : undefined;
      },
    },
  },
  liveIn: ({ tables }) => tables,
  reads: ({ id, failures }) => ({
    tables: [id].filter(isResourceId),
    gateways: callsOf(failures, 'enable-propagation').map(({ gateway }) => gateway),
  }),

  names: {
    'declared-twice': 'propagation-declared-twice',
    'inline-vs-standalone': 'propagation-two-owners',
    missing: 'propagation-missing',
    'address-shift': 'propagation-two-owners',
    'other-writer': 'propagation-two-owners',
  },
  declaredBy: { claim: 'propagation', holder: 'table' },
  isOwn: (entry) => 'gateway' in entry,
  writes: { add: 'enable-propagation', remove: 'disable-propagation' },
  onDuplicate: 'succeeds',
  entriesIn: ({ id, propagatingGateways }) => propagatingGateways.map((gateway) => toPropagation(id, gateway)),
  requestOf,
  effectOf: (call) => (succeeded(call) ? requestOf(call) : []),
  inlineArguments: [argument],
  argumentOf: () => argument,
  traits: { whenMissing: 'high', isOftenIgnored: true, removesExactly: true },
  describe: (entries) => `the propagation from ${entries.map(({ gateway }) => gateway).join(', ')}`,
  words: {
    entry: 'propagation',
    parent: 'route table',
    add: 'enable',
    remove: 'disable',
    sameness: 'EC2 keeps one switch for each gateway, however many resources claim it.',
    inline: (_, holder) =>
      holder?.type === 'aws_default_route_table'
        ? `${holder.type} disables every gateway that its ${argument} leaves out, even when the argument is omitted.`
        : `A route table that sets ${argument}, even to [], disables every gateway that it does not list.`,
  },
  rehomed: ({ key, gateway }, idOf) => toPropagation(idOf(key.slice(0, -gateway.length - 1)), idOf(gateway)),
  fixes: {
    actionOf: (_, had, wants) => (sameEntries(had, wants) ? 'no-op' : 'replace'),
    isSpared: (wanted, removed) => wanted.key !== removed.key,
    // Its create takes over the one that is live, so nothing has to be imported, or made live first.
    importing: () => [],
    open: () => [],
    close: () => [],
    typesFor: () => ['aws_vpn_gateway_route_propagation'],
    declare: () => [],
    oneStyle: (_, holder) =>
      fix(
        `In ${holder?.address ?? 'the route table resource'}, leave propagation to aws_vpn_gateway_route_propagation.`,
        ignoreChanges(holder?.address, argument),
        'Then, if the routes are gone, apply the configuration that holds the propagation.',
      ),
  },
  remedyFor: (_, { id }, [cut]) => cut && { kind: 're-enable', call: id, gateway: cut.gateway },
};
