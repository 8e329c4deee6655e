import { causeTable } from '../support/cause-table.ts';
import { liveRoutes, route, routeResource, routeTable, viaInternet, viaNat } from '../support/network-stories.ts';

const out = routeResource('out', viaNat);

causeTable('route-missing', {
  raises: {
    'a declared route is not live': { live: liveRoutes([]), state: [out] },
    'its destination has been given another target': { live: liveRoutes([viaInternet]), state: [out] },
  },
  lookAlikes: {
    "the table's inline list has deleted it": [
      'inline-vs-standalone',
      {
        live: liveRoutes([route('172.16.0.0/12 pcx-01')]),
        state: [routeTable([route('172.16.0.0/12 pcx-01')], ['route']), out],
      },
    ],
  },
  silent: {
    'it is live': { live: liveRoutes([viaNat]), state: [out] },
    'the snapshot has no routes': { live: liveRoutes([], { routes: undefined }), state: [out] },
  },
});
