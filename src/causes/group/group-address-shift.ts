import type { Evidence } from '../../evidence/evidence.ts';
import { moduleSteps, splitAddress, withoutKey } from '../../model/address.ts';
import type { DeclaredGroup } from '../../model/declaration.ts';
import { type Edit, fix } from '../../model/fix.ts';
import { indexBy } from '../../model/index-by.ts';
import { changesOf, type Plan } from '../../model/plan.ts';
import { remembered } from '../../model/remembered.ts';
import type { Cause, Problem } from '../cause.ts';

/** Equal for two groups that differ in nothing which would force a replacement, apart perhaps from the VPC. */
function likenessOf({ type, name, namePrefix = 'terraform-', description }: DeclaredGroup): string {
  const isGenerated = !name || new RegExp(`^.{${namePrefix.length}}\\w{26}$`).test(name);
  return `${type} ${isGenerated ? namePrefix : name} ${description}`;
}

/** The module calls and instances in which the plan keeps or makes something. */
const modulesInUse = remembered(
  ({ changes }: Plan): Set<string> =>
    new Set(
      changes.flatMap(({ action, address }) =>
        action === 'delete' ? [] : moduleSteps(address).flatMap(({ module }) => [module, withoutKey(module)]),
      ),
    ),
);

/** The widest move of a module that takes one address to the other, and nothing along that stays. */
function moduleMove(from: string, to: string, plan: Plan): Edit | undefined {
  const ends = (address: string): string[] =>
    moduleSteps(address).flatMap(({ module }) => [withoutKey(module), module]);
  const targets = new Map(ends(to).map((module) => [to.slice(module.length), module]));
  const address = ends(from).find(
    (module) => targets.has(from.slice(module.length)) && !modulesInUse(plan).has(module),
  );
  const target = address && targets.get(from.slice(address.length));
  return address && target ? { op: 'move', address, to: target } : undefined;
}

function shifted(
  old: DeclaredGroup,
  made: DeclaredGroup,
  aliases: Map<string, string>,
  evidence: Evidence & { plan: Plan },
): Problem {
  const module = moduleMove(old.address, made.address, evidence.plan);
  const move = module
    ? fix('Tell Terraform that the module has moved. One block moves all that it holds.', module)
    : fix('Tell Terraform that the group has moved.', { op: 'move', address: old.address, to: made.address });
  return {
    on: evidence.group(old.resource),
    severity: 'high',
    confidence: made.name && made.vpc === old.vpc ? 'certain' : 'likely',
    summary: `This plan destroys the group at ${old.address}, and creates one like it at ${made.address}.`,
    why: `${module ? 'Its module' : 'It'} has a new address and no moved block. The new group has a new id, so the delete fails while anything uses the old one, and its rules are gone by then.`,
    owners: [old, made],
    fixes: [{ ...move, aliases }],
  };
}

export const groupAddressShift: Cause = {
  name: 'group-address-shift',
  inPlan(evidence) {
    const changes = changesOf(evidence.plan.changes, 'group').filter(({ before }) => !before?.deposed);
    const [gone, made] = (['delete', 'create'] as const).map((wanted) =>
      changes.flatMap(({ action, before, after }) => (action === wanted ? (before ?? after ?? []) : [])),
    );
    const blockOf = ({ address }: DeclaredGroup): string => address.slice(splitAddress(address).module.length);
    const keysOf = ({ address }: DeclaredGroup): string =>
      moduleSteps(address).reduce((keys, { key }) => keys + key, '');
    const taken = new Set<DeclaredGroup>();
    // Groups that refer to each other move together, so each fix is played with all the pairs.
    const aliases = new Map<string, string>();
    // Several groups may be alike, so the closest addresses are paired first. A choice beyond that would be a guess.
    const closeness = [(one: DeclaredGroup) => keysOf(one) + blockOf(one), blockOf, () => ''];
    return closeness.flatMap((part) => {
      const alike = (groups: DeclaredGroup[] = []) =>
        indexBy(groups, (one) => (taken.has(one) ? [] : [`${likenessOf(one)} ${part(one)}`]));
      const successors = alike(made);
      return [...alike(gone)].flatMap(([likeness, [old, other]]) => {
        const inItsVpc = ({ vpc }: DeclaredGroup): boolean => vpc === old?.vpc || !vpc?.startsWith('vpc-');
        const [successor, rival] = successors.get(likeness)?.filter(inItsVpc) ?? [];
        if (!old || !successor || other || rival || old.type !== 'aws_security_group') return [];
        taken.add(old).add(successor);
        aliases.set(successor.resource, old.resource);
        return shifted(old, successor, aliases, evidence);
      });
    });
  },
};
