import type { Config } from '../src/config/config.ts';
import { type FunctionName, physicalName } from '../src/guard/names.ts';
import { InputError } from '../src/model/errors.ts';
import { allow, arnOf, join, localArn, policy, type Resources, region, type Statement } from './cloudformation.ts';
import { logGroupName, roleId } from './functions.ts';
import { feeds, queueId } from './queues.ts';
import { channelRights } from './rights/channels.ts';
import { repairRights } from './rights/repair.ts';
import { stateRights } from './rights/states.ts';

const describe = (...kinds: string[]): Statement =>
  allow(
    kinds.map((kind) => `ec2:Describe${kind}`),
    ['*'],
  );
const onTable = (...verbs: string[]): Statement =>
  allow(
    verbs.map((verb) => `dynamodb:${verb}`),
    [arnOf('Table')],
  );
const sendTo = (queue: string): Statement => allow(['sqs:SendMessage'], [arnOf(queueId(queue))]);

const lookUpEvents = allow(['cloudtrail:LookupEvents'], ['*']);

function judging(config: Config): Statement[] {
  return [
    onTable('GetItem', 'Query', 'PutItem', 'DeleteItem'),
    describe(
      'SecurityGroups',
      'SecurityGroupRules',
      'NetworkInterfaces',
      'ManagedPrefixLists',
      'VpnConnections',
      'VpnGateways',
      'RouteTables',
      'NetworkAcls',
    ),
    ...stateRights(config),
    ...channelRights(config),
  ];
}

function diagnosing(config: Config): Statement[] {
  return [
    ...judging(config),
    lookUpEvents,
    sendTo('diagnose'),
    ...(config.repair.mode === 'off' ? [] : [sendTo('repair')]),
  ];
}

const rights: Record<FunctionName, (config: Config) => Statement[]> = {
  record: () => [onTable('GetItem', 'PutItem'), sendTo('diagnose')],
  diagnose: diagnosing,
  sweep: diagnosing,
  audit: (config) => [
    ...judging(config),
    describe('Regions'),
    sendTo('diagnose'),
    allow(['s3:PutObject'], [join`${arnOf('ReportBucket')}/audits/*`]),
    ...(config.audit.roles.length > 0 ? [allow(['sts:AssumeRole'], config.audit.roles)] : []),
  ],
  repair: (config) => [...judging(config), lookUpEvents, ...(config.repair.mode === 'auto' ? repairRights : [])],
};

/** What Lambda itself does in the function's name. */
function hosting(name: FunctionName): Statement[] {
  const queue = feeds[name]?.queue;
  const polling = ['sqs:ReceiveMessage', 'sqs:DeleteMessage', 'sqs:GetQueueAttributes'];
  return [
    allow(['logs:CreateLogStream', 'logs:PutLogEvents'], [localArn('logs', `log-group:${logGroupName(name)}:*`)]),
    ...(queue ? [allow(polling, [arnOf(queueId(queue))])] : []),
  ];
}

const longestPolicy = 10_240;

/** What each intrinsic function gives at its longest. The longest ARN is that of the topic's key, or of the bucket. */
const longest: Record<string, number> = { 'AWS::Partition': 10, 'AWS::Region': 15, 'AWS::AccountId': 12 };
const longestArn = 90;

function lengthOf(document: object): number {
  const resolved = (_: string, value: Record<string, unknown>): unknown => {
    if (value.Ref ?? value['Fn::GetAtt']) return 'x'.repeat(longest[String(value.Ref)] ?? longestArn);
    return (value['Fn::Join'] as [string, string[]] | undefined)?.[1].join('') ?? value;
  };
  return JSON.stringify(JSON.parse(JSON.stringify(document), resolved)).length;
}

export function role(name: FunctionName, config: Config): Resources {
  const PolicyDocument = policy(...hosting(name), ...rights[name](config));
  if (lengthOf(PolicyDocument) > longestPolicy)
    throw new InputError(
      'states lists more than fits in an IAM role. Give a prefix, s3://BUCKET/PREFIX/, for several of them.',
    );
  return {
    [roleId(name)]: {
      Type: 'AWS::IAM::Role',
      Properties: {
        // Roles are global, so the name has the region. A trust policy in another account can count on it.
        RoleName: join`${physicalName(name)}-${region}`,
        AssumeRolePolicyDocument: policy({
          Effect: 'Allow',
          Principal: { Service: 'lambda.amazonaws.com' },
          Action: ['sts:AssumeRole'],
        }),
        Policies: [{ PolicyName: name, PolicyDocument }],
      },
    },
  };
}
