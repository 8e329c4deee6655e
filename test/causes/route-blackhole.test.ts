import { causeTable } from '../support/cause-table.ts';
import { liveRoutes, routeResource, routeTable, viaNat } from '../support/network-stories.ts';

const live = liveRoutes([{ ...viaNat, isBlackhole: true }]);

causeTable('route-blackhole', {
  raises: {
    "a standalone route's target is gone": { live, state: [routeResource('out', viaNat)] },
    "a table's state lists it": { live, state: [routeTable([viaNat])] },
  },
  silent: {
    'the target is alive': { live: liveRoutes([viaNat]), state: [routeResource('out', viaNat)] },
    'no state has the table': { live, state: [] },
  },
});
