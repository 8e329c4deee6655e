import { escapeRegExp, lowerFirst, partition, uniq, uniqBy } from 'es-toolkit';
import { join } from 'shlex';
import { splitAddress, typeOf } from '../model/address.ts';
import type { FixStep } from '../model/finding.ts';
import { type Command, type Fix, isStateEdit, run, type StateEdit, type Step } from '../model/fix.ts';
import { hclArguments, hclBlock, hclString, isAddress, resourceBlock } from '../model/hcl.ts';
import { indexBy } from '../model/index-by.ts';
import { digest } from '../model/stand-in.ts';
import { has, type Toolchain } from '../model/toolchain.ts';

/** Where a fix will be carried out. */
export interface Setting {
  toolchain: Toolchain;
  region?: string;
  /** The workspace that it is for, where the same code has others. */
  workspace?: string;
}

type Code = NonNullable<FixStep['code']>;

const hcl = (blocks: string[]): Code => ({ language: 'hcl', text: blocks.join('\n\n') });
const shell = (lines: string[]): Code => ({ language: 'shell', text: lines.join('\n') });

/** Each word is quoted. */
export function commandLine({ program, words }: Command, { toolchain, region }: Setting): string {
  if (program === 'ec2') return join(['aws', 'ec2', ...words, ...(region ? ['--region', region] : [])]);
  return join([program === 'terraform' && toolchain.flavour === 'opentofu' ? 'tofu' : program, ...words]);
}

const terraform = (setting: Setting, ...words: string[]): string => commandLine(run('terraform', ...words), setting);

/** An old provider imports a group's rules too, as resources that the next apply would destroy. */
function forgetImportedRules(address: string, setting: Setting): string[] {
  const [, module, name, key = ''] = /^(.*)aws_security_group\.([\w-]+)(\[.*\])?$/.exec(address) ?? [];
  if (!name || !has(setting.toolchain, 'mayImportRulesWithGroup')) return [];
  const pattern = `^${escapeRegExp(`${module}aws_security_group_rule.${name}`)}(-[0-9]+)?${escapeRegExp(key)}$`;
  const strays = `${terraform(setting, 'state', 'list')} | ${join(['grep', '-E', pattern])}`;
  return [`${strays} | tr '\\n' '\\0' | xargs -0 -r ${terraform(setting, 'state', 'rm')}`];
}

/** A block does it where the user's Terraform has that block, and the addresses can stand in one. */
export function needsCommand(edit: StateEdit, setting: Setting): boolean {
  const { toolchain } = setting;
  if (edit.byCommand || !isAddress(edit.address)) return true;
  if (edit.op === 'import')
    return !!has(toolchain, 'lacksImportBlocks') || forgetImportedRules(edit.address, setting).length > 0;
  // Where the flavour is not known, neither is the form that `removed` takes in some versions.
  if (edit.op === 'forget')
    return has(toolchain, toolchain.flavour ? 'lacksRemovedBlocks' : 'mayRejectRemovedLifecycle') !== false;
  const mayCrossPackages = [edit.address, edit.to].some(
    (address) => address.startsWith('module.') && splitAddress(address).resource,
  );
  return !isAddress(edit.to) || !!has(toolchain, mayCrossPackages ? 'refusesMovesAcrossPackages' : 'lacksMovedBlocks');
}

const importId = (id: string, { toolchain, region }: Setting): string =>
  toolchain.namesRegions && region ? `${id}@${region}` : id;

function stateCommands(edit: StateEdit, setting: Setting): string[] {
  const { address } = edit;
  if (edit.op === 'import')
    return [
      terraform(setting, 'import', address, importId(edit.id, setting)),
      ...forgetImportedRules(address, setting),
    ];
  return [terraform(setting, 'state', ...(edit.op === 'move' ? ['mv', address, edit.to] : ['rm', address]))];
}

const movedBlock = (from: string, to: string): string =>
  hclBlock('moved', { from: { expression: from }, to: { expression: to } });

export function stateBlock(edit: StateEdit, setting: Setting): string {
  const { toolchain, workspace } = setting;
  const { address } = edit;
  if (edit.op === 'move') return movedBlock(address, edit.to);
  if (edit.op === 'import') {
    const isGuarded = workspace !== undefined && !has(toolchain, 'lacksForEachInImports');
    const for_each = isGuarded
      ? { expression: `setintersection([terraform.workspace], [${hclString(workspace)}])` }
      : undefined;
    return hclBlock('import', { for_each, to: { expression: address }, id: importId(edit.id, setting) });
  }
  const onlyForgets = toolchain.flavour === 'opentofu' && has(toolchain, 'mayRejectRemovedLifecycle');
  const removed = (expression: string): string =>
    hclBlock('removed', { from: { expression } }, ...(onlyForgets ? [] : [hclBlock('lifecycle', { destroy: false })]));
  // A `removed` block takes no key, and no resource that is still declared, so such an instance is moved out first.
  const aside = `${typeOf(address)}.forgotten_${digest(address)}`;
  return address.includes('[') || edit.blockStays
    ? `${movedBlock(address, `${aside}[0]`)}\n\n${removed(aside)}`
    : removed(address);
}

