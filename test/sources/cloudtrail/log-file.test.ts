import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { parseEvents } from '../../../src/sources/cloudtrail/log-file.ts';
import { toCall } from '../../../src/sources/cloudtrail/record.ts';
import { cases, record, recordsOf, unrelated } from './records.ts';

const story = recordsOf('rule-added-by-hand');
const records = [unrelated(), ...story.flatMap((item) => [item, unrelated()])];
const calls = story.map(toCall);
const compact = (value) => JSON.stringify(value);
const pretty = (value) => JSON.stringify(value, null, 2);
const log = (Records) => compact({ Records });
const parse = (text) => parseEvents(Buffer.from(text), 'in.json');
const fixture = (name) => readFileSync(`${cases}/rule-added-by-hand/${name}`, 'utf8');

it.each([
  ['a log file', log(records)],
  ["the console's download", pretty({ Records: records })],
  ['a bare array', pretty(records)],
  ['lookup-events output', pretty({ Events: records.map((item) => ({ CloudTrailEvent: compact(item) })) })],
  ['lookup-events output under --query', pretty(records.map(compact))],
  ['JSON Lines', records.map(compact).join('\n')],
  ['JSON Lines with CRLF and empty lines', `\r\n${records.map(compact).join('\r\n\r\n')}\r\n`],
  ['EventBridge envelopes', records.map((detail) => compact({ source: 'aws.ec2', detail })).join('\n')],
  ['what jq prints', records.map(pretty).join('\n')],
  ['log files joined by zcat', log(records.slice(0, 3)) + log(records.slice(3))],
  ['log files joined after an unrelated record', log([unrelated()]) + log(records)],
])('reads the same calls from %s', (_, text) => {
  expect(parse(text)).toEqual({ calls, skipped: [] });
});

it('reads one record, no record, and a digest file', () => {
  expect(parse(pretty(story[0])).calls).toEqual([calls[0]]);
  for (const empty of [{ Records: [] }, { Events: [] }, [], { digestStartTime: '2026-12-01T09:00:00Z', logFiles: [] }])
    expect(parse(compact(empty))).toEqual({ calls: [], skipped: [] });
});

it('reads a log file of many batches', () => {
  const long = records.flatMap((item) => [item, ...Array.from({ length: 100 }, unrelated)]);
  expect(parse(log(long))).toEqual({ calls, skipped: [] });
});

it('is not misled by a record quoted or nested in another', () => {
  const holders = [log(story), story].map((input) => record('StartExecution', { input }));
  for (const holder of holders) expect(parse(log([holder, ...records])).calls).toEqual(calls);
});

it.each([
  [null],
  [{ note: 'no record' }],
  [{ ...story[0], eventName: undefined }],
  [{ ...story[0], eventTime: 'today' }],
])('reports malformed record %# and keeps the rest', (bad) => {
  const Records = records.toSpliced(1, 0, bad);
  for (const text of [log(Records), pretty({ Records })]) {
    expect(parse(text)).toEqual({ calls, skipped: [{ what: 'in.json, record 2', reason: expect.any(String) }] });
  }
});

it('reports a broken line among JSON Lines and keeps the rest', () => {
  const lines = records.map(compact).toSpliced(2, 0, '{"key":"canary');
  const { calls: read, skipped } = parse(lines.join('\n'));
  expect(read).toEqual(calls);
  expect(skipped).toEqual([{ what: 'in.json, record 3', reason: expect.not.stringContaining('canary') }]);
});

it('gives up on a file of little but bad records', () => {
  expect(() => parse(`${compact(story[0])}\n${'x\n'.repeat(1_000_000)}`)).toThrow(/limit of 10000 bad records/);
});

it('says that a log file is cut short, wherever it is cut', () => {
  const text = log([unrelated(), story[0], unrelated()]);
  for (let end = 1; end < text.length; end++) expect(() => parse(text.slice(0, end))).toThrow(/^in\.json is cut short/);
  expect(() => parse(records.map(compact).join('\n').slice(0, -9))).toThrow(/^in\.json is cut short/);
});

it.each([
  ['an empty file', '', /is empty/],
  ["the console's CSV", 'User name,AWS access key,Event time,Event source,Event name\nalice,,,,', /Download as JSON/],
  ['a state', fixture('main.tfstate'), /is a Terraform state. Give it with --state/],
  ['a plan', fixture('plan.json'), /is a Terraform plan.*tfmedic check/],
  ['a snapshot', fixture('after/security-groups.json'), /--snapshot/],
  ["an apply's output", fixture('apply.log'), /tfmedic why -/],
  ['-json log lines', '{"@level":"info","@module":"terraform.ui"}\n'.repeat(2), /log lines/],
  ['other JSON', '{"name":"tfmedic"}', /is not CloudTrail/],
  ['other text', 'hello', /is not CloudTrail/],
  ['S3 notifications', log([{ eventName: 'ObjectCreated:Put', eventSource: 'aws:s3' }]), /not a CloudTrail record/],
])('names the way out for %s', (_, text, message) => {
  expect(() => parse(text)).toThrow(message);
});
