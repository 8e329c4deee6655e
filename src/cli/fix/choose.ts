import { relative } from 'node:path';
import { uniq } from 'es-toolkit';
import type { Offer } from '../../fix/offer.ts';
import { clash, type Patch, patchOf } from '../../fix/patch.ts';
import { commandLine } from '../../fix/render.ts';
import type { Finding } from '../../model/finding.ts';
import type { Step } from '../../model/fix.ts';
import type { Source } from '../../model/source.ts';
import { has } from '../../model/toolchain.ts';
import type { Code } from '../../sources/hcl/source.ts';

/** The root module that is being fixed. */
export interface Root {
  code: Code;
  source: Source;
  workspaces: { current?: string; all: string[] };
  isSecret(text: string): boolean;
}

/** The fix that is taken for one problem of a finding. */
export interface Choice {
  finding: Finding;
  offer: Offer;
  patch: Patch;
}

/** These go by what one state holds, and change what every state of the same code is compared with. */
const shapesEveryState = (step: Step): boolean =>
  ['rename', 'reorder', 'forget', 'declare', 'delete'].includes(step.op) ||
  (step.op === 'move' && step.address.endsWith(']'));

function risksHere({ steps, setting }: Offer, { splices }: Patch, { source, workspaces }: Root): string[] {
  const others = workspaces.all.filter((name) => name !== workspaces.current);
  const shared = uniq(splices.map(({ file }) => file)).filter((file) => relative(source.folder, file).startsWith('..'));
  const reshapes = steps.some(shapesEveryState);
  const isUnguarded = steps.some(({ op }) => op === 'import') && has(setting.toolchain, 'lacksForEachInImports');
  return [
    others.length > 0 &&
      (reshapes || isUnguarded) &&
      `It is proved for this workspace only. Run tfmedic check in ${others.join(', ')} before you apply there.`,
    shared.length > 0 && reshapes && `Other root modules may call ${shared.join(', ')}, and it is not proved for them.`,
    ...steps.map(
      (step) =>
        step.op === 'run' &&
        step.closes &&
        `A rule stays open until you run this, after the apply: ${commandLine(step, setting)}`,
    ),
  ].filter((risk) => typeof risk === 'string');
}

/** For each problem, the first of its fixes that is all edits. Those that have none are left, each with the reason. */
export function choose(
  problems: { finding: Finding; offers: Offer[] }[],
  root: Root,
): { choices: Choice[]; left: Map<Finding, string> } {
  const choices: Choice[] = [];
  const left = new Map<Finding, string>();
  const byPlace = new Map<string, Patch[]>();
  for (const { finding, offers } of problems) {
    const offer = offers.find(({ isWritable }) => isWritable);
    const patch = offer && patchOf(offer, root.source, root.workspaces.current);
    if (!offer || !patch) {
      left.set(finding, 'No edit to your own files makes its fix.');
      continue;
    }
    const places = uniq([...patch.splices.map(({ file }) => file), ...patch.blocks.map(({ address }) => address)]);
    const imported = offer.steps.find((step) => step.op === 'import' && root.code.imports(step.address));
    const reason = [
      patch.blocks.some(({ text }) => root.isSecret(text)) && 'Its edit would write a sensitive value into the source.',
      imported && 'Its resource has an import block already. Delete that if it has been applied, and run this again.',
      places.some((place) => byPlace.get(place)?.some((other) => clash(patch, other))) &&
        'Its edit is in the same place as another. Run this again once that one is made.',
    ].find(Boolean);
    if (reason) left.set(finding, reason);
    else {
      for (const place of places) byPlace.set(place, [...(byPlace.get(place) ?? []), patch]);
      choices.push({ finding, patch, offer: { ...offer, risks: [...offer.risks, ...risksHere(offer, patch, root)] } });
    }
  }
  // One mistake may have two causes, and then the fix of one mends the other.
  const mended = new Set(choices.flatMap(({ offer }) => offer.forecast?.map(({ address }) => address) ?? []));
  const chosen = new Set(choices.map(({ finding }) => finding));
  for (const finding of left.keys())
    if (
      !chosen.has(finding) &&
      finding.addresses.length > 0 &&
      finding.addresses.every((address) => mended.has(address))
    )
      left.delete(finding);
  return { choices, left };
}
