import { expect, test } from 'vitest';
import { baselineOf, isSuppressed, withNews } from '../../src/config/suppress.ts';
import { leftover } from '../report/findings.ts';

const suppresses = (selectors, now = '2027-01-15', finding = leftover) =>
  isSuppressed(finding, { suppress: [{ ...selectors, reason: 'Known', until: '2027-02-01' }] }, Date.parse(now));

test.each([
  { cause: 'revoke-wrong-protocol' },
  { resource: 'sg-0a1' },
  { resource: 'pay*' },
  { address: 'module.app' },
  { address: 'module.app["eu"].aws_security_group_rule.out' },
  { address: '*.aws_security_group_rule.out' },
  { tag: { team: 'payments' } },
  { tag: { team: '*' }, resource: 'payments' },
])('%j suppresses the finding', (selectors) => {
  expect(suppresses(selectors)).toBe(true);
});

test.each([
  { cause: 'rule-missing' },
  { resource: 'sg-0a' },
  { resource: 'sg.0*' },
  { address: 'module.ap' },
  { address: 'module.app["us"]' },
  { address: 'aws_security_group_rule.out' },
  { tag: { team: 'payments', stage: '*' } },
  { tag: { toString: '*' } },
  { cause: 'revoke-wrong-protocol', resource: 'sg-0b2' },
])('%j does not', (selectors) => {
  expect(suppresses(selectors)).toBe(false);
});

test('a suppression holds to the end of its last day in UTC', () => {
  expect(suppresses({ resource: 'sg-0a1' }, '2027-02-01T23:59:59Z')).toBe(true);
  expect(suppresses({ resource: 'sg-0a1' }, '2027-02-02T00:00:00Z')).toBe(false);
});

test('an address suppresses no finding that has none', () => {
  expect(suppresses({ address: '*' }, undefined, { ...leftover, addresses: [] })).toBe(false);
});

const rules = (...ports) => ({
  ...leftover,
  severity: ports.includes(22) ? 'high' : 'medium',
  rules: [],
  entries: ports.map((port) => ({
    entry: `ingress tcp ${port} from 0.0.0.0/0`,
    severity: port === 22 ? 'high' : 'medium',
  })),
});

test('a suppression of one rule hides no other', () => {
  const hides = (finding) => suppresses({ rule: 'ingress tcp 8443 from *' }, undefined, finding);
  expect([rules(8443), rules(8443, 22), leftover].map(hides)).toEqual([true, false, false]);
});

test('a baseline hides what it has, and nothing new or worse', () => {
  const config = { suppress: [], baseline: baselineOf([rules(8443, 80)]) };
  const worse = { ...rules(80), entries: [{ ...rules(80).entries[0], severity: 'critical' }] };
  const elsewhere = { ...rules(80), resource: { id: 'sg-0b2' } };
  const quiet = [rules(80), rules(8443, 22), worse, elsewhere].map((finding) => isSuppressed(finding, config, 0));
  expect(quiet).toEqual([true, false, false, false]);
  expect(withNews(rules(8443, 22), config, 0).summary).toMatch(/^New: ingress tcp 22 from 0.0.0.0\/0\. /);
});
