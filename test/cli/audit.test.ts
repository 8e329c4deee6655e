import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../input/files.ts';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { filesOf, partly, refusal, reportOf, tfmedic } from './run.ts';

const { after, states } = filesOf('vpn-tunnels-swapped');

/** The connection is in eu-west-1, us-east-1 is empty, and ap-south-1 is denied. */
async function account() {
  const ec2 = await startEc2Server(({ region }) => (region === 'eu-west-1' ? describedIn(after) : {}), {
    regions: ['ap-south-1', 'eu-west-1', 'us-east-1'],
    fault: ({ region }) => (region === 'ap-south-1' ? { code: 'UnauthorizedOperation', status: 403 } : undefined),
  });
  onTestFinished(ec2.close);
  return { env: { AWS_ENDPOINT_URL_EC2: ec2.url } };
}

it('audits all regions, and names the one that is denied', async () => {
  expect(await reportOf(['audit', '--region', 'all', '--state', ...states], await account())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('ap-south-1'),
    causes: ['vpn-tunnels-swapped'],
    notChecked: [{ what: 'ap-south-1' }],
  });
});

it('fails where no region could be audited', async () => {
  expect(await tfmedic(['audit', '--region', 'ap-south-1'], await account())).toEqual(partly(/Access denied/));
  expect(await tfmedic(['audit', '--offline'])).toEqual(refusal(/--snapshot/));
});

it('saves a snapshot without keys, which audits as the account does', async () => {
  const [live, folder] = [await account(), folderWith()];
  const saving = await tfmedic(['snapshot', folder, '--region', 'all'], live);
  expect(saving).toMatchObject({ status: 2, stderr: expect.stringContaining('ap-south-1 was not saved') });
  const saved = readFileSync(join(folder, 'eu-west-1.json'), 'utf8');
  expect(saved).toContain('vpn-');
  expect(saved).not.toContain('canary');

  const args = ['audit', '--snapshot', folder, '--state', ...states];
  expect((await reportOf(args)).findings).toContainEqual(
    expect.objectContaining({ cause: 'vpn-tunnels-swapped', region: 'eu-west-1' }),
  );
  expect((await reportOf([...args, '--region', 'us-east-1'])).causes).toEqual([]);
});
