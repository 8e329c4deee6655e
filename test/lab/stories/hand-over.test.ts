import { expect } from 'vitest';
import { appGroup, byHand, createFirst, group, perRule, repairable, rule } from '../support/hcl.ts';
import { succeeded } from '../support/run.ts';
import {
  allStates,
  checked,
  deploy,
  expectConverged,
  expectFailure,
  slowStory,
  story,
  watchTraffic,
} from '../support/story.ts';

const duplicate = /already exists/;

/** Each way to get stuck: the rules before, what happens by hand, the rules to apply, and what must stay open. */
const stuckOn = {
  'revoke-wrong-protocol': {
    before: rule('out', 'egress -1 - 10.20.0.0/16'),
    after: rule('out', 'egress tcp 443 10.20.0.0/16'),
    error: /InvalidPermission.NotFound/,
    wanted: 'egress tcp 443 10.20.0.0/16',
  },
  'create-before-destroy-overlap': {
    before: rule('https', 'ingress tcp 443 10.1.0.0/16 10.2.0.0/16', createFirst),
    after: rule('https', 'ingress tcp 443 10.1.0.0/16 10.3.0.0/16', createFirst),
    wanted: 'ingress tcp 443 10.1.0.0/16',
    added: 'ingress tcp 443 10.3.0.0/16',
  },
  'rule-exists-outside-state': {
    byHand: ['authorize', 'ingress tcp 8000:8080 10.8.0.1/32'],
    after: rule('partner', 'ingress tcp 8000:8080 10.8.0.1/32'),
    wanted: 'ingress tcp 8000:8080 10.8.0.1/32',
  },
  'rule-partly-removed': {
    before: rule('partners', 'ingress tcp 22 192.0.2.0/25 198.51.100.0/24 2001:db8::/48'),
    byHand: ['revoke', 'ingress tcp 22 198.51.100.0/24'],
    wanted: 'ingress tcp 22 192.0.2.0/25 2001:db8::/48',
    added: 'ingress tcp 22 198.51.100.0/24',
  },
};

async function getStuck(lab, toolchain, how) {
  const { before = '', after = before, error = duplicate, wanted, added } = how;
  const stack = await lab.stack(toolchain);
  await stack.apply(group(lab, repairable) + before);
  const id = await stack.id(appGroup);
  await lab.wait('1d');
  if (how.byHand) await byHand(lab, how.byHand[0], id, how.byHand[1]);
  await lab.wait('1d');
  watchTraffic(lab, id, [wanted], added ? [added] : []);
  await expectFailure(stack, group(lab, repairable) + after, error);
  return { stack, id, rules: added ? [wanted, added] : [wanted] };
}

for (const [test, cause, toolchain] of [
  [story, 'revoke-wrong-protocol', 'old'],
  [story, 'create-before-destroy-overlap', 'current with the old provider'],
  [slowStory, 'create-before-destroy-overlap', 'current'],
]) {
  test(`the guard hands over ${cause} by itself (${toolchain})`, async ({ lab }) => {
    const guard = await deploy(lab, 'auto');
    const { stack, rules } = await getStuck(lab, toolchain, stuckOn[cause]);

    await guard.alerts(cause);
    guard.repaired('done');
    await stack.apply();
    await guard.expectAllResolved();

    await expectConverged(lab, stack, ...rules);
  });
}

for (const [test, cause, toolchain, how = stuckOn[cause]] of [
  [story, 'rule-exists-outside-state', 'tofu with the old provider'],
  [
    slowStory,
    'rule-exists-outside-state',
    'tofu',
    { ...stuckOn['rule-exists-outside-state'], after: perRule('partner', 'ingress tcp 8000:8080 10.8.0.1/32') },
  ],
  [story, 'rule-partly-removed', 'old'],
  [slowStory, 'rule-partly-removed', 'current'],
  // Its state does not record create_before_destroy, so the finding is not certain.
  [story, 'create-before-destroy-overlap', 'old'],
]) {
  test(`${cause} is handed over only by approval (${toolchain})`, async ({ lab }) => {
    const guard = await deploy(lab, 'auto');
    const { stack, id, rules } = await getStuck(lab, toolchain, how);
    const stuck = lab.rulesOf(id);

    await guard.alerts(cause);
    guard.repaired('proposed');
    expect(lab.rulesOf(id)).toEqual(stuck);
    await guard.approve();
    await stack.apply();
    await guard.expectAllResolved();

    await expectConverged(lab, stack, ...rules);
  });
}

