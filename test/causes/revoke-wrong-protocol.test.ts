import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { codeOf, day, duplicate, group, legacy, live, perRule, updated } from '../support/rule-stories.ts';
import { alice, authorize, change, findingOf, revoke, rule, terraform } from '../support/story.ts';

const all = rule('egress -1 - 0.0.0.0/0');
const narrowed = rule('egress tcp 443 0.0.0.0/0');
const sent = rule('egress tcp 0 0.0.0.0/0');
const missed = (rules, more) => revoke(rules, { at: day, error: 'InvalidPermission.NotFound', ...more });
const passed = [authorize([all]), missed([sent]), authorize([narrowed], { at: day })];
const old = { by: terraform('ci', { version: '0.12.31', providerBelow: '3.28.0' }) };
const [tcp, udp] = [rule('ingress tcp 53 10.0.0.0/8'), rule('ingress udp 53 10.0.0.0/8')];
const replacing = (before, after, more) => change(legacy('a', [before]), legacy('a', [after]), more);

causeTable('revoke-wrong-protocol', {
  raises: {
    'the apply passes and the old rule stays': {
      calls: passed,
      live: live(all, narrowed),
      state: [legacy('a', [narrowed])],
    },
    'only the events are known': { calls: passed },
    'an old provider is stuck': { calls: [missed([sent], old)], live: live(all), state: [legacy('a', [all])] },
    'a default VPC gives no error': {
      calls: [revoke([udp], { unmatched: [udp] }), authorize([udp])],
      live: live(tcp, udp),
    },
    'the new protocol is all': { calls: [missed([all])], live: live(narrowed) },
    'the new protocol was unknown': {
      calls: [
        missed([rule('ingress 74d93920-ed26-11e3-ac10-0800200c9a66 53 10.0.0.0/8')], {
          error: 'InvalidParameterValue',
        }),
      ],
      live: live(tcp),
    },
    'a Duplicate follows from it': { calls: [missed([sent]), duplicate([all])], live: live(all), state: [group()] },
    "it removes another resource's rule": {
      calls: [revoke([udp]), authorize([rule('ingress udp 5353 10.0.0.0/8')])],
      live: live(tcp, rule('ingress udp 5353 10.0.0.0/8')),
      state: [legacy('other', [udp]), legacy('a', [rule('ingress udp 5353 10.0.0.0/8')])],
    },
    'the protocol is changed back': {
      calls: [
        authorize([udp]),
        revoke([udp], { at: 3600 }),
        authorize([tcp], { at: 3600 }),
        missed([udp]),
        authorize([udp], { at: day }),
      ],
      live: live(tcp, udp),
    },
    'a plan changes the protocol': { changes: [replacing(tcp, udp)] },
  },
  lookAlikes: {
    'the live rule differs in port': [
      'unexplained-failure',
      { calls: [missed([rule('ingress tcp 54 10.0.0.0/8')], old)], live: live(tcp) },
    ],
  },
  silent: {
    'the new rule has been made since, in calls that are not on record': {
      calls: [
        revoke([rule('ingress udp 53 10.1.0.0/16')], {
          error: 'InvalidPermission.NotFound',
          by: terraform('ci', { provider: '3.70.0' }),
        }),
      ],
      live: live(rule('ingress udp 53 10.1.0.0/16')),
      state: [legacy('dns', [rule('ingress udp 53 10.1.0.0/16')])],
    },
    'a new group has no IPv6 egress': {
      calls: [missed([rule('egress -1 0 ::/0')])],
      live: live(rule('egress tcp 443 ::/0')),
    },
    'the rule was already deleted by hand': { calls: [revoke([udp], { by: alice }), missed([udp])], live: live(tcp) },
    "the neighbour is another resource's": { calls: [missed([udp])], live: live(tcp), state: [legacy('dns', [tcp])] },
    'the leftover has been revoked': { calls: passed, live: live(narrowed) },
    'the plan creates first': { changes: [replacing(tcp, udp, { createFirst: true })] },
    'the plan only respells the protocol': { changes: [replacing(tcp, rule('ingress 6 54 10.0.0.0/8'))] },
    'a per-rule resource changes in place': { changes: [change(perRule('a', [tcp]), perRule('a', [udp]), updated)] },
  },
});

it('revokes the leftover by id', async () => {
  const finding = await findingOf('revoke-wrong-protocol', {
    calls: passed,
    live: live(all, narrowed),
    state: [legacy('a', [narrowed])],
  });
  expect(codeOf(finding)).toBe(
    'aws ec2 revoke-security-group-egress --group-id sg-0a1 --security-group-rule-ids sgr-0 --region us-east-1',
  );
  expect(finding).toMatchObject({
    addresses: ['aws_security_group_rule.a'],
    confidence: 'certain',
    remedies: [{ kind: 'close-leftover' }],
  });
});

it('offers no command and no repair when two rules fit', async () => {
  const finding = await findingOf('revoke-wrong-protocol', {
    calls: [missed([rule('ingress -1 - 10.0.0.0/8')])],
    live: live(tcp, udp),
  });
  expect(finding).toMatchObject({ confidence: 'possible', remedies: [] });
  expect(codeOf(finding)).toBe('');
});
