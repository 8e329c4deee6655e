import { expect, it } from 'vitest';
import { findDeployment, requireDeployment } from '../../src/deploy/outputs.ts';
import { fakeCloudFormation, missing, stacksXml } from './cloudformation-server.ts';

const outputs = { Table: 'tfmedic', DeadLetterQueue: 'https://queue' };

it('reads the outputs of the stack', async () => {
  await fakeCloudFormation(() => stacksXml({ name: 'tfmedic', outputs }));
  expect(await findDeployment({})).toMatchObject({ store: 'tfmedic', deadLetterQueue: 'https://queue' });
});

it("finds a StackSet's stack, and not that of a set with a similar name", async () => {
  const id = '0a1b2c3d-0000-4000-8000-0a1b2c3d4e5f';
  const stacks = [
    { name: `StackSet-tfmedic-audit-role-${id}`, outputs: { Table: 'other' } },
    { name: `StackSet-tfmedic-${id}`, outputs },
  ];
  await fakeCloudFormation((form) => (form.has('StackName') ? missing : stacksXml(...stacks)));
  expect(await findDeployment({})).toMatchObject({ table: 'tfmedic' });
});

it('gives nothing where there is no stack, and says so to a command that needs one', async () => {
  await fakeCloudFormation((form) => (form.has('StackName') ? missing : stacksXml()));
  expect(await findDeployment({})).toBeUndefined();
  await expect(requireDeployment({})).rejects.toThrow('tfmedic is not deployed in us-east-1');
});

it('gives nothing where CloudFormation does not answer', async () => {
  expect(await findDeployment({})).toBeUndefined();
});
