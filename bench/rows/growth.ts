import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { copiesOf, historyOf, recordedStories } from '../data/copies.ts';
import type { Result, Rows } from '../row.ts';
import { cli, type Run, run, save, scratch } from '../trial.ts';

const [small, large, mostGrowth] = [300, 3000, 12];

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

async function runOf({ args, input }: Way, story: string, count: number): Promise<Run & { findings: number }> {
  const result = await run(cli(...args(story, count), '--format', 'json'), {}, input?.(story, count));
  assert.ok(result.stdout.startsWith('{'), result.stderr.slice(-999));
  return { ...result, findings: JSON.parse(result.stdout).findings.length };
}

async function growthOf(way: Way, story: string): Promise<Result> {
  const [few, many] = [await runOf(way, story, small), await runOf(way, story, large)];
  assert.ok(
    [1, large / small].some((times) => many.findings === times * few.findings),
    'the findings did not grow with the copies',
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
    baseline: `${small} copies: ${describe(few)}`,
    ratio: Object.entries(growth)
      .map(([what, times]) => `${what} ${times.toFixed(1)}`)
      .join(', '),
    peak: `${Math.round(many.peakMb)} MB`,
    target: `ratio ${mostGrowth}`,
    met: Object.values(growth).every((times) => times <= mostGrowth),
  };
}

export const growthRows: Rows = Object.fromEntries(
  [...recordedStories()].flatMap(([name, story]) =>
    Object.entries(ways)
      .filter(([, { needs }]) => existsSync(join(story, needs)))
      .map(([how, way]) => [`growth, ${name}, ${how}`, () => growthOf(way, story)]),
  ),
);
