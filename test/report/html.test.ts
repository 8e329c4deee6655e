import { expect, test } from 'vitest';
import { assemble } from '../../src/evidence/assemble.ts';
import { digestKey } from '../../src/model/tunnel.ts';
import { render } from '../../src/report/formats.ts';
import {
  aclId,
  aclRule,
  aclRuleResource,
  association,
  associationResource,
  liveAcl,
  liveRoutes,
  liveSubnet,
  routeResource,
  subnetId,
  tableId,
  viaInternet,
  viaNat,
} from '../support/network-stories.ts';
import { declared, liveGroup, rule, statesOf } from '../support/story.ts';
import { leftover, reportOf } from './findings.ts';

function pageOf(material, resource = leftover.resource) {
  const evidence = assemble({ account: leftover.account, region: leftover.region, everything: true, ...material });
  return render(
    reportOf([{ ...leftover, resource, entries: [{ entry: 'egress all to 0.0.0.0/0', severity: 'high' }] }], {
      evidence: [evidence],
    }),
    'html',
  );
}

/** Each table row below the head, as its cells' text. */
async function rowsOf(material, resource) {
  const body = /<tbody>(.*)<\/tbody>/.exec(await pageOf(material, resource))[1];
  return body
    .split('</tr>')
    .slice(0, -1)
    .map((row) => row.split(/<\/t[dh]>/).slice(0, -1))
    .map((cells) => cells.map((cell) => cell.replace(/(<[^>]+>)+/g, ' ').trim()));
}

const [open, https, ssh, dns] = [
  'egress -1 - 0.0.0.0/0',
  'ingress tcp 443 10.0.0.0/8',
  'ingress tcp 22 10.0.0.0/8',
  'egress udp 53 10.0.0.2/32',
].map((text) => rule(text));
const standalone = (name, rules) => declared('rules', `aws_security_group_rule.${name}`, { entries: rules });

test('rules stand side by side, those of a finding first and those in order last', async () => {
  const states = statesOf([
    standalone('https', [https]),
    standalone('ssh', [ssh]),
    declared('group', 'aws_security_group.web', { entries: [https, dns], inline: [] }),
  ]);
  expect(await rowsOf({ states, live: { groups: [liveGroup([https, dns, open])] } })).toEqual([
    ['none', 'egress all to 0.0.0.0/0 sgr-2', 'Not declared in a finding'],
    ['ingress tcp 22 from 10.0.0.0/8 aws_security_group_rule.ssh', 'none', 'Not live'],
    ['ingress tcp 443 from 10.0.0.0/8 aws_security_group_rule.https', 'ingress tcp 443 from 10.0.0.0/8 sgr-0', 'Match'],
    [expect.stringContaining('aws_security_group.web (as last refreshed)'), expect.any(String), 'Last refresh'],
  ]);
});

test('so do routes, associations and ACL rules', async () => {
  const [deny, held] = [aclRule('100 deny 22'), association('rtb-01', 'rtbassoc-01')];
  const states = statesOf([
    routeResource('out', viaNat),
    aclRuleResource('ssh', deny),
    associationResource('app', held),
  ]);
  const live = { ...liveRoutes([viaInternet]), ...liveAcl([deny]), ...liveSubnet(held) };
  const rowsFor = (id, kind) => rowsOf({ states, live }, { id, kind, tags: {} });
  expect(await rowsFor(tableId, 'table')).toEqual([
    ['none', 'the route 0.0.0.0/0 via igw-01', 'Not declared'],
    ['the route 0.0.0.0/0 via nat-01 aws_route.out', 'none', 'Not live'],
    ['none', 'the route 10.0.0.0/16 via local', "AWS's own"],
  ]);
  expect(await rowsFor(aclId, 'acl')).toEqual([
    [expect.stringContaining('100 deny tcp 22'), expect.any(String), 'Match'],
  ]);
  expect(await rowsFor(subnetId, 'subnet')).toEqual([[expect.stringContaining('rtb-01'), expect.any(String), 'Match']]);
});

test('a side that was not read is not taken for an empty one', async () => {
  expect(await rowsOf({ live: { groups: [liveGroup([https])] } })).toEqual([
    ['not read', 'ingress tcp 443 from 10.0.0.0/8 sgr-0', 'Unknown'],
  ]);
});

test('a state that is unreadable may declare what the others do not', async () => {
  const states = statesOf([standalone('https', [https])], { unreadable: [{ name: 'b.tfstate', reason: 'denied' }] });
  const rows = await rowsOf({ states, live: { groups: [liveGroup([https, ssh])] } });
  expect(rows.map((row) => row[2])).toEqual(['Match', 'Unknown']);
});

test('each tunnelN stands beside the live tunnel with its address, and crossed values are marked', async () => {
  const tunnel = (outsideAddress, inside_cidr, key) => ({
    outsideAddress,
    options: { inside_cidr },
    key: digestKey(key),
  });
  const tunnels = [tunnel('3.0.0.1', '169.254.2.0/30', 'canary2'), tunnel('3.0.0.2', '169.254.1.0/30', 'canary1')];
  const live = [tunnel('3.0.0.2', '169.254.2.0/30', 'canary2'), tunnel('3.0.0.1', '169.254.1.0/30', 'canary1')];
  const states = statesOf([declared('vpn', 'aws_vpn_connection.dc', { resource: 'vpn-1', tunnels })]);
  const crossed = (value) => `${value} the other tunnel's`;
  expect(
    await rowsOf({ states, live: { vpns: [{ id: 'vpn-1', tunnels: live }] } }, { id: 'vpn-1', kind: 'vpn' }),
  ).toEqual([
    ['address', '3.0.0.1', '3.0.0.1', '3.0.0.2', '3.0.0.2'],
    ['preshared_key', crossed('hidden'), 'hidden', crossed('hidden'), 'hidden'],
    ['inside_cidr', crossed('169.254.2.0/30'), '169.254.1.0/30', crossed('169.254.1.0/30'), '169.254.2.0/30'],
  ]);
});

test('a big account adds nothing to the page but what findings are about', async () => {
  const rules = Array.from({ length: 120 }, (_, port) => rule(`ingress tcp ${port} 10.0.0.0/8`));
  const others = Array.from({ length: 200 }, (_, index) => liveGroup(rules, { id: `sg-f${index}` }));
  const page = await pageOf({
    states: statesOf([standalone('all', rules)]),
    live: { groups: [liveGroup([...rules, open]), ...others] },
  });
  expect(page).toContain('9 of 121 shown');
  expect(page).not.toContain('sg-f');
});
