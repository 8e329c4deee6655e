import { medianBy, sumBy } from 'es-toolkit';
import { doNothing, type Sample, type Trial } from './trial.ts';

export interface Result {
  measured: string;
  baseline?: string;
  ratio?: string;
  peak?: string;
  target?: string;
  met?: boolean;
}

/** By name. A row makes its own input when it is asked, and shares it with later rows. */
export type Rows = Record<string, () => Promise<Result>>;

export interface Target {
  ratio?: number;
  ms?: number;
  extraMs?: number;
  peakMb?: number;
}

export const tenTimes = { ratio: 12 };

const mostRounds = 11;
const msForOneRow = 6000;

/** The two take turns, so that a busy moment of the machine falls on both. A slow pair gets fewer rounds. */
async function medians(...trials: [Trial, Trial]): Promise<[Sample, Sample]> {
  const samples: [Sample[], Sample[]] = [[], []];
  const spent = (): number => sumBy(samples.flat(), ({ ms }) => ms);
  const leastRounds = (): number => (spent() > 5 * msForOneRow ? 1 : 3);
  for (let round = 0; round < leastRounds() || (round < mostRounds && spent() < msForOneRow); round++) {
    samples[0].push(await trials[0]());
    samples[1].push(await trials[1]());
  }
  const middle = (all: Sample[]): Sample => ({
    ms: medianBy(all, ({ ms }) => ms),
    peakMb: medianBy(all, ({ peakMb }) => peakMb),
  });
  return [middle(samples[0]), middle(samples[1])];
}

const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(2)} s`);
const describeRatio = (ratio: number): string => (ratio < 0.5 ? `1/${(1 / ratio).toFixed(1)}` : ratio.toFixed(2));

export async function compare(work: Trial, baselineName: string, baseline: Trial, target?: Target): Promise<Result> {
  const [ours, theirs] = await medians(work, baseline);
  const { ratio = Infinity, ms = Infinity, extraMs = Infinity, peakMb = Infinity } = target ?? {};
  const limits = [
    target?.ratio && `ratio ${describeRatio(ratio).replace(/\.0+$/, '')}`,
    target?.ms && duration(ms),
    target?.extraMs && `${extraMs} ms more`,
    target?.peakMb && `${peakMb} MB`,
  ];
  return {
    measured: duration(ours.ms),
    baseline: `${baselineName}: ${duration(theirs.ms)}`,
    ratio: describeRatio(ours.ms / theirs.ms),
    peak: `${Math.round(ours.peakMb)} MB`,
    target: limits.filter(Boolean).join(', '),
    met: target && ours.ms <= Math.min(ms, ratio * theirs.ms, theirs.ms + extraMs) && ours.peakMb < peakMb,
  };
}

export const againstNothing = (trial: Trial, target?: Target): Promise<Result> =>
  compare(trial, 'empty process', doNothing, target);

export function atMost(count: number, limit: number, unit: string): Result {
  return { measured: `${count} ${unit}`, target: `${limit} ${unit}`, met: count <= limit };
}

/** A row for each of these inputs. */
export function rowsFor<Input>(
  name: string,
  inputs: Record<string, Input>,
  measure: (input: Input) => Promise<Result>,
): Rows {
  return Object.fromEntries(Object.entries(inputs).map(([size, input]) => [`${name}, ${size}`, () => measure(input)]));
}
