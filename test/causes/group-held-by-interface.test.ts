import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { blockedDelete, eni, heldBy, instance, web } from '../support/group-stories.ts';
import { call, change, findingOf, liveGroup } from '../support/story.ts';

const calls = [blockedDelete(0), blockedDelete(900)];
const leaked = eni({ id: 'eni-02', status: 'available', description: 'aws-K8S-i-01' });
const lambdas = eni({ id: 'eni-03', type: 'lambda', status: 'available' });

causeTable('group-held-by-interface', {
  raises: {
    'a plan deletes a group that an interface is in': { changes: [change(web(), undefined)], live: heldBy(eni()) },
    'a plan deletes it before it updates its instance': {
      changes: [change(web(), undefined), change(instance(), instance({ groups: [] }), { action: 'update' })],
    },
    'a leaked interface outlasts the retries': { calls, live: heldBy(leaked), now: 910 },
    'Lambda has not let go': { calls, live: heldBy(lambdas) },
    'the interfaces are unknown and no rule refers to the group': { calls, live: { groups: [liveGroup([])] } },
    'only the calls are known': { calls },
  },
  lookAlikes: {
    'the state shows a replacement': [
      'group-replaced-while-in-use',
      { calls, live: heldBy(eni()), state: [web(), instance()] },
    ],
  },
  silent: {
    'a plan deletes the instance too': {
      changes: [change(web(), undefined), change(instance(), undefined)],
      live: heldBy(eni({ instance: 'i-01' })),
    },
    'the provider is still retrying': { calls: calls.slice(0, 1), live: heldBy(lambdas), now: 300 },
    'a retry passed': { calls: [calls[0], call('delete-group', { at: 30 })] },
    'the interface has gone since': { calls, live: heldBy() },
    'the group has gone since': { calls, live: { groups: [], interfaces: [] } },
  },
});

it('offers to delete only the interfaces that are leaked', async () => {
  const { fix } = await findingOf('group-held-by-interface', { calls, live: heldBy(eni(), leaked, lambdas) });
  expect(fix.flatMap(({ code }) => code?.text ?? [])).toEqual([
    'aws ec2 delete-network-interface --network-interface-id eni-02 --region us-east-1',
  ]);
});
