import { mapKeys } from 'es-toolkit';
import { objectsOf } from '../../input/values.ts';
import { isResourceId, type SlotCall } from '../../model/call.ts';
import type { LiveTable } from '../../model/live.ts';
import type { Route } from '../../model/network.ts';
import { minute } from '../../model/time.ts';
import { has } from '../../model/toolchain.ts';
import type { ActionReader, Actions, Topic } from '../family.ts';
import { rules } from '../rule/index.ts';
import { bySlots, describing, type SlotFamily, slotKeys } from '../slots.ts';
import { fixes, rewriteOf, routeBody, targetArgument } from './fixes.ts';
import {
  declaredRoute,
  describeRoute,
  destinationArguments,
  inlineName,
  requestedRoute,
  targetArguments,
  toRoute,
} from './route.ts';

const described = ({ entry }: SlotCall): string => describeRoute(entry as Route);

const read: ActionReader<SlotCall>['read'] = ({ eventName, resource, request }) => ({
  entry: requestedRoute(request, resource),
  isReplace: eventName === 'ReplaceRoute' || undefined,
});

const actions: Actions<'remove-route' | 'add-route'> = {
  'remove-route': {
    events: ['DeleteRoute'],
    phrase: /deleting Route in|Error deleting route\b(?! table)/i,
    read,
    describe: (call) => `${call.isReplace ? 'replace' : 'delete'} ${described(call)}`,
    keys: slotKeys,
    isNormal: ({ code, message }) =>
      /^InvalidRoute(TableID)?\.NotFound$/.test(code) || message.includes('cannot remove local route'),
    retries: { codes: /^InvalidParameterException$/, for: 4.75 * minute },
  },
  'add-route': {
    events: ['CreateRoute', 'ReplaceRoute'],
    phrase: /(creating|updating) Route in|Error creating route\b(?! table)|Route in Route Table .* already exists/i,
    read,
    describe: (call) => `${call.isReplace ? 'change to' : 'create'} ${described(call)}`,
    keys: slotKeys,
    retries: {
      codes: /^(InvalidParameterException|Invalid(TransitGateway|RouteTable)ID\.NotFound)$/,
      for: 4.75 * minute,
    },
  },
};

const table = (idAttribute: string): Topic['types'][string] => ({
  kind: 'table',
  idAttribute,
  read: (values, id) => ({ entries: objectsOf(values.route).flatMap((block) => declaredRoute(block, id)), inline: [] }),
});

export const routes: SlotFamily<Route, LiveTable> & { actions: typeof actions } = {
  ...bySlots<Route>('RouteAlreadyExists'),
  kind: 'table',
  namedBy: { fields: ['routeTableId'], id: /\brtb-[0-9a-f]+\b/ },
  actions,
  types: {
    aws_route_table: table('id'),
    aws_default_route_table: table('default_route_table_id'),
    aws_route: {
      kind: 'route',
      idAttribute: 'route_table_id',
      attributes: [...destinationArguments, ...targetArguments],
      read: (values, id) => ({ entries: declaredRoute(values, id) }),
    },
  },
  liveIn: ({ tables }) => (tables?.every((one) => one.routes) ? tables : undefined),
  reads: ({ id }) => ({ tables: [id].filter(isResourceId) }),

  names: {
    ...rules.names,
    'outside-state': 'route-exists-outside-state',
    'declared-twice': 'route-declared-twice',
    missing: 'route-missing',
    'address-shift': 'route-address-shift',
    taken: 'route-destination-taken',
    wiped: 'default-table-wiped',
  },
  declaredBy: { claim: 'route', holder: 'table' },
  isOwn: (entry) => 'destination' in entry,
  writes: { add: 'add-route', remove: 'remove-route' },
  entriesIn: (live) => live.routes ?? [],
  slots: {
    replacesInPlace: true,
    looksFirst: true,
    parentWith: (id, entries, live) => ({
      id,
      main: false,
      tags: {},
      propagatingGateways: [],
      ...live,
      routes: entries,
    }),
    namedIn(text) {
      const [, destination] = /(?:with destination \(|identified by )([^)\s]+)/.exec(text) ?? [];
      return destination ? toRoute(/\brtb-[0-9a-f]+/.exec(text)?.[0] ?? '', destination) : undefined;
    },
    clash: ({ destination, value: now }, { value: next }) =>
      `traffic for ${destination} goes to ${now === 'local' ? "the VPC's own addresses" : now}${next ? `, and would go to ${next}` : ''}`,
    valueArgument: targetArgument,
    refusalOf: ([was], [wanted], toolchain) =>
      was && wanted && targetArgument(was) !== targetArgument(wanted) && has(toolchain, 'keepsOldRouteTarget')
        ? '"more than 1 target specified", which 3.34 mends'
        : undefined,
    blockOf: (route, of) => mapKeys(routeBody(route, of), (_, name) => inlineName(name)),
    adoption: {
      type: 'aws_default_route_table',
      isDefault: ({ main }) => main,
      // Every subnet without an association uses it, and no read of tables shows those.
      isUsed: () => true,
      importId: ({ vpc }) => vpc,
    },
  },
  quota: {
    code: 'RouteLimitExceeded',
    usageOf: (entries) =>
      ['ipv4', 'ipv6'].map((family) => ({
        argument: 'route',
        what: `routes for ${family}`,
        count: entries.filter(({ destination }) => destination.includes(':') === (family === 'ipv6')).length,
      })),
    words: {
      why: 'The quota holds for each address family, and a prefix list counts as its maximum size.',
      fix: 'Merge adjacent destinations, or have the quota "Routes per route table" raised.',
    },
  },
  isEditOf: (removed, wanted) => removed.slot === wanted.slot || removed.value === wanted.value,
  rewriteOf,
  isWide: ({ destination }) => destination.endsWith('/0'),
  inlineArguments: ['route'],
  // An inline list neither shows nor removes what is AWS's own.
  argumentOf: ({ origin }) => (origin === 'fixed' ? '' : 'route'),
  describe: describing(describeRoute),
  words: {
    entry: 'route',
    parent: 'route table',
    add: 'create',
    remove: 'delete',
    sameness: 'A table has one route for each destination, and a delete takes whatever is there.',
    inline: () => 'An inline route block, or route = [], claims every route and deletes what it does not list.',
  },
  rehomed: ({ parent, destination, value, written }, idOf) =>
    toRoute(idOf(parent), written?.destination ?? destination, value && idOf(value), written?.argument),
  fixes,
};
