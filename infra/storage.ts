import { physicalName, stackName } from '../src/guard/names.ts';
import { account, allow, arnOf, join, localArn, partition, policy, type Resources, ref } from './cloudformation.ts';

export const table: Resources = {
  Table: {
    Type: 'AWS::DynamoDB::Table',
    Properties: {
      TableName: stackName,
      BillingMode: 'PAY_PER_REQUEST',
      AttributeDefinitions: ['pk', 'sk'].map((AttributeName) => ({ AttributeName, AttributeType: 'S' })),
      KeySchema: [
        { AttributeName: 'pk', KeyType: 'HASH' },
        { AttributeName: 'sk', KeyType: 'RANGE' },
      ],
      TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
      // The journal in it is all that can undo a repair.
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    },
  },
};

/** CloudWatch cannot publish to a topic under the key that AWS manages, so the stack has a key of its own. */
export const topic: Resources = {
  TopicKey: {
    Type: 'AWS::KMS::Key',
    Properties: {
      Description: `Encrypts the topic ${physicalName('findings')}`,
      EnableKeyRotation: true,
      PendingWindowInDays: 7,
      KeyPolicy: policy(
        { ...allow(['kms:*'], ['*']), Principal: { AWS: join`arn:${partition}:iam::${account}:root` } },
        {
          ...allow(['kms:Decrypt', 'kms:GenerateDataKey*'], ['*']),
          Principal: { Service: 'cloudwatch.amazonaws.com' },
        },
      ),
    },
  },
  Topic: {
    Type: 'AWS::SNS::Topic',
    Properties: { TopicName: physicalName('findings'), KmsMasterKeyId: ref('TopicKey') },
  },
  TopicPolicy: {
    Type: 'AWS::SNS::TopicPolicy',
    Properties: {
      Topics: [ref('Topic')],
      PolicyDocument: policy({
        ...allow(['sns:Publish'], [ref('Topic')], {
          ArnLike: { 'aws:SourceArn': localArn('cloudwatch', `alarm:${physicalName('*')}`) },
        }),
        Principal: { Service: 'cloudwatch.amazonaws.com' },
      }),
    },
  },
};

/** Private, encrypted, and reached over TLS only. CloudFormation cannot delete a bucket with objects, so it is kept. */
export function bucket(name: string, properties: object = {}): Resources {
  return {
    [name]: {
      Type: 'AWS::S3::Bucket',
      DeletionPolicy: 'RetainExceptOnCreate',
      UpdateReplacePolicy: 'Retain',
      Properties: {
        BucketEncryption: {
          ServerSideEncryptionConfiguration: [{ ServerSideEncryptionByDefault: { SSEAlgorithm: 'AES256' } }],
        },
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: true,
          BlockPublicPolicy: true,
          IgnorePublicAcls: true,
          RestrictPublicBuckets: true,
        },
        ...properties,
      },
    },
    [`${name}Policy`]: {
      Type: 'AWS::S3::BucketPolicy',
      Properties: {
        Bucket: ref(name),
        PolicyDocument: policy({
          Effect: 'Deny',
          Principal: '*',
          Action: ['s3:*'],
          Resource: [arnOf(name), join`${arnOf(name)}/*`],
          Condition: { Bool: { 'aws:SecureTransport': 'false' } },
        }),
      },
    },
  };
}

export const reportBucket = bucket('ReportBucket', {
  LifecycleConfiguration: { Rules: [{ Status: 'Enabled', ExpirationInDays: 90 }] },
});
