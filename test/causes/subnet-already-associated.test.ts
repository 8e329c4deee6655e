import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { associate, association, associationResource, liveSubnet } from '../support/network-stories.ts';
import { change, findingOf } from '../support/story.ts';

const [held, wanted] = [association('rtb-01', 'rtbassoc-01'), association('rtb-02')];
const live = liveSubnet(held);
const [first, second] = [associationResource('public', held), associationResource('private', wanted)];
const refused = [associate(held), associate(wanted, 3600, { error: 'Resource.AlreadyAssociated' })];

causeTable('subnet-already-associated', {
  raises: {
    'a plan associates a subnet that has another table': { changes: [change(undefined, second)], live },
    'a plan has two resources for one subnet': {
      changes: [change(first, first, { action: 'no-op' }), change(undefined, second)],
      live,
    },
    'a plan renames the association': {
      changes: [change(first, undefined), change(undefined, associationResource('renamed', association('rtb-01')))],
      live,
    },
    'EC2 refused it': { calls: refused, live, state: [first] },
  },
  silent: {
    'the subnet uses the main table': { changes: [change(undefined, second)], live: { subnets: [] } },
    'the one association changes its table': {
      changes: [change(first, associationResource('public', wanted), { action: 'update' })],
      live,
    },
    'a later call has replaced it': {
      calls: [
        ...refused,
        associate({ ...association('rtb-02', 'rtbassoc-02'), parent: 'rtbassoc-01' }, 7200, { isReplace: true }),
      ],
      live: liveSubnet(association('rtb-02', 'rtbassoc-02')),
    },
  },
});

it('calls the very one that is live "an association"', async () => {
  const calls = [associate(held, 0, { error: 'Resource.AlreadyAssociated' })];
  const { why } = await findingOf('subnet-already-associated', { calls, live });
  expect(why).toContain('Terraform never adopts an association that exists.');
});

it('does not take a resource of an unknown type for one with inline associations', async () => {
  const address = 'awscc_ec2_subnet_route_table_association.a';
  const calls = [associate(held, 0, { error: 'Resource.AlreadyAssociated', address })];
  const finding = await findingOf('subnet-already-associated', { calls, live });
  expect(finding.addresses).toEqual([address]);
  expect(finding.fix.map(({ text }) => text).join(' ')).not.toContain('inline');
});
