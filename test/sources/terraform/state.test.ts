import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseState } from '../../../src/sources/terraform/state.ts';
import { alertsOf, liveGroup } from '../../support/story.ts';
import { samples } from './files.ts';

const parse = (document) => parseState(Buffer.from(JSON.stringify(document)), 'main.tfstate');
const summary = (document) =>
  parse(document).declarations.map(({ address, entries }) => [address, ...entries.map(({ key }) => key)]);

const type = 'aws_security_group_rule';
const values = {
  security_group_id: 'sg-1',
  type: 'ingress',
  protocol: '6',
  from_port: 80,
  to_port: 80,
  cidr_blocks: ['10.0.0.0/8', '10.9.0.0/16'],
  self: false,
};
const { cidr_blocks, ...scalars } = values;
const flat = {
  ...Object.fromEntries(Object.entries(scalars).map(([name, value]) => [name, String(value)])),
  'cidr_blocks.#': '2',
  'cidr_blocks.0': cidr_blocks[0],
  'cidr_blocks.1': cidr_blocks[1],
};
const version4 = (instance, more) => ({
  version: 4,
  resources: [
    { module: 'module.app', mode: 'managed', type, name: 'a', instances: [{ index_key: 1, ...instance }], ...more },
  ],
});
const shown = {
  address: 'module.app',
  resources: [{ address: `${type}.a`, mode: 'managed', type, name: 'a', index: 1, values }],
};

it.each([
  [
    'version 3',
    {
      version: 3,
      modules: [{ path: ['root', 'app'], resources: { [`${type}.a.1`]: { type, primary: { attributes: flat } } } }],
    },
  ],
  ['version 4', version4({ attributes: values })],
  ['version 4, not yet upgraded', version4({ attributes_flat: flat })],
  ['terraform show -json', { format_version: '0.1', values: { root_module: { child_modules: [shown] } } }],
])('reads the same rules from %s', (_, document) => {
  expect(summary(document)).toEqual([
    [`module.app.${type}.a[1]`, 'sg-1 ingress tcp 80 80 10.0.0.0/8', 'sg-1 ingress tcp 80 80 10.9.0.0/16'],
  ]);
});

it('reads the sets of a version 3 group', () => {
  const attributes = {
    id: 'sg-1',
    'egress.#': '1',
    'egress.48.protocol': '-1',
    'egress.48.self': 'true',
    'egress.48.security_groups.#': '1',
    'egress.48.security_groups.77': 'sg-2',
  };
  const resources = { 'aws_default_security_group.a': { type: 'aws_default_security_group', primary: { attributes } } };
  expect(summary({ version: 3, modules: [{ path: ['root'], resources }] })).toEqual([
    ['aws_default_security_group.a', 'sg-1 egress -1 -1 -1 sg-2', 'sg-1 egress -1 -1 -1 sg-1'],
  ]);
});

it('prints a key as Terraform does', () => {
  expect(summary(version4({ index_key: `a"$\{b}`, attributes: values }))[0][0]).toBe(
    `module.app.${type}.a["a\\"$$\{b}"]`,
  );
});

it('counts self once, though the provider fills in the source group too', () => {
  const attributes = { ...scalars, self: true, source_security_group_id: 'sg-1' };
  expect(parse(version4({ attributes })).declarations[0].entries).toHaveLength(1);
});

it('skips data sources', () => {
  expect(summary(version4({ attributes: values }, { mode: 'data' }))).toEqual([]);
});

it('tells OpenTofu by its registry', () => {
  const provider = 'provider["registry.opentofu.org/hashicorp/aws"]';
  expect(parse(version4({ attributes: values }, { provider })).info.toolchain.flavour).toBe('opentofu');
});

it("keeps a connection's keys comparable, and nowhere readable", () => {
  const state = parseState(readFileSync('test/fixtures/cases/vpn-options-never-converge/main.tfstate'), 'main');
  const [first, second] = state.declarations.find(({ kind }) => kind === 'vpn').tunnels;
  expect(first.options).toEqual({ inside_cidr: '169.254.41.4/30', dpd_timeout_seconds: '60' });
  expect(first.key).not.toBe(second.key);
  expect(JSON.stringify(state)).not.toContain('canary');
});

it.skipIf(!existsSync(samples))(
  'audits the public states, against an account that matches them, without an alarm',
  async () => {
    const files = readdirSync(samples).filter((name) => name.endsWith('.tfstate'));
    expect(files).not.toEqual([]);
    for (const name of files) {
      const { declarations } = parseState(readFileSync(`${samples}/${name}`), name);
      const groups = declarations.flatMap(({ resource, rules }) => (rules ? resource : []));
      const rulesOf = (id) => declarations.flatMap(({ resource, rules = [] }) => (resource === id ? rules : []));
      const live = { groups: [...new Set(groups)].map((id) => liveGroup(rulesOf(id), { id })) };
      expect(declarations, name).not.toEqual([]);
      expect(await alertsOf({ live, state: declarations }), name).toEqual([]);
    }
  },
);

it.each([undefined, 2])('reads a large state in parts as it reads a small one (indented by %s)', (indent) => {
  const group = (n, description) => ({
    mode: 'managed',
    type: 'aws_security_group',
    name: `resources_${n}`,
    instances: [{ attributes: { id: `sg-${n}`, resources: ['x'], note: description } }],
  });
  const bytesOf = (padding) => {
    const resources = Array.from({ length: 300 }, (_, n) => group(n, 'é\\"], {'.repeat(padding)));
    const state = { version: 4, outputs: { resources: [1] }, kind: 'resources', resources, serial: 7, more: [1, 2] };
    return Buffer.from(JSON.stringify(state, null, indent));
  };
  const large = bytesOf(8000);
  expect(large.length).toBeGreaterThan(2 ** 24);
  expect(parseState(large, 'large')).toEqual(parseState(bytesOf(1), 'large'));
  expect(() => parseState(large.subarray(0, -9000), 'large')).toThrow('large is cut short');
});
