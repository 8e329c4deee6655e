import { CloudFormationClient, DescribeStackResourcesCommand, type Stack } from '@aws-sdk/client-cloudformation';
import { DescribeRuleCommand, EventBridgeClient, ListTargetsByRuleCommand } from '@aws-sdk/client-eventbridge';
import { GetEventSourceMappingCommand, InvokeCommand, LambdaClient } from '@aws-sdk/client-lambda';
import { ListSubscriptionsByTopicCommand, SNSClient } from '@aws-sdk/client-sns';
import { GetQueueAttributesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { type AwsSettings, clientConfig, requestHandler } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import { attempt, type Check, failed, passed, warned } from '../guard/checks.ts';
import { type FunctionName, physicalName } from '../guard/names.ts';
import { checkStates } from '../guard/self-check.ts';
import { minute } from '../model/time.ts';
import { statesLister } from '../sources/terraform/listing.ts';
import { checkTrail } from './check-trail.ts';
import { deploymentOf, findStack, notDeployed } from './outputs.ts';

function summary(name: string, faults: string[][], health: string): Check[] {
  return faults.flat().length > 0 ? faults.flat().map((fault) => failed(name, fault)) : [passed(name, health)];
}

async function checkRules(names: string[], aws: AwsSettings): Promise<Check[]> {
  const client = new EventBridgeClient(clientConfig(aws));
  async function faultsOf(Name: string): Promise<string[]> {
    const { State } = await client.send(new DescribeRuleCommand({ Name }));
    const { Targets } = await client.send(new ListTargetsByRuleCommand({ Rule: Name }));
    if (State === 'DISABLED') return [`${Name} is disabled. Run \`aws events enable-rule --name ${Name}\`.`];
    return Targets?.length ? [] : [`${Name} has lost its target. Remove the stack and deploy it again.`];
  }
  return summary('rules', await Promise.all(names.map(faultsOf)), `${names.length} enabled`);
}

async function checkMappings(ids: string[], aws: AwsSettings): Promise<Check[]> {
  const client = new LambdaClient(clientConfig(aws));
  async function faultsOf(UUID: string): Promise<string[]> {
    const { State, EventSourceArn } = await client.send(new GetEventSourceMappingCommand({ UUID }));
    return State === 'Enabled' ? [] : [`Nothing reads ${EventSourceArn}. Enable the event source mapping ${UUID}.`];
  }
  return summary('queues', await Promise.all(ids.map(faultsOf)), `${ids.length} being read`);
}

async function checkDeadLetters(QueueUrl: string, aws: AwsSettings): Promise<Check[]> {
  const client = new SQSClient({ ...clientConfig(aws), useQueueUrlAsEndpoint: false });
  const { Attributes } = await client.send(
    new GetQueueAttributesCommand({ QueueUrl, AttributeNames: ['ApproximateNumberOfMessages'] }),
  );
  const count = Number(Attributes?.ApproximateNumberOfMessages);
  return [
    count > 0 ? failed('dead letters', `${count} waiting. Run \`tfmedic replay\`.`) : passed('dead letters', 'None'),
  ];
}

async function checkSubscribers(TopicArn: string, aws: AwsSettings): Promise<Check[]> {
  const client = new SNSClient(clientConfig(aws));
  const { Subscriptions = [] } = await client.send(new ListSubscriptionsByTopicCommand({ TopicArn }));
  const { length } = Subscriptions.filter(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:'));
  if (length > 0) return [passed('subscribers', `${length} confirmed; each should now have a test message`)];
  return [failed('subscribers', `${TopicArn} has no confirmed subscription, so its findings and alarms reach nobody.`)];
}

/** Undefined where the function fails. */
export async function askFunction<Answer>(
  name: FunctionName,
  question: object,
  aws: AwsSettings,
): Promise<Answer | undefined> {
  // A second attempt would send the test messages again, and large states take a while.
  const client = new LambdaClient({
    ...clientConfig(aws),
    maxAttempts: 1,
    requestHandler: { ...requestHandler(), socketTimeout: 5 * minute },
  });
  const { Payload, FunctionError } = await client.send(
    new InvokeCommand({ FunctionName: physicalName(name), Payload: JSON.stringify(question) }),
  );
  return FunctionError ? undefined : JSON.parse(Payload?.transformToString() ?? '');
}

async function checkInFunction(aws: AwsSettings): Promise<Check[]> {
  const unchecked = `${physicalName('sweep')} failed, so states and channels are not checked. See its log.`;
  return (await askFunction<Check[]>('sweep', { check: true }, aws)) ?? [failed('function', unchecked)];
}

async function checkStack(stack: Stack, aws: AwsSettings): Promise<Check[]> {
  const { StackName, StackStatus = '' } = stack;
  const { store, topic = '', deadLetterQueue = '' } = deploymentOf(stack) ?? {};
  if (!store) return [failed('stack', `${StackName} is ${StackStatus} and not whole. Run \`tfmedic deploy\`.`)];

  const client = new CloudFormationClient(clientConfig(aws));
  const { StackResources = [] } = await client.send(new DescribeStackResourcesCommand({ StackName }));
  const idsOf = (type: string): string[] =>
    StackResources.filter(({ ResourceType }) => ResourceType === type).flatMap(
      ({ PhysicalResourceId }) => PhysicalResourceId ?? [],
    );
  const checks = await Promise.all([
    attempt('rules', () => checkRules(idsOf('AWS::Events::Rule'), aws)),
    attempt('queues', () => checkMappings(idsOf('AWS::Lambda::EventSourceMapping'), aws)),
    attempt('dead letters', () => checkDeadLetters(deadLetterQueue, aws)),
    attempt('function', () => checkInFunction(aws)),
    attempt('subscribers', () => checkSubscribers(topic, aws)),
  ]);
  const rate = /^(CREATE|UPDATE)_COMPLETE$/.test(StackStatus) ? passed : warned;
  return [rate('stack', `${StackName} is ${StackStatus}`), ...checks.flat()];
}

/** Before a deployment, the states of `config` are read with the caller's own rights. */
export async function examine(aws: AwsSettings, config: Config): Promise<Check[]> {
  const client = new CloudFormationClient(clientConfig(aws));
  const stack = await findStack(client);
  const trail = await attempt('trail', () => checkTrail(aws));
  if (stack) return [...trail, ...(await checkStack(stack, aws))];
  return [
    ...trail,
    failed('stack', await notDeployed(client)),
    ...(await attempt('states', () => checkStates(statesLister(config.states, aws, config)))),
  ];
}
