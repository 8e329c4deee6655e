import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { newWeb, replaceWeb, web } from '../support/group-stories.ts';
import { alice, call, change, findingOf, liveGroup, stateInfo } from '../support/story.ts';

const create = (more = {}) => call('create-group', { name: 'web', vpc: 'vpc-1', description: 'new', ...more });
const refused = create({ resource: 'web', error: 'InvalidGroup.Duplicate', at: 3600 });
const byHand = create({ by: alice });
const live = { groups: [liveGroup([], { name: 'WEB' })] };
const creates = change(undefined, newWeb());
const api = (more = {}) => newWeb({ address: 'aws_security_group.api', resource: 'aws_security_group.api', ...more });

const outsideState = { changes: [creates], live };
const createsFirst = {
  calls: [create(), refused],
  live,
  state: [web({ createBeforeDestroy: true, description: 'old' })],
};
const declaredTwice = { calls: [create(), refused], live, state: [web()] };
const renamed = { changes: [change(web(), undefined), change(undefined, api({ description: 'new' }))], live };

causeTable('group-name-taken', {
  raises: {
    'a person made the group': { calls: [byHand, refused], live },
    'only the failure is known': { calls: [refused] },
    'another resource has the name': declaredTwice,
    'a replacement was made first': createsFirst,
    'a plan uses a live name in another letter case': outsideState,
    'a plan uses a name twice': { changes: [creates, change(undefined, api())] },
    'only another state knows the name': {
      changes: [change(undefined, api())],
      state: [web({ state: stateInfo('other') })],
    },
    'a plan creates first under a fixed name': { changes: [replaceWeb({ createFirst: true })] },
    'a plan renames the resource and edits it': renamed,
  },
  lookAlikes: {
    'the create fails for another reason': [
      'unexplained-failure',
      { calls: [create({ resource: 'web', error: 'SecurityGroupLimitExceeded' })] },
    ],
  },
  silent: {
    'the group was imported since': { calls: [byHand, refused], live, state: [web()] },
    'no group has the name now': { calls: [refused], live: { groups: [liveGroup([], { name: 'other' })] } },
    'a later apply used a prefix': {
      calls: [refused, create({ resource: 'sg-0b2', name: 'web-2026', at: 7200 })],
      live,
    },
    'the name is in another VPC': { changes: [change(undefined, newWeb({ vpc: 'vpc-2' }))], live },
    'the old group goes first': { changes: [replaceWeb()], live },
    'the name is generated': { changes: [change(web(), newWeb({ name: undefined }), { createFirst: true })], live },
    'a plan imports the group': { changes: [change(web(), web(), { action: 'no-op' })], live },
  },
});

it.each([
  ['an import for a group outside state', outsideState, 'import {\n  to = aws_security_group.web\n  id = "sg-0a1"\n}'],
  ['a prefix for a replacement', createsFirst, 'name_prefix = "web-"'],
  ['a move for a rename', renamed, 'from = aws_security_group.web'],
])('offers %s', async (_, story, code) => {
  expect((await findingOf('group-name-taken', story)).fix[0].code.text).toContain(code);
});

it('says who made the group, or which resource holds it', async () => {
  expect((await findingOf('group-name-taken', { calls: [byHand, refused], live })).why).toContain('alice');
  expect((await findingOf('group-name-taken', declaredTwice)).addresses).toEqual(['aws_security_group.web']);
});

it.each([
  ['the same apply', 3599],
  ['an earlier apply', 0],
])('offers no import, without state, for a group that %s made', async (_, at) => {
  const { fix } = await findingOf('group-name-taken', { calls: [create({ at }), refused], live });
  expect(fix.filter(({ code }) => code)).toEqual([]);
});
