import { afterEach, beforeEach, expect, vi } from 'vitest';
import { defaults } from '../../src/config/defaults.ts';
import { diagnose } from '../../src/engine/verdicts.ts';
import { entriesWithout, includesEntry } from '../../src/model/entry.ts';
import { listRepairs } from '../../src/repair/journal.ts';
import { repairFinding } from '../../src/repair/repair-finding.ts';
import { resumeRepairs, undo } from '../../src/repair/resume.ts';
import { authorize, call, declared, groupId, revoke, rule, start, statesOf, terraform } from '../support/story.ts';

export const rules = (...spelt) => spelt.map((text) => rule(text));
const optedIn = { 'tfmedic:repair': 'auto' };
export const groupInState = (rules = []) => declared('group', 'aws_security_group.web', { entries: rules, inline: [] });
export const owner = (name, rules, more) =>
  declared('rules', `aws_security_group_rule.${name}`, { entries: rules, ...more });

const guard = { kind: 'guard', name: 'tfmedic', principal: 'tfmedic', session: 'tfmedic' };

export function useStoryClock() {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: start }));
  afterEach(() => void vi.useRealTimers());
}

export const risking = (pattern) => expect.arrayContaining([expect.stringMatching(pattern)]);

export const pass = (milliseconds) => vi.setSystemTime(Date.now() + milliseconds);

export function memoryStore() {
  const items = new Map();
  let revisions = 0;
  const idOf = ({ partition, key }) => `${partition}/${key}`;
  const read = (id) => {
    const item = items.get(id);
    return !item || item.expiresAt <= Date.now() ? undefined : { ...item, value: JSON.parse(item.value) };
  };
  return {
    get: async (at) => read(idOf(at)),
    list: async (partition) =>
      [...items.keys()].sort().flatMap((id) => (id.startsWith(`${partition}/`) && read(id)) || []),
    async put(at, value, { ifRevision, expiresAt } = {}) {
      if (ifRevision !== undefined && ifRevision !== (read(idOf(at))?.revision ?? null)) return undefined;
      items.set(idOf(at), { key: at.key, value: JSON.stringify(value), revision: String(++revisions), expiresAt });
      return String(revisions);
    },
    delete: async (at, { ifRevision } = {}) =>
      (!ifRevision || ifRevision === read(idOf(at))?.revision) && items.delete(idOf(at)),
  };
}