story.for([
  ['revoke-wrong-protocol', 'tofu with the old provider'],
  ['create-before-destroy-overlap', 'old'],
  ['rule-exists-outside-state', 'old'],
  ['rule-partly-removed', 'current with the old provider'],
])('`tfmedic repair --yes` hands over %s with no guard deployed (%s)', async ([cause, toolchain], { lab }) => {
  const { stack, id, rules } = await getStuck(lab, toolchain, stuckOn[cause]);
  const repair = async (...flags) => lab.tfmedic('repair', await lab.saveEvents(), '--state', allStates, ...flags);
  const stuck = lab.rulesOf(id);
  expect((await repair()).stdout).toContain('aws ec2 authorize-security-group');
  expect(lab.rulesOf(id)).toEqual(stuck);

  succeeded(await repair('--yes', ...(cause === 'rule-partly-removed' ? ['--accept-risk'] : [])));
  await checked(lab, stack, stack.config);
  await stack.apply();
  succeeded(await repair('--yes'));

  await expectConverged(lab, stack, ...rules);
});

story('a hand-over that no apply follows is rolled back', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const { id } = await getStuck(lab, 'current with the old provider', stuckOn['create-before-destroy-overlap']);
  const stuck = lab.rulesOf(id);
  watchTraffic(lab, id, stuck);
  await guard.alerts('create-before-destroy-overlap');
  guard.repaired('done');

  await lab.wait('8d');

  guard.repaired('rolled-back');
  expect(lab.rulesOf(id)).toEqual(stuck);
});

story('`tfmedic undo` puts a handed-over rule back with its description and tags', async ({ lab }) => {
  const guard = await deploy(lab, 'auto');
  const hotfix = 'ingress tcp 443 10.8.0.0/16';
  const stack = await lab.stack('old');
  await stack.apply(group(lab, repairable));
  const id = await stack.id(appGroup);
  const TagSpecifications = [{ ResourceType: 'security-group-rule', Tags: [{ Key: 'ticket', Value: 'OPS-7' }] }];
  await byHand(lab, 'authorize', id, hotfix, { Description: 'hotfix', TagSpecifications });
  await lab.wait('1d');
  watchTraffic(lab, id, [hotfix]);
  await expectFailure(stack, group(lab, repairable) + rule('https', hotfix), duplicate);
  await guard.alerts('rule-exists-outside-state');

  guard.repaired('proposed');
  await guard.approve();
  await lab.wait('1m');
  succeeded(await lab.tfmedic('undo', guard.repaired('done').id, '--yes'));
  await lab.wait('10m');

  guard.repaired('undone');
  expect(lab.liveRules(id)).toMatchObject([{ description: 'hotfix', tagSet: [{ key: 'ticket', value: 'OPS-7' }] }]);
  await stack.apply(group(lab, repairable));
  await expectConverged(lab, stack, hotfix);
});

story.for(['off', 'dry-run', 'approve'])('in mode %s the guard writes nothing', async (mode, { lab }) => {
  const guard = await deploy(lab, mode);
  await getStuck(lab, 'old', stuckOn['revoke-wrong-protocol']);
  const writes = lab.records.length;

  await guard.alerts('revoke-wrong-protocol');
  await lab.wait('10m');

  guard.repaired(...{ off: [], 'dry-run': ['dry-run'], approve: ['proposed'] }[mode]);
  expect(lab.records).toHaveLength(writes);
});
