import { describe, expect, test } from 'vitest';
import { isStandIn } from '../../src/model/rule.ts';
import { day, minute } from '../../src/model/time.ts';
import { alice, controller, declared, rule, stateInfo, terraform } from '../support/story.ts';
import { admittedOnlyBy } from './packets.ts';
import { addedByHand, overlap, stuckProtocol } from './scenes.ts';
import { createWorld, groupInState, keysOf, memoryStore, owner, pass, risking, rules, useStoryClock } from './world.ts';

useStoryClock();

async function handedOver(scene, actor = 'person') {
  const world = createWorld();
  const story = await scene(world);
  expect(await world.repair(story.finding, actor)).toMatchObject([{ outcome: 'done' }]);
  return { world, ...story };
}

describe.each([addedByHand, overlap, stuckProtocol])('after %o', (scene) => {
  // That no state has a rule is never certain, so the guard does not take one over by itself.
  const starter = scene === addedByHand ? 'person' : 'guard';

  test.each(['its journal', 'no journal', 'no journal, state or new events'])(
    'the apply passes, and with %s the stand-ins go',
    async (known) => {
      const { world, finding, apply, wanted } = await handedOver(scene);
      expect(world.rules.every(isStandIn)).toBe(true);
      const events = world.calls.filter(({ caller }) => caller.kind !== 'guard');
      if (known !== 'its journal') world.store = memoryStore();
      expect(await world.resume()).toMatchObject([{ outcome: 'waiting' }]);

      expect(apply()).toBe(true);
      if (known.includes('state')) Object.assign(world, { state: [], calls: events });
      // Only the account then shows the apply, and not that it dropped what the stand-ins still admit.
      const closesUnproved = known.includes('state') && scene !== addedByHand;
      expect((await world.resume()).at(-1).outcome).toBe(closesUnproved ? 'proposed' : 'done');
      if (closesUnproved)
        expect(await world.resume('bold')).toMatchObject([{ outcome: 'done', risks: risking(/It closes/) }]);
      expect(await world.repair(finding)).toEqual([]);
      expect(world.keys()).toEqual(keysOf(wanted));
    },
  );

  test('the guard finishes only once the apply has settled', async () => {
    const { world, apply, wanted } = await handedOver(scene, starter);
    apply();
    expect(await world.resume('guard')).toMatchObject([{ outcome: 'waiting' }]);
    pass(minute);
    await world.resume('guard');
    expect(world.keys()).toEqual(keysOf(wanted));
  });

  test('with no apply in a day the originals go back, and the guard does not start again', async () => {
    const world = createWorld();
    const { finding } = await scene(world);
    const before = world.keys();
    await world.repair(finding, starter);
    pass(day + minute);
    expect(await world.resume('guard')).toMatchObject([{ outcome: 'rolled-back' }]);
    expect(await world.repair(finding, 'guard')).toEqual([]);
    expect(world.keys()).toEqual(before);
  });
});

describe('the stand-ins', () => {
  test.each([
    ['ingress tcp 443 10.1.0.0/16', ['ingress tcp 443 10.1.0.0/17', 'ingress tcp 443 10.1.128.0/17']],
    ['ingress icmpv6 - 2001:db8::/32', ['ingress icmpv6 - 2001:db8::/33', 'ingress icmpv6 - 2001:db8:8000::/33']],
    ['ingress udp 80:90 10.1.0.1/32', ['ingress udp 80:85 10.1.0.1/32', 'ingress udp 86:90 10.1.0.1/32']],
    ['egress tcp 80:81 sg-2', ['egress tcp 80 sg-2', 'egress tcp 81 sg-2']],
  ])('of %s are its halves', async (original, halves) => {
    const { world } = await handedOver((world) => addedByHand(world, rule(original)));
    expect(world.keys()).toEqual(keysOf(rules(...halves)));
  });

  const half = rules('ingress tcp 443 10.1.0.0/17');
  test.each([
    ['live', (world) => world.has(...half)],
    ['declared', (world) => world.state.push(owner('half', half))],
    ['requested', (world) => world.authorizes(half, { error: 'InternalError' })],
  ])('never equal a rule that is %s', async (_, prepare) => {
    const { world } = await handedOver((world) => prepare(world) !== 0 && addedByHand(world));
    expect(world.writes[0].rules.map(({ peer }) => peer)).toEqual(['10.1.0.0/18', '10.1.64.0/18', '10.1.128.0/17']);
  });

  test('cover every rule of the old resource, even where the remedy names only the one that collides', async () => {
    const world = createWorld();
    const { finding } = await overlap(world);
    finding.remedies[0].inTheWay.length = 1;
    await world.repair(finding);
    expect(world.rules.filter(isStandIn)).toHaveLength(4);
    expect(world.rules).toHaveLength(4);
  });
});

