import { expect, it, vi } from 'vitest';
import { diagnose, splitByScope } from '../../src/engine/verdicts.ts';
import { day, duplicate, group, https, https2, live, ssh } from '../support/rule-stories.ts';
import { alice, authorize, call, groupId, revoke, rule, start, statesOf } from '../support/story.ts';

async function run(calls, { account = live(https), states = statesOf(), earlier = [] } = {}) {
  const read = vi.fn(async () => account);
  const history = vi.fn(async () => earlier);
  const verdict = await diagnose(
    calls,
    { account: { settled: false, read }, states: async () => states, history },
    start + 9 * day * 1000,
  );
  return { ...verdict, read, history };
}

it('asks EC2 nothing about a healthy apply and its normal errors', async () => {
  const { read, findings } = await run([
    call('create-group', { name: 'web' }),
    revoke([rule('egress -1 0 0.0.0.0/0')]),
    revoke([rule('egress -1 0 ::/0')], { error: 'InvalidPermission.NotFound' }),
    authorize([https], { error: 'RequestLimitExceeded' }),
    authorize([https]),
    revoke([https], { at: day }),
    authorize([https, https2], { at: day }),
  ]);
  expect(findings).toEqual([]);
  expect(read).not.toHaveBeenCalled();
});

it('reads the account once, however many calls failed', async () => {
  const { read, findings } = await run([duplicate([https]), duplicate([https]), duplicate([ssh])], {
    account: live(https, ssh),
  });
  expect(read).toHaveBeenCalledOnce();
  expect(findings).toMatchObject([{ resource: { id: groupId }, rules: [{}, {}], events: [{}, {}, {}] }]);
});

it('looks up who made a rule only when the calls do not show it', async () => {
  const made = authorize([https], { by: alice });
  const lookedUp = await run([duplicate([https])], { earlier: [made] });
  expect(lookedUp.findings[0].why).toContain('alice');
  expect((await run([made, duplicate([https])])).history).not.toHaveBeenCalled();
});

it('lowers confidence, and names the state, when one is unreadable', async () => {
  const calls = [authorize([https, https], { error: 'InvalidParameterValue', address: 'aws_security_group_rule.a' })];
  const unreadable = [{ name: 's3://states/network', reason: 'access denied' }];
  expect((await run(calls, { states: statesOf([group()]) })).findings[0].confidence).toBe('certain');
  const [finding] = (await run(calls, { states: statesOf([group()], { unreadable }) })).findings;
  expect(finding).toMatchObject({ confidence: 'likely', doubts: [expect.stringContaining('s3://states/network')] });
});

it('still reports a failure on a group that the account does not show', async () => {
  const { findings } = await run([duplicate([https])], { account: { groups: [] } });
  expect(findings[0].doubts.join()).toContain('was not found');
});

it('judges replayed calls by their own times', async () => {
  const failed = authorize([https], { error: 'InternalError' });
  const offline = (calls) => diagnose(calls, { states: async () => statesOf() }, Date.now());
  expect(await offline([failed])).toMatchObject({ findings: [], pending: [{}] });
  expect(await offline([failed, authorize([ssh], { at: 600, by: alice })])).toMatchObject({
    findings: [{}],
    pending: [],
  });
});

it('keeps accounts and regions apart', () => {
  const calls = [{}, {}, { region: 'eu-west-1' }, { account: '111122223333' }].map((scope) =>
    authorize([https], scope),
  );
  expect(splitByScope(calls).map(({ calls }) => calls.length)).toEqual([2, 1, 1]);
});
