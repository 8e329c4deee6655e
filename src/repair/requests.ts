import {
  AuthorizeSecurityGroupEgressCommand,
  AuthorizeSecurityGroupIngressCommand,
  DisableVgwRoutePropagationCommand,
  EC2Client,
  EnableVgwRoutePropagationCommand,
  ModifyVpnTunnelOptionsCommand,
  RevokeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngressCommand,
} from '@aws-sdk/client-ec2';
import { kebabCase } from 'es-toolkit';
import { explainAwsError, httpStatusOf, throwExplained } from '../aws/errors.ts';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import { permissionOf } from '../families/rule/fixes.ts';
import { commandLine } from '../fix/render.ts';
import { run } from '../model/fix.ts';
import type { Writer } from './context.ts';
import type { RuleStep, Step } from './step.ts';
import { toRequestOptions } from './tunnel-options.ts';

type WriteName =
  | `${'Authorize' | 'Revoke'}SecurityGroup${'Ingress' | 'Egress'}`
  | `${'Enable' | 'Disable'}VgwRoutePropagation`
  | 'ModifyVpnTunnelOptions';

/** Only AWS may set a tag that starts with `aws:`. */
function tagging({ tags = {} }: RuleStep): object | false {
  const Tags = Object.entries(tags).flatMap(([Key, Value]) => (Key.startsWith('aws:') ? [] : { Key, Value }));
  return Tags.length > 0 && { TagSpecifications: [{ ResourceType: 'security-group-rule', Tags }] };
}

const sides = { ingress: 'Ingress', egress: 'Egress' } as const;

/** The one source of both what is sent and what a dry run prints. */
function requestOf(resource: string, step: Step): { name: WriteName; input: object } {
  switch (step.action) {
    case 'authorize':
      return {
        name: `AuthorizeSecurityGroup${sides[step.direction]}`,
        input: { GroupId: resource, IpPermissions: step.rules.map(permissionOf), ...tagging(step) },
      };
    case 'revoke':
      return {
        name: `RevokeSecurityGroup${sides[step.direction]}`,
        input: { GroupId: resource, SecurityGroupRuleIds: step.rules.map((rule) => rule.id) },
      };
    case 'enable-propagation':
      return { name: 'EnableVgwRoutePropagation', input: { RouteTableId: resource, GatewayId: step.gateway } };
    case 'disable-propagation':
      return { name: 'DisableVgwRoutePropagation', input: { RouteTableId: resource, GatewayId: step.gateway } };
    case 'modify-tunnel':
      return {
        name: 'ModifyVpnTunnelOptions',
        input: {
          VpnConnectionId: resource,
          VpnTunnelOutsideIpAddress: step.outsideAddress,
          TunnelOptions: toRequestOptions(step.to),
        },
      };
  }
}

function wordsOf(value: unknown): string[] {
  const words = [value].flat();
  return words.every((word) => typeof word === 'string') ? words : [JSON.stringify(value)];
}

/** Each step as the AWS CLI would make it. */
export function commandsOf(resource: string, steps: Step[], region: string | undefined): string[] {
  return steps.map((step) => {
    const { name, input } = requestOf(resource, step);
    const options = Object.entries(input).flatMap(([option, value]) => [`--${kebabCase(option)}`, ...wordsOf(value)]);
    return commandLine(run('ec2', kebabCase(name), ...options), { toolchain: {}, region });
  });
}

const commands: Record<WriteName, new (input: never) => object> = {
  AuthorizeSecurityGroupIngress: AuthorizeSecurityGroupIngressCommand,
  AuthorizeSecurityGroupEgress: AuthorizeSecurityGroupEgressCommand,
  RevokeSecurityGroupIngress: RevokeSecurityGroupIngressCommand,
  RevokeSecurityGroupEgress: RevokeSecurityGroupEgressCommand,
  EnableVgwRoutePropagation: EnableVgwRoutePropagationCommand,
  DisableVgwRoutePropagation: DisableVgwRoutePropagationCommand,
  ModifyVpnTunnelOptions: ModifyVpnTunnelOptionsCommand,
};

const isRefusal = (error: unknown): boolean => Math.floor((httpStatusOf(error) ?? 0) / 100) === 4;

/** The only code that writes to EC2. Answers are dropped: a tunnel's holds its keys. */
export function ec2Writer(aws: AwsSettings): Writer {
  const client = new EC2Client(clientConfig(aws));
  return (resource, step) => {
    const { name, input } = requestOf(resource, step);
    return client.send(new commands[name](input as never) as never).then(
      () => undefined,
      (error) => (isRefusal(error) && explainAwsError(error)) || throwExplained(error),
    );
  };
}
