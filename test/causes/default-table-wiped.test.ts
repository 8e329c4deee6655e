import { causeTable } from '../support/cause-table.ts';
import { createRoute, deleteRoute, liveRoutes, route, routeTable, viaInternet } from '../support/network-stories.ts';
import { alice, change } from '../support/story.ts';

const adopter = (entries = [], inline = []) => routeTable(entries, inline, 'aws_default_route_table.main');
const main = (routes) => liveRoutes(routes, { main: true });
const adopting = [change(undefined, adopter())];

causeTable('default-table-wiped', {
  raises: {
    'a plan adopts a table that has a route': { changes: adopting, live: main([viaInternet]) },
    'it lists the route, which is then gone for a moment': {
      changes: [change(undefined, adopter([viaInternet], ['route']))],
      live: main([viaInternet]),
    },
    "an apply has deleted a person's route": {
      calls: [createRoute(viaInternet, 0, { by: alice }), deleteRoute(route('0.0.0.0/0'), 3600)],
      live: main([]),
      state: [adopter()],
    },
  },
  silent: {
    'the table has only its local route': { changes: adopting, live: main([]) },
    'the plan imports it': {
      changes: [change(adopter([viaInternet]), adopter([viaInternet]), { action: 'no-op' })],
      live: main([viaInternet]),
    },
    'the stack has deleted a route of its own': {
      calls: [createRoute(viaInternet), deleteRoute(route('0.0.0.0/0'), 3600)],
      live: main([]),
      state: [adopter()],
    },
  },
});
