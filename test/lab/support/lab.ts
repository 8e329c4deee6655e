import { cp, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { EC2 } from '@aws-sdk/client-ec2';
import { S3 } from '@aws-sdk/client-s3';
import { offlineEnv } from '../../support/offline-env.ts';
import { createClock } from './cloud/clock.ts';
import { spell } from './cloud/permissions.ts';
import { startProxy } from './cloud/proxy.ts';
import { startMoto } from './moto.ts';
import { run } from './run.ts';
import { createStack, type Stack, stateBucket } from './stack.ts';
import { providers, type ToolchainName } from './toolchains.ts';

export const root = join(import.meta.dirname, '../../..');

const writeJson = (file: string, value: unknown) => writeFile(file, `${JSON.stringify(value, null, 2)}\n`);

const describeCalls = {
  'security-groups': 'describeSecurityGroups',
  'security-group-rules': 'describeSecurityGroupRules',
  'network-interfaces': 'describeNetworkInterfaces',
  'vpn-connections': 'describeVpnConnections',
  'vpn-gateways': 'describeVpnGateways',
  'route-tables': 'describeRouteTables',
  'network-acls': 'describeNetworkAcls',
};

/** An empty account with one VPC, a bucket for states, a trail and a clock of its own. */
export async function startLab() {
  const folder = await mkdtemp(join(tmpdir(), 'tfmedic-lab-'));
  const clock = createClock();
  const moto = await startMoto();
  const { url, ec2: cloud, requests, servedBy, stop: stopProxy } = await startProxy(moto.url, clock);

  const clientConfig = (accessKeyId: string) => ({
    endpoint: url,
    region: offlineEnv.AWS_REGION,
    credentials: { accessKeyId, secretAccessKey: 'testing' },
  });
  const envOf = (caller: string) => ({
    ...offlineEnv,
    PATH: process.env.PATH,
    HOME: folder,
    TMPDIR: folder,
    AWS_DEFAULT_REGION: offlineEnv.AWS_REGION,
    AWS_ACCESS_KEY_ID: caller,
    AWS_ENDPOINT_URL: url,
    LAB_CLOCK_OFFSET: String(clock.offset()),
    NODE_OPTIONS: `--import=${new URL('shifted-clock.mjs', import.meta.url)}`,
  });
  function ec2(caller = 'admin.alice', userAgent = 'aws-cli/2.36.47'): EC2 {
    const client = new EC2(clientConfig(caller));
    const introduce = (next) => (args) => {
      args.request.headers['user-agent'] = userAgent;
      return next(args);
    };
    client.middlewareStack.add(introduce, { step: 'finalizeRequest' });
    return client;
  }

  const s3 = new S3({ ...clientConfig('lab'), forcePathStyle: true });
  await s3.createBucket({ Bucket: stateBucket });
  const { Vpc } = await ec2().createVpc({ CidrBlock: '10.0.0.0/16' });
  const stacks: Stack[] = [];

  const lab = {
    url,
    folder,
    clock,
    s3,
    clientConfig,
    envOf,
    providers: providers(folder, envOf('provider')),
    vpc: Vpc.VpcId,
    /** An SDK client that calls as `role.session`. */
    ec2,
    /** The CloudTrail record of every EC2 write so far. */
    records: cloud.records,
    /** Every request to any service. */
    requests,
    servedBy,
    /** What a story's watchers saw go wrong. */
    faults: [],
    guard: undefined,
    hooks: cloud.hooks,
    tunnelOrder: cloud.vpns.order,
    tunnelsOf: cloud.vpns.statusOf,
    gatewaysOf: cloud.tables.gatewaysOf,
    routesOf: cloud.tables.routesOf,
    tableOf: cloud.tables.tableOfSubnet,
    aclRulesOf: cloud.acls.rulesOf,
    liveRules: (group: string) => cloud.groups.rules.filter(({ groupId }) => groupId === group),
    /** Sorted, as in `ingress tcp 443 10.0.0.0/8`. */
    rulesOf: (group: string): string[] => lab.liveRules(group).map(spell).sort(),

    async stack(toolchain: ToolchainName, name = 'main'): Promise<Stack> {
      stacks.push(await createStack(lab, name, toolchain));
      return stacks.at(-1);
    },

    /** Lets time pass. A deployed guard works through its first and last minutes. */
    async wait(duration: string): Promise<void> {
      await lab.guard?.work(5);
      clock.advance(duration);
      await lab.guard?.work(5);
    },

    /** The tags of each EC2 resource, by its id. */
    async tags() {
      const { SecurityGroups } = await ec2().describeSecurityGroups({});
      const { RouteTables } = await ec2().describeRouteTables({});
      const { VpnConnections } = await ec2().describeVpnConnections({});
      const entries = [...SecurityGroups, ...RouteTables, ...VpnConnections].map((one) => [
        one.GroupId ?? one.RouteTableId ?? one.VpnConnectionId,
        Object.fromEntries((one.Tags ?? []).map(({ Key, Value }) => [Key, Value])),
      ]);
      return Object.fromEntries(entries);
    },

    /** Runs the built command against the lab, as an engineer. */
    tfmedic: (...args: string[]) => lab.tfmedicOn('.', ...args),

    /** The same on a machine with a home, and so a journal, of its own. */
    tfmedicOn: (machine: string, ...args: string[]) =>
      run([process.execPath, join(root, 'dist/cli/tfmedic.js'), ...args], {
        cwd: folder,
        env: { ...envOf('admin.oncall'), HOME: join(folder, machine) },
      }),

    /** Writes the trail as a CloudTrail log file, and returns its path. */
    async saveEvents(file = join(folder, 'events.json')): Promise<string> {
      await writeJson(file, { Records: cloud.records });
      return file;
    },

    async saveSnapshot(into: string): Promise<void> {
      await mkdir(into, { recursive: true });
      for (const [name, call] of Object.entries(describeCalls)) {
        const { $metadata, ...output } = await ec2()[call]({});
        await writeJson(join(into, `${name}.json`), output);
      }
    },

    /** Saves the story like those in test/fixtures/cases. `stack.plan()` must have come before the last apply. */
    async saveCase(into: string, stack: Stack, expected: object): Promise<void> {
      await lab.saveSnapshot(join(into, 'after'));
      await lab.saveEvents(join(into, 'events.json'));
      for (const name of ['main.tf', 'plan.json', 'before'])
        await cp(join(stack.folder, name), join(into, name), { recursive: true });
      for (const each of stacks) await writeFile(join(into, `${each.name}.tfstate`), await each.stateText());
      await writeFile(join(into, 'apply.log'), stack.lastApply.log);
      await writeJson(join(into, 'expected.json'), { stack: stack.name, ...expected });
    },

    async stop(): Promise<void> {
      lab.providers.stop();
      stopProxy();
      await moto.stop();
      await rm(folder, { recursive: true, force: true });
    },
  };
  return lab;
}

export type Lab = Awaited<ReturnType<typeof startLab>>;
