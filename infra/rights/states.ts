import { parseS3Url } from '../../src/aws/s3.ts';
import type { Config } from '../../src/config/config.ts';
import { InputError } from '../../src/model/errors.ts';
import { parseSource, type S3Source, type StateSource } from '../../src/sources/terraform/state-source.ts';
import { allow, join, localArn, partition, type Statement, type Value } from '../cloudformation.ts';
import { secretRights, throughService } from './secrets.ts';

function s3Rights({ s3, role, region, lockTable, workspaceKeyPrefix = 'env:' }: S3Source): Statement[] {
  if (role) return [allow(['sts:AssumeRole'], [role])];
  const { bucket, key } = parseS3Url(s3);
  const states = key === '' ? [key] : [key, `${workspaceKeyPrefix}/*/${key}`];
  const objects = states.flatMap((state) =>
    key === '' || key.endsWith('/') ? `${state}*` : [state, `${state}.tflock`],
  );
  const arn = (path: string): Value => join`arn:${partition}:s3:::${path}`;
  return [
    allow(['s3:ListBucket'], [arn(bucket)]),
    allow(
      ['s3:GetObject'],
      objects.map((object) => arn(`${bucket}/${object}`)),
    ),
    throughService('s3'),
    ...(lockTable
      ? [
          allow(
            ['dynamodb:GetItem'],
            [lockTable.startsWith('arn:') ? lockTable : localArn('dynamodb', `table/${lockTable}`, region)],
          ),
          throughService('dynamodb'),
        ]
      : []),
  ];
}

function sourceRights(given: StateSource, index: number): Statement[] {
  const source = parseSource(given);
  if (typeof source === 'object' && 's3' in source) return s3Rights(source);
  if (typeof source === 'object' && source.tokenSecret) return secretRights(source.tokenSecret);
  throw new InputError(
    `states[${index}] cannot be read from Lambda. Give an S3 source, or an \`hcp\` source with a \`tokenSecret\`.`,
  );
}

export function stateRights({ states }: Config): Statement[] {
  return states.flatMap(sourceRights);
}
