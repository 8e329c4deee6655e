import { capitalize } from 'es-toolkit';
import type { Config } from '../src/config/config.ts';
import { longestLook } from '../src/guard/due.ts';
import { environment, type FunctionName, physicalName, stackName } from '../src/guard/names.ts';
import { second } from '../src/model/time.ts';
import { join, type Resources, ref, region, type Value } from './cloudformation.ts';

export const runtime = { name: 'nodejs24.x', architecture: 'arm64', logRetentionDays: 30 };

/** Beside the bundles in the zip. An environment holds only 4 KB. */
export const configFile = 'config.json';

/** A function in the words of serverless.yml. */
interface Lambda {
  name: string;
  description: string;
  handler: string;
  memorySize: number;
  timeout: number;
  role: Value;
  environment: Record<string, Value>;
}

export type Lambdas = [FunctionName, Lambda][];

// Those that read states have the memory for one of 100 MB.
const sizes = {
  record: { description: 'Keeps each EC2 call in the history of its resource', memorySize: 256, timeout: 60 },
  diagnose: {
    description: 'Finds the cause once an apply has settled, and notifies',
    memorySize: 1024,
    timeout: longestLook / second,
  },
  sweep: {
    description: 'Notices what has changed about open findings, and what is overdue',
    memorySize: 1024,
    timeout: 280,
  },
  audit: {
    description: 'Checks every group, VPN connection, route table and network ACL',
    memorySize: 2048,
    timeout: 900,
  },
  repair: { description: 'Plans repairs, and in auto mode carries them out', memorySize: 1024, timeout: 120 },
} satisfies Record<FunctionName, Partial<Lambda>>;

/** The names that Serverless gives, so that the other resources suit both templates. */
export const functionId = (name: FunctionName): string => `${capitalize(name)}LambdaFunction`;
export const roleId = (name: FunctionName): string => `${capitalize(name)}Role`;
export const logGroupName = (name: FunctionName): string => `/aws/lambda/${physicalName(name)}`;

export function lambdasOf(config: Config): Lambdas {
  const repairs = config.repair.mode !== 'off';
  const names = (Object.keys(sizes) as FunctionName[]).filter((name) => repairs || name !== 'repair');
  return names.map((name) => [
    name,
    {
      ...sizes[name],
      name: physicalName(name),
      handler: `${name}/index.handler`,
      // With Fn::GetAtt, Serverless adds a DependsOn that cfn-lint rejects as redundant.
      role: { 'Fn::Sub': `\${${roleId(name)}.Arn}` },
      environment: {
        POWERTOOLS_SERVICE_NAME: stackName,
        [environment.configFile]: `/var/task/${configFile}`,
        [environment.store]: ref('Table'),
        [environment.topic]: ref('Topic'),
        [environment.diagnoseQueue]: ref('DiagnoseQueue'),
        ...(repairs && { [environment.repairQueue]: ref('RepairQueue') }),
        ...(name === 'audit' && { [environment.reportBucket]: ref('ReportBucket') }),
      },
    },
  ]);
}

/** What Serverless makes of a function, for the template that needs no Serverless. */
export function functionResources([name, lambda]: Lambdas[number]): Resources {
  const logGroup = `${capitalize(name)}LogGroup`;
  return {
    [logGroup]: {
      Type: 'AWS::Logs::LogGroup',
      Properties: { LogGroupName: logGroupName(name), RetentionInDays: runtime.logRetentionDays },
    },
    [functionId(name)]: {
      Type: 'AWS::Lambda::Function',
      DependsOn: [logGroup],
      Properties: {
        FunctionName: lambda.name,
        Description: lambda.description,
        Code: {
          S3Bucket: { 'Fn::If': ['InEachRegion', join`${ref('CodeBucket')}-${region}`, ref('CodeBucket')] },
          S3Key: ref('CodeKey'),
        },
        Handler: lambda.handler,
        Runtime: runtime.name,
        Architectures: [runtime.architecture],
        MemorySize: lambda.memorySize,
        Timeout: lambda.timeout,
        Role: lambda.role,
        Environment: { Variables: lambda.environment },
      },
    },
  };
}
