import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { range } from 'es-toolkit';
import { second } from '../../src/model/time.ts';
import { copiesOf, historyOf, recordedStories } from '../data/copies.ts';
import { estate, withStrayRules } from '../data/estate.ts';
import { referringPlan } from '../data/shapes.ts';
import { statesOf } from '../data/states.ts';
import { recorded, ruleCall } from '../data/trail.ts';
import { saveFolder, saveSnapshot, yesterday } from '../inputs.ts';
import { type Result, type Rows, tenTimes } from '../row.ts';
import { cli, type Run, run, save, scratch } from '../trial.ts';

const statesIn = (folder: string, except = ''): string[] =>
  readdirSync(folder).flatMap((name) =>
    name.endsWith('.tfstate') && name !== except ? ['--state', join(folder, name)] : [],
  );
const after = (folder: string): string[] => ['--snapshot', join(folder, 'after'), ...statesIn(folder)];

function ownState(story: string): string {
  return `${JSON.parse(readFileSync(join(story, 'expected.json'), 'utf8')).stack ?? 'main'}.tfstate`;
}

let saved = '';

/** Only one story's copies are on the disk at a time. */
function copies(story: string, count: number): string {
  if (saved !== story) rmSync(join(scratch, 'copies'), { recursive: true, force: true });
  saved = story;
  const folder = join(scratch, `copies/${count}`);
  if (!existsSync(folder)) for (const [name, text] of copiesOf(story, count)) save(`copies/${count}/${name}`, text());
  return folder;
}

interface Way {
  needs: string;
  args(story: string, count: number): string[];
  /** The file that goes to standard input. */
  input?(story: string, count: number): string;
}

const ways: Record<string, Way> = {
  diagnose: {
    needs: 'events.json',
    args: (story, count) => ['diagnose', join(copies(story, count), 'events.json'), ...after(copies(story, count))],
  },
  check: {
    needs: 'plan.json',
    args(story, count) {
      const folder = copies(story, count);
      return [
        'check',
        join(folder, 'plan.json'),
        '--snapshot',
        join(folder, 'before'),
        ...statesIn(folder, ownState(story)),
      ];
    },
  },
  audit: { needs: 'after', args: (story, count) => ['audit', ...after(copies(story, count))] },
  why: {
    needs: 'apply.log',
    args: (story, count) => ['why', '-', ...after(copies(story, count))],
    input: (story, count) => join(copies(story, count), 'apply.log'),
  },
  'one long history': {
    needs: 'events.json',
    args: (story, count) => ['diagnose', save('history.json', historyOf(story, count)), ...after(resolve(story))],
  },
};

async function runOf(args: string[], input?: string): Promise<Run & { findings: number }> {
  const result = await run(cli(...args, '--format', 'json'), {}, input ? { file: input } : undefined);
  assert.ok(result.stdout.startsWith('{'), result.stderr.slice(-999));
  return { ...result, findings: JSON.parse(result.stdout).findings.length };
}

async function growthOf(small: number, runWith: (count: number) => ReturnType<typeof runOf>): Promise<Result> {
  const [few, many] = [await runWith(small), await runWith(10 * small)];
  assert.ok(
    [1, 10].some((times) => many.findings === times * few.findings),
    `${few.findings} findings became ${many.findings}`,
  );
  const growth = {
    CPU: many.cpuMs / few.cpuMs,
    memory: many.peakMb / few.peakMb,
    output: many.stdout.length / few.stdout.length,
  };
  const describe = ({ cpuMs, findings }: typeof few): string =>
    `${(cpuMs / 1000).toFixed(2)} s of CPU, ${findings} found`;
  return {
    measured: describe(many),
    baseline: `a tenth: ${describe(few)}`,
    ratio: Object.entries(growth)
      .map(([what, times]) => `${what} ${times.toFixed(1)}`)
      .join(', '),
    peak: `${Math.round(many.peakMb)} MB`,
    target: `ratio ${tenTimes.ratio}`,
    met: Object.values(growth).every((times) => times <= tenTimes.ratio),
  };
}

function referring(count: number, isHandedOn: boolean): ReturnType<typeof runOf> {
  return runOf(['check', save('referring.json', referringPlan(count, isHandedOn)), '--offline']);
}

function retried(count: number): ReturnType<typeof runOf> {
  const groups = estate(2, 50).slice(1);
  const calls = groups.flatMap((group) =>
    group.blocks
      .slice(0, 1)
      .flatMap((block) => range(count).map(() => ruleCall('Authorize', group, block, 'InvalidPermission.Duplicate'))),
  );
  const events = save('retried.json', JSON.stringify({ Records: recorded(calls, yesterday, second) }));
  return runOf(['diagnose', events, '--snapshot', saveSnapshot('retried', groups)]);
}

/** A state for each group, and every tenth cut short. */
function unreadable(count: number): ReturnType<typeof runOf> {
  const groups = estate(count, 4).map((group, index) => ({
    ...group,
    troubled: index % 10 === 1,
    style: 'legacy' as const,
  }));
  const states = groups.flatMap((group, index) =>
    Array.from(statesOf([group]), ([, text]): [string, string] => [
      `${index}.tfstate`,
      index % 10 === 0 ? text.slice(0, 99) : text,
    ]),
  );
  const snapshot = saveSnapshot(`unreadable-${count}`, withStrayRules(groups));
  return runOf(['audit', '--snapshot', snapshot, '--state', saveFolder(`unreadable-${count}/states`, states)]);
}

export const growthRows: Rows = {
  'growth, 2,000 groups that pick their peers from a module': () => growthOf(200, (count) => referring(count, false)),
  'growth, 2,000 groups handed to another module': () => growthOf(200, (count) => referring(count, true)),
  'growth, 5,000 failures on one duplicate': () => growthOf(500, retried),
  'growth, 200 unreadable states among 2,000': () => growthOf(200, unreadable),
  ...Object.fromEntries(
    [...recordedStories()].flatMap(([name, story]) =>
      Object.entries(ways)
        .filter(([, { needs }]) => existsSync(join(story, needs)))
        .map(([how, { args, input }]) => [
          `growth, 3,000 of ${name}, ${how}`,
          () => growthOf(300, (count) => runOf(args(story, count), input?.(story, count))),
        ]),
    ),
  ),
};
