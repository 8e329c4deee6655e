import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { blockedDelete, eni, heldBy, newWeb, replaceWeb, web } from '../support/group-stories.ts';
import {
  alice,
  authorize,
  call,
  change,
  declared,
  findingOf,
  groupId,
  liveGroup,
  revoke,
  rule,
  stateInfo,
} from '../support/story.ts';

const onDb = { resource: 'sg-0db' };
const reference = rule(`ingress tcp 5432 ${groupId}`, { group: onDb.resource });
const liveWith = (...rules) => ({ groups: [liveGroup([]), liveGroup(rules, { id: onDb.resource, name: 'db' })] });
const live = liveWith(reference);
const byHand = authorize([reference], { ...onDb, by: alice });
const blocked = blockedDelete(3600);
const standalone = (more = {}) =>
  declared('rules', 'aws_security_group_rule.db', { ...onDb, entries: [reference], ...more });
const elsewhere = standalone({ state: stateInfo('db.tfstate') });

const db = (rules) =>
  web({ ...onDb, address: 'aws_security_group.db', name: 'db', entries: rules, inline: ['ingress'] });
const toNewGroup = rule('ingress tcp 5432 aws_security_group.web', { group: onDb.resource });
const rewritten = change(db([reference]), db([toNewGroup]), { action: 'update', changed: ['ingress'] });

causeTable('group-still-referenced', {
  raises: {
    'a person made the rule, without waiting for the retries': { calls: [byHand, blocked], live, now: 3610 },
    'another state owns the rule, without waiting': { calls: [blocked], live, state: [web(), elsewhere], now: 3610 },
    'its own rule outlasts the retries': { calls: [blocked], live, state: [web(), standalone()] },
    'only the calls show the rule': { calls: [byHand, blocked] },
    'a plan replaces a group that a live rule names': { changes: [replaceWeb()], live },
    'only another state shows the rule': { changes: [change(web(), undefined)], state: [elsewhere] },
    'a plan rewrites an inline rule only after the delete': { changes: [replaceWeb(), rewritten], live },
  },
  lookAlikes: {
    'an interface holds the group': ['group-held-by-interface', { calls: [blocked], live: heldBy(eni()) }],
  },
  silent: {
    'the apply may yet remove its own rule': { calls: [blocked], live, state: [web(), standalone()], now: 3610 },
    'a retry passed': { calls: [byHand, blocked, call('delete-group', { at: 3620 })] },
    'the rule was removed afterwards': {
      calls: [byHand, blocked, revoke([reference], { ...onDb, by: alice, at: 7200 })],
      live: liveWith(),
    },
    'a plan destroys the rule too': { changes: [change(web(), undefined), change(standalone(), undefined)], live },
    'a plan destroys both groups': { changes: [change(web(), undefined), change(db([reference]), undefined)], live },
    'the new group is made first': {
      changes: [replaceWeb({ createFirst: true, after: newWeb({ name: undefined }) }), rewritten],
      live,
    },
    'the group refers only to itself': {
      changes: [replaceWeb()],
      live: { groups: [liveGroup([rule('ingress tcp 80 self')])] },
    },
  },
});

it('gives a revoke only for a rule that no resource declares', async () => {
  const fixOf = async (state) =>
    (await findingOf('group-still-referenced', { calls: [byHand, blocked], live, state })).fix;
  expect((await fixOf([web()]))[0].code.text).toContain('--group-id sg-0db --security-group-rule-ids sgr-0');
  expect(await fixOf([web(), elsewhere])).toEqual([
    { text: expect.stringContaining('aws_security_group_rule.db (db.tfstate)') },
  ]);
});
