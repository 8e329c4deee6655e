import { expect, test } from 'vitest';
import { parseConfig } from '../../src/config/config.ts';
import { defaults } from '../../src/config/defaults.ts';
import { InputError } from '../../src/model/errors.ts';

const suppression = { cause: 'rule-missing', reason: 'Migration', until: '2027-02-01' };
const webhook = 'https://hooks.slack.com/services/T0/B0/canary';

function refusalOf(value) {
  try {
    parseConfig(value, 'tfmedic.yml');
  } catch (error) {
    expect(error).toBeInstanceOf(InputError);
    return error.message;
  }
  return 'accepted';
}

test.each([undefined, null, {}, { notify: null, suppress: null, repair: null }])('%j gives the defaults', (value) => {
  expect(parseConfig(value)).toEqual(defaults);
  expect(defaults.repair.mode).toBe('off');
});

test('a checked configuration survives JSON and a second check', () => {
  const config = parseConfig({
    states: [
      'a.tfstate',
      { s3: 's3://b/c', role: 'arn:aws:iam::123456789012:role/r' },
      { hcp: 'acme/net-*', tokenSecret: 'ssm:/hcp' },
    ],
    audit: { regions: 'all', schedule: 'rate(12 hours)' },
    notify: { slack: { tokenSecret: 'secretsmanager:slack', channel: '#infra', routes: { severity: 'high' } } },
    suppress: [suppression],
    repair: { mode: false },
  });
  expect(config).toMatchObject({
    audit: { regions: ['all'] },
    notify: { slack: [{ routes: [{ severity: 'high' }] }] },
    repair: { mode: 'off' },
  });
  expect(parseConfig(JSON.parse(JSON.stringify(config)))).toEqual(config);
});

test.each([
  [[], 'the top level must be keys with values'],
  [{ supress: [] }, 'supress is not a known key; the keys here are accountName, states,'],
  [{ settleSeconds: 901 }, 'settleSeconds must be a whole number from 0 to 900'],
  [{ accountName: 123 }, 'accountName must be text'],
  [{ repair: { mode: true } }, 'repair.mode must be one of off, dry-run, approve, auto'],
  [{ repair: 'auto' }, 'repair must be keys with values'],
  [{ audit: { regions: ['us-east-1', 'Frankfurt'] } }, 'audit.regions[1] must be a region'],
  [{ audit: { schedule: 'rate(1 days)' } }, 'audit.schedule must be an EventBridge schedule'],
  [{ audit: { schedule: 'cron(0 6 * * * *)' } }, 'audit.schedule must be an EventBridge schedule'],
  [{ audit: { schedule: 'cron(0 6 ? * ? *)' } }, 'audit.schedule must be an EventBridge schedule'],
  [{ audit: { schedule: 'cron(0 6 * * *)' } }, 'audit.schedule must be an EventBridge schedule'],
  [{ states: [{ s3: 'bucket/key' }] }, 'states[0].s3 must be s3://'],
  [{ notify: { slack: [{ tokenSecret: 'ssm:/a', channel: null }] } }, 'notify.slack[0].channel must be'],
  [{ notify: { slack: [{ tokenSecret: 'ssm:/a' }] } }, 'notify.slack[0].channel is missing'],
  [
    { notify: { slack: [{ webhookSecret: 'ssm:/a' }, { webhookSecret: 'ssm:/a' }] } },
    'notify.slack names one destination twice',
  ],
  [{ notify: { sns: { routes: [{ severity: 'info' }] } } }, 'notify.sns.routes[0].severity must be one of'],
  [{ suppress: [{ ...suppression, cause: 'rule-mising' }] }, 'suppress[0].cause is not a known cause'],
  [{ suppress: [{ cause: 'rule-missing', until: '2027-02-01' }] }, 'suppress[0].reason is missing'],
  [{ suppress: [{ cause: 'rule-missing', reason: 'x' }] }, 'suppress[0].until is missing'],
  [
    { suppress: [{ cause: 'rule-missing', reason: 'x', untill: '2027-02-01' }] },
    'suppress[0].untill is not a known key',
  ],
  [{ suppress: [{ ...suppression, until: '01/02/2027' }] }, 'suppress[0].until must be a date written as YYYY-MM-DD'],
  [{ suppress: [{ ...suppression, until: '2027-02-30' }] }, 'suppress[0].until is not a day in the calendar'],
  [{ suppress: [{ ...suppression, until: '2027-31-01' }] }, 'suppress[0].until is not a day in the calendar'],
  [{ suppress: [{ reason: 'x', until: '2027-02-01' }] }, 'suppress[0] needs a cause, resource, address, tag or rule'],
  [{ suppress: [{ reason: 'x', until: '2027-02-01', tag: {} }] }, 'suppress[0].tag must name a tag'],
  [{ suppress: [{ reason: 'x', until: '2027-02-01', tag: { constructor: 'x' } }] }, 'suppress[0].tag must name a tag'],
])('%j is refused with its key', (value, message) => {
  expect(refusalOf(value)).toContain(`tfmedic.yml: ${message}`);
});

test.each([
  { notify: { slack: { webhookSecret: webhook } } },
  { notify: { slack: { webhookSecret: `secretsmanager:${webhook}` } } },
  { notify: { slack: { webhook } } },
  { notify: { slack: webhook } },
  { notify: { slack: { [webhook]: null } } },
  { notify: { slack: { tokenSecret: 'xoxb-1-canary', channel: 'C1' } } },
  { notify: { slack: { tokenSecret: 'ssm:xoxb-1-canary', channel: 'C1' } } },
  { notify: { slack: { tokenSecret: 'ssm:/slack', channel: 'xoxb-1-canary' } } },
  { states: [{ hcp: 'acme', tokenSecret: 'abc.atlasv1.canary' }] },
])('a secret in the file is refused and not repeated: %j', (value) => {
  expect(refusalOf(value)).toMatch(/^tfmedic\.yml: /);
  expect(refusalOf(value)).not.toContain('canary');
});
