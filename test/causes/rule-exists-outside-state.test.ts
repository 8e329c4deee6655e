import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import {
  codeOf,
  day,
  duplicate,
  group,
  https,
  legacy,
  live,
  perRule,
  ssh,
  unchanged,
} from '../support/rule-stories.ts';
import { alice, authorize, change, findingOf, liveGroup, revoke, rule } from '../support/story.ts';

const byHand = [authorize([https], { by: alice }), duplicate([https])];
const planned = (resource) => ({ changes: [change(undefined, resource)], live: live(https) });

causeTable('rule-exists-outside-state', {
  raises: {
    "Terraform asks for the load balancer controller's rule": {
      calls: [duplicate([https])],
      live: live({ ...https, description: 'elbv2.k8s.aws/targetGroupBinding=shared' }),
    },
    "a cluster's group has a rule that EKS did not make": {
      live: { groups: [liveGroup([ssh, https], { tags: { 'aws:eks:cluster-name': 'prod' } })] },
      state: [legacy('a', [ssh])],
    },
    'a person made the rule': { calls: byHand, live: live(https), state: [group([https])] },
    'there is no state': { calls: byHand, live: live(https) },
    'only the error is known': { calls: [duplicate([https])] },
    'the read is stale': { calls: [duplicate([https])], live: live() },
    'an inline block was deleted': {
      calls: [authorize([https]), duplicate([https])],
      live: live(https),
      state: [group([https])],
    },
    'a plan adds a live rule': planned(perRule('a', [https])),
    'an offline plan shows it on the refreshed group': {
      changes: [change(group([https]), group([https]), unchanged), change(undefined, legacy('a', [https]))],
    },
    'an audit finds it beside standalone rules': { live: live(https, ssh), state: [legacy('a', [ssh])] },
  },
  lookAlikes: {
    'another resource declares it': [
      'rule-declared-twice',
      { calls: [duplicate([https])], live: live(https), state: [legacy('a', [https])] },
    ],
  },
  silent: {
    'the load balancer controller has a rule': {
      live: live(ssh, { ...https, description: 'elbv2.k8s.aws/targetGroupBinding=shared' }),
      state: [legacy('a', [ssh])],
    },
    ...Object.fromEntries(
      ['aws:eks:cluster-name', 'aws:cloudformation:stack-name', 'FMManaged'].map((tag) => [
        `a group tagged ${tag} has its own rule`,
        {
          live: { groups: [liveGroup([ssh, rule('ingress -1 - self')], { tags: { [tag]: 'x' } })] },
          state: [legacy('a', [ssh])],
        },
      ]),
    ),
    'it has been imported since': { calls: byHand, live: live(https), state: [perRule('a', [https])] },
    'it has been removed since': { calls: [...byHand, revoke([https], { at: 2 * day, by: alice })], live: live() },
    'a later apply no longer asks for it': {
      calls: [...byHand, authorize([ssh], { at: 2 * day })],
      live: live(https, ssh),
    },
    'a person ran into it': { calls: [duplicate([https], { by: alice })], live: live(https) },
    'the plan imports it': {
      changes: [change(perRule('a', [https]), perRule('a', [https]), unchanged)],
      live: live(https),
    },
    'the direction has no standalone rules': {
      live: live(rule('egress -1 - 0.0.0.0/0'), ssh),
      state: [legacy('a', [ssh])],
    },
    "it is a repair's stand-in": {
      live: live({ ...https, description: 'tfmedic stand-in 1' }, ssh),
      state: [legacy('a', [ssh])],
    },
  },
});

it('says who made the rule, and never advises deleting it', async () => {
  const finding = await findingOf('rule-exists-outside-state', { calls: byHand, live: live(https), state: [group()] });
  expect(finding.why).toContain('alice added it at 2026-12-01T09:00:00Z');
  expect(codeOf(finding)).toContain('id = "sgr-0"');
  expect(codeOf(finding)).not.toContain('revoke');
});

it.each([
  [perRule('a', [https]), 'to = aws_vpc_security_group_ingress_rule.a\n  id = "sgr-0"'],
  [legacy('a', [https]), 'to = aws_security_group_rule.a\n  id = "sg-0a1_ingress_tcp_443_443_10.1.0.0/16"'],
])('imports with the id that the resource type takes', async (resource, block) => {
  expect(codeOf(await findingOf('rule-exists-outside-state', planned(resource)))).toContain(block);
});
