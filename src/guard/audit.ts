import { PutObjectCommand } from '@aws-sdk/client-s3';
import { countBy, isPlainObject, isString, once, partition, uniqBy } from 'es-toolkit';
import pMap from 'p-map';
import { s3Client, s3Url } from '../aws/s3.ts';
import type { AwsSettings } from '../aws/settings.ts';
import { isSuppressed, withNews } from '../config/suppress.ts';
import { auditAccounts } from '../engine/audit-accounts.ts';
import { coverageOf } from '../engine/coverage.ts';
import { worstFirst } from '../engine/judge.ts';
import { InputError } from '../model/errors.ts';
import type { Severity } from '../model/finding.ts';
import { asJson, type Report } from '../report/report.ts';
import { listFindings } from '../store/findings.ts';
import { trackAudit } from './audited.ts';
import { reportUnreadable } from './batch-sources.ts';
import { deliver } from './deliver.ts';
import type { Runtime } from './runtime.ts';

export interface AuditSummary {
  /** The address of the full report. */
  report: string;
  regionsAudited: number;
  findings: Partial<Record<Severity, number>>;
  suppressed: number;
  opened: number;
  resolved: number;
  notChecked: Report['notChecked'];
}

function listIn(payload: unknown, key: 'regions' | 'roles'): string[] | undefined {
  const value: unknown = isPlainObject(payload) ? payload[key] : undefined;
  if (value === undefined || (Array.isArray(value) && value.every(isString))) return value;
  throw new InputError(`The payload's "${key}" must be a list of strings.`);
}

/** The audit function: the payload may name `regions` and `roles` in place of the configuration's. */
export async function auditAndTell(runtime: Runtime, keep: KeepReport, payload: unknown): Promise<AuditSummary> {
  const { config, aws, store, sources } = runtime;
  const regions = listIn(payload, 'regions') ?? config.audit.regions;
  const roles = listIn(payload, 'roles') ?? config.audit.roles;
  const [states, ruleQuota] = [once(sources.states), sources.ruleQuota];
  const start = Date.now();
  const { verdicts, notChecked } = await auditAccounts({ regions, roles, aws, states, ruleQuota });
  reportUnreadable(runtime, (await states()).unreadable);
  runtime.count('RegionsNotAudited', notChecked.length);
  const [refusal] = notChecked;
  if (refusal && verdicts.length === 0) throw new InputError(`${refusal.what}: ${refusal.reason}`);
  const evidence = verdicts.map((verdict) => verdict.evidence);
  const { coverage, notChecked: unjudged } = coverageOf(evidence, await states(), 'audit');
  notChecked.push(...unjudged);

  const all = verdicts.flatMap((verdict) => verdict.findings).sort(worstFirst);
  const [suppressed, unsuppressed] = partition(all, (finding) => isSuppressed(finding, config, start));
  const findings = unsuppressed.map((finding) => withNews(finding, config, start));
  const report = await keep({ command: 'audit', findings, suppressed, notChecked, coverage, evidence: [] });

  const known = await listFindings(store);
  const tracked = (await pMap(verdicts, (verdict) => trackAudit(runtime, verdict, known), { concurrency: 1 })).flat();
  // An earlier audit may have died before it delivered.
  await deliver(
    runtime,
    uniqBy([...tracked, ...known], ({ finding }) => finding.id),
  );

  const wasOpen = new Set(known.flatMap(({ finding, resolved }) => (resolved ? [] : finding.id)));
  return {
    report,
    regionsAudited: verdicts.length,
    findings: countBy(findings, ({ severity }) => severity),
    suppressed: suppressed.length,
    opened: tracked.filter(({ finding }) => !wasOpen.has(finding.id)).length,
    resolved: tracked.filter(({ resolved }) => resolved).length,
    notChecked,
  };
}

/** Keeps a report, and gives its address. */
export type KeepReport = (report: Report) => Promise<string>;

export function reportBucket(bucket: string, aws: AwsSettings): KeepReport {
  const client = s3Client(aws);
  return async (report) => {
    const key = `audits/${new Date().toISOString()}.json`;
    await client.send(
      new PutObjectCommand({ Bucket: bucket, Key: key, Body: asJson(report), ContentType: 'application/json' }),
    );
    return s3Url({ bucket, key });
  };
}
