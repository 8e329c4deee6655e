import { dirname, relative, resolve } from 'node:path';
import { difference, filterAsync, noop, partition, uniq } from 'es-toolkit';
import { isSuppressed } from '../../config/suppress.ts';
import { surprisesIn } from '../../fix/compare.ts';
import { diffOf, type FileChange, patcher } from '../../fix/patch.ts';
import { nameOf } from '../../input/read.ts';
import type { Values } from '../../input/values.ts';
import { concealerOf } from '../../model/conceal.ts';
import { InputError } from '../../model/errors.ts';
import type { Finding } from '../../model/finding.ts';
import { asText } from '../../report/text.ts';
import { counted } from '../../report/wording.ts';
import { readCode } from '../../sources/hcl/source.ts';
import { effectsIn, secretsIn } from '../../sources/terraform/effects.ts';
import { isRootModule } from '../../sources/terraform/folder.ts';
import { planOf } from '../../sources/terraform/plan.ts';
import { type Terraform, terraformIn } from '../../sources/terraform/program.ts';
import { checkPlan } from '../check.ts';
import { ownName, planDocument } from '../folder.ts';
import { type Inputs, type SourceOptions, sourcesFor } from '../sources.ts';
import { say, showRunning } from '../stderr.ts';
import { type Choice, choose, type Root } from './choose.ts';
import { onTrial } from './draft.ts';

interface FixOptions extends SourceOptions {
  write?: boolean;
  acceptRisk?: boolean;
  plan?: string;
}

const variableFilesIn = (args: string[]): string[] =>
  args.flatMap(
    (arg, index) => (/^--?var-file$/.test(arg) ? args[index + 1] : /^--?var-file=(.+)/.exec(arg)?.[1]) ?? [],
  );

/** One plan of the source as it is now, checked. */
async function look(document: Values, name: string, inputs: Inputs, args: string[], options: FixOptions) {
  const code = await readCode(options.terraformDir ?? '.', variableFilesIn(args));
  const plan = planOf(document, name, code);
  const { report, offers } = await checkPlan(plan, inputs, { ...options, lockTimeout: 0 });
  const unread = [...code.notChecked, ...report.notChecked].find(({ fails }) => fails);
  // What was not read may be just what would forbid an edit.
  if (unread) throw new InputError(`Nothing is fixed without ${unread.what}: ${unread.reason}`);
  const findings = report.findings.filter(
    (one) => one.severity !== 'info' && !isSuppressed(one, inputs.config, Date.now()),
  );
  return { code, plan, report, findings, offers };
}

/** `git apply` takes no path that leads out of the folder that it is run in. */
function topOf(folder: string, changes: FileChange[]): string {
  const top = resolve(folder);
  return changes.some(({ file }) => relative(top, file).startsWith('..')) ? topOf(dirname(top), changes) : top;
}

/** A file that `fmt` passes must still pass it, or the pipeline stays red. Any other keeps its layout. */
async function formatted(changes: FileChange[], terraform?: Terraform): Promise<FileChange[]> {
  const laidOut = (await terraform?.format(changes.flatMap(({ before = '', after }) => [before, after]))) ?? [];
  return changes.map((change, index) => {
    const [old, after] = laidOut.slice(2 * index);
    return after !== undefined && old === change.before ? { ...change, after } : change;
  });
}

type Patcher = (choices: Choice[]) => Promise<FileChange[]>;

/** The diff for stdout, and for stderr what each edit is for. */
async function preview(
  choices: Choice[],
  changes: FileChange[],
  root: Root,
  patched: Patcher,
): Promise<{ diff: string; lines: string[] }> {
  const top = topOf(root.source.folder, changes);
  const diffsOf = (some: FileChange[]) => some.map((change) => diffOf(change, top, root.isSecret));
  const all = diffsOf(changes);
  const isHidden = async (one: Choice): Promise<boolean> => diffsOf(await patched([one])).includes(undefined);
  const hidden = all.includes(undefined) ? await filterAsync(choices, isHidden, { concurrency: 4 }) : [];
  const shown = hidden.length > 0 ? diffsOf(await patched(difference(choices, hidden))) : all;
  const lines = choices.flatMap((choice) => {
    const { finding, offer } = choice;
    const notes = offer.steps.flatMap((step) => (step.op === 'note' ? step.text : []));
    const files = uniq(choice.patch.splices.map(({ file }) => file)).join(', ');
    return [
      `${finding.cause} on ${finding.resource.id}: ${[offer.title, ...notes].join(' ')}`,
      ...(hidden.includes(choice)
        ? [`That edit to ${files} is not in the diff, which would show a key or a sensitive value.`]
        : []),
      ...offer.risks.map((risk) => `Risk: ${risk}`),
    ];
  });
  return {
    diff: shown.join(''),
    lines: top === resolve() ? lines : [...lines, `The paths in the diff are from ${top}.`],
  };
}

