import { causeTable } from '../support/cause-table.ts';
import {
  createRoute,
  deleteRoute,
  liveRoutes,
  route,
  routeResource,
  routeTable,
  viaInternet,
  viaNat,
} from '../support/network-stories.ts';
import { change } from '../support/story.ts';

const [old, renamed] = ['old', 'new'].map((name) => routeResource(name, viaNat));
const live = liveRoutes([viaNat]);

causeTable('route-address-shift', {
  raises: {
    'a plan renames it': { changes: [change(old, undefined), change(undefined, renamed)], live },
    'a plan renames it and gives it another target': {
      changes: [change(old, undefined), change(undefined, routeResource('new', viaInternet))],
      live,
    },
    'the create passed, and the destroy then took the route': {
      calls: [createRoute(viaNat), createRoute(viaNat, 3600), deleteRoute(route('0.0.0.0/0'), 3602)],
      live: liveRoutes([]),
      state: [renamed],
    },
  },
  silent: {
    'a plan gives it another target in place': {
      changes: [change(old, routeResource('old', viaInternet), { action: 'update' })],
      live,
    },
    'the destroy came first, within one second': {
      calls: [createRoute(viaNat), createRoute(viaNat, 3600), deleteRoute(route('0.0.0.0/0'), 3600)],
      live,
      state: [renamed],
    },
    'a route was made, and destroyed by the next apply': {
      calls: [createRoute(viaNat), deleteRoute(route('0.0.0.0/0'), 20)],
      live: liveRoutes([]),
      state: [routeTable()],
    },
  },
});
