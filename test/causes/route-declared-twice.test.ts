import { causeTable } from '../support/cause-table.ts';
import {
  byOther,
  createRoute,
  deleteRoute,
  liveRoutes,
  older,
  otherStack,
  route,
  routeResource,
  routeTable,
  viaNat,
} from '../support/network-stories.ts';
import { change } from '../support/story.ts';

const [ours, theirs] = [routeResource('out', viaNat), routeResource('out', viaNat, otherStack)];
const twin = routeResource('again', viaNat);
const live = liveRoutes([viaNat]);

causeTable('route-declared-twice', {
  raises: {
    'two states have it': { live, state: [ours, theirs] },
    'a plan creates it twice': { changes: [change(undefined, ours), change(undefined, twin)], live: liveRoutes([]) },
    'an older provider would make a second owner without an error': {
      changes: [change(undefined, routeResource('out', viaNat, older))],
      live,
      state: [theirs],
    },
    'a plan destroys one of the two': {
      changes: [change(routeTable(), routeTable(), { action: 'no-op' }), change(ours, undefined)],
      live,
      state: [theirs],
    },
    'the other owner has been destroyed': {
      calls: [createRoute(viaNat), createRoute(viaNat, 3600, byOther), deleteRoute(route('0.0.0.0/0'), 7200, byOther)],
      live: liveRoutes([]),
      state: [routeTable([viaNat]), ours],
    },
  },
  silent: {
    'its table has only seen it in a refresh': { live, state: [routeTable([viaNat]), ours] },
    'a plan destroys both': { changes: [change(ours, undefined), change(twin, undefined)], live },
  },
});
