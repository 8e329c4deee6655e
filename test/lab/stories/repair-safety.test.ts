import { expect } from 'vitest';
import { appGroup, byHand, createFirst, group, inline, rule } from '../support/hcl.ts';
import { succeeded } from '../support/run.ts';
import { allStates, expectConverged, expectFailure, reported, story, watchTraffic } from '../support/story.ts';
import { admitsAll } from '../support/traffic.ts';

const old = 'current with the old provider';
const duplicate = /already exists/;
const https = (...nets) => `ingress tcp 443 ${nets.map((net) => `10.${net}.0.0/16`).join(' ')}`;
const tooMany = (...nets) =>
  `${https(...nets)} ${Array.from({ length: 60 }, (_, index) => `10.99.${index}.0/24`).join(' ')}`;
const overQuota = /RulesPerSecurityGroupLimitExceeded/;

async function applied(lab, config, toolchain = old) {
  const stack = await lab.stack(toolchain);
  await stack.apply(config);
  const stateless = async (...flags) => lab.tfmedic('repair', await lab.saveEvents(), ...flags);
  const repair = (...flags) => stateless('--state', allStates, ...flags);
  return { stack, id: await stack.id(appGroup), repair, stateless };
}

const repairIn = ({ stdout }) => /repair (\w+-\d+)/.exec(stdout)[1];

story('two repairs at once, from two machines, leave the port open', async ({ lab }) => {
  const { stack, id } = await applied(lab, group(lab));
  for (let race = 1; race <= 5; race++) {
    await byHand(lab, 'authorize', id, https(race));
    watchTraffic(lab, id, [https(race)]);
    await expectFailure(stack, `${stack.config}${rule(`r${race}`, https(race))}`, duplicate);
    const args = ['repair', await lab.saveEvents(), '--state', allStates, '--yes'];
    const runs = await Promise.all(['a', 'b'].map((machine) => lab.tfmedicOn(`${machine}${race}`, ...args)));
    expect(runs.map(({ status }) => status)).toContain(0);
    await stack.apply();
    succeeded(await lab.tfmedic(...args));
    lab.hooks.afterWrite = () => {};
  }
  await expectConverged(lab, stack, https(1, 2, 3, 4, 5));
});

story.for([old, 'current'])(
  'access that was retired after a failed edit stays closed (%s)',
  async (toolchain, { lab }) => {
    const { stack, id, repair, stateless } = await applied(lab, group(lab) + rule('db', https(1)), toolchain);
    await expectFailure(stack, group(lab) + rule('db', tooMany(1)), overQuota);
    expect((await repair()).stdout).toMatch(/^DRY-RUN(?!.*Risk)/s);
    await stack.apply(group(lab));
    watchTraffic(lab, id, []);

    expect(await stateless('--yes')).toMatchObject({ status: 1, stdout: expect.stringMatching(/Risk: .*retired/) });
    expect(await repair('--yes', '--accept-risk')).toMatchObject({
      status: 0,
      log: expect.stringContaining('nothing to repair'),
    });
    expect(lab.rulesOf(id)).toEqual([]);
  },
);

story('undo is refused once restored inline rules have been applied', async ({ lab }) => {
  const config = (spelt, text) => group(lab, inline(spelt, `description = "${text}"`));
  const { stack, id, repair } = await applied(lab, config(https(1), 'offices'));
  await expectFailure(stack, config(tooMany(1), 'stores'), overQuota);
  const made = succeeded(await repair('--yes'));
  watchTraffic(lab, id, [https(1)]);
  await stack.apply(config(https(1), 'offices'));

  const undone = await lab.tfmedic('undo', repairIn(made), '--yes', '--accept-risk');
  expect(undone).toMatchObject({ status: 1, stdout: expect.stringContaining('Terraform has applied since') });
  await expectConverged(lab, stack, https(1));
});

