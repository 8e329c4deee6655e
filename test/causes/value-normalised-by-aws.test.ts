import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { day, group, https, legacy, live, perRule } from '../support/rule-stories.ts';
import { authorize, change, findingOf, revoke, rule } from '../support/story.ts';

const everyPort = rule('ingress all 443 10.1.0.0/16');
const stored = rule('ingress -1 - 10.1.0.0/16');
const hostBits = rule('ingress tcp 443 10.1.2.3/16');
const planned = (resource) => ({ changes: [change(undefined, resource)] });

const ownId = rule('ingress tcp 7946 sg-0a1');
const turn = (at) => [revoke([ownId], { at }), authorize([ownId], { at })];
const planInline = (peer) => [change(group(), group([peer], { inline: ['ingress'] }), { action: 'update' })];

causeTable('value-normalised-by-aws', {
  raises: {
    "each apply revokes and adds the group's own id": { calls: [...turn(0), ...turn(3600)], live: live(ownId) },
    "a planned block has the group's own id": { changes: planInline(ownId) },
    'a plan gives ports with all protocols': planned(legacy('a', [everyPort])),
    'a state does': { live: live(stored), state: [legacy('a', [everyPort])] },
    'only the state shows the ports of a call': {
      calls: [authorize([stored])],
      live: live(stored),
      state: [legacy('a', [everyPort])],
    },
    'a call has host bits': { calls: [authorize([hostBits])], live: live(https) },
    'a per-rule resource has ports 0 to 0 with all protocols': planned(
      perRule('a', [rule('ingress -1 0 10.1.0.0/16')]),
    ),
  },
  lookAlikes: {
    'the rule is really gone': [
      'rule-missing',
      { live: live(), state: [legacy('a', [rule('ingress 6 443 10.1.0.0/16')])] },
    ],
  },
  silent: {
    'a rule for the group itself is replaced once': { calls: turn(0), live: live(ownId) },
    'a planned block has self': { changes: planInline(rule('ingress tcp 7946 self')) },
    'the ports are the usual 0 to 0': planned(legacy('a', [rule('ingress -1 0 10.1.0.0/16')])),
    'the ports mean every port anyway': planned(legacy('a', [rule('ingress -1 0:65535 10.1.0.0/16')])),
    'IPv6 is only spelled out': planned(legacy('a', [rule('ingress tcp 443 2001:0DB8:0::/48')])),
    'the rule has been asked for properly since': {
      calls: [authorize([hostBits]), revoke([https], { at: day }), authorize([https], { at: day })],
      live: live(https),
    },
  },
});

it('notes a harmless spelling as info', async () => {
  const finding = await findingOf('value-normalised-by-aws', planned(legacy('a', [rule('ingress 6 443 10.1.0.0/16')])));
  expect(finding).toMatchObject({
    severity: 'info',
    fix: expect.arrayContaining([expect.objectContaining({ text: 'Write "tcp".' })]),
  });
});
