import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { associate, association } from '../support/network-stories.ts';
import { https, live } from '../support/rule-stories.ts';
import { authorize, call, controller, findingOf, revoke, rule } from '../support/story.ts';

const denied = { error: 'UnauthorizedOperation' };
const newGroup = { calls: [call('create-group', { name: 'web' }), revoke([rule('egress -1 0 0.0.0.0/0')], denied)] };

causeTable('permission-denied', {
  raises: {
    'IAM refuses a rule': { calls: [authorize([https], denied)] },
    "a new group's own egress may not be revoked": newGroup,
    'the organisation refuses a change to a VPN': {
      calls: [
        call('delete-vpn', { ...denied, resource: 'vpn-1', message: 'explicit deny in a service control policy' }),
      ],
    },
  },
  lookAlikes: {
    'the error is another': ['unexplained-failure', { calls: [authorize([https], { error: 'Blocked' })] }],
  },
  silent: {
    'another caller is refused': { calls: [authorize([https], { ...denied, by: controller })] },
    'the call has passed since': {
      calls: [authorize([https], denied), authorize([https], { at: 600 })],
      live: live(https),
    },
  },
});

it('names the role, the action, and what is left open', async () => {
  expect((await findingOf('permission-denied', newGroup)).summary).toBe(
    "ci may not call ec2:RevokeSecurityGroupEgress. All egress is left open: the new group keeps AWS's own rule, egress all to 0.0.0.0/0.",
  );
});

it.each([
  ['ec2:AssociateRouteTable', undefined],
  ['ec2:ReplaceRouteTableAssociation', true],
])('names just %s, of the two events that fill a slot', async (action, isReplace) => {
  const calls = [associate(association('rtb-01'), 0, { ...denied, isReplace })];
  expect((await findingOf('permission-denied', { calls })).summary).toBe(`ci may not call ${action}.`);
});