describe('a hand-over is refused', () => {
  const port = rule('ingress tcp 443 10.1.0.0/16');
  const filler = (count) => Array.from({ length: count }, (_, index) => rule(`ingress tcp ${index} 10.9.0.0/16`));
  test.each([
    { when: 'one port and one host', made: rule('ingress tcp 22 10.1.0.1/32'), reason: /No other rules admit exactly/ },
    { when: 'one port and a group', made: rule('ingress tcp 22 sg-2'), reason: /No other rules admit exactly/ },
    { when: 'ICMP from one host', made: rule('ingress icmp 3:9 10.1.0.1/32'), reason: /No other rules admit exactly/ },
    { when: 'a full group', meanwhile: (world) => world.has(...filler(58)), reason: /61 ipv4 ingress rules/ },
    { when: "a controller's rule", by: controller, reason: /lb-controller made/ },
    { when: "another stack's rule", by: terraform('other'), reason: /another stack may still declare/ },
    { when: 'a rule that may be inline', by: terraform(), reason: /an inline block/ },
    {
      when: 'a rule marked by a tool',
      made: { ...port, description: 'elbv2.k8s.aws/targetGroupBinding' },
      by: null,
      reason: /another tool's/,
    },
    {
      when: 'a rule imported since',
      meanwhile: (world) => world.state.push(owner('it', [port], { state: stateInfo('b') })),
      reason: /it in b declares/,
    },
    {
      when: 'a rule that an exclusive resource lists',
      meanwhile: (world) => world.state.push(declared('exclusive', 'aws_x.all', { ruleIds: ['sgr-1'] })),
      reason: /aws_x.all/,
    },
    {
      when: 'an unreadable state',
      meanwhile: (world) => Object.assign(world.states, { unreadable: [{ name: 'b', reason: '403' }] }),
      reason: /b is unreadable/,
    },
    {
      when: 'a rule of an unknown maker, on a group that no state holds',
      by: null,
      meanwhile: (world) => world.state.splice(0),
      reason: /may be another stack's/,
    },
    {
      when: 'a request of inline rules',
      made: { ...port, description: 'hotfix' },
      meanwhile: (world) => Object.assign(world, { state: [groupInState([port])] }),
      reason: /rules are inline/,
    },
    {
      when: 'a rule made anew',
      meanwhile: (world) => Object.assign(world, { rules: [{ ...world.rules[0], id: 'sgr-99' }] }),
      reason: /made anew/,
    },
  ])('for $when', async ({ made, by, meanwhile, reason }) => {
    const world = createWorld();
    const { finding } = await addedByHand(world, made, by);
    meanwhile?.(world);
    const [outcome] = await world.repair(finding, 'bold');
    expect(outcome).toMatchObject({ outcome: 'refused', text: expect.stringMatching(reason) });
    // Where another may own the rule, an import would make a second owner.
    expect(JSON.stringify(outcome.instead ?? []).includes('import {')).toBe(/No other rules|ipv4/.test(outcome.text));
    expect(world.writes).toEqual([]);
  });

  test('where the stand-ins would leave the next apply no room', async () => {
    const world = createWorld({ ruleQuota: 6 });
    const wanted = [1, 3, 4].map((net) => rule(`ingress tcp 443 10.${net}.0.0/16`));
    const [outcome] = await world.repair((await overlap(world, undefined, wanted)).finding);
    expect(outcome).toMatchObject({ outcome: 'refused', text: expect.stringContaining('7 ipv4') });
    expect(JSON.stringify(outcome.instead)).toMatch(/removed \{.*import \{/);
  });
});

describe('a hand-over is a risk', () => {
  test.each([
    ['ingress tcp 443 0.0.0.0/0', 'egress -1 - 0.0.0.0/0', 'proposed'],
    ['egress -1 - ::/0', 'ingress udp 53 ::/0', 'proposed'],
    ['ingress tcp 443 0.0.0.0/0', 'egress tcp 0:65535 0.0.0.0/0', 'proposed'],
    ['ingress tcp 443 0.0.0.0/0', 'egress tcp 443 0.0.0.0/0', 'done'],
    ['ingress tcp 443 0.0.0.0/0', 'egress udp 0:65535 0.0.0.0/0', 'done'],
    ['ingress tcp 443 10.0.0.0/8', 'egress -1 - 0.0.0.0/0', 'done'],
  ])('only for untracked flows: %s beside %s is %s', async (made, other, outcome) => {
    const world = createWorld();
    world.has(rule(other));
    expect(await world.repair((await addedByHand(world, rule(made))).finding)).toMatchObject([{ outcome }]);
  });

  test('where a script made the rule, and a program that keeps making it is refused', async () => {
    const world = createWorld();
    const by = { ...controller, name: 'setup', principal: 'setup' };
    expect(await world.repair((await addedByHand(world, undefined, by)).finding, 'guard')).toMatchObject([
      { outcome: 'proposed' },
    ]);
    world.revokes(world.rules, { by: alice });
    expect(await world.repair((await addedByHand(world, undefined, by)).finding)).toMatchObject([
      { outcome: 'refused' },
    ]);
  });

  test('for the guard, where a state that was not read may have the rule', async () => {
    const world = createWorld();
    expect(await world.repair((await addedByHand(world)).finding, 'guard')).toMatchObject([{ outcome: 'proposed' }]);
    expect(world.writes).toEqual([]);
  });

  test('where nothing shows who made the rule', async () => {
    const world = createWorld();
    const { finding } = await addedByHand(world, undefined, null);
    expect(await world.repair(finding)).toMatchObject([{ outcome: 'proposed', risks: risking(/who made/) }]);
  });

  test('where the next apply would reopen what someone closed', async () => {
    const world = createWorld();
    const all = rules('ingress tcp 22 10.1.0.0/16', 'ingress tcp 22 10.2.0.0/16');
    world.authorizes(all);
    pass(day);
    world.revokes([all[1]], { by: alice });
    pass(day);
    world.authorizes(all);
    const finding = await world.finding('rule-partly-removed');
    expect(await world.repair(finding, 'guard')).toMatchObject([
      { outcome: 'proposed', risks: risking(/reopens.*10.2.0.0/) },
    ]);
    await world.repair(finding, 'bold');
    expect(world.authorizes(all)).toBe(true);
  });
});

describe('the stand-ins stay', () => {
  const sameProtocol = rules('egress tcp 80 10.20.0.0/16');
  const stateless = (world) => Object.assign(world, { state: [] });
  test.each([
    ['an unrelated apply', overlap, ({ world }) => world.authorizes(rules('ingress tcp 22 10.7.0.0/16'))],
    [
      'an apply in which a second resource takes the awaited rule, and the first then fails',
      overlap,
      ({ world, wanted }) =>
        world.authorizes(wanted) && Object.assign(world, { state: [groupInState(), owner('b', wanted)] }),
      'proposed',
    ],
    [
      'a rule of the new protocol that was there before',
      (world) => world.has(...sameProtocol) && stuckProtocol(world),
      ({ world }) => stateless(world),
    ],
    [
      'a person adding a rule of the new protocol',
      stuckProtocol,
      ({ world }) => stateless(world).authorizes(sameProtocol, { by: alice }),
    ],
    ['a new rule while the state has the old one', stuckProtocol, ({ world }) => world.has(...sameProtocol)],
    [
      'a refresh that only forgot the old resource',
      stuckProtocol,
      ({ world }) => Object.assign(world, { state: [groupInState()] }),
    ],
    [
      'an apply that made one rule and failed on another',
      stuckProtocol,
      ({ world, apply }) => apply() && world.authorizes(sameProtocol, { error: 'InvalidParameterValue' }),
    ],
  ])('after %s', async (_, scene, happen, last = 'waiting') => {
    const story = await handedOver(scene);
    happen(story);
    const admitted = story.world.rules;
    expect((await story.world.resume()).at(-1).outcome).toBe(last);
    expect(admittedOnlyBy(admitted, story.world.rules)).toEqual([]);
  });

  test('where someone has revoked the new rule, until a person accepts that this closes it', async () => {
    const { world, apply, wanted } = await handedOver(addedByHand);
    apply();
    world.revokes(wanted, { by: alice });
    expect(await world.resume()).toMatchObject([{ outcome: 'proposed', risks: risking(/may still want/) }]);
    await world.resume('bold');
    expect(world.rules).toEqual([]);
  });

  test('past the deadline where someone has removed one, whose traffic the original would reopen', async () => {
    const { world } = await handedOver(addedByHand);
    world.revokes([world.rules[0]], { by: alice });
    pass(day + minute);
    expect(await world.resume('guard')).toMatchObject([{ outcome: 'stopped' }]);
    expect(world.keys()).toEqual(['ingress tcp 443 443 10.1.128.0/17']);
  });
});

test.each([
  ['drops a peer', overlap, 'ingress tcp 443 10.3.0.0/16'],
  ['changes the peer with the protocol', stuckProtocol, 'egress tcp 443 10.30.0.0/16'],
])('a hand-over finishes when the configuration that passes %s', async (_, scene, edited) => {
  const { world, apply } = await handedOver(scene);
  apply(rules(edited));
  await world.resume();
  expect(world.keys()).toEqual(keysOf(rules(edited)));
});

test('a hand-over that died after its stand-ins is completed from another machine', async () => {
  const world = createWorld();
  const { finding, apply } = await addedByHand(world);
  world.hooks.afterWrite = () => {
    throw new Error('killed');
  };
  await expect(world.repair(finding)).rejects.toThrow('killed');
  Object.assign(world, { store: memoryStore() }).hooks.afterWrite = () => {};
  expect(await world.resume()).toMatchObject([{ outcome: 'waiting' }]);
  expect(await world.repair(finding)).toMatchObject([{ outcome: 'done' }]);
  expect(world.writes).toMatchObject([{ action: 'authorize' }, { action: 'revoke' }]);
  expect(apply()).toBe(true);
});
