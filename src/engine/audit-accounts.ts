import { once } from 'es-toolkit';
import pMap from 'p-map';
import type { AwsSettings } from '../aws/settings.ts';
import { InputError } from '../model/errors.ts';
import type { Report } from '../report/report.ts';
import { describeTarget, identifiedAccount, targetsOf } from '../sources/account/ec2.ts';
import type { Verdict } from './judge.ts';
import { audit, type Sources } from './verdicts.ts';

export interface AuditScope extends Pick<Sources, 'states' | 'ruleQuota'> {
  /** None is the usual region, and `all` every enabled one. */
  regions: string[];
  /** None is the caller's own account. */
  roles: string[];
  aws: AwsSettings;
  onProgress?(done: number, total: number): void;
}

const regionsAtOnce = 4;

/** Audits each region of each account. One that cannot be read is named, and the rest go on. */
export async function auditAccounts(
  scope: AuditScope,
): Promise<{ verdicts: Verdict[]; notChecked: Report['notChecked'] }> {
  const { targets, notChecked } = await targetsOf(scope.aws, scope.regions, scope.roles);
  const states = once(scope.states);
  let done = 0;

  async function auditOne(target: AwsSettings): Promise<Verdict[]> {
    try {
      return [await audit({ account: identifiedAccount(target), states, ruleQuota: scope.ruleQuota }, Date.now())];
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      notChecked.push({ what: describeTarget(target), reason: error.message, fails: true });
      return [];
    } finally {
      scope.onProgress?.(++done, targets.length);
    }
  }

  scope.onProgress?.(0, targets.length);
  const [verdicts] = await Promise.all([pMap(targets, auditOne, { concurrency: regionsAtOnce }), states()]);
  return { verdicts: verdicts.flat(), notChecked };
}
