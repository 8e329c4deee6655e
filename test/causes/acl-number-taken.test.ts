import { causeTable } from '../support/cause-table.ts';
import {
  aclRule,
  aclRuleResource,
  createAclRule,
  deleteAclRule,
  liveAcl,
  networkAcl,
} from '../support/network-stories.ts';
import { change } from '../support/story.ts';

const [deny, https] = [aclRule('100 deny 22'), aclRule('100 allow 443')];
const adding = (...rules) => rules.map((rule, index) => change(undefined, aclRuleResource(`new_${index}`, rule)));

causeTable('acl-number-taken', {
  raises: {
    'a plan gives a rule the number of a deny': { changes: adding(https), live: liveAcl([deny]) },
    'the two overlap, so their order matters': { changes: adding(aclRule('100 allow 22')), live: liveAcl([deny]) },
    'a deny for the same traffic has the next number': {
      changes: adding(https),
      live: liveAcl([deny, aclRule('101 deny 443')]),
    },
    'EC2 refused it': {
      calls: [createAclRule(deny), createAclRule(https, 3600, { error: 'NetworkAclEntryAlreadyExists' })],
      live: liveAcl([deny]),
      state: [aclRuleResource('ssh', deny)],
    },
  },
  lookAlikes: {
    'the number holds the same rule': ['rule-exists-outside-state', { changes: adding(https), live: liveAcl([https]) }],
    'an inline edit deleted a rule and then met the number': [
      ['acl-number-taken', 'revoked-not-restored'],
      {
        calls: [
          createAclRule(aclRule('110 allow 443')),
          deleteAclRule(aclRule('110'), 3600),
          createAclRule(https, 3601, { error: 'NetworkAclEntryAlreadyExists' }),
        ],
        live: liveAcl([deny]),
        state: [networkAcl([deny, https])],
      },
    ],
  },
  silent: {
    'the number is taken in the other direction': {
      changes: adding(aclRule('100 allow 443', { isEgress: true })),
      live: liveAcl([deny]),
    },
    'the rule replaces itself': {
      changes: [change(aclRuleResource('one', deny), aclRuleResource('one', https))],
      live: liveAcl([deny]),
    },
  },
});
