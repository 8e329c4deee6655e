import { expect, test } from 'vitest';
import { byHand, leftover } from '../report/findings.ts';
import { opened, outlets } from './outlets.ts';

const slack = [
  { webhookSecret: 'secretsmanager:hook', routes: [{ severity: 'critical' }, { tag: { team: 'payments' } }] },
  { tokenSecret: 'ssm:/slack/token', channel: '#infra', routes: [{ severity: 'high', tag: { team: 'net*' } }] },
];
const [hook, bot] = ['slack secretsmanager:hook', 'slack #infra'];
const network = (severity) => ({
  ...leftover,
  severity,
  resource: { ...leftover.resource, tags: { team: 'network' } },
});

test.each([
  ['a finding with no tags', opened(byHand), ['sns', 'eventbridge']],
  ['a finding with a routed tag', opened(), ['sns', 'eventbridge', hook]],
  ['a routed tag below its severity', opened(network('medium')), ['sns', 'eventbridge']],
  ['a finding that two routes match', opened(network('critical')), ['sns', 'eventbridge', hook, bot]],
  ['an info finding', opened({ ...leftover, severity: 'info' }), []],
  ['a repeat', { kind: 'repeated', finding: network('critical'), count: 2 }, [bot]],
  ['a test', { kind: 'test' }, ['sns', 'eventbridge', hook, bot]],
])('%s goes to the right channels', async (_, notice, names) => {
  const { channels } = await outlets({ slack });
  expect(channels.filter((channel) => channel.accepts(notice)).map(({ name }) => name)).toEqual(names);
});
