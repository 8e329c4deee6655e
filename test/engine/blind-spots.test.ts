import { expect, it } from 'vitest';
import { blindSpots } from '../../src/engine/blind-spots.ts';
import { newWeb, web } from '../support/group-stories.ts';
import { group, https, legacy, live, ssh } from '../support/rule-stories.ts';
import { change, declared, liveGroup, rule, verdictOf } from '../support/story.ts';

const adding = (added) => [change(undefined, legacy('a', [added]))];

it.each([
  ['an audit without state', { live: live() }, /Terraform declares/],
  [
    'an audit of rules alone',
    { live: { groups: [liveGroup([], { name: undefined })] }, state: [group()] },
    /group names/,
  ],
  [
    'a connection that the snapshot lacks',
    { live: live(), state: [declared('vpn', 'aws_vpn_connection.a', { resource: 'vpn-1' })] },
    /tunnels/,
  ],
  ['an offline plan on a group that exists', { changes: adding(https) }, /outside Terraform/],
  ['a prefix list of unknown weight', { changes: adding(rule('ingress tcp 443 pl-1')), live: live() }, /quota/],
  [
    'a group that may have a dynamic block',
    { changes: [change(group([ssh]), group([ssh]), { action: 'no-op' }), ...adding(https)], live: live(ssh) },
    /aws_security_group.web/,
  ],
  ['nothing, when all was read', { changes: adding(https), live: live() }, /^$/],
])('names as not checked %s', async (_, story, what) => {
  const { evidence } = await verdictOf(story);
  expect(
    blindSpots([evidence], !story.changes, evidence.plan)
      .map(({ what }) => what)
      .join(),
  ).toMatch(what);
});

const creating = (more = {}) => change(undefined, newWeb({ vpc: undefined, ...more }));
const api = { address: 'aws_security_group.api', resource: 'aws_security_group.api' };
const defaultGroup = { type: 'aws_default_security_group', name: undefined };
const named = (name) => ({ groups: [liveGroup([], { name })] });
const replacing = (createFirst) => change(web(), newWeb({ vpc: undefined }), { createFirst });

async function unchecked(story) {
  const { evidence } = await verdictOf(story);
  return blindSpots([evidence], false, evidence.plan);
}

it.each([
  ['a live group has its name', { changes: [creating()], live: named('WEB') }, 'sg-0a1'],
  [
    'it goes to an adopted default VPC',
    { changes: [creating({ vpc: 'aws_default_vpc.a' })], live: named('web') },
    'sg-0a1',
  ],
  [
    'another new group has its name',
    { changes: [creating(), creating({ ...api, vpc: 'vpc-1' })], live: named('db') },
    api.address,
  ],
  ['it is made before the group that it replaces goes', { changes: [replacing(true)], live: named('web') }, 'sg-0a1'],
  ['it adopts a default group', { changes: [creating(defaultGroup)], live: named('default') }, 'sg-0a1'],
])('names a new group of unknown VPC as not checked when %s', async (_, story, other) => {
  expect(await unchecked(story)).toEqual([
    { what: 'aws_security_group.web', addresses: ['aws_security_group.web'], reason: expect.stringContaining(other) },
  ]);
});

it.each([undefined, 'vpc-1'])('names a new name in the VPC %s as not checked without the account', async (vpc) => {
  expect(await unchecked({ changes: [creating({ vpc })] })).toMatchObject([{ what: expect.stringContaining('names') }]);
});

it.each([
  ['no group has its name', { changes: [creating()], live: named('db') }],
  ['the plan creates its VPC', { changes: [creating({ vpc: 'aws_vpc.main' })], live: named('web') }],
  ['the plan creates its VPC, and the account is not read', { changes: [creating({ vpc: 'aws_vpc.main' })] }],
  [
    'its namesake is in a new VPC',
    { changes: [creating(), creating({ ...api, vpc: 'aws_vpc.main' })], live: named('db') },
  ],
  ['the group that it replaces goes first', { changes: [replacing(false)], live: named('web') }],
  ['its name is generated', { changes: [creating({ name: undefined })] }],
])('has checked a new group when %s', async (_, story) => {
  expect(await unchecked(story)).toEqual([]);
});
