import { day } from '../../src/model/time.ts';
import { alice, rule } from '../support/story.ts';
import { groupInState, owner, pass, rules } from './world.ts';

/** Each breaks a world, and gives its finding and the apply that should pass once it is repaired. */

export async function addedByHand(world, made = rule('ingress tcp 443 10.1.0.0/16'), by = alice) {
  if (by) world.authorizes([made], { by });
  else world.has(made);
  pass(day);
  const wanted = [{ ...made, description: undefined, tags: undefined }];
  world.authorizes(wanted);
  const apply = () => world.authorizes(wanted) && world.state.push(owner('new', wanted)) > 0;
  return { finding: await world.finding('rule-exists-outside-state'), apply, wanted };
}

export async function overlap(
  world,
  old = rules('ingress tcp 443 10.1.0.0/16', 'ingress tcp 443 10.2.0.0/16'),
  wanted = rules('ingress tcp 443 10.1.0.0/16', 'ingress tcp 443 10.3.0.0/16'),
) {
  world.authorizes(old);
  world.state.push(owner('https', old, { createBeforeDestroy: true }));
  pass(day);
  world.authorizes(wanted);
  const apply = (rules = wanted) => {
    world.state = [groupInState(), owner('https', rules, { createBeforeDestroy: true })];
    return world.authorizes(rules);
  };
  return { finding: await world.finding('create-before-destroy-overlap'), apply, wanted };
}

export async function stuckProtocol(world) {
  const old = rules('egress -1 - 10.20.0.0/16');
  const wanted = rules('egress tcp 443 10.20.0.0/16');
  const by = { ...alice, kind: 'terraform', toolchain: { version: '0.12.31', providerBelow: '3.28.0' } };
  world.authorizes(old, { by });
  world.state.push(owner('out', old));
  pass(day);
  world.revokes(rules('egress tcp 0 10.20.0.0/16'), { by });
  const apply = (rules = wanted) => {
    world.state = [groupInState(), owner('out', rules)];
    return world.authorizes(rules, { by });
  };
  return { finding: await world.finding('revoke-wrong-protocol'), apply, wanted };
}

export async function leftover(world, old = rule('ingress udp 53 10.1.0.0/16'), by = undefined) {
  const wanted = [rule(`${old.direction} tcp 53 ${old.peer}`)];
  if (by === null) world.has(old);
  else world.authorizes([old], { by });
  pass(day);
  world.revokes([rule(`${old.direction} tcp ${Math.max(0, old.fromPort)} ${old.peer}`)]);
  world.authorizes(wanted);
  world.state.push(owner('dns', wanted));
  return { finding: await world.finding('revoke-wrong-protocol'), wanted };
}

export async function cutOff(
  world,
  old = rules('ingress tcp 443 10.1.0.0/16', 'ingress tcp 443 10.2.0.0/16'),
  wanted = rules('ingress tcp 443 10.1.0.0/16', 'ingress tcp 443 10.3.0.0/16'),
  error = 'InvalidParameterValue',
) {
  world.authorizes(old);
  pass(day);
  world.refresh();
  world.revokes(old);
  world.authorizes(wanted, { error });
  return { finding: await world.finding('revoked-not-restored'), apply: () => world.authorizes(wanted), wanted };
}
