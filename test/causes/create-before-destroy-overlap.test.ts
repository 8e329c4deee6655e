import { expect, it } from 'vitest';
import { causeTable } from '../support/cause-table.ts';
import { duplicate, https, https2, legacy, live, unchanged } from '../support/rule-stories.ts';
import { authorize, change, findingOf, rule, stateInfo } from '../support/story.ts';

const calls = [authorize([https]), duplicate([https, https2])];
const owner = legacy('a', [https], { createBeforeDestroy: true });
const replacing = (rules, createFirst = true) => ({
  changes: [change(legacy('a', [https]), legacy('a', rules), { createFirst })],
});

causeTable('create-before-destroy-overlap', {
  raises: {
    'the old resource is create-before-destroy': { calls, live: live(https), state: [owner] },
    'there is no state, and the request is an edited copy': { calls, live: live(https) },
    'the state is too old to record the setting': {
      calls,
      live: live(https),
      state: [legacy('a', [https], { state: stateInfo('old', { version: '0.12.31' }) })],
    },
    'a plan keeps a peer': replacing([https, https2]),
  },
  lookAlikes: {
    'the owner destroys first': ['rule-declared-twice', { calls, live: live(https), state: [legacy('a', [https])] }],
    'the request is identical': [
      'rule-address-shift',
      { calls: [authorize([https]), duplicate([https])], live: live(https), state: [owner] },
    ],
    'new resources each take one of the old peers': [
      'rule-declared-twice',
      { calls: [authorize([https, https2]), duplicate([https]), duplicate([https2])], live: live(https, https2) },
    ],
    'another resource of the plan collides': [
      'rule-declared-twice',
      { changes: [change(owner, owner, unchanged), change(undefined, legacy('b', [https, https2]))] },
    ],
  },
  silent: {
    'the plan destroys first': replacing([https, https2], false),
    'the new CIDR only contains the old': replacing([rule('ingress tcp 443 10.0.0.0/8')]),
  },
});

it('hands over the peers that were to be dropped too', async () => {
  const dropped = rule('ingress tcp 443 10.3.0.0/16');
  const state = [{ ...owner, entries: [https, dropped] }];
  const finding = await findingOf('create-before-destroy-overlap', {
    calls: calls.slice(1),
    live: live(https, dropped),
    state,
  });
  expect(finding.remedies[0].inTheWay.map(({ peer }) => peer)).toEqual(['10.1.0.0/16', '10.3.0.0/16']);
});
