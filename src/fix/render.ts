import { escapeRegExp, lowerFirst } from 'es-toolkit';
import { join } from 'shlex';
import type { FixStep } from '../model/finding.ts';
import { type Command, type Fix, run, type Step } from '../model/fix.ts';
import { indexBy } from '../model/index-by.ts';
import { has, type Toolchain } from '../model/toolchain.ts';
import { hclArguments, hclBlock, hclString, isAddress } from './hcl.ts';

/** Where a fix will be carried out. */
export interface Setting {
  toolchain: Toolchain;
  region?: string;
}

type Code = NonNullable<FixStep['code']>;
type StepOf<Op extends Step['op']> = Extract<Step, { op: Op }>;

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

/** Blocks where the user's Terraform has them, and the addresses can stand in one. Otherwise commands. */
const writers: { [Op in Exclude<Step['op'], 'note'>]: (steps: StepOf<Op>[], setting: Setting) => Code } = {
  run: (commands, setting) => shell(commands.map((command) => commandLine(command, setting))),
  import(imports, setting) {
    const suffix = setting.toolchain.namesRegions && setting.region ? `@${setting.region}` : '';
    const edits = imports.map(({ address, id }) => ({ address, id: id + suffix }));
    const lines = edits.flatMap(({ address, id }) => [
      terraform(setting, 'import', address, id),
      ...forgetImportedRules(address, setting),
    ]);
    const fitsBlocks = lines.length === edits.length && edits.every(({ address }) => isAddress(address));
    return fitsBlocks && !has(setting.toolchain, 'lacksImportBlocks')
      ? hcl(edits.map(({ address, id }) => hclBlock('import', { to: { expression: address }, id })))
      : shell(lines);
  },
  move: (edits, setting) =>
    edits.every(({ address, to }) => isAddress(address) && isAddress(to)) && !has(setting.toolchain, 'lacksMovedBlocks')
      ? hcl(
          edits.map(({ address, to }) => hclBlock('moved', { from: { expression: address }, to: { expression: to } })),
        )
      : shell(edits.map(({ address, to }) => terraform(setting, 'state', 'mv', address, to))),
  forget(edits, setting) {
    const { toolchain } = edits[0]?.state ?? setting;
    const addresses = edits.map(({ address }) => address);
    const quirk = toolchain.flavour === 'terraform' ? 'lacksRemovedBlocks' : 'mayRejectRemovedLifecycle';
    const keep = hclBlock('lifecycle', { destroy: false });
    // A `removed` block takes no instance key.
    return addresses.every((address) => isAddress(address) && !address.includes('[')) && has(toolchain, quirk) === false
      ? hcl(addresses.map((expression) => hclBlock('removed', { from: { expression } }, keep)))
      : shell([terraform({ toolchain }, 'state', 'rm', ...addresses)]);
  },
  declare(edits, { toolchain, region }) {
    const header = (address: string): string => `resource ${address.split('.').map(hclString).join(' ')}`;
    return hcl(
      edits.map(({ address, body }) =>
        hclBlock(header(address), { ...(toolchain.namesRegions && { region }), ...body }),
      ),
    );
  },
  set: (edits) =>
    hcl(
      [...indexBy(edits, ({ path }) => [path.slice(0, -1).join()])].map(([block, inside]) => {
        const body = Object.fromEntries(inside.map(({ path, value }) => [path.at(-1), value]));
        return block ? hclBlock(block, body) : hclArguments(body).join('\n');
      }),
    ),
  remove: (edits) => hcl(edits.map(({ path }) => `# Delete: ${path.join('.')}`)),
  'add-block': (edits) => hcl(edits.map(({ name, body }) => hclBlock(name, body))),
};

/** Each note leads the edits or commands that follow it. */
function stepsOf({ title, steps, risks }: Fix, setting: Setting): FixStep[] {
  const runs: { text: string; alike: Step[] }[] = [{ text: title, alike: [] }];
  for (const step of steps) {
    const alike = runs.at(-1)?.alike ?? [];
    if (step.op === 'note') runs.push({ text: step.text, alike: [] });
    else if ((alike[0]?.op ?? step.op) === step.op) alike.push(step);
    else runs.push({ text: 'Then:', alike: [step] });
  }
  const codeOf = (alike: Step[]): Code | undefined =>
    alike[0] && alike[0].op !== 'note' ? writers[alike[0].op](alike as never, setting) : undefined;
  return [
    ...runs.map(({ text, alike }) => ({ text, code: codeOf(alike) })),
    ...risks.map((risk) => ({ text: `Risk: ${risk}` })),
  ];
}

/** Alternatives as the sentences and code of a report. */
export function renderFixes(fixes: Fix[], setting: Setting): FixStep[] {
  return fixes.flatMap((one, index) =>
    stepsOf(index === 0 ? one : { ...one, title: `Or ${lowerFirst(one.title)}` }, setting),
  );
}