const isShell = (step: Step, setting: Setting): boolean =>
  step.op === 'run' || (isStateEdit(step) && needsCommand(step, setting));

/** Steps of one kind. An edit that has no code of its own is told by the words before it. */
function codeOf(steps: Step[], setting: Setting): Code | undefined {
  const { toolchain, region } = setting;
  const sets = steps.filter((step) => step.op === 'set');
  const pieces = steps.flatMap((step) => {
    if (step.op === 'run') return commandLine(step, setting);
    if (isStateEdit(step))
      return needsCommand(step, setting) ? stateCommands(step, setting) : stateBlock(step, setting);
    if (step.op === 'declare')
      return resourceBlock(step.address, { ...(toolchain.namesRegions && { region }), ...step.body });
    return step.op === 'add-block' ? hclBlock(step.name, step.body) : [];
  });
  for (const [block, inside] of indexBy(sets, ({ path }) => [
    path
      .slice(0, -1)
      .filter((name) => name === 'lifecycle')
      .join(),
  ])) {
    const body = Object.fromEntries(inside.map(({ path, value }) => [path.at(-1), value]));
    pieces.push(block ? hclBlock(block, body) : hclArguments(body).join('\n'));
  }
  if (!steps[0] || pieces.length === 0) return undefined;
  return isShell(steps[0], setting) ? shell(pieces) : hcl(pieces);
}

const importCaveat =
  'An import goes in the root module, and its id is for one workspace: in any other it would take the wrong resource. Delete it once it is applied.';

/** Each note leads the edits or commands that follow it. */
function stepsOf({ title, steps }: Fix, setting: Setting): FixStep[] {
  const runs: { text: string; alike: Step[] }[] = [{ text: title, alike: [] }];
  const kindOf = (step: Step): string => (isShell(step, setting) ? 'shell' : step.op);
  for (const step of steps.filter((one) => one.op === 'note' || codeOf([one], setting))) {
    const alike = runs.at(-1)?.alike ?? [];
    if (step.op === 'note') runs.push({ text: step.text, alike: [] });
    else if (kindOf(alike[0] ?? step) === kindOf(step)) alike.push(step);
    else runs.push({ text: 'Then:', alike: [step] });
  }
  return runs.map(({ text, alike }) => ({ text, code: codeOf(alike, setting) }));
}

export type Shown = Fix & { setting: Setting; forecast?: unknown; unplayed?: string };

/** What is said once, after the steps of fixes that are taken together. */
function remarksOn(fixes: Shown[]): FixStep[] {
  const pastes = fixes.some(({ steps, setting }) =>
    steps.some((step) => step.op === 'import' && !needsCommand(step, setting)),
  );
  const risks = uniq(fixes.flatMap((one) => [one.risks, one.unplayed ?? []].flat()));
  const isProved = risks.length === 0 && fixes.every(({ forecast, blanks }) => forecast && blanks.length === 0);
  return [
    ...uniq(fixes.flatMap(({ blanks }) => blanks)),
    ...(pastes ? [importCaveat] : []),
    ...risks.map((risk) => `Risk: ${risk}`),
    ...(isProved
      ? ['Proved on this plan: these resources then apply in any order, cut and open nothing, and have no diff left.']
      : []),
  ].map((text) => ({ text }));
}

/** The sentences and code of a report. Each problem has a list of alternatives. */
export function renderFixes(problems: Shown[][]): FixStep[] {
  const lists = uniqBy(problems, (fixes) => JSON.stringify(fixes.map((one) => stepsOf(one, one.setting))));
  const [plain, several] = partition(lists, ({ length }) => length === 1);
  const together = plain.flat();
  return [
    ...together.flatMap((one) => stepsOf(one, one.setting)),
    ...(together.length > 0 ? remarksOn(together) : []),
    ...several.flatMap((fixes) =>
      fixes.flatMap((one, index) => [
        ...stepsOf(index === 0 ? one : { ...one, title: `Or ${lowerFirst(one.title)}` }, one.setting),
        ...remarksOn([one]),
      ]),
    ),
  ];
}