/** One group, table and connection in memory, with EC2's own checks, a trail, states and a store. */
export function createWorld({ mode = 'auto', tags = optedIn, ...config } = {}) {
  let ids = 0;
  const at = () => (Date.now() - start) / 1000;

  function add(wanted, tags) {
    if (wanted.some((rule) => includesEntry(world.rules, rule))) return undefined;
    const made = wanted.map((rule) => ({ ...rule, id: `sgr-${++ids}`, tags }));
    world.rules = [...world.rules, ...made];
    return made;
  }

  const steps = {
    authorize({ rules, tags }) {
      if (rules.length !== new Set(rules.map(({ key }) => key)).size) return 'InvalidParameterValue';
      const made = add(rules, tags);
      if (!made) return 'InvalidPermission.Duplicate';
      if (world.recordsRepairs) world.calls.push(authorize(made, { at: at(), by: guard }));
      return undefined;
    },
    revoke({ rules }) {
      const found = world.rules.filter(({ id }) => rules.some((rule) => rule.id === id));
      if (found.length < rules.length) return 'InvalidSecurityGroupRuleId.NotFound';
      world.rules = entriesWithout(world.rules, found);
      if (world.recordsRepairs) world.calls.push(revoke(found, { at: at(), by: guard }));
      return undefined;
    },
    'enable-propagation': ({ gateway }) => void world.gateways.push(gateway),
    'disable-propagation': ({ gateway }) => void world.gateways.splice(world.gateways.indexOf(gateway), 1),
    'modify-tunnel'({ outsideAddress, to }) {
      const tunnel = world.vpn.tunnels.find((tunnel) => tunnel.outsideAddress === outsideAddress);
      Object.assign(tunnel, { options: { ...tunnel.options, ...to }, status: { outsideAddress, up: false } });
      world.vpn.state = 'modifying';
    },
  };

  const world = {
    rules: [],
    gateways: [],
    vpn: undefined,
    prefixLists: [],
    tags,
    calls: [],
    recordsRepairs: true,
    /** The time before each call. */
    pace: 1000,
    state: [groupInState()],
    /** Other fields of `States`, such as `locked`. */
    states: {},
    store: memoryStore(),
    config: { ...defaults, ...config, repair: { mode } },
    /** The steps that reached EC2. */
    writes: [],
    /** `beforeWrite` may give EC2's refusal. */
    hooks: { beforeWrite: () => undefined, afterWrite: () => undefined },

    /** A rule from before the trail began. */
    has: (...some) => some.flatMap((rule) => add([rule], rule.tags)),
    authorizes(wanted, { by = terraform(), error } = {}) {
      pass(world.pace);
      const made = error ? undefined : add(wanted, wanted[0].tags);
      world.calls.push(
        authorize(made ?? wanted, { at: at(), by, error: made ? undefined : (error ?? 'InvalidPermission.Duplicate') }),
      );
      return made !== undefined;
    },
    revokes(named, { by = terraform() } = {}) {
      pass(world.pace);
      const found = entriesWithout(named, world.rules).length === 0;
      if (found) world.rules = entriesWithout(world.rules, named);
      world.calls.push(revoke(named, { at: at(), by, error: found ? undefined : 'InvalidPermission.NotFound' }));
    },
    records(action, more) {
      pass(world.pace);
      world.calls.push(call(action, { at: at(), ...more }));
    },
    /** As each apply begins: the group's resource takes in what is live. */
    refresh() {
      world.state = [groupInState(world.rules), ...world.state.filter(({ kind }) => kind !== 'group')];
    },
    keys: () => world.rules.map(({ key }) => key.replace(`${groupId} `, '')).sort(),

    /** A `bold` person accepts risks. */
    context: (actor) => ({
      actor: actor === 'bold' ? 'person' : actor,
      acceptsRisk: actor === 'bold',
      config: world.config,
      region: 'us-east-1',
      store: world.store,
      account: {
        settled: false,
        read: async () => ({
          groups: [{ id: groupId, name: 'web', tags: world.tags, rules: world.rules }],
          tables: [{ id: 'rtb-1', tags: world.tags, propagatingGateways: [...world.gateways] }],
          vpns: world.vpn ? [{ ...structuredClone(world.vpn), tags: world.tags }] : [],
          prefixLists: world.prefixLists,
        }),
      },
      states: async () => statesOf(world.state, world.states),
      calls: async () => world.calls,
      async write(_, step) {
        const refusal = world.hooks.beforeWrite(step) ?? steps[step.action](step);
        if (refusal) return refusal;
        world.writes.push(step);
        world.hooks.afterWrite(step);
        return undefined;
      },
      wait: () => new Promise(setImmediate),
    }),

    /** From the real causes. */
    async finding(cause) {
      const { findings } = await diagnose(world.calls, world.context(), Number.POSITIVE_INFINITY);
      const finding = findings.find((finding) => finding.cause === cause);
      if (!finding) throw new Error(`No ${cause} among: ${findings.map(({ cause }) => cause)}`);
      return finding;
    },
    repair: (finding, actor = 'person') => repairFinding(finding, world.context(actor)),
    resume: (actor = 'person', resource = { id: groupId, kind: 'group' }) =>
      resumeRepairs(resource, world.context(actor)),
    journal: () => listRepairs(world.store),
    undo: async (actor = 'person') => undo((await world.journal()).at(-1), world.context(actor)),
  };
  return world;
}

export const keysOf = (rules) => rules.map(({ key }) => key.replace(`${groupId} `, '')).sort();

/** A finding that says no more than its remedy, for conditions that the causes would already rule out. */
export function findingWith(cause, remedy, more = {}) {
  const resource = { id: groupId, kind: 'group' };
  return {
    id: 'f1',
    cause,
    severity: 'high',
    confidence: 'certain',
    resource,
    addresses: [],
    owners: [],
    fix: [],
    events: [],
    remedies: [remedy],
    ...more,
  };
}
