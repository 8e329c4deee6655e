import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { chunk, memoize } from 'es-toolkit';
import { minute, second } from '../src/model/time.ts';
import { descriptionsOf } from './data/descriptions.ts';
import { estate, type Group, planted, withStrayRules } from './data/estate.ts';
import { statesOf } from './data/states.ts';
import { applyCalls, logFileOf, recorded, type TrailRecord } from './data/trail.ts';
import { startEc2Server } from './support.ts';
import { save } from './trial.ts';

export const yesterday = Date.now() - 24 * 60 * minute;

export function saveFolder(name: string, files: Iterable<[string, string | Uint8Array]>): string {
  return dirname(Array.from(files, ([file, contents]) => save(`${name}/${file}`, contents))[0] ?? '');
}

/** As the AWS CLI prints them: one file for each call. */
export function saveSnapshot(name: string, groups: Group[]): string {
  const answers = Object.entries(descriptionsOf(groups));
  return saveFolder(
    `${name}/snapshot`,
    answers.map(([kind, items]) => [`${kind}.json`, JSON.stringify({ [kind]: items }, null, 4)]),
  );
}

export async function ec2With(groups: Group[]): Promise<{ AWS_ENDPOINT_URL_EC2: string }> {
  return { AWS_ENDPOINT_URL_EC2: (await startEc2Server(descriptionsOf(groups), { replay: true })).url };
}

export const accountSizes = { '10 groups': '10x5', '2,500 groups': '2500x5' };

/** An account of a size such as `2500x120`, groups by rules, in which some rules are in no state. */
export const accountOf = memoize((size: string) => {
  const [groupCount = 0, rulesEach = 0] = size.split('x').map(Number);
  const declared = estate(groupCount, rulesEach);
  const live = withStrayRules(declared);
  return {
    declared,
    live,
    snapshot: saveSnapshot(size, live),
    states: saveFolder(`${size}/states`, statesOf(declared)),
    expected: planted(declared, 'rule-exists-outside-state'),
  };
});

/** The groups as `applyCalls` leaves them. */
export function afterApplies(groups: Group[]): Group[] {
  return withStrayRules(groups).map((group) => {
    const added = group.troubled ? group.blocks.slice(-1) : [];
    const rules = [{ id: `sgr-${group.id.slice(4)}0`, peer: added[0]?.rules[0]?.peer ?? '' }];
    return { ...group, blocks: [...group.blocks, ...added.map((block) => ({ ...block, protocol: 'udp', rules }))] };
  });
}

/** Gzipped files of 1,000 records. */
function saveTrail(name: string, relevant: TrailRecord[]): string {
  return saveFolder(
    name,
    chunk(relevant, 10).map((records, index) => [`${1e6 + index}.json.gz`, gzipSync(logFileOf(records, index))]),
  );
}

/** A trail of this many records, of which 1% change rules, with the account that it leaves. */
export const trailOf = memoize((recordCount: number) => {
  const groups = estate(Math.max(2, recordCount / 1000), 22);
  const calls = groups.flatMap(applyCalls).slice(-recordCount / 100);
  const relevant = recorded(calls, yesterday, second);
  const live = afterApplies(groups);
  const failed = JSON.stringify(calls.filter(({ errorCode }) => errorCode));
  return {
    relevant,
    live,
    trail: saveTrail(`trail-${recordCount}/logs`, relevant),
    snapshot: saveSnapshot(`trail-${recordCount}`, live),
    expected: planted(
      groups.filter(({ id }) => failed.includes(id)),
      'revoke-wrong-protocol',
    ),
  };
});
