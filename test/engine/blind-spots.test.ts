import { expect, it } from 'vitest';
import { blindSpots } from '../../src/engine/blind-spots.ts';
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
