import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { audit, check, diagnose } from '../../src/engine/verdicts.ts';
import { InputError } from '../../src/model/errors.ts';
import { formats, render } from '../../src/report/formats.ts';
import { readSnapshots, snapshotOf } from '../../src/sources/account/snapshot.ts';
import { readEvents } from '../../src/sources/cloudtrail/read-events.ts';
import { statesReader } from '../../src/sources/terraform/states.ts';
import { fileWith } from '../input/files.ts';
import { caseNames, recordsOf } from '../sources/cloudtrail/records.ts';
import { describedIn } from '../support/ec2-server.ts';
import { readPlan } from '../support/plan.ts';
import { filesOf } from './run.ts';

const seed = Number(process.env.FUZZ_SEED ?? 20261201);
const numRuns = Number(process.env.FUZZ_RUNS ?? 200);

async function sourcesOf({ after, states }) {
  return { account: snapshotOf(await readSnapshots([after]), {}), states: statesReader(states, {}) };
}

const judges = {
  diagnose: async (files) => diagnose((await readEvents([files.events], {})).calls, await sourcesOf(files), 0),
  audit: async (files) => audit(await sourcesOf(files), 0),
  check: async (files) => check(await readPlan(files.plan), await sourcesOf({ after: files.before, states: [] })),
};

/** Everything that a user could be shown, in every format. Any error but an InputError would be a stack trace. */
async function shownBy(command, files) {
  try {
    const { findings, evidence } = await judges[command](files);
    const report = { command, findings, evidence: [evidence], notChecked: [] };
    return (
      (await Promise.all(formats.map((format) => render(report, format)))).join() +
      JSON.stringify(evidence.states.unreadable)
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    expect(error.message).not.toContain('\n');
    return error.message;
  }
}

function slotsIn(parent) {
  if (typeof parent !== 'object' || parent === null) return [];
  return Object.keys(parent).flatMap((key) => [[parent, key], ...slotsIn(parent[key])]);
}

const place = fc.noBias(fc.nat());
const junk = fc.constantFrom(
  undefined,
  null,
  true,
  -1,
  1e30,
  '',
  'x',
  '__proto__',
  [],
  [null],
  [[]],
  ['x'],
  {},
  { a: {} },
);

/** Replaces a few values with ones of another type. */
const valueMutation = fc.array(fc.tuple(place, junk), { minLength: 1, maxLength: 6 }).map((edits) => (text) => {
  const value = JSON.parse(text);
  const slots = slotsIn(value);
  for (const [at, replacement] of edits) Reflect.set(...slots[at % slots.length], replacement);
  return JSON.stringify(value);
});

/** Breaks the text, at a key where there is one, since a parser quotes what lies round a fault. */
const textMutation = fc
  .tuple(
    place,
    fc.boolean(),
    fc.constantFrom(1, 30, Number.POSITIVE_INFINITY),
    fc.constantFrom('', '"', '{', '\n', '\0'),
  )
  .map(([at, atKey, removed, inserted]) => (text) => {
    const start = atKey && text.includes('canary') ? text.indexOf('canary') - 1 : at % text.length;
    return text.slice(0, start) + inserted + text.slice(start + removed);
  });

const mutation = fc.oneof({ arbitrary: valueMutation, weight: 4 }, { arbitrary: textMutation, weight: 1 });
const story = fc.noBias(fc.constantFrom(...caseNames));
const textOf = (path) => readFileSync(path, 'utf8');

describe('a damaged input gives no stack trace and shows no key', () => {
  it.each([
    ['events', ['diagnose'], ({ events }) => textOf(events), (events) => ({ events })],
    ['state', ['diagnose', 'audit'], ({ states }) => textOf(states[0]), (path) => ({ states: [path] })],
    ['plan', ['check'], ({ plan }) => textOf(plan), (plan) => ({ plan })],
    ['snapshot', ['diagnose', 'audit'], ({ after }) => JSON.stringify(describedIn(after)), (after) => ({ after })],
  ])('%s', { timeout: numRuns * 600 }, async (_, commands, original, inPlace) => {
    const path = fileWith('');
    const holds = fc.asyncProperty(story, mutation, async (name, mutate) => {
      writeFileSync(path, mutate(original(filesOf(name))));
      for (const command of commands)
        expect(await shownBy(command, { ...filesOf(name), ...inPlace(path) })).not.toContain('canary');
    });
    await fc.assert(holds, { seed, numRuns, endOnFailure: true });
  });
});

it.each(caseNames.filter((name) => name.startsWith('vpn-')))('no key of %s reaches any report', async (name) => {
  expect(textOf(filesOf(name).plan)).toContain('canary');
  for (const command of Object.keys(judges)) {
    const shown = await shownBy(command, filesOf(name));
    expect(shown).toContain('<html');
    expect(shown).not.toContain('canary');
  }
});

it.each(caseNames)('repeating or reordering the events of %s changes no id', async (name) => {
  const records = recordsOf(name);
  const path = fileWith('');
  async function idsFrom(Records) {
    writeFileSync(path, JSON.stringify({ Records }));
    return (await judges.diagnose({ ...filesOf(name), events: path })).findings.map(({ id }) => id).sort();
  }
  const expected = await idsFrom(records);
  // Calls of one second are put in order by their ids, so new ids reorder them.
  const ids = records.map((record) => record.eventID);
  const renumbered = fc.shuffledSubarray(ids, { minLength: ids.length });
  const delivered = fc.tuple(renumbered, fc.subarray(ids)).chain(([newIds, repeated]) => {
    const once = records.map((record, index) => ({ ...record, eventID: newIds[index] }));
    const all = [...once, ...once.filter((record) => repeated.includes(record.eventID))];
    return fc.shuffledSubarray(all, { minLength: all.length });
  });
  const holds = fc.asyncProperty(delivered, async (shuffled) => {
    expect(await idsFrom(shuffled)).toEqual(expected);
  });
  await fc.assert(holds, { seed, numRuns: 20 });
});
