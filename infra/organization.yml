Description: >-
  tfmedic: what the accounts of an organisation share in one region. A bucket for the functions' code, and optionally
  a topic for all their findings.

Parameters:
  OrganizationId:
    Type: String
    AllowedPattern: o-[a-z0-9]{10,32}
  CentralTopic:
    Type: String
    Description: Whether to create the topic. One region's topic serves them all.
    AllowedValues: ["false", "true"]
    Default: "false"

Conditions:
  HasTopic: !Equals [!Ref CentralTopic, "true"]

Resources:
  CodeBucket:
    Type: AWS::S3::Bucket
    Properties:
      BucketName: !Sub tfmedic-code-${AWS::AccountId}-${AWS::Region}
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: { SSEAlgorithm: AES256 }
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  CodeBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref CodeBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { AWS: "*" }
            Action: s3:GetObject
            Resource: !Sub ${CodeBucket.Arn}/*
            Condition:
              StringEquals: { "aws:PrincipalOrgID": !Ref OrganizationId }

  TopicKey:
    Type: AWS::KMS::Key
    Condition: HasTopic
    Properties:
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root" }
            Action: kms:*
            Resource: "*"
          - Effect: Allow
            Principal: { AWS: "*" }
            Action: [kms:GenerateDataKey*, kms:Decrypt]
            Resource: "*"
            Condition:
              StringEquals:
                aws:PrincipalOrgID: !Ref OrganizationId
                kms:ViaService: !Sub sns.${AWS::Region}.amazonaws.com

  Topic:
    Type: AWS::SNS::Topic
    Condition: HasTopic
    Properties:
      TopicName: tfmedic-central
      KmsMasterKeyId: !Ref TopicKey

  TopicPolicy:
    Type: AWS::SNS::TopicPolicy
    Condition: HasTopic
    Properties:
      Topics: [!Ref Topic]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { AWS: "*" }
            Action: sns:Publish
            Resource: !Ref Topic
            Condition:
              StringEquals: { "aws:PrincipalOrgID": !Ref OrganizationId }
              ArnLike: { "aws:PrincipalArn": !Sub "arn:${AWS::Partition}:iam::*:role/tfmedic-*" }

Outputs:
  CodeBucket:
    Value: !Ref CodeBucket
  CentralTopic:
    Condition: HasTopic
    Value: !Ref Topic