export async function runFix(args: string[], options: FixOptions): Promise<void> {
  const folder = options.terraformDir ?? '.';
  // Files are put back, and Terraform is stopped, as the process exits.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'])
    process.once(signal, () => {
      say('Stopped. Every file is as it was.');
      process.exit(2);
    });
  if (!isRootModule(folder)) throw new InputError(`${folder} is not a folder with .tf files`);
  const terraform: Terraform | undefined =
    options.plan && !options.write ? undefined : terraformIn(folder, showRunning);
  const [inputs, document, workspaces = { all: [] }] = await Promise.all([
    sourcesFor({ ...options, terraformDir: undefined }, options.plan ? [options.plan] : []),
    terraform && !options.plan ? terraform.plan(args) : planDocument(options.plan, args, folder, {}),
    terraform?.workspaces(),
    // Parsed files are kept, so this uses the wait. What is missing now, the plan may yet fetch.
    readCode(folder).catch(noop),
  ]);
  const name = options.plan ? nameOf(options.plan) : ownName;
  const first = await look(document, name, inputs, args, options);
  const { code, plan } = first;
  say(`Read the source in ${resolve(folder)}.`);
  const conceal = concealerOf([{ sensitive: secretsIn(document) }]) ?? ((text: string) => text);
  const { source } = plan.state;
  if (!source || !code.top) throw new InputError(`${folder} declares nothing`);
  const root = { code, source, workspaces, isSecret: (text: string) => conceal(text) !== text };
  const changesOf = patcher(folder, code.top.file);
  const patched: Patcher = (some) => formatted(changesOf(some.map(({ patch }) => patch)), terraform);
  const { choices, left } = choose(
    first.findings.flatMap((finding) => first.offers.get(finding.id)?.map((offers) => ({ finding, offers })) ?? []),
    root,
  );
  const [taken, withheld] = partition(
    choices,
    ({ offer }) => !options.write || options.acceptRisk === true || offer.risks.length === 0,
  );

  function end(findings: Finding[], last: string, isDone = findings.length === 0): void {
    const { report } = first;
    if (findings.length + report.notChecked.length > 0)
      process.stderr.write(`\n${conceal(asText({ ...report, findings }, process.stderr))}`);
    for (const [{ id, cause, resource }, reason] of left)
      if (findings.some((one) => one.id === id)) say(`${cause} on ${resource.id} is left. ${reason}`);
    if (withheld.length > 0) say('Give --accept-risk with --write to make the edits whose risks are listed.');
    for (const risk of uniq(withheld.flatMap(({ offer }) => offer.risks))) say(conceal(`Risk: ${risk}`));
    say(last);
    process.exitCode = Number(!isDone);
  }

  if (taken.length === 0)
    return end(first.findings, first.findings.length > 0 ? 'No edit was made.' : 'There is nothing to fix.');
  const changes = await patched(taken);
  const { diff, lines } = await preview(taken, changes, root, patched);
  function show(): void {
    for (const line of lines) say(conceal(line));
    process.stdout.write(diff);
  }
  if (!options.write || !terraform) {
    show();
    const flags = taken.some(({ offer }) => offer.risks.length > 0) ? '--write --accept-risk' : '--write';
    return end([...left.keys()], `Give ${flags} to make these edits, and have Terraform confirm them.`, false);
  }

  const known = new Set(first.findings.map(({ id }) => id));
  const { findings, objections } = await onTrial(changes, async () => {
    const edited = await terraform.plan(args).catch((error) => {
      throw error instanceof InputError
        ? new InputError(`With the edits, ${error.message.replace(/\. Run it .*/, '')}. Every file is as it was`)
        : error;
    });
    const next = await look(edited, name, inputs, args, options);
    const raised = next.findings.flatMap(({ id, cause, resource }) =>
      known.has(id) ? [] : `it raises ${cause} on ${resource.id}`,
    );
    const surprises = surprisesIn(
      next.plan,
      effectsIn(edited),
      effectsIn(document),
      taken.map(({ offer }) => offer),
    );
    return { findings: next.findings, objections: [...surprises, ...raised] };
  });
  if (objections.length > 0)
    return end(
      first.findings,
      conceal(
        `The plan with the edits is not as forecast: ${objections.slice(0, 3).join('; ')}. Every file is as it was.`,
      ),
    );
  show();
  const hasCommands = taken.some(({ offer }) => offer.steps.some((step) => step.op === 'run' && step.closes));
  end(
    findings,
    `Edited ${counted(changes.length, 'file')}, and ${terraform.name} plans them as forecast. ${findings.length > 0 ? 'Mend what is left before you apply.' : 'Apply next.'}`,
    findings.length === 0 && !hasCommands,
  );
}
