import type { Verdict } from '../engine/judge.ts';
import { audit } from '../engine/verdicts.ts';
import { InputError } from '../model/errors.ts';
import { conclude } from './conclude.ts';
import { printReport } from './output.ts';
import { type Inputs, type JudgingOptions, sourcesFor } from './sources.ts';
import { say, showProgress } from './stderr.ts';

type AuditOptions = Omit<JudgingOptions, 'region'> & { region?: string[] };

function auditSnapshots({ snapshots, states, config }: Inputs, regions: string[] = ['all']): Promise<Verdict[]> {
  const wanted = snapshots.filter(({ region }) => !region || regions.includes(region) || regions.includes('all'));
  if (snapshots.length > 0 && wanted.length === 0) throw new InputError(`No snapshot is of ${regions.join(' or ')}`);
  return Promise.all(wanted.map((account) => audit({ account, states, ruleQuota: config.ruleQuota }, Date.now())));
}

async function auditLive(inputs: Inputs, options: AuditOptions): Promise<Verdict[]> {
  const { auditAccounts } = await import('../engine/audit-accounts.ts');
  const { states, config } = inputs;
  const { verdicts, notChecked } = await auditAccounts({
    regions: options.region ?? config.audit.regions,
    roles: options.role ?? config.audit.roles,
    aws: { ...inputs.aws, role: undefined },
    states,
    ruleQuota: config.ruleQuota,
    onProgress: (done, total) => showProgress(`Audited ${done} of ${total} regions`),
  }).finally(showProgress);
  inputs.notChecked.push(...notChecked);
  return verdicts;
}

export async function runAudit(options: AuditOptions): Promise<void> {
  if (options.offline && !options.snapshot)
    throw new InputError('An audit needs an account: give --snapshot, or leave out --offline');
  const inputs = await sourcesFor(
    { ...options, region: options.region?.find((region) => region !== 'all') },
    [],
    'folder',
  );
  const { readable, unreadable } = await inputs.states();
  if (readable.length + unreadable.length === 0)
    say('No state was found, and most causes need one. Give --state, or run this in a root module.');
  const judge = (): Promise<Verdict[]> =>
    inputs.offline ? auditSnapshots(inputs, options.region) : auditLive(inputs, options);
  await printReport(await conclude('audit', inputs, options.lockTimeout, judge), options, inputs);
}
