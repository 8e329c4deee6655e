import { difference, isEqual } from 'es-toolkit';
import { changesByAddress } from '../evidence/ownership.ts';
import { families } from '../families/index.ts';
import { ignoredBy, isEdit, makesCreateFirst, type Step } from '../model/fix.ts';
import type { Change, Plan } from '../model/plan.ts';

/** The arguments that a step leaves as the state has them. */
function keptBy(step: Step, { settings }: Change): string[] {
  if (step.op === 'swap') return step.names;
  const isKept = step.op === 'set' && step.path.length === 1 && settings?.before[step.path.join()] === step.value;
  return isKept ? step.path : ignoredBy(step);
}

/** What would still force the replacement of a resource, once the steps are taken. */
function forcing(change: Change, steps: Step[], plan: Plan): string[] {
  const move = steps.find((step) => step.op === 'move' && step.to === change.address);
  const { before } = (move && isEdit(move) && changesByAddress(plan).get(move.address ?? '')?.settings) || {};
  const { after = {} } = change.settings ?? {};
  const differing =
    before && Object.keys(after).filter((name) => name in before && !isEqual(before[name], after[name]));
  const own = steps.filter((step) => isEdit(step) && step.address === change.address);
  return difference(
    differing ?? change.forcedBy,
    own.flatMap((step) => keptBy(step, change)),
  );
}

/**
 * The same proof for the edits to a group, a connection or the like: it must not be replaced any more, or else its
 * successor must come first.
 */
export function proveParents(steps: Step[], plan: Plan): { flaws: string[]; risks: string[]; kept: string[] } {
  const addresses = new Set(
    steps.flatMap((step) => (step.op === 'move' ? step.to : (isEdit(step) && step.address) || [])),
  );
  const proof = { flaws: [] as string[], risks: [] as string[], kept: [] as string[] };
  for (const address of addresses) {
    const change = changesByAddress(plan).get(address);
    if (!change || families.some(({ declaredBy }) => declaredBy.claim === change.kind)) continue;
    const forcedBy = forcing(change, steps, plan);
    const isFirst =
      change.createFirst || steps.some((step) => makesCreateFirst(step) && isEdit(step) && step.address === address);
    const isTakenOver = steps.some(
      (step) => (step.op === 'import' && step.address === address) || (step.op === 'move' && step.to === address),
    );
    if (forcedBy.length > 0 && isFirst)
      proof.risks.push(`${address} is still replaced, and nothing shows that what uses it loses no traffic meanwhile.`);
    else if (forcedBy.length > 0) proof.flaws.push(`${address} would be replaced for its ${forcedBy.join(', ')}`);
    else if (change.before || isTakenOver) proof.kept.push(address);
  }
  return proof;
}
