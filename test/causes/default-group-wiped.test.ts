import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { eni, instance, web } from '../support/group-stories.ts';
import { alice, authorize, change, declared, findingOf, groupId, liveGroup, revoke, rule } from '../support/story.ts';

const address = 'aws_default_security_group.main';
const stock = [rule('ingress -1 - self'), rule('egress -1 - 0.0.0.0/0')];
const ssh = rule('ingress tcp 22 10.0.0.0/8');
const live = (rules, interfaces?) => ({ groups: [liveGroup(rules, { name: 'default' })], interfaces });
const adopted = (more = {}) => web({ address, type: 'aws_default_security_group', name: 'default', ...more });
const byId = (rules) => rules.map((rule, index) => revoke([rule], { at: 3600, ruleIds: [`sgr-${index}`] }));
const byHand = authorize([ssh], { by: alice });
const adopts = (...texts) =>
  change(undefined, adopted({ resource: address, entries: texts.map((text) => rule(text, { group: address })) }));

causeTable('default-group-wiped', {
  raises: {
    'a rule that a person added is revoked': { calls: [byHand, ...byId([...stock, ssh])], live: live([]) },
    'the stock rules go while an interface uses the group': { calls: byId(stock), live: live([], [eni()]) },
    'the stock rules were gone already': { calls: [byHand, ...byId([ssh])], live: live([]), state: [adopted()] },
    'an old provider empties a group that had no rule for its members': {
      calls: [byHand, revoke([ssh], { at: 3600 }), revoke([stock[1]], { at: 3600 })],
      live: live([]),
    },
    'CloudTrail gives the rules only by id': { calls: [revoke([], { ruleIds: ['sgr-1'] })], live: live([], [eni()]) },
    'only the calls are known': { calls: [byHand, ...byId([...stock, ssh])] },
    'a plan leaves out a live rule': { changes: [adopts()], live: live([...stock, ssh]) },
    'a plan empties a group that an instance uses': { changes: [adopts()], live: live(stock), state: [instance()] },
  },
  lookAlikes: {
    'an audit finds a standalone rule gone': [
      'rule-missing',
      { live: live([]), state: [adopted(), declared('rules', 'aws_security_group_rule.ssh', { entries: [ssh] })] },
    ],
  },
  silent: {
    'an unused default group is emptied': { calls: byId(stock), live: live([], []), state: [adopted()] },
    'the rules are declared and come back': {
      calls: [byHand, ...byId([...stock, ssh]), authorize([...stock, ssh], { at: 3601 })],
      live: live([...stock, ssh], [eni()]),
    },
    'a later apply removes one inline rule': { calls: [revoke([ssh])], live: live(stock, [eni()]), state: [adopted()] },
    'a later apply removes the egress and keeps the rest': {
      calls: [revoke([stock[1]])],
      live: live([ssh], [eni()]),
      state: [adopted()],
    },
    'another group loses the same rules': {
      calls: byId(stock),
      live: { groups: [liveGroup([])], interfaces: [eni()] },
    },
    'a plan empties an unused default group': { changes: [adopts()], live: live(stock, []) },
    'a plan declares every rule': {
      changes: [adopts('ingress -1 - self', 'egress -1 - 0.0.0.0/0', 'ingress tcp 22 10.0.0.0/8')],
      live: live([...stock, ssh], [eni()]),
    },
  },
});

it('gives the lost rules as blocks to paste', async () => {
  const { resource, fix } = await findingOf('default-group-wiped', {
    changes: [adopts()],
    live: live([stock[0], ssh]),
  });
  expect(resource.id).toBe(groupId);
  expect(fix[0].code.text).toBe(`ingress {
  protocol  = "-1"
  from_port = 0
  to_port   = 0
  self      = true
}

ingress {
  protocol    = "tcp"
  from_port   = 22
  to_port     = 22
  cidr_blocks = ["10.0.0.0/8"]
}`);
});

it('notes an adoption that it cannot check without the account', async () => {
  const { severity, doubts } = await findingOf('default-group-wiped', { changes: [adopts()] });
  expect([severity, doubts.length]).toEqual(['info', 1]);
});
