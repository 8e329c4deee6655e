import { declared, rule, stateInfo, terraform } from '../support/story.ts';

const keysOf = (rules) => rules.map(({ key }) => key);
const has = (rules, { key }) => keysOf(rules).includes(key);
const bare = (rules) => rules.map((one) => ({ ...one, id: undefined }));

/**
 * A root module with one group, after the provider's documented behaviour. A configuration is `{ resources, inline }`,
 * where each resource has `rules`, and may be `createFirst`, or be `refused` by EC2.
 */
export function createStack(world, { provider = '6.46.0', timed = false, locks = false } = {}) {
  const by = terraform('ci', { version: '1.9.5', provider });
  let saved = { listed: [], resources: {} };
  let serial = 0;

  function save(state) {
    if (serial > 0 && JSON.stringify(state) === JSON.stringify(saved)) return;
    saved = state;
    const info = { ...stateInfo(), serial: ++serial, writtenAt: timed ? Date.now() : undefined };
    world.state = [
      declared('group', 'aws_security_group.web', { entries: state.listed, inline: [], state: info }),
      ...Object.entries(state.resources).map(([name, { rules, createFirst }]) =>
        declared('rules', `aws_security_group_rule.${name}`, {
          entries: rules,
          createBeforeDestroy: createFirst,
          state: info,
        }),
      ),
    ];
  }

  const create = ({ rules, refused }) => world.authorizes(rules, { by, error: refused && 'InvalidParameterValue' });

  /** The old rules are revoked under the new protocol, and only old providers mind that they are not found. */
  function destroy(old, [next] = []) {
    const isMistaken = next && next.protocol !== old[0].protocol;
    const ports = ({ fromPort, toPort }) => `${Math.max(0, fromPort)}:${Math.max(0, toPort)}`;
    const named = isMistaken
      ? old.map((one) => rule(`${one.direction} ${next.protocol} ${ports(one)} ${one.peer}`))
      : old;
    world.revokes(named, { by });
    return !world.calls.at(-1).error || provider > '4';
  }

  function* change(state, name, wanted) {
    const old = state.resources[name];
    if (old && wanted && keysOf(old.rules).join() === keysOf(wanted.rules).join()) return true;
    if (old && !(wanted && old.createFirst)) {
      yield;
      if (!destroy(old.rules, wanted?.rules)) return false;
      delete state.resources[name];
    }
    if (!wanted) return true;
    yield;
    if (!create(wanted)) return false;
    state.resources[name] = wanted;
    if (!old?.createFirst) return true;
    yield;
    return destroy(old.rules);
  }

  function* updateInline(state, wanted) {
    const isKept = (one, others) =>
      others.some(({ key, description }) => key === one.key && description === one.description);
    const dropped = state.listed.filter((one) => !isKept(one, wanted.rules));
    const added = wanted.rules.filter((one) => !isKept(one, state.listed));
    state.listed = wanted.rules;
    yield;
    if (dropped.length > 0) world.revokes(dropped, { by });
    yield;
    return added.length === 0 || create({ ...wanted, rules: added });
  }

  /** Yields before each call and before it saves the state, and returns whether it passed. */
  function* applying({ resources = {}, inline }) {
    if (locks) world.states = { locked: [{ name: 'main.tfstate' }] };
    const whole = Object.entries(saved.resources).filter(([, { rules }]) =>
      rules.every((one) => has(world.rules, one)),
    );
    const state = { listed: bare(world.rules), resources: Object.fromEntries(whole) };
    let passed = inline ? yield* updateInline(state, inline) : true;
    for (const name of new Set([...Object.keys(resources), ...Object.keys(state.resources)]))
      passed = (yield* change(state, name, resources[name])) && passed;
    yield;
    save(state);
    world.states = {};
    return passed;
  }

  function apply(config) {
    const steps = applying(config);
    for (let step = steps.next(); ; step = steps.next()) if (step.done) return step.value;
  }

  return { applying, apply };
}
