import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { declare } from '../../src/families/rule/declare.ts';
import { revoking, ruleImportId } from '../../src/families/rule/fixes.ts';
import { renderFixes } from '../../src/fix/render.ts';
import { fix, run, set } from '../../src/model/fix.ts';
import { hclString, isAddress } from '../../src/model/hcl.ts';
import { rule } from '../support/story.ts';

const terraform = (version) => ({ flavour: 'terraform', version });
const tofu = (version) => ({ flavour: 'opentofu', version });

const codeOf = (parts, toolchain = {}, region = undefined) =>
  renderFixes([[{ ...fix('', parts), setting: { toolchain, region } }]])[0].code;
const importing = (address) => ({ op: 'import', address, id: 'sg-1' });

it('gives alternatives one after the other, each with its notes, edits and risks', () => {
  const fixes = [
    fix('Set it.', set('a.b', 'name', 'x'), set('a.b', 'lifecycle.prevent_destroy', true), { risk: 'It drops.' }),
    fix('Look.', run('tfmedic', 'why', 'sg-1'), 'Then apply.'),
  ];
  expect(
    renderFixes([fixes.map((one) => ({ ...one, setting: { toolchain: {} } }))]).map(({ text, code }) => [
      text,
      code?.text,
    ]),
  ).toEqual([
    ['Set it.', 'name = "x"\n\nlifecycle {\n  prevent_destroy = true\n}'],
    ['Risk: It drops.', undefined],
    ['Or look.', 'tfmedic why sg-1'],
    ['Then apply.', undefined],
  ]);
});

describe("users' text", () => {
  it('starts no template and ends no string in HCL', () => {
    expect(hclString(`a"\\\n\b$\{b}%{c}$d`)).toBe(`"a\\"\\\\\\n\\u0008$$\{b}%%{c}$d"`);
  });

  it.skipIf(process.platform === 'win32')('reaches a real shell as the same words', () => {
    const words = fc.sample(fc.string({ unit: fc.constantFrom(...`a '"\\$\`;&|*?~#!(){}[]<>\n`) }), {
      seed: 7,
      numRuns: 300,
    });
    const printed = execFileSync('sh', ['-c', codeOf(run('printf', '%s\\0', ...words)).text], { encoding: 'utf8' });
    expect(printed.split('\0').slice(0, -1)).toEqual(words);
  });

  it.each(['a.b\n}\nresource "x" "y" {', `a.b["$\{file("x")}"]`, 'a.b["x"] # y', 'a'])(
    'is no address in %j',
    (text) => {
      expect(isAddress(text)).toBe(false);
      expect(codeOf(importing(text)).language).toBe('shell');
    },
  );
});

describe('state edits', () => {
  const address = 'module.app.aws_security_group_rule.a';
  it.each([
    [terraform('1.5.0'), /^import \{/],
    [undefined, /^import \{/],
    [terraform('1.4.7'), /^terraform import module\S+ sg-1$/],
  ])('import under %j', (toolchain, code) => {
    expect(codeOf(importing(address), toolchain).text).toMatch(code);
  });

  it.each([
    [terraform('1.3.0'), /^moved \{/],
    [terraform('1.2.9'), /^terraform state mv /],
  ])('move under %j', (toolchain, code) => {
    expect(codeOf({ op: 'move', address, to: 'a.b' }, toolchain).text).toMatch(code);
  });

  it.each([
    [terraform('1.7.0'), address, /^removed \{.*destroy = false/s],
    [tofu('1.10.0'), address, /^removed \{/],
    [tofu('1.9.0'), address, /^removed \{\n.*\n\}$/],
    [{ version: '1.8.0' }, address, /^terraform state rm /],
    [terraform('1.6.6'), address, /^terraform state rm /],
    [terraform('1.9.0'), `${address}["k"]`, /^moved \{.*\[0\]\n\}\n\nremoved \{/s],
  ])('forget under %j: %s', (toolchain, address, code) => {
    expect(codeOf({ op: 'forget', address }, toolchain).text).toMatch(code);
  });
});

it.each([
  [{ version: '0.12.31', providerBelow: '3.28.0' }, true],
  [{ version: '1.4.0', provider: '4.0.0' }, false],
])("forgets the rules that a group's import brings along under %j: %s", (toolchain, forgets) => {
  expect(codeOf(importing('aws_security_group.a'), toolchain).text.includes('state rm')).toBe(forgets);
});

describe('rules', () => {
  it.each([
    [['egress -1 - 0.0.0.0/0', 'egress -1 - ::/0'], 'sg-0a1_egress_all_0_0_0.0.0.0/0_::/0'],
    [['ingress icmp -1 10.0.0.0/8'], 'sg-0a1_ingress_icmp_-1_-1_10.0.0.0/8'],
    [['ingress tcp 80 self'], 'sg-0a1_ingress_tcp_80_80_self'],
    [['ingress 6 80 111122223333/sg-2'], 'sg-0a1_ingress_tcp_80_80_111122223333/sg-2'],
  ])('%j import as %s', (rules, id) => {
    expect(
      ruleImportId(
        'aws_security_group_rule',
        rules.map((text) => rule(text)),
      ),
    ).toBe(id);
  });

  it.each([
    ['5.0.0', 'sgr-1', 'aws_vpc_security_group_ingress_rule'],
    ['4.55.0', 'sgr-1', 'aws_security_group_rule'],
    ['5.0.0', undefined, 'aws_security_group_rule'],
  ])('under provider %s with id %s are declared as %s', (provider, id, type) => {
    const rules = [rule('ingress tcp 80 10.0.0.0/8', { id })];
    expect(codeOf(declare(rules, { toolchain: { provider }, referenceTo: () => 'a.b.id' })).text).toContain(
      `resource "${type}"`,
    );
  });

  it('are revoked by their properties where an id is unknown', () => {
    expect(codeOf(revoking([rule('egress -1 - ::/0')]), {}, 'eu-west-1').text).toBe(
      `aws ec2 revoke-security-group-egress --group-id sg-0a1 --ip-permissions '[{"IpProtocol":"-1","Ipv6Ranges":[{"CidrIpv6":"::/0"}]}]' --region eu-west-1`,
    );
  });
});
