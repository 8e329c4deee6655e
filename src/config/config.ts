import * as v from 'valibot';
import { causeNames } from '../causes/index.ts';
import { InputError } from '../model/errors.ts';
import { severities } from '../model/finding.ts';
import { defaults } from './defaults.ts';
import {
  day,
  keys,
  listOf,
  matching,
  oneOf,
  region,
  role,
  secret,
  section,
  slackChannel,
  tags,
  text,
  wholeNumber,
} from './values.ts';

const s3State = keys({
  s3: matching(/^s3:\/\/[^/]+/, 's3://BUCKET/KEY or s3://BUCKET/PREFIX/'),
  region: v.optional(region),
  role: v.optional(role),
  workspaceKeyPrefix: v.optional(text),
  lockTable: v.optional(text),
});

const hcpState = keys({
  hcp: matching(/^[\w-]+(\/\*?[\w-]*\*?)?$/, 'ORGANIZATION or ORGANIZATION/WORKSPACE'),
  host: v.optional(matching(/^[\w.-]+(:\d+)?$/, 'a host name, without https://')),
  tokenSecret: v.optional(secret),
});

const state = v.lazy((source) => {
  if (typeof source !== 'object' || source === null) return text;
  return 'hcp' in source ? hcpState : s3State;
});

const routes = listOf(
  keys({
    severity: v.optional(oneOf(severities.filter((severity) => severity !== 'info'))),
    tag: v.optional(tags),
  }),
);

const slackBot = keys({
  tokenSecret: secret,
  channel: slackChannel,
  routes,
});
const slackWebhook = keys({ webhookSecret: secret, routes });
const slack = v.lazy((entry) =>
  ['tokenSecret', 'channel'].some((key) => key in Object(entry)) ? slackBot : slackWebhook,
);

const notify = section({
  sns: section({
    format: v.optional(oneOf(['plain', 'json', 'amazon-q']), defaults.notify.sns.format),
    centralTopic: v.optional(
      matching(/^arn:aws[a-z-]*:sns:[a-z0-9-]+:\d{12}:[\w-]+$/, 'the ARN of a standard SNS topic'),
    ),
    routes,
  }),
  eventBridge: section({
    bus: v.optional(
      matching(/^(arn:aws[a-z-]*:events:[a-z0-9-]+:\d{12}:event-bus\/)?[\w.-]+$/, 'the name or ARN of an event bus'),
      defaults.notify.eventBridge.bus,
    ),
    routes,
  }),
  slack: v.pipe(
    listOf(slack),
    v.check(
      (all) => new Set(all.map((to) => ('channel' in to ? to.channel : to.webhookSecret))).size === all.length,
      'names one destination twice; give it once, with several routes',
    ),
  ),
  digestAfter: v.optional(wholeNumber(1, 1000), defaults.notify.digestAfter),
});

const suppression = v.pipe(
  keys({
    cause: v.optional(v.picklist(causeNames, 'is not a known cause; `tfmedic explain` lists them')),
    resource: v.optional(text),
    address: v.optional(text),
    tag: v.optional(tags),
    rule: v.optional(text),
    reason: text,
    until: day,
  }),
  v.check(
    ({ cause, resource, address, tag, rule }) => Boolean(cause ?? resource ?? address ?? tag ?? rule),
    'needs a cause, resource, address, tag or rule',
  ),
);

const known = v.array(keys({ cause: text, resource: text, entry: v.optional(text), severity: oneOf([...severities]) }));

/** YAML 1.1 readers, Terraform's `yamldecode` among them, turn a bare `off` into false. */
const repairMode = v.pipe(
  v.unknown(),
  v.transform((mode) => (mode === false ? 'off' : mode)),
  oneOf(['off', 'dry-run', 'approve', 'auto']),
);

const schema = section({
  accountName: v.optional(v.pipe(text, v.maxLength(64, 'must be at most 64 characters'))),
  states: listOf(state),
  skipStates: listOf(text),
  ruleQuota: v.optional(wholeNumber(1, 1000), defaults.ruleQuota),
  // A queue can delay a message by 15 minutes at most.
  settleSeconds: v.optional(wholeNumber(0, 900), defaults.settleSeconds),
  audit: section({
    regions: listOf(v.lazy((name) => (name === 'all' ? text : region))),
    roles: listOf(role),
    schedule: v.optional(
      matching(
        /^(rate\((1 (minute|hour|day)|([2-9]|[1-9]\d+) (minutes|hours|days))\)|cron\(([^\s?]+ ){2}(\? [^\s?]+ [^\s?]+|[^\s?]+ [^\s?]+ \?) [^\s?]+\))$/,
        'an EventBridge schedule such as rate(1 day), rate(6 hours) or cron(0 6 * * ? *), with ? for one of the two days',
      ),
    ),
  }),
  notify,
  suppress: listOf(suppression),
  // A path, until the file is read.
  baseline: v.optional(v.lazy((value) => (Array.isArray(value) ? known : text))),
  repair: section({ mode: v.optional(repairMode, defaults.repair.mode) }),
});

/** Plain JSON with every default filled in, and itself a valid configuration. */
export type Config = v.InferOutput<typeof schema>;
export type Route = v.InferOutput<typeof routes>[number];
export type SlackDestination = v.InferOutput<typeof slack>;
export type Known = v.InferOutput<typeof known>[number];
export type Suppression = v.InferOutput<typeof suppression>;

/** Such as `suppress[0].until`. What does not look like a key may be a secret in the wrong place. */
function keyOf({ path }: v.BaseIssue<unknown>): string {
  const steps = (path ?? []).map(({ key }) => {
    if (typeof key === 'number') return `[${key}]`;
    return /^[a-z][a-z\d_ -]{0,23}$/i.test(String(key)) ? `.${key}` : '.(not shown)';
  });
  return steps.join('').slice(1) || 'the top level';
}

export function parseConfig(value: unknown, name = 'The configuration'): Config {
  const { success, output, issues } = v.safeParse(schema, value, { abortPipeEarly: true });
  if (success) return output;
  // A misspelt key is the reason for the missing one.
  const issue = issues.find(({ type, expected }) => type === 'strict_object' && expected === 'never') ?? issues[0];
  throw new InputError(`${name}: ${keyOf(issue)} ${issue.message}`);
}
