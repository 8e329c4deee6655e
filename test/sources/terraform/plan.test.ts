import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { check } from '../../../src/engine/verdicts.ts';
import { readPlan } from '../../support/plan.ts';
import { statesOf } from '../../support/story.ts';
import { fileWith, samples } from './files.ts';

// Real Terraform made both from test/fixtures/plans/configuration; 0.12 without current.tf.
const plans = {
  old: await readPlan('test/fixtures/plans/old.json'),
  current: await readPlan('test/fixtures/plans/current.json'),
};
const afterOf = (plan, address) => plan.changes.find((change) => change.address === address)?.after;
const recorded = (name) => `test/fixtures/cases/${name}/plan.json`;

async function edited(name, edit) {
  const document = JSON.parse(readFileSync(recorded(name), 'utf8'));
  edit(document);
  return readPlan(fileWith(document));
}

describe.each(Object.entries(plans))('a plan of %s Terraform', (_, plan) => {
  it.each([
    ['aws_security_group_rule.by_count[1]', 'aws_security_group.counted[1]', 'module.app.aws_security_group.db'],
    [
      'aws_security_group_rule.by_key["b.\\"c\\""]',
      'aws_security_group.keyed["b.\\"c\\""]',
      'aws_security_group.counted[1]',
    ],
    [
      'module.app.module.inner.aws_security_group_rule.in',
      'module.app.aws_security_group.db',
      'aws_security_group.web',
    ],
    ['aws_security_group_rule.no_source', 'aws_security_group.web', ''],
  ])('resolves the group and peer of %s', (address, group, peer) => {
    expect(afterOf(plan, address).entries).toMatchObject([{ group, peer }]);
  });

  it("resolves gateways, workloads' groups, and a VPC's default table", () => {
    expect(afterOf(plan, 'aws_route_table.private')).toMatchObject({
      inline: ['propagating_vgws'],
      entries: [{ gateway: 'aws_vpn_gateway.main' }],
    });
    expect(afterOf(plan, 'aws_vpn_gateway_route_propagation.main').resource).toBe('aws_default_route_table.main');
    expect(afterOf(plan, 'aws_network_interface.web').groups).toHaveLength(2);
  });

  it.each(['by_local', 'by_map["a"]', 'either', 'unknown_cidr'])(
    'lists %s as not checked, and does not guess',
    (name) => {
      const address = `aws_security_group_rule.${name}`;
      expect(afterOf(plan, address).entries.at(-1).key).toContain('(unknown ');
      expect(plan.notChecked.map(({ address }) => address)).toContain(address);
    },
  );
});

it('follows for_each on a module', () => {
  expect(afterOf(plans.current, 'aws_vpc_security_group_ingress_rule.tier["y"]').entries).toMatchObject([
    { group: 'module.tier["y"].aws_security_group.this', peer: 'module.tier["x"].aws_security_group.this' },
  ]);
});

it('judges the blocks of a new group with a placeholder for a peer that is not known', () => {
  expect(afterOf(plans.current, 'aws_security_group.inline')).toMatchObject({
    inline: ['ingress', 'egress'],
    entries: [{ peer: 'aws_security_group.web' }, { peer: expect.stringContaining('(unknown ') }],
  });
  expect(plans.current.notChecked.map(({ address }) => address)).toContain('aws_security_group.inline');
});

it("finds a data source that a module's depends_on defers", () => {
  expect(plans.current.deferredReads).toMatchObject([
    { address: 'module.later.data.aws_vpc.shared', dependsOn: ['aws_vpn_gateway.main'] },
  ]);
});

it('infers what forces a replacement in a 0.12 plan, and dates its provider', async () => {
  const plan = await readPlan(recorded('vpn-tunnels-swapped'));
  expect(plan.changes.find(({ kind }) => kind === 'vpn').forcedBy).toEqual([
    'tunnel1_preshared_key',
    'tunnel2_preshared_key',
  ]);
  expect(plan.state.toolchain.providerBelow).toBe('3.22.0');
  expect(JSON.stringify(plan)).not.toContain('canary');
});

it('sees ignore_changes in a group that keeps more than it lists', async () => {
  const plan = await edited('inline-and-standalone', ({ resource_changes }) => {
    const { change } = resource_changes.find(({ type }) => type === 'aws_security_group');
    Object.assign(change, { actions: ['no-op'], after: change.before });
  });
  expect(afterOf(plan, 'aws_security_group.db').inline).toEqual([]);
});

it.each([
  ['a binary plan', 'PK\u0003\u0004', /binary plan file.*terraform show -json/],
  ['log lines', '{"@level":"info"}\n{"@level":"info"}\n', /log lines of terraform plan -json/],
  ['a state', { version: 4, resources: [] }, /holds a state, not a plan/],
  ['nothing', '\n', /is empty/],
  ['a failed plan', { planned_values: {}, errored: true }, /plan that failed/],
])('names the cause when given %s', async (_, content, message) => {
  await expect(readPlan(fileWith(content))).rejects.toThrow(message);
});

it.skipIf(!existsSync(samples)).each(['plan-0.12-sg-and-rules', 'plan-1.9-module-for-each-inline-sg'])(
  'checks the public %s without an alarm',
  async (name) => {
    const plan = await readPlan(`${samples}/${name}.json`);
    const { findings } = await check(plan, { states: async () => statesOf() });
    expect(plan.changes.length).toBeGreaterThan(2);
    expect([...plan.notChecked, ...findings.filter(({ severity }) => severity !== 'info')]).toEqual([]);
  },
);
