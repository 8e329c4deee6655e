/** One CloudFormation stack guards one account and region. The names of its resources start with its own. */
export const stackName = 'tfmedic';

/** Holds the bucket that `tfmedic deploy` uploads the functions to. */
export const codeStackName = `${stackName}-code`;

export type FunctionName = 'record' | 'diagnose' | 'sweep' | 'audit' | 'repair';

export function physicalName(name: string): string {
  return `${stackName}-${name}`;
}

/** Every environment variable that a deployment gives its functions. */
export const environment = {
  /** The path of the checked configuration, as JSON. */
  configFile: 'TFMEDIC_CONFIG_FILE',
  store: 'TFMEDIC_STORE',
  /** An ARN. */
  topic: 'TFMEDIC_TOPIC',
  /** URLs. */
  diagnoseQueue: 'TFMEDIC_DIAGNOSE_QUEUE',
  repairQueue: 'TFMEDIC_REPAIR_QUEUE',
  reportBucket: 'TFMEDIC_REPORT_BUCKET',
} as const;

export function setting(name: keyof typeof environment): string {
  const value = process.env[environment[name]];
  if (!value) throw new Error(`${environment[name]} is not set.`);
  return value;
}

/** What `tfmedic doctor --self-test` sends for a pre-shared key. It is no secret, so it can be looked for. */
export const dummyKey = 'tfmedic_self_test_dummy_key';

export const metricNamespace = 'tfmedic';

/** All are counts, with the one dimension `service`. */
export type Metric =
  | 'CallsRecorded'
  | 'FindingsOpened'
  | 'FindingsResolved'
  | 'OpenFindings'
  | 'NoticesSent'
  | 'DeliveryFailures'
  | 'MessageFailures'
  | 'UnreadEvents'
  | 'UnreadableStates'
  | 'RegionsNotAudited';
