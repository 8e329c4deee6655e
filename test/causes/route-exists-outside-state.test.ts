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
import { alice, change } from '../support/story.ts';

const out = routeResource('out', viaInternet);
const planned = { changes: [change(undefined, out)], state: [routeTable()] };

causeTable('route-exists-outside-state', {
  raises: {
    'a plan creates a route that is live': { ...planned, live: liveRoutes([viaInternet]) },
    'EC2 refused one that a person had made': {
      calls: [
        createRoute(viaInternet, 0, { by: alice }),
        createRoute(viaInternet, 3600, { error: 'RouteAlreadyExists' }),
      ],
      live: liveRoutes([viaInternet]),
      state: [routeTable()],
    },
  },
  lookAlikes: {
    'the live one has another target': ['route-destination-taken', { ...planned, live: liveRoutes([viaNat]) }],
    'another state has it': [
      'route-declared-twice',
      { ...planned, live: liveRoutes([viaInternet]), state: [routeResource('theirs', viaInternet, otherStack)] },
    ],
  },
  silent: {
    'the destination is free': { ...planned, live: liveRoutes([]) },
    "only AWS's own routes are undeclared": {
      live: liveRoutes([viaInternet, route('pl-63a5400a vpce-01')]),
      state: [routeTable(), out],
    },
  },
});
