import { runSimulation } from '@cloud-copilot/iam-simulate';
import { uniqBy } from 'es-toolkit';
import { roleId } from '../../infra/functions.ts';
import { template } from '../../infra/template.ts';
import { environment } from '../../src/guard/names.ts';

const account = '123456789012';
const region = 'us-east-1';
const arn = (service, resource, inRegion = region) => `arn:aws:${service}:${inRegion}:${account}:${resource}`;
const lastPart = (url) => url.split('/').at(-1);
const topicKey = arn('kms', 'key/topic');

/** What CloudFormation makes of a part of the template. `env` is a function's, where a test names things its own way. */
export function resolve(part, env = {}) {
  const queue = (name, url = name) => arn('sqs', lastPart(url));
  const values = {
    'AWS::Partition': 'aws',
    'AWS::Region': region,
    'AWS::AccountId': account,
    Topic: env[environment.topic] ?? arn('sns', 'tfmedic-findings'),
    'TopicKey,Arn': topicKey,
    'Table,Arn': arn('dynamodb', `table/${env[environment.store] ?? 'tfmedic'}`),
    'ReportBucket,Arn': `arn:aws:s3:::${env[environment.reportBucket] ?? 'reports'}`,
    'EventsQueue,Arn': queue('tfmedic-events'),
    'DiagnoseQueue,Arn': queue('tfmedic-diagnose', env[environment.diagnoseQueue]),
    'RepairQueue,Arn': queue('tfmedic-repair', env[environment.repairQueue]),
    'DeadLetterQueue,Arn': queue('tfmedic-dead-letters'),
  };
  return JSON.parse(JSON.stringify(part), (_, value) => {
    const name = value?.Ref ?? value?.['Fn::GetAtt']?.join();
    if (name && !(name in values)) throw new Error(`No value for ${name}`);
    return values[name] ?? value?.['Fn::Join']?.[1].join('') ?? value;
  });
}

export function policyOf(name, config, env = {}) {
  return resolve(template(config).Resources[roleId(name)].Properties.Policies[0].PolicyDocument, env);
}

/** Whether the simulator lets a role with this policy do this. It throws on a policy or request that is not valid. */
export async function isAllowed(policy, { action, resource = '*', context = {} }) {
  const response = await runSimulation(
    {
      identityPolicies: [{ name: 'function', policy }],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      // The other side of a call that also needs one.
      resourcePolicy: /^(kms|sts):/.test(action)
        ? {
            Version: '2012-10-17',
            Statement: [
              {
                Effect: 'Allow',
                Principal: { AWS: `arn:aws:iam::${account}:root` },
                Action: action,
                ...(action.startsWith('kms') && { Resource: '*' }),
              },
            ],
          }
        : undefined,
      request: {
        principal: `arn:aws:sts::${account}:assumed-role/tfmedic/function`,
        action,
        resource: { accountId: account, resource },
        contextVariables: context,
      },
    },
    {},
  );
  if (response.resultType === 'error') throw new Error(`${action} on ${resource}: ${JSON.stringify(response.errors)}`);
  return response.overallResult === 'Allowed';
}

function ec2Needs(form, tags) {
  const verb = form.get('Action');
  const action = `ec2:${verb}`;
  const on = (type, id) => ({
    action,
    resource: arn('ec2', `${type}/${id}`),
    context: Object.fromEntries(
      Object.entries(tags[id] ?? {}).map(([key, value]) => [`aws:ResourceTag/${key}`, value]),
    ),
  });
  const rule = on('security-group-rule', 'sgr-new');
  const types = {
    GroupId: 'security-group',
    RouteTableId: 'route-table',
    GatewayId: 'vpn-gateway',
    VpnConnectionId: 'vpn-connection',
  };
  const named = Object.entries(types).flatMap(([name, type]) => (form.has(name) ? [on(type, form.get(name))] : []));
  if (verb.startsWith('Describe') || named.length === 0) return [{ action }];
  return [
    ...named,
    ...(verb.startsWith('Authorize') ? [rule] : []),
    ...(form.has('TagSpecification.1.ResourceType')
      ? [{ ...rule, action: 'ec2:CreateTags', context: { 'ec2:CreateAction': verb } }]
      : []),
  ];
}

function s3Needs({ method, path }) {
  const [, bucket, key] = /^\/([^/?]+)\/?([^?]*)/.exec(path);
  if (!key)
    return [
      {
        action: method === 'GET' || method === 'HEAD' ? 's3:ListBucket' : 's3:DeleteBucket',
        resource: `arn:aws:s3:::${bucket}`,
      },
    ];
  const verb = { GET: 'Get', HEAD: 'Get', PUT: 'Put', DELETE: 'Delete' }[method];
  return [{ action: `s3:${verb}Object`, resource: `arn:aws:s3:::${bucket}/${decodeURIComponent(key)}` }];
}

/** Each action and resource that AWS authorises a signed HTTP request against. */
function needsOf(request, tags) {
  const [, inRegion, service] = /Credential=[^/]+\/\d+\/([^/]+)\/([^/]+)/.exec(request.headers.authorization) ?? [];
  if (!service) return [];
  if (service === 's3') return s3Needs(request);
  const form = new URLSearchParams(String(request.body));
  if (service === 'ec2') return ec2Needs(form, tags);
  if (service === 'sts') return [{ action: `sts:${form.get('Action')}`, resource: form.get('RoleArn') ?? '*' }];
  if (service === 'sns') {
    const resource = form.get('TopicArn');
    const context = { 'kms:ViaService': `sns.${inRegion}.amazonaws.com` };
    return [
      { action: `sns:${form.get('Action')}`, resource },
      { action: 'kms:GenerateDataKey', resource: topicKey, context },
    ];
  }

  const action = `${service}:${request.headers['x-amz-target'].split('.').at(-1)}`;
  const body = JSON.parse(request.body);
  const on = (id, resource, context) => ({
    action,
    resource: id.startsWith('arn:') ? id : arn(service, resource, inRegion),
    context,
  });
  switch (service) {
    case 'dynamodb':
      return [on(body.TableName, `table/${body.TableName}`)];
    case 'sqs':
      return [on(body.QueueUrl, lastPart(body.QueueUrl))];
    case 'ssm':
      return [on(body.Name, `parameter/${body.Name.replace(/^\//, '')}`)];
    case 'secretsmanager':
      return [on(body.SecretId, `secret:${body.SecretId}-AbCdEf`)];
    case 'events':
      return body.Entries.map(({ EventBusName = 'default', Source }) =>
        on(EventBusName, `event-bus/${EventBusName}`, { 'events:source': [Source] }),
      );
    default:
      return [{ action }];
  }
}

/**
 * Those of a function's requests, as `{method, path, headers, body}`, that its role in the stack would not be allowed,
 * each as `ACTION on RESOURCE`. `tags` has the tags of EC2 resources by id. Leave out requests made with another role.
 */
export async function deniedCalls(name, config, requests, { env = {}, tags = {} } = {}): Promise<string[]> {
  const policy = policyOf(name, config, env);
  const denied = [];
  for (const need of uniqBy(
    requests.flatMap((request) => needsOf(request, tags)),
    JSON.stringify,
  ))
    if (!(await isAllowed(policy, need))) denied.push(`${need.action} on ${need.resource ?? '*'}`);
  return denied;
}