story('a peer that the failed edit dropped comes back only where that risk is accepted', async ({ lab }) => {
  const { stack, id, repair } = await applied(lab, group(lab) + rule('web', https(1, 2)));
  await expectFailure(stack, group(lab) + rule('web', tooMany(1)), overQuota);
  const admitted = () => [1, 2].filter((net) => admitsAll(lab.rulesOf(id), https(net)));

  expect(await repair('--yes')).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/Risk: It reopens.*10\.2\.0\.0/),
  });
  expect(admitted()).toEqual([1]);
  succeeded(await repair('--yes', '--accept-risk'));
  expect(admitted()).toEqual([1, 2]);

  watchTraffic(lab, id, [https(1)], [https(3)]);
  await stack.apply(group(lab) + rule('web', https(1, 3)));
  succeeded(await repair('--yes'));
  await expectConverged(lab, stack, https(1, 3));
});

story('a leftover that Terraform has imported since is not revoked', async ({ lab }) => {
  const [tcp, udp] = ['tcp', 'udp'].map((protocol) => `ingress ${protocol} 514 10.1.0.0/16`);
  const { stack, id, repair, stateless } = await applied(lab, group(lab) + rule('syslog', tcp), 'current');
  await stack.apply(group(lab) + rule('syslog', udp));
  await lab.wait('30d');
  const adoption = `import {\nto = aws_security_group_rule.tcp\nid = "${id}_ingress_tcp_514_514_10.1.0.0/16"\n}\n`;
  await stack.apply(stack.config + rule('tcp', tcp) + adoption);
  watchTraffic(lab, id, [tcp, udp]);

  const { status, stdout } = await stateless('--yes');
  expect([status, stdout]).toEqual([1, expect.stringMatching(/Risk: It has been open.*Risk: No state/s)]);
  await repair('--yes', '--accept-risk');
  await expectConverged(lab, stack, tcp, udp);
});

story("a rule that may be another stack's is not handed over", async ({ lab }) => {
  const { id } = await applied(lab, group(lab) + rule('theirs', https(1)));
  lab.records.length = 0;
  const ours = await lab.stack(old, 'ours');
  await ours.apply('resource "terraform_data" "ours" {}');
  await expectFailure(ours, rule('ours', https(1)).replace(`${appGroup}.id`, `"${id}"`), duplicate);

  const refused = await lab.tfmedic('repair', await lab.saveEvents(), '--state', ours.state, '--yes', '--accept-risk');
  expect(refused).toMatchObject({ status: 1, stdout: expect.stringMatching(/^REFUSED.*another stack's(?!.*import)/s) });
  expect(lab.rulesOf(id)).toEqual([https(1)]);
});

story.for([
  ['0s', old],
  ['0s', 'old'],
  ['1m', old],
])('a hand-over finishes when its failed apply came %s after a good one (%s)', async ([gap, toolchain], { lab }) => {
  const config = (...nets) => group(lab) + rule('web', https(...nets), createFirst);
  const { stack, id, repair } = await applied(lab, config(1, 2), toolchain);
  await lab.wait(gap);
  watchTraffic(lab, id, [https(1)], [https(3)]);
  await expectFailure(stack, config(1, 3), duplicate);

  const made = succeeded(await repair('--yes'));
  await stack.apply();
  succeeded(await repair('--yes'));
  expect(await lab.tfmedic('undo', repairIn(made), '--yes', '--accept-risk')).toMatchObject({ status: 1 });
  await expectConverged(lab, stack, https(1, 3));
});

story('stand-ins that outlive their repair are reported, and removed from any machine', async ({ lab }) => {
  const ssh = 'ingress tcp 22 10.8.0.0/16';
  const { stack, id, repair } = await applied(lab, group(lab));
  await byHand(lab, 'authorize', id, ssh);
  await expectFailure(stack, group(lab) + rule('ssh', ssh), duplicate);
  succeeded(await repair('--yes'));
  await reported(lab, ['audit']);
  await stack.apply();
  expect(await reported(lab, ['audit'], 'forgotten-stand-in')).toMatchObject([{ severity: 'low' }]);

  await stack.apply(group(lab));
  expect(await reported(lab, ['audit'], 'forgotten-stand-in')).toMatchObject([{ severity: 'high' }]);
  await reported(lab, ['why', id], 'forgotten-stand-in');
  succeeded(await lab.tfmedicOn('another', 'repair', await lab.saveEvents(), '--state', allStates, '--yes'));
  await expectConverged(lab, stack);
  await reported(lab, ['audit']);
});
