import { isEqual } from 'es-toolkit';
import type { Config } from '../src/config/config.ts';
import { defaults } from '../src/config/defaults.ts';
import { attribute, join, type Resources, ref } from './cloudformation.ts';
import { functionResources, lambdasOf } from './functions.ts';
import { alarms, dashboard } from './monitoring.ts';
import { deadLetters, feedResources } from './queues.ts';
import { role } from './roles.ts';
import { callIntake, schedule } from './rules.ts';
import { bucket, reportBucket, table, topic } from './storage.ts';

export interface Template {
  Description: string;
  Parameters?: object;
  Conditions?: object;
  Resources: Resources;
  Outputs: object;
}

function outputsOf(config: Config): object {
  const queues = [
    'EventsQueue',
    'DiagnoseQueue',
    'DeadLetterQueue',
    ...(config.repair.mode === 'off' ? [] : ['RepairQueue']),
  ];
  const names = ['Table', 'Topic', 'ReportBucket', ...queues];
  return {
    ...Object.fromEntries(names.map((name) => [name, { Value: ref(name) }])),
    Configuration: { Value: isEqual(config, defaults) ? 'default' : 'custom' },
  };
}

/** The stack without its functions, which Serverless adds by itself. */
export function surroundings(config: Config): Template {
  const lambdas = lambdasOf(config);
  return {
    Description: 'tfmedic: says why Terraform got a security group rule, VPN tunnel, route or network ACL wrong',
    Resources: Object.assign(
      {},
      table,
      topic,
      reportBucket,
      deadLetters,
      callIntake,
      ...lambdas.map(feedResources),
      ...lambdas.map(([name]) => role(name, config)),
      schedule('sweep', 'rate(5 minutes)'),
      config.repair.mode !== 'off' && schedule('repair', 'rate(5 minutes)'),
      config.audit.schedule && schedule('audit', config.audit.schedule),
      ...alarms(lambdas),
      dashboard(lambdas),
    ),
    Outputs: outputsOf(config),
  };
}

/** The whole stack as plain CloudFormation. It names no account or region, so one copy serves a StackSet. */
export function template(config: Config): Template {
  const { Description, Resources, Outputs } = surroundings(config);
  return {
    Description,
    Parameters: {
      CodeBucket: { Type: 'String', Description: 'The bucket that holds functions.zip, in the region of the stack' },
      CodeKey: { Type: 'String', Description: 'Its key. Lambda takes new code only under a new key' },
      BucketPerRegion: {
        Type: 'String',
        Description:
          'Whether the bucket is named CodeBucket-REGION. An account that joins a StackSet gets no overrides',
        AllowedValues: ['false', 'true'],
        Default: 'false',
      },
    },
    Conditions: { InEachRegion: { 'Fn::Equals': [ref('BucketPerRegion'), 'true'] } },
    Resources: Object.assign(Resources, ...lambdasOf(config).map(functionResources)),
    Outputs,
  };
}

export const codeTemplate: Template = {
  Description: 'tfmedic: the code of its functions',
  Resources: bucket('CodeBucket'),
  Outputs: {
    CodeBucket: { Value: ref('CodeBucket') },
    CodeUrl: { Value: join`https://${attribute('CodeBucket', 'RegionalDomainName')}` },
  },
};
