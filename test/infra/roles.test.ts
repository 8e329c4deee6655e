import { randomUUID } from 'node:crypto';
import { attempt, range } from 'es-toolkit';
import { describe, expect, it } from 'vitest';
import { template } from '../../infra/template.ts';
import { parseConfig } from '../../src/config/config.ts';
import { environment } from '../../src/guard/names.ts';
import { deniedCalls, isAllowed, policyOf } from '../support/iam.ts';

const local = (service, resource) => `arn:aws:${service}:us-east-1:123456789012:${resource}`;
const inMode = (mode) => parseConfig({ repair: { mode } });

function ec2Request(parameters) {
  const authorization = 'AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/ec2/aws4_request';
  return { method: 'POST', path: '/', headers: { authorization }, body: String(new URLSearchParams(parameters)) };
}

const writes = [
  {
    Action: 'AuthorizeSecurityGroupIngress',
    GroupId: 'sg-1',
    'TagSpecification.1.ResourceType': 'security-group-rule',
  },
  { Action: 'AuthorizeSecurityGroupEgress', GroupId: 'sg-1' },
  { Action: 'RevokeSecurityGroupIngress', GroupId: 'sg-1' },
  { Action: 'RevokeSecurityGroupEgress', GroupId: 'sg-1' },
  { Action: 'EnableVgwRoutePropagation', RouteTableId: 'rtb-1', GatewayId: 'vgw-1' },
  { Action: 'DisableVgwRoutePropagation', RouteTableId: 'rtb-1', GatewayId: 'vgw-1' },
  { Action: 'ModifyVpnTunnelOptions', VpnConnectionId: 'vpn-1' },
].map(ec2Request);

const taggedAs = (value) => ({
  tags: Object.fromEntries(['sg-1', 'rtb-1', 'vpn-1'].map((id) => [id, { 'tfmedic:repair': value }])),
});

describe('rights to write to EC2', () => {
  it.each(['off', 'dry-run', 'approve'])('are nowhere in the stack in mode %s', (mode) => {
    const actions = JSON.stringify(template(inMode(mode))).match(/"ec2:[\w*]+"/g);
    expect(actions).toContain('"ec2:DescribeSecurityGroups"');
    expect(actions.filter((action) => !action.startsWith('"ec2:Describe'))).toEqual([]);
  });

  it('reach tagged resources in auto mode, with no tag on the gateway or the new rule', async () => {
    expect(await deniedCalls('repair', inMode('auto'), writes, taggedAs('auto'))).toEqual([]);
  });

  it.each([
    ['no tag', 'repair', {}],
    ['another value of the tag', 'repair', taggedAs('approve')],
    ['the role of diagnose', 'diagnose', taggedAs('auto')],
    ['the role of sweep', 'sweep', taggedAs('auto')],
    ['the role of audit', 'audit', taggedAs('auto')],
    ['the role of record', 'record', taggedAs('auto')],
  ])('are refused in auto mode with %s', async (_, name, options) => {
    for (const write of writes) expect(await deniedCalls(name, inMode('auto'), [write], options)).not.toEqual([]);
  });

  it.each([
    ['ec2:CreateTags', 'security-group/sg-1'],
    ['ec2:CreateTags', 'security-group-rule/sgr-1'],
    ['ec2:DeleteSecurityGroup', 'security-group/sg-1'],
    ['ec2:DeleteVpnConnection', 'vpn-connection/vpn-1'],
  ])('never include %s on %s', async (action, resource) => {
    const need = { action, resource: local('ec2', resource), context: { 'aws:ResourceTag/tfmedic:repair': 'auto' } };
    expect(await isAllowed(policyOf('repair', inMode('auto')), need)).toBe(false);
  });
});

