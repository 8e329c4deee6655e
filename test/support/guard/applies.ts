import { randomUUID } from 'node:crypto';
import { isoTime } from '../../../src/model/time.ts';

const userAgent = 'APN/1.0 HashiCorp/1.0 Terraform/1.9.5 (+https://www.terraform.io) terraform-provider-aws/5.70.0';
const peer = '10.0.0.0/16';

export const groupId = (n = 1) => `sg-${n.toString(16).padStart(17, '0')}`;

/** A CloudTrail record of a call by Terraform. */
export function trailRecord(eventName, time, requestParameters, more = {}) {
  return {
    eventID: randomUUID(),
    requestID: randomUUID(),
    eventTime: isoTime(time),
    eventSource: 'ec2.amazonaws.com',
    eventName,
    awsRegion: 'us-east-1',
    recipientAccountId: '123456789012',
    userIdentity: { type: 'AssumedRole', arn: 'arn:aws:sts::123456789012:assumed-role/ci/run' },
    userAgent,
    requestParameters,
    responseElements: null,
    ...more,
  };
}

export const failing = (code) => ({ errorCode: `Client.${code}`, errorMessage: code });

/** Rules are ingress from one network, written `tcp 53`. */
function ruleCall(eventName) {
  return (time, group, rule, more = {}) => {
    const [ipProtocol, port] = rule.split(' ');
    const permission = { ipProtocol, fromPort: +port, toPort: +port, ipRanges: { items: [{ cidrIp: peer }] } };
    return trailRecord(eventName, time, { groupId: group, ipPermissions: { items: [permission] } }, more);
  };
}

export const authorize = ruleCall('AuthorizeSecurityGroupIngress');
export const revoke = ruleCall('RevokeSecurityGroupIngress');

/** An apply that changes tcp 53 to udp 53 and leaves the old rule open. `leftover` is the group afterwards. */
export const protocolChange = (time, group = groupId(), port = 53) => [
  revoke(time, group, `udp ${port}`, failing('InvalidPermission.NotFound')),
  authorize(time, group, `udp ${port}`),
];

export const byAlice = {
  userIdentity: { type: 'IAMUser', arn: 'arn:aws:iam::123456789012:user/alice' },
  userAgent: 'aws-cli/2',
};
export const leftover = ['tcp 53', 'udp 53'];

export const duplicate = (time, group = groupId()) =>
  authorize(time, group, 'tcp 22', failing('InvalidPermission.Duplicate'));

/** The EC2 server's data, from the rules of each group. */
export function accountWith(rulesByGroup) {
  const groups = Object.entries(rulesByGroup).map(([GroupId, rules]) => ({
    GroupId,
    rules: rules.map((rule) => {
      const [IpProtocol, port] = rule.split(' ');
      return { IpProtocol, FromPort: +port, ToPort: +port };
    }),
  }));
  return {
    SecurityGroups: groups.map(({ GroupId, rules }) => ({
      GroupId,
      GroupName: `group-${GroupId.slice(-4)}`,
      OwnerId: '123456789012',
      VpcId: 'vpc-1',
      IpPermissions: rules.map((rule) => ({ ...rule, IpRanges: [{ CidrIp: peer }] })),
      IpPermissionsEgress: [],
    })),
    SecurityGroupRules: groups.flatMap(({ GroupId, rules }) =>
      rules.map((rule) => ({
        ...rule,
        GroupId,
        SecurityGroupRuleId: `sgr-${GroupId.slice(-8)}${rule.IpProtocol === 'tcp' ? 6 : 7}${rule.FromPort}`,
        IsEgress: false,
        CidrIpv4: peer,
      })),
    ),
  };
}

/** A state file with an `aws_security_group_rule` for each of these rules. */
export function stateWith(rulesByGroup, lineage = 'main') {
  const resources = Object.entries(rulesByGroup).flatMap(([group, rules]) =>
    rules.map((rule) => {
      const [protocol, port] = rule.split(' ');
      const name = `${protocol}_${port}_${group.slice(-4)}`;
      const attributes = { id: `sgrule-${name}`, type: 'ingress', security_group_id: group, cidr_blocks: [peer] };
      const instances = [{ attributes: { ...attributes, protocol, from_port: +port, to_port: +port } }];
      return { mode: 'managed', type: 'aws_security_group_rule', name, instances };
    }),
  );
  return JSON.stringify({ version: 4, terraform_version: '1.9.5', serial: 1, lineage, resources });
}
