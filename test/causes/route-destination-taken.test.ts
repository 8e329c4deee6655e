import { causeTable } from '../support/cause-table.ts';
import {
  createRoute,
  liveRoutes,
  otherStack,
  route,
  routeResource,
  routeTable,
  viaInternet,
  viaNat,
} from '../support/network-stories.ts';
import { alice, change, stateInfo } from '../support/story.ts';

const out = routeResource('out', viaNat);
const live = liveRoutes([viaInternet]);
const refused = [
  createRoute(viaInternet, 0, { by: alice }),
  createRoute(viaNat, 3600, { error: 'RouteAlreadyExists' }),
];

causeTable('route-destination-taken', {
  raises: {
    'a plan creates a route whose destination goes elsewhere': { changes: [change(undefined, out)], live },
    'another resource declares the one that is there': {
      changes: [change(undefined, out)],
      live,
      state: [routeResource('public', viaInternet, otherStack)],
    },
    'the provider is too old to change the kind of target': {
      changes: [change(undefined, out)],
      plan: { state: stateInfo('main.tfstate', { flavour: 'terraform', version: '1.9.5', provider: '2.62.0' }) },
      live,
    },
    "it is the VPC's own": { changes: [change(undefined, routeResource('out', route('10.0.0.0/16 nat-01')))], live },
    'EC2 refused it': { calls: refused, live, state: [routeTable()] },
    'EC2 refused it, and the account was not read': { calls: refused.slice(1) },
  },
  silent: {
    'the route has since been replaced': {
      calls: [...refused, createRoute(viaNat, 7200, { isReplace: true })],
      live: liveRoutes([viaNat]),
      state: [out],
    },
    'an inline list changes the target': {
      changes: [
        change(routeTable([viaInternet]), routeTable([viaNat], ['route']), { action: 'update', changed: ['route'] }),
      ],
      live,
    },
  },
});
