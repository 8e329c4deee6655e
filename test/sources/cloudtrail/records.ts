import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const cases = 'test/fixtures/cases';
export const caseNames = readdirSync(cases);
export const recordsOf = (name) => JSON.parse(readFileSync(join(cases, name, 'events.json'), 'utf8')).Records;

export const terraformAgent =
  'APN/1.0 HashiCorp/1.0 Terraform/1.9.5 (+https://www.terraform.io) terraform-provider-aws/5.70.0 aws-sdk-go-v2/1.31.0';

export const assumedRole = (role, session) => ({
  type: 'AssumedRole',
  arn: `arn:aws:sts::123456789012:assumed-role/${role}/${session}`,
  accountId: '123456789012',
});

let count = 0;

export function record(eventName, requestParameters, more = {}) {
  return {
    eventVersion: '1.10',
    userIdentity: assumedRole('ci', 'run-1'),
    eventTime: '2026-12-01T09:00:00Z',
    eventSource: 'ec2.amazonaws.com',
    eventName,
    awsRegion: 'us-east-1',
    userAgent: terraformAgent,
    requestParameters,
    responseElements: null,
    requestID: `request-${++count}`,
    eventID: `event-${count}`,
    recipientAccountId: '123456789012',
    ...more,
  };
}

export const unrelated = () => record('DescribeInstances', { filterSet: { items: [{ name: 'tag:Name' }] } });
