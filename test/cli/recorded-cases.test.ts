import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { cases } from '../sources/cloudtrail/records.ts';
import { filesOf, reportOf } from './run.ts';

const runs = readdirSync(cases).flatMap((name) => {
  const expected = JSON.parse(readFileSync(`${cases}/${name}/expected.json`, 'utf8'));
  const { events, plan, before, after, states } = filesOf(name);
  const given = (files) => files.flatMap((file) => ['--state', file]);
  const modes = {
    diagnose: ['diagnose', events, '--snapshot', after, ...given(states)],
    stateless: ['diagnose', events, '--snapshot', after],
    check: [
      'check',
      plan,
      '--snapshot',
      before,
      ...given(states.filter((file) => !file.endsWith(`/${expected.stack ?? 'main'}.tfstate`))),
    ],
    audit: ['audit', '--snapshot', after, ...given(states)],
  };
  return Object.entries(modes).map(([mode, args]) => ({ name, mode, args, ...expected[mode] }));
});

it.each(runs)(
  'finds the labelled causes, and no other, in $name ($mode)',
  async ({ args, must, may = [], address, mentions = [] }) => {
    const { causes, findings, status } = await reportOf(args);
    const required = must.map((either) => either.split('|'));
    expect(required.filter((either) => !either.some((cause) => causes.includes(cause)))).toEqual([]);
    expect(causes.filter((cause) => ![...required.flat(), ...may].includes(cause))).toEqual([]);
    expect(findings.flatMap(({ addresses }) => addresses)).toEqual(expect.arrayContaining(address ? [address] : []));
    expect(mentions.filter((text) => !JSON.stringify(findings).includes(text))).toEqual([]);
    expect(status).toBe(causes.length > 0 ? 1 : 0);
  },
);
