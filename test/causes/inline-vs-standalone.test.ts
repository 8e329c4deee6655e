import { causeTable } from '../support/cause-table.ts';
import { day, group, https, https2, legacy, live, perRule, ssh, unchanged, updated } from '../support/rule-stories.ts';
import { authorize, change, controller, declared, revoke, start, stateInfo, terraform } from '../support/story.ts';

const turns = (adder, remover) =>
  [0, 2].flatMap((at) => [
    authorize([https], { at: at * day, by: adder }),
    revoke([https], { at: (at + 1) * day, by: remover }),
  ]);
const oneStack = turns(terraform(), terraform());
const state = [group([ssh]), legacy('a', [https])];
const inline = (rules) => group(rules, { inline: ['ingress'] });
const kept = change(legacy('a', [https]), legacy('a', [https]), unchanged);
const exclusive = (ruleIds) => declared('exclusive', 'aws_vpc_security_group_rules_exclusive.web', { ruleIds });
const stale = [legacy('a', [https], { state: { ...stateInfo(), writtenAt: start } })];

causeTable('inline-vs-standalone', {
  raises: {
    'a standalone rule is destroyed while an inline block lists it': {
      calls: [authorize([https, ssh]), revoke([https], { at: day })],
      live: live(ssh),
      state: [group([https, ssh])],
    },
    'one stack adds and revokes in turn': { calls: oneStack, live: live(ssh) },
    'two stacks do': { calls: turns(terraform('app'), terraform('network')), live: live(ssh) },
    'a declared rule is revoked once': { calls: oneStack.slice(0, 2), live: live(ssh), state },
    'a plan revokes it': { changes: [change(group([ssh, https]), inline([ssh]), updated), kept] },
    "an empty list revokes another stack's rule": {
      changes: [change(group([https]), inline([]), updated)],
      state: [legacy('a', [https])],
    },
    'a first apply has both styles': {
      changes: [change(undefined, inline([ssh])), change(undefined, legacy('a', [https]))],
    },
    'an exclusive list lacks it': { live: live(https), state: [exclusive([]), perRule('a', [https])] },
  },
  lookAlikes: {
    'a controller adds the rule': ['other-writer-conflict', { calls: turns(controller, terraform()), live: live() }],
  },
  silent: {
    "a standalone rule is destroyed beside another stack's": {
      calls: [authorize([https]), authorize([ssh], { at: 600 }), revoke([https], { at: day })],
      live: live(ssh),
      state: [group([https, ssh])],
    },
    'a rule is added and later removed': { calls: oneStack.slice(0, 2), live: live(ssh) },
    'every apply replaces the rule, slowly': {
      calls: [0, day].flatMap((at) => [revoke([https], { at }), authorize([https], { at: at + 20 })]),
      live: live(https),
    },
    'a rule is opened and closed twice on purpose': { calls: oneStack, live: live(ssh), state: [group([ssh])] },
    'the state has not been saved yet': { calls: oneStack.slice(0, 2), live: live(), state: stale, now: day + 60 },
    'an apply has left the rule alone since': {
      calls: [...oneStack, authorize([https], { at: 4 * day }), authorize([ssh], { at: 5 * day })],
      live: live(https, ssh),
      state,
    },
    'the styles have a direction each': { changes: [change(undefined, group([], { inline: ['egress'] })), kept] },
    'the group ignores its rules': {
      changes: [
        change(inline([ssh, https]), inline([ssh, https]), unchanged),
        kept,
        change(undefined, legacy('b', [https2])),
      ],
    },
    'the group only remembers the rule': { live: live(https), state: [group([https]), legacy('a', [https])] },
    'the exclusive list has it': { live: live(https), state: [exclusive(['sgr-0']), perRule('a', [https])] },
  },
});
