import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { codeOf, duplicate, https, https2, legacy, live } from '../support/rule-stories.ts';
import { alice, authorize, change, findingOf, revoke } from '../support/story.ts';

const both = [https, https2];
const removal = revoke([https2], { at: 3600, by: alice });
const story = { calls: [authorize(both), removal, duplicate(both)], live: live(https) };

causeTable('rule-partly-removed', {
  raises: {
    'a person removed one peer': story,
    'the removal was not recorded': { calls: [authorize(both), duplicate(both)], live: live(https) },
    'the create was not recorded': { calls: [removal, duplicate(both)], live: live(https) },
    'the refresh dropped the resource': {
      changes: [change(undefined, legacy('a', both))],
      plan: { vanished: [legacy('a', both)] },
      live: live(https),
    },
  },
  lookAlikes: {
    'a person added one peer of a new resource': [
      'rule-exists-outside-state',
      { calls: [authorize([https], { by: alice }), duplicate(both)], live: live(https) },
    ],
  },
  silent: {
    'every peer was removed, so the create passes': {
      changes: [change(undefined, legacy('a', both))],
      plan: { vanished: [legacy('a', both)] },
      live: live(),
    },
  },
});

it('says who removed which peer, and imports only the survivor', async () => {
  const finding = await findingOf('rule-partly-removed', story);
  expect(finding.summary).toContain('alice removed ingress tcp 443 from 10.2.0.0/16');
  expect(codeOf(finding).match(/^(resource|import)/gm)).toEqual(['import']);
});
