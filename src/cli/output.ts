import { partition } from 'es-toolkit';
import { isSuppressed } from '../config/suppress.ts';
import { isAtLeast, type Severity } from '../model/finding.ts';
import { type Format, render } from '../report/formats.ts';
import type { Report } from '../report/report.ts';
import type { Inputs } from './sources.ts';
import { say } from './stderr.ts';

export interface ReportOptions {
  format: Format;
  failOn: Severity | 'never';
  strict?: boolean;
}

/** Sets the exit status and lets the process end by itself, since `process.exit` would cut a long report short. */
export async function printReport(
  report: Report,
  options: ReportOptions,
  { config, code }: Pick<Inputs, 'config' | 'code'>,
): Promise<void> {
  const { format, failOn, strict } = options;
  const now = Date.now();
  const [suppressed, findings] = partition(report.findings, (finding) => isSuppressed(finding, config, now));
  const pending = report.pending?.filter((finding) => !isSuppressed(finding, config, now));
  const text = await render({ ...report, findings, pending, suppressed }, format, {
    terminal: process.stdout,
    top: code?.top,
  });
  const [failure, ...others] = report.notChecked.filter(({ fails }) => fails || strict);
  if (failure) {
    say(`Not checked: ${failure.what}: ${failure.reason}${others.length > 0 ? ` (and ${others.length} more)` : ''}`);
    process.exitCode = 2;
  }
  if (failOn !== 'never' && findings.some(({ severity }) => isAtLeast(severity, failOn))) process.exitCode ??= 1;
  process.stdout.write(text);
}