describe('rights that follow from the configuration', () => {
  const config = parseConfig({
    states: [
      's3://states/prod/',
      { s3: 's3://single/net.tfstate', lockTable: 'locks' },
      { s3: 's3://elsewhere/', role: 'arn:aws:iam::123456789012:role/state-reader' },
      { hcp: 'acme', tokenSecret: 'ssm:/tfmedic/hcp' },
    ],
    audit: { roles: ['arn:aws:iam::123456789012:role/auditor'] },
    notify: { sns: { centralTopic: local('sns', 'central') }, slack: [{ webhookSecret: 'secretsmanager:slack' }] },
  });

  it.each([
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::states/prod/a/b.tfstate', true],
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::states/dev/b.tfstate', false],
    ['diagnose', 's3:PutObject', 'arn:aws:s3:::states/prod/b.tfstate', false],
    ['diagnose', 's3:ListBucket', 'arn:aws:s3:::single', true],
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::single/net.tfstate.tflock', true],
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::single/env:/blue/net.tfstate', true],
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::single/other.tfstate', false],
    ['diagnose', 's3:GetObject', 'arn:aws:s3:::elsewhere/a.tfstate', false],
    ['diagnose', 'dynamodb:GetItem', local('dynamodb', 'table/locks'), true],
    ['diagnose', 'dynamodb:PutItem', local('dynamodb', 'table/locks'), false],
    ['diagnose', 'sts:AssumeRole', 'arn:aws:iam::123456789012:role/state-reader', true],
    ['diagnose', 'sts:AssumeRole', 'arn:aws:iam::123456789012:role/auditor', false],
    ['audit', 'sts:AssumeRole', 'arn:aws:iam::123456789012:role/auditor', true],
    ['diagnose', 'ssm:GetParameter', local('ssm', 'parameter/tfmedic/hcp'), true],
    ['diagnose', 'ssm:GetParameter', local('ssm', 'parameter/tfmedic/other'), false],
    ['diagnose', 'secretsmanager:GetSecretValue', local('secretsmanager', 'secret:slack-AbCdEf'), true],
    ['diagnose', 'secretsmanager:GetSecretValue', local('secretsmanager', 'secret:slack-admin-AbCdEf'), false],
    ['diagnose', 'sns:Publish', local('sns', 'central'), true],
    ['diagnose', 'sns:Publish', local('sns', 'other'), false],
    ['diagnose', 'kms:Decrypt', local('kms', 'key/any'), false],
    ['record', 's3:GetObject', 'arn:aws:s3:::states/prod/b.tfstate', false],
    ['record', 'ec2:DescribeVpnConnections', '*', false],
  ])('%s, %s on %s: %s', async (name, action, resource, allowed) => {
    expect(await isAllowed(policyOf(name, config), { action, resource })).toBe(allowed);
  });

  it('let a state be decrypted through S3', async () => {
    const context = { 'kms:ViaService': 's3.eu-west-1.amazonaws.com' };
    const need = { action: 'kms:Decrypt', resource: local('kms', 'key/any'), context };
    expect(await isAllowed(policyOf('diagnose', config), need)).toBe(true);
    expect(await isAllowed(policyOf('diagnose', parseConfig({})), need)).toBe(false);
  });

  it.each(['terraform.tfstate', 'hcp://acme/network', { hcp: 'acme' }])(
    'refuse the state %j, which Lambda cannot read',
    (source) => {
      expect(() => template(parseConfig({ states: ['s3://states/', source] }))).toThrow(
        /^states\[1\] cannot be read from Lambda/,
      );
    },
  );

  it('fit a role for 25 single states, and are refused before the deploy where they do not fit', () => {
    const states = (length) =>
      parseConfig({ states: Array.from({ length }, (_, n) => `s3://acme-states/teams/team-${n}/terraform.tfstate`) });
    expect(JSON.stringify(policyOf('audit', states(25))).length).toBeLessThan(10_240);
    const fits = (length) => !attempt(() => template(states(length)))[0];
    const most = range(25, 80).findLast(fits);
    const longNames = { [environment.reportBucket]: 'b'.repeat(63) };
    const atLongest = JSON.stringify(policyOf('audit', states(most), longNames))
      .replaceAll('arn:aws:', 'arn:aws-us-gov:')
      .replaceAll('us-east-1', 'ap-southeast-7')
      .replace('key/topic', `key/${randomUUID()}`);
    expect(atLongest.length).toBeLessThanOrEqual(10_240);
    expect(() => template(states(80))).toThrow(/^states .* prefix/);
  });
});
