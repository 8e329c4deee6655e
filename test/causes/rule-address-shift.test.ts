import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import {
  codeOf,
  day,
  duplicate,
  group,
  https,
  https2,
  legacy,
  live,
  perRule,
  ssh,
  unchanged,
} from '../support/rule-stories.ts';
import { alice, authorize, call, change, findingOf, revoke } from '../support/story.ts';

const raced = [authorize([https]), duplicate([https]), revoke([https], { at: day })];
const renamed = (to) => [change(legacy('old', [https]), undefined), change(undefined, to)];
const shifted = [change(legacy('a[0]', [ssh]), legacy('a[0]', [https])), change(legacy('a[1]', [https]), undefined)];
const modify = (id, to, more) => call('modify-rules', { edits: [{ ...to, id }], ...more });
const refused = { error: 'InvalidPermission.Duplicate' };
const codeFor = async (story) => codeOf(await findingOf('rule-address-shift', story));

causeTable('rule-address-shift', {
  raises: {
    'the destroy is held back, and the new resource has another type': {
      calls: [authorize([https]), duplicate([https], { address: 'aws_vpc_security_group_ingress_rule.b' })],
      live: live(https),
      state: [legacy('a', [https], { createBeforeDestroy: true })],
    },
    'the destroy follows the failed create': { calls: raced, live: live() },
    'a modify runs into the next index, which then moves on': {
      calls: [modify('sgr-0', https, refused), modify('sgr-1', https2)],
      live: live(ssh, https2),
    },
    'a chain of modifies fails': {
      calls: [modify('sgr-0', https, refused), modify('sgr-1', https2, refused), revoke([https2])],
      live: live(ssh, https),
    },
    'a plan renames a rule': { changes: renamed(legacy('new', [https])) },
    'a plan shifts an index': { changes: shifted },
    'a plan moves a rule inline': {
      changes: [
        change(legacy('old', [https]), undefined),
        change(group([https]), group([https], { inline: ['ingress'] }), unchanged),
      ],
    },
  },
  lookAlikes: {
    'an edit revokes, and in the same second fails on a rule made by hand': [
      ['revoked-not-restored', 'rule-exists-outside-state'],
      {
        calls: [
          authorize([https]),
          authorize([https2], { at: 60, by: alice }),
          revoke([https], { at: day }),
          duplicate([https, https2]),
        ],
        live: live(https2),
        state: [group()],
      },
    ],
    'nothing is revoked': ['rule-declared-twice', { calls: raced.slice(0, 2), live: live(https) }],
  },
  silent: {
    'the destroy came first': {
      calls: [authorize([https]), revoke([https], { at: day }), authorize([https], { at: day })],
      live: live(https),
    },
    'the next apply put it back': { calls: [...raced, authorize([https], { at: day + 60 })], live: live(https) },
    'a resource keeps a peer through its own replacement': {
      changes: [change(legacy('a', [https]), legacy('a', [https, https2]))],
    },
    'the old address is forgotten, and the new one imported': {
      changes: [
        change(legacy('old', [https]), undefined, { action: 'forget' }),
        change(perRule('new', [https]), perRule('new', [https]), unchanged),
      ],
    },
  },
});

it('gives a moved block for a rename', async () => {
  expect(await codeFor({ changes: renamed(legacy('new', [https])) })).toBe(
    'moved {\n  from = aws_security_group_rule.old\n  to   = aws_security_group_rule.new\n}',
  );
});

it('parks what is in the way of a shifted index', async () => {
  expect((await codeFor({ changes: shifted })).split('\n').slice(-2)).toEqual([
    "terraform state mv 'aws_security_group_rule.a[0]' aws_security_group_rule.parked_0",
    "terraform state mv 'aws_security_group_rule.a[1]' 'aws_security_group_rule.a[0]'",
  ]);
});

it('forgets and imports across resource types, which moved cannot cross', async () => {
  const code = await codeFor({ changes: renamed(perRule('new', [https])), live: live(https) });
  expect(code).toMatch(/^removed \{.*destroy = false.*^import \{.*"sgr-0"/ms);
});
