import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { remove } from 'es-toolkit';
import { expect } from 'vitest';
import { feeds } from '../../../infra/queues.ts';
import { parseConfig } from '../../../src/config/config.ts';
import { environment } from '../../../src/guard/names.ts';
import { envelope, queued } from '../../support/event-rules.ts';
import { builtFunction } from '../../support/guard/built-function.ts';
import { startCloud } from '../../support/guard/cloud.ts';
import { deniedCalls } from '../../support/iam.ts';
import type { Lab } from './lab.ts';
import { programs } from './programs.ts';
import { succeeded } from './run.ts';

const reportBucket = 'reports';
const longestSettleMinutes = 35;

/** The built functions on Node 24, behind the stack's rules, queues and schedules, on the lab's clock. */
export async function deployGuard(lab: Lab, settings: object) {
  const config = parseConfig(settings);
  const repairs = config.repair.mode !== 'off';
  const cloud = await startCloud(lab.clock.now);
  for (const service of ['dynamodb', 'sqs', 'sns', 'events', 'cloudformation']) lab.servedBy[service] = cloud.url;
  await lab.s3.createBucket({ Bucket: reportBucket });
  const env = {
    [environment.configFile]: join(lab.folder, 'config.json'),
    [environment.store]: cloud.outputs.table,
    [environment.topic]: cloud.outputs.topic,
    [environment.diagnoseQueue]: cloud.outputs.diagnoseQueue,
    [environment.reportBucket]: reportBucket,
    ...(repairs && { [environment.repairQueue]: cloud.outputs.repairQueue }),
  };
  await writeFile(env[environment.configFile], JSON.stringify(config));

  const [node] = await programs.node24();
  const names = ['record', 'diagnose', 'sweep', 'audit', ...(repairs ? ['repair'] : [])];
  const start = (name) =>
    builtFunction(name, { ...env, AWS_ENDPOINT_URL: lab.url, AWS_ACCESS_KEY_ID: `tfmedic-${name}` }, node);
  const functions = Object.fromEntries(names.map((name) => [name, start(name)]));
  const invoke = (name, payload = {}) => functions[name].invoke(payload, lab.clock.offset());
  const output = () => names.map((name) => functions[name].output).join('');

  let delivered = 0;
  async function emptyQueues(): Promise<void> {
    for (const body of lab.records.slice(delivered).flatMap(guard.links.rules)) cloud.enqueue('events', body);
    delivered = lab.records.length;
    for (const [name, { queue }] of Object.entries(feeds)) {
      if (guard.links.off.has(name)) continue;
      const due = remove(cloud.queues[queue], ({ visibleAt }) => visibleAt <= lab.clock.now());
      if (due.length > 0) expect(await functions[name].feed(due, lab.clock.offset()), output()).toEqual([]);
    }
  }

  let minutes = 0;
  async function work(mostMinutes: number, isDone = () => false): Promise<void> {
    for (const end = minutes + mostMinutes; minutes < end && !isDone(); ) {
      await emptyQueues();
      lab.clock.advance('1m');
      if (++minutes % 5 === 0)
        for (const name of ['sweep', ...(repairs ? ['repair'] : [])])
          if (!guard.links.off.has(name)) await invoke(name);
      await emptyQueues();
    }
  }

  const expected = new Set();
  const unexpected = (kind) => cloud.published.filter((notice) => notice.kind === kind && !expected.has(notice));
  function take(kind: string) {
    const notices = unexpected(kind);
    for (const notice of notices) expected.add(notice);
    return notices;
  }
  const openCauses = () =>
    [...new Map(cloud.published.filter(({ kind }) => kind !== 'repair').map((one) => [one.finding.id, one])).values()]
      .filter(({ kind }) => kind !== 'resolved')
      .map(({ finding }) => finding.cause);

  const guard = {
    work,
    invoke,
    cloud,
    /** For a story that breaks one: what the rules make of a record, and the functions that nothing starts. */
    links: { rules: (record) => queued(envelope(record)), off: new Set() },
    notices: cloud.published,
    audit: () => invoke('audit'),

    /** Lets the last apply settle, expects new alerts for just these causes, and returns their findings. */
    async alerts(...causes: string[]) {
      await work(longestSettleMinutes, () => causes.length > 0 && unexpected('opened').length >= causes.length);
      const findings = take('opened').map(({ finding }) => finding);
      expect(findings.map(({ cause }) => cause).sort(), JSON.stringify(findings, null, 2)).toEqual(causes.toSorted());
      return causes.map((cause) => findings.find((finding) => finding.cause === cause));
    },

    /** Expects new repair notices with just these outcomes, and returns the last. */
    repaired(...outcomes: string[]) {
      const told = take('repair').map(({ repair }) => repair);
      expect(
        told.map(({ outcome }) => outcome),
        JSON.stringify(told, null, 2),
      ).toEqual(outcomes);
      return told.at(-1);
    },

    /** Runs the command that the last proposal gave. */
    async approve() {
      const { text } = cloud.published.findLast(({ repair }) => repair?.outcome === 'proposed').repair;
      const [, command] = /To approve: tfmedic (.*)/.exec(text);
      succeeded(await lab.tfmedic(...command.split(' '), '--config', env[environment.configFile]));
    },

    /** Lets time pass, and expects no further alert, and word that each earlier one is resolved. */
    async expectAllResolved(): Promise<void> {
      await guard.alerts();
      expect(openCauses()).toEqual([]);
    },

    /** Stops the functions, and returns what they did that they must never do. */
    async stop(): Promise<string[]> {
      const kept = JSON.stringify([cloud.requests.map(({ body }) => String(body)), output()]);
      await Promise.all([...names.map((name) => functions[name].kill()), cloud.close()]);
      const tags = await lab.tags();
      const denied = names.map(async (name) => {
        const requests = lab.requests.filter(({ accessKey }) => accessKey === `tfmedic-${name}`);
        return (await deniedCalls(name, config, requests, { env, tags })).map((call) => `${name} may not ${call}`);
      });
      return [
        ...(await Promise.all(denied)).flat(),
        ...(kept.includes('canary') ? ['a key was stored, sent or logged'] : []),
      ];
    },
  };
  return guard;
}
