import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { day, https, https2, live, ssh } from '../support/rule-stories.ts';
import { authorize, findingOf, revoke, rule } from '../support/story.ts';

const denied = (rules, at = 0) => authorize(rules, { at, error: 'UnauthorizedOperation' });
const failed = [revoke([https]), denied([https, https2])];
const beside = ['permission-denied', 'revoked-not-restored'];

// It is reported beside the cause of the failure, so it is never alone.
causeTable('revoked-not-restored', {
  raises: {},
  lookAlikes: {
    'a per-rule resource for the same peer was destroyed': [
      'permission-denied',
      { calls: [revoke([https], { ruleIds: ['sgr-1'] }), denied([rule('ingress tcp 22 10.1.0.0/16')])], live: live() },
    ],
    'the authorize after a revoke fails': [beside, { calls: failed, live: live() }],
    'the rule was made in the same second': [beside, { calls: [authorize([https]), ...failed], live: live() }],
    'a retry fails again': [beside, { calls: [...failed, denied([https, https2], day)], live: live() }],
    'the port was being changed': [
      beside,
      { calls: [revoke([https]), denied([rule('ingress tcp 8443 10.1.0.0/16')])], live: live() },
    ],
    'the revoke was another change': ['permission-denied', { calls: [revoke([ssh]), denied([https])], live: live() }],
    'someone has put the rule back': ['permission-denied', { calls: failed, live: live(https) }],
    "only a new group's default egress was revoked": [
      'permission-denied',
      { calls: [revoke([rule('egress -1 0 0.0.0.0/0')]), denied([rule('egress tcp 443 0.0.0.0/0')])], live: live() },
    ],
  },
  silent: {
    'an edited request passed a minute later': {
      calls: [...failed, authorize([https2], { at: 60 })],
      live: live(https2),
    },
    'the authorize follows': { calls: [revoke([https]), authorize([https, https2])], live: live(https, https2) },
    'the authorize was only throttled': {
      calls: [revoke([https]), authorize([https], { error: 'RequestLimitExceeded' })],
      live: live(),
    },
    'the next apply passed': { calls: [...failed, authorize([https2], { at: day })], live: live(https2) },
  },
});

it('lists what is missing, as critical', async () => {
  const finding = await findingOf('revoked-not-restored', { calls: failed, live: live(), now: 60 });
  expect(finding).toMatchObject({
    severity: 'critical',
    confidence: 'certain',
    remedies: [{ kind: 'restore', cut: [https] }],
  });
  expect(finding.evidence.at(-1).text).toBe('missing: ingress tcp 443 from 10.1.0.0/16');
});

it.each([
  ['a snapshot', undefined],
  ['the account, hours later', 7200],
])('is not certain from %s, since the resource may have been deleted since', async (_, now) => {
  const finding = await findingOf('revoked-not-restored', { calls: failed, live: live(), now });
  expect(finding).toMatchObject({ confidence: 'likely', doubts: [expect.stringContaining('--terraform-dir')] });
});
