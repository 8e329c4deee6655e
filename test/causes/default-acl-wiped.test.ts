import { causeTable } from '../support/cause-table.ts';
import { aclRule, createAclRule, deleteAclRule, liveAcl, networkAcl } from '../support/network-stories.ts';
import { change } from '../support/story.ts';

const adopter = (entries = []) => networkAcl(entries, ['ingress', 'egress'], 'aws_default_network_acl.main');
const allowAll = { ...aclRule('100 allow 0', { protocol: '-1', network: '0.0.0.0/0' }), origin: 'stock' };
const byHand = aclRule('90 deny 22');
const live = (entries, more = {}) => liveAcl(entries, { isDefault: true, ...more });
const adopting = [change(undefined, adopter())];

causeTable('default-acl-wiped', {
  raises: {
    'a plan adopts it with no rules, and subnets use it': { changes: adopting, live: live([allowAll]) },
    "it leaves out a person's deny": {
      changes: [change(undefined, adopter([allowAll]))],
      live: live([byHand, allowAll]),
    },
    'an apply has emptied it': { calls: [deleteAclRule(aclRule('100'))], live: live([]), state: [adopter()] },
  },
  silent: {
    'no subnet uses it': { changes: adopting, live: live([allowAll], { subnets: [] }) },
    'an apply has put narrower rules in place of the stock one': {
      calls: [deleteAclRule(aclRule('100')), createAclRule(aclRule('110 allow 443'), 1)],
      live: live([aclRule('110 allow 443')]),
      state: [adopter([aclRule('110 allow 443')])],
    },
  },
});
