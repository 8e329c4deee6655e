import { expect, it } from 'vitest';
import { callerOf } from '../../../src/sources/cloudtrail/caller.ts';
import { assumedRole, terraformAgent } from './records.ts';

const byAgent = (userAgent, userIdentity = assumedRole('deploy', 'alice'), more = {}) =>
  callerOf({ userAgent, userIdentity, ...more });
const terraform = (version) => `APN/1.0 HashiCorp/1.0 Terraform/${version} (+https://www.terraform.io)`;

it.each([
  [terraformAgent, { version: '1.9.5', provider: '5.70.0' }],
  [`[${terraformAgent}]`, { version: '1.9.5', provider: '5.70.0' }],
  ['aws-sdk-go/1.19.4 APN/1.0 HashiCorp/1.0 Terraform/0.12.0', { providerBelow: '2.30.0' }],
  ['terraform/0.7.4 aws-sdk-go/1.4.11', { providerBelow: '2.30.0' }],
  [
    `aws-sdk-go/1.30.21 ${terraform('0.12.31')}`,
    { version: '0.12.31', providerFrom: '2.30.0', providerBelow: '3.28.0' },
  ],
  [
    `aws-sdk-go/1.25.4 ${terraform('0.11+compatible')}`,
    { version: '0.11', providerFrom: '2.30.0', providerBelow: '3.28.0' },
  ],
  [
    `aws-sdk-go/1.37.4 ${terraform('0.14.6')} terraform-provider-aws/dev`,
    { version: '0.14.6', providerFrom: '3.28.0', providerBelow: '3.37.0' },
  ],
  [`${terraform('1.0.1')} terraform-provider-aws/dev aws-sdk-go/1.40.0`, { version: '1.0.1', providerFrom: '3.37.0' }],
  [
    `${terraform('1.15.5')} terraform-provider-aws/dev aws-sdk-go-v2/1.41.7`,
    { version: '1.15.5', providerFrom: '5.46.0' },
  ],
])('dates the toolchain behind %s', (agent, toolchain) => {
  expect(byAgent(agent).kind).toBe('terraform');
  expect(byAgent(agent).toolchain).toEqual(toolchain);
});

it.each([
  [`${terraformAgent} crossplane-provider-aws/v1.1.0 upbound-provider-aws/v1.1.0`, 'crossplane', 'deploy'],
  ['APN/1.0 Pulumi/1.0 Pulumi-Aws/6.0.0 (+https://www.pulumi.com)', 'pulumi', 'deploy'],
  ['APN/1.0 HashiCorp/1.0 Terraform/ (+https://www.terraform.io) terraform-provider-aws/dev', 'pulumi', 'deploy'],
  [`${terraformAgent} tfmedic`, 'terraform', 'deploy'],
  ['aws-sdk-js/3.900.0 ua/2.1 api/ec2#3.900.0 tfmedic', 'guard', 'deploy'],
  ['aws-cli/2.15.0 Python/3.11', 'person', 'alice'],
  ['console.ec2.amazonaws.com', 'person', 'alice'],
  ['Mozilla/5.0 (X11; Linux x86_64)', 'person', 'alice'],
  ['eks.amazonaws.com', 'service', 'eks.amazonaws.com'],
  ['elbv2.k8s.aws/v2.7.1 aws-sdk-go/1.50.8', 'program', 'deploy'],
  ['Boto3/1.34.0 Python/3.12', 'program', 'deploy'],
])('takes %s for a %s named %s', (agent, kind, name) => {
  expect(byAgent(agent)).toMatchObject({ kind, name });
});

it('tells a person from a service where the user agent is AWS Internal', () => {
  const fromConsole = { sessionCredentialFromConsole: 'true' };
  const byStack = { ...assumedRole('deploy', 'alice'), invokedBy: 'cloudformation.amazonaws.com' };
  expect(byAgent('AWS Internal', undefined, fromConsole)).toMatchObject({ kind: 'person', name: 'alice' });
  expect(byAgent('AWS Internal', byStack, fromConsole)).toMatchObject({ kind: 'service', name: byStack.invokedBy });
});

it('gives two runs of one role the same principal and different sessions', () => {
  const [first, second] = ['1', '2'].map((run) => byAgent(terraformAgent, assumedRole('ci', `aws-go-sdk-${run}`)));
  expect([first.principal, second.principal]).toEqual(Array(2).fill('arn:aws:iam::123456789012:role/ci'));
  expect(first.session).not.toBe(second.session);
});

it.each([
  [assumedRole('AWSReservedSSO_Admin_0123abcd', 'alice@example.com'), terraformAgent, 'alice@example.com'],
  [assumedRole('admin', 'botocore-session-1764579600'), 'aws-cli/2.15.0', 'admin'],
  [{ arn: 'arn:aws:iam::123456789012:user/ops/bob', userName: 'bob' }, terraformAgent, 'bob'],
  [{ type: 'Root', arn: 'arn:aws:iam::123456789012:root' }, 'aws-cli/2.15.0', 'root'],
  [null, '', 'unknown'],
])('names identity %#', (identity, agent, name) => {
  expect(byAgent(agent, identity).name).toBe(name);
});
