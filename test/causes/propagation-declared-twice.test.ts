import { causeTable } from '../support/cause-table.ts';
import { disable, enable, gateway, inline, liveTable, propagation, table } from '../support/route-stories.ts';
import { change } from '../support/story.ts';

const twin = { ...propagation, address: 'aws_vpn_gateway_route_propagation.again' };
const disabled = { calls: [enable(0), enable(0), disable(3600)], live: liveTable() };
const listing = table([gateway], { inline });

causeTable('propagation-declared-twice', {
  raises: {
    'a state has two resources for one gateway': { live: liveTable(gateway), state: [propagation, twin] },
    'a plan destroys one of the two': { changes: [change(twin, undefined)], state: [propagation] },
    'an apply has destroyed one of the two': { ...disabled, state: [table([gateway]), propagation] },
  },
  lookAlikes: {
    'a plan destroys one that the table lists too': [
      'propagation-two-owners',
      {
        changes: [
          change(listing, listing, { action: 'no-op', references: { propagating_vgws: ['aws_vpn_gateway.main'] } }),
          change(propagation, undefined),
        ],
      },
    ],
    'the table was saved without it': ['propagation-two-owners', { ...disabled, state: [table(), propagation] }],
  },
  silent: {
    'a plan destroys both': { changes: [change(twin, undefined), change(propagation, undefined)] },
    'it has one owner': { live: liveTable(gateway), state: [table([gateway]), propagation] },
  },
});
