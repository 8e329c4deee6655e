import { createHash } from 'node:crypto';
import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { PutObjectCommand } from '@aws-sdk/client-s3';
import type { Package } from '../../infra/package.ts';
import { codeTemplate } from '../../infra/template.ts';
import { s3Client } from '../aws/s3.ts';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import { codeStackName, stackName } from '../guard/names.ts';
import { InputError } from '../model/errors.ts';
import { applyStack, ownStack } from './cloudformation.ts';
import { type Deployment, deploymentOf, outputsOf } from './outputs.ts';

interface Release {
  files: Package;
  /** No configuration was found, which is a mistake where the stack has one. */
  unconfigured: boolean;
  onStep(text: string): void;
}

export async function deploy(
  aws: AwsSettings,
  { files, unconfigured, onStep }: Release,
): Promise<Pick<Deployment, 'topic'>> {
  const client = new CloudFormationClient(clientConfig(aws));
  const existing = await ownStack(client);
  if (unconfigured && deploymentOf(existing)?.configuration === 'custom') {
    throw new InputError(
      'The stack has a configuration, and there is no tfmedic.yml here. Give --config; an empty file means the defaults.',
    );
  }

  onStep(`Uploading the functions, in ${await client.config.region()}`);
  const codeStack = await applyStack(client, codeStackName, { TemplateBody: JSON.stringify(codeTemplate) });
  const { codeBucket, codeUrl } = outputsOf<{ codeBucket: string; codeUrl: string }>(codeStack);
  const s3 = s3Client(aws);
  async function upload(name: keyof Package): Promise<string> {
    const Key = `${createHash('sha256').update(files[name]).digest('hex')}/${name}`;
    await s3.send(new PutObjectCommand({ Bucket: codeBucket, Key, Body: files[name] }));
    return Key;
  }
  const [codeKey, templateKey] = await Promise.all([upload('functions.zip'), upload('template.json')]);

  onStep(`${existing ? 'Updating' : 'Creating'} the stack ${stackName}, which takes a few minutes`);
  const stack = await applyStack(client, stackName, {
    TemplateURL: `${codeUrl}/${templateKey}`,
    Capabilities: ['CAPABILITY_NAMED_IAM'],
    Parameters: [
      { ParameterKey: 'CodeBucket', ParameterValue: codeBucket },
      { ParameterKey: 'CodeKey', ParameterValue: codeKey },
    ],
  });
  return outputsOf<Deployment>(stack);
}
