import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { expect, it } from 'vitest';
import { applyStack, ownStack } from '../../src/deploy/cloudformation.ts';
import { eventsXml, fakeCloudFormation, missing, refusal, stacksXml } from './cloudformation-server.ts';

const event = (LogicalResourceId, ResourceStatus, ResourceStatusReason) => ({
  LogicalResourceId,
  ResourceStatus,
  ResourceStatusReason,
});

it('takes a deploy that changes nothing for a success', async () => {
  await fakeCloudFormation((form) =>
    form.get('Action') === 'UpdateStack' ? refusal('No updates are to be performed.') : stacksXml({ name: 'tfmedic' }),
  );
  expect(await applyStack(new CloudFormationClient(), 'tfmedic', {})).toMatchObject({ StackName: 'tfmedic' });
});

it('names the resource that failed first in this update, not one that was cancelled or failed in an earlier one', async () => {
  const answers = {
    UpdateStack: '',
    DescribeStacks: stacksXml({ name: 'tfmedic', status: 'UPDATE_ROLLBACK_COMPLETE' }),
    DescribeStackEvents: eventsXml(
      event('Table', 'UPDATE_FAILED', 'Resource update cancelled'),
      event('AuditRole', 'UPDATE_FAILED', 'not authorized to perform iam:PutRolePolicy'),
      event('tfmedic', 'UPDATE_IN_PROGRESS', 'User Initiated'),
      event('Topic', 'UPDATE_FAILED', 'last week'),
    ),
  };
  await fakeCloudFormation((form) => answers[form.get('Action')]);
  await expect(applyStack(new CloudFormationClient(), 'tfmedic', {})).rejects.toThrow(
    'The stack tfmedic was not updated: AuditRole: not authorized to perform iam:PutRolePolicy',
  );
});

it('leaves the stack of a StackSet alone', async () => {
  const name = 'StackSet-tfmedic-0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f';
  await fakeCloudFormation((form) => (form.has('StackName') ? missing : stacksXml({ name })));
  await expect(ownStack(new CloudFormationClient())).rejects.toThrow('belongs to a StackSet');
});

it('looks past the first page of events for why a create failed', async () => {
  await fakeCloudFormation((form) => {
    if (form.get('Action') === 'CreateStack') return '<StackId>id</StackId>';
    if (form.get('Action') === 'DescribeStacks')
      return form.get('StackName') === 'id' ? stacksXml({ name: 'tfmedic', status: 'DELETE_COMPLETE' }) : missing;
    return form.has('NextToken')
      ? eventsXml(event('Topic', 'CREATE_FAILED', 'denied'), event('tfmedic', 'CREATE_IN_PROGRESS', 'User Initiated'))
      : `${eventsXml(event('Table', 'DELETE_COMPLETE', ''))}<NextToken>2</NextToken>`;
  });
  await expect(applyStack(new CloudFormationClient(), 'tfmedic', {})).rejects.toThrow('not created: Topic: denied');
});
