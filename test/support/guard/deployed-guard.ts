import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chunk, remove } from 'es-toolkit';
import { feeds } from '../../../infra/queues.ts';
import { parseConfig } from '../../../src/config/config.ts';
import { environment } from '../../../src/guard/names.ts';
import { startEc2Server } from '../ec2-server.ts';
import { builtFunction } from './built-function.ts';
import { startCloud } from './cloud.ts';

const mostReceives = 5;
const visibilitySeconds = { record: 90, diagnose: 210 };

/**
 * The built functions behind their queues, against local servers, on a clock that skips the waits.
 * `config` is as in tfmedic.yml, `account` is the EC2 server's data, and `env` is added to each function's.
 */
export async function startGuard({ config = {}, account = {}, env = {}, node = undefined } = {}) {
  let offset = 0;
  const now = () => Date.now() + offset;
  const [cloud, ec2] = await Promise.all([startCloud(now), startEc2Server(account)]);
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-guard-'));
  const parsed = parseConfig(config);
  writeFileSync(join(folder, 'config.json'), JSON.stringify(parsed));
  const functionEnv = {
    AWS_ENDPOINT_URL: cloud.url,
    AWS_ENDPOINT_URL_EC2: ec2.url,
    SLACK_API_URL: `${cloud.url}/api`,
    POWERTOOLS_SERVICE_NAME: 'tfmedic',
    [environment.configFile]: join(folder, 'config.json'),
    [environment.store]: cloud.outputs.table,
    [environment.topic]: cloud.outputs.topic,
    [environment.diagnoseQueue]: cloud.outputs.diagnoseQueue,
    [environment.reportBucket]: 'reports',
    ...(parsed.repair.mode !== 'off' && { [environment.repairQueue]: cloud.outputs.repairQueue }),
    ...env,
  };
  const instances = new Map();

  function instance(name, index = 0) {
    const key = `${name} ${index}`;
    if (!instances.has(key)) instances.set(key, builtFunction(name, { ...functionEnv, AWS_ACCESS_KEY_ID: name }, node));
    return instances.get(key);
  }

  /** One round of an event source mapping: a few batches at once, and each failed message comes back or is given up. */
  async function poll(name) {
    const { queue, batch, atOnce } = feeds[name];
    const visible = cloud.queues[queue].filter(({ visibleAt }) => visibleAt <= now());
    const batches = chunk(visible, guard.batchSize ?? batch).slice(0, atOnce);
    const rounds = batches.map(async (messages, index) => {
      const failed = await instance(name, index)
        .feed(messages, offset)
        .catch((error) => (error.message === 'killed' ? messages : Promise.reject(error)));
      remove(cloud.queues[queue], (message) => messages.includes(message));
      for (const message of failed) {
        if (++message.receives >= mostReceives) cloud.enqueue('dead', message.body);
        else cloud.queues[queue].push({ ...message, visibleAt: now() + visibilitySeconds[name] * 1000 });
      }
    });
    await Promise.all(rounds);
  }

  const guard = {
    cloud,
    ec2,
    env: functionEnv,
    config: parsed,
    now,
    /** In place of the stack's own. */
    batchSize: undefined,
    /** Puts CloudTrail records on the events queue, as EventBridge would. */
    send(...records) {
      for (const detail of records) cloud.enqueue('events', JSON.stringify({ source: 'aws.ec2', detail }));
    },
    /** Lets this much time pass, and the queues' functions work. The sweep runs only when it is invoked. */
    async run(seconds) {
      const end = now() + seconds * 1000;
      for (;;) {
        const waiting = [...cloud.queues.events, ...cloud.queues.diagnose];
        const next = waiting.reduce((first, { visibleAt }) => Math.min(first, visibleAt), Number.POSITIVE_INFINITY);
        offset += Math.max(0, Math.min(next, end) - now());
        if (next > end) return;
        await Promise.all([poll('record'), poll('diagnose')]);
      }
    },
    /** Sets the clock, for events that were recorded on another day. */
    setClock(time) {
      offset = time - Date.now();
    },
    invoke: (name, payload = {}) => instance(name).invoke(payload, offset),
    /** Five minutes, with a sweep and the looks that it asks for at their end, as many times as asked. */
    async sweep(times = 1) {
      for (let sweeps = 0; sweeps < times; sweeps++) {
        await guard.run(210);
        await guard.invoke('sweep');
        await guard.run(90);
      }
    },
    /** Deploys another configuration. */
    async redeploy(next) {
      guard.config = parseConfig(next);
      writeFileSync(functionEnv[environment.configFile], JSON.stringify(guard.config));
      await guard.kill();
    },
    /** Kills one function's instances, or all. */
    kill: (name = '') => Promise.all([...instances].map(([key, running]) => key.startsWith(name) && running.kill())),
    output: () => [...instances.values()].map(({ output }) => output).join(''),
    /** The sum of a metric, from the functions' logs. */
    metric(name) {
      const lines = guard
        .output()
        .split('\n')
        .filter((line) => line.startsWith('{"_aws"'));
      return lines.flatMap((line) => JSON.parse(line)[name] ?? []).reduce((sum, value) => sum + value, 0);
    },
    /** What one function sent to AWS. Each signs with its own name for a key. */
    requestsOf: (name) =>
      [
        ...cloud.requests.map((request) => ({ ...request, path: request.url.pathname })),
        ...ec2.requests.map(({ headers, params }) => ({ method: 'POST', path: '/', headers, body: String(params) })),
      ].filter(({ headers }) => headers.authorization?.includes(`Credential=${name}/`)),
    /** `kind cause` of each message that reached SNS. */
    told: () => cloud.published.map(({ kind, finding }) => (finding ? `${kind} ${finding.cause}` : kind)),
    async stop() {
      await guard.kill();
      await Promise.all([cloud.close(), ec2.close()]);
      rmSync(folder, { recursive: true });
    },
  };
  return guard;
}
