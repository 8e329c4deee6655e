import { causeTable } from '../support/cause-table.ts';
import { defaultTable, gateway, liveTable, propagation, propagationOf, table } from '../support/route-stories.ts';

causeTable('propagation-missing', {
  raises: {
    'the table has no gateway': { live: liveTable(), state: [propagation] },
    'the table has only another gateway': { live: liveTable('vgw-02'), state: [table(['vgw-02']), propagation] },
  },
  lookAlikes: {
    'a default table leaves out another gateway, which is still live': [
      'propagation-missing',
      {
        live: liveTable('vgw-02'),
        state: [
          defaultTable([gateway]),
          propagation,
          { ...propagationOf('vgw-02'), address: 'aws_vpn_gateway_route_propagation.other' },
        ],
      },
    ],
    'a default table leaves it out': [
      'propagation-two-owners',
      { live: liveTable(), state: [defaultTable(), propagation] },
    ],
  },
  silent: {
    'it is live': { live: liveTable(gateway), state: [table(), propagation] },
    'it is live on a default table': { live: liveTable(gateway), state: [defaultTable(), propagation] },
    'the tables were not read': { live: {}, state: [propagation] },
  },
});
