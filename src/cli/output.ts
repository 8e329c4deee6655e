import { partition } from 'es-toolkit';
import { baselineOf, isSuppressed, withNews } from '../config/suppress.ts';
import { writeWhole } from '../input/write.ts';
import { InputError } from '../model/errors.ts';
import { isAtLeast, type Severity } from '../model/finding.ts';
import { type Format, render } from '../report/formats.ts';
import { jsonText, type Report } from '../report/report.ts';
import type { Inputs } from './sources.ts';
import { say } from './stderr.ts';

export interface ReportOptions {
  format: Format;
  failOn: Severity | 'never';
  strict?: boolean;
  output?: [Format, string][];
  writeBaseline?: string;
}

export function save(file: string, text: string): void {
  try {
    writeWhole(file, text);
  } catch (error) {
    throw new InputError(`${file} cannot be written (${(error as NodeJS.ErrnoException).code})`);
  }
}

/** Sets the exit status and lets the process end by itself, since `process.exit` would cut a long report short. */
export async function printReport(
  report: Report,
  options: ReportOptions,
  { config, code }: Pick<Inputs, 'config' | 'code'>,
): Promise<void> {
  const { format, failOn, strict, output = [], writeBaseline } = options;
  const now = Date.now();
  const [suppressed, loud] = partition(report.findings, (finding) => isSuppressed(finding, config, now));
  const findings = loud.map((finding) => withNews(finding, config, now));
  const pending = report.pending?.filter((finding) => !isSuppressed(finding, config, now));
  const shown = { ...report, findings, pending, suppressed };
  const text = await render(shown, format, { terminal: process.stdout, top: code?.top });
  process.stdout.write(text);
  for (const [form, file] of output) save(file, await render(shown, form, { top: code?.top }));
  if (writeBaseline) {
    const known = baselineOf(findings.filter(({ severity }) => severity !== 'info'));
    save(writeBaseline, jsonText({ version: 1, known }));
    say(
      `${writeBaseline} has ${known.length} ${known.length === 1 ? 'entry' : 'entries'}. Give it as --baseline, or as baseline in tfmedic.yml.`,
    );
  }
  const [failure, ...others] = report.notChecked.filter(({ fails }) => fails || strict);
  if (failure) {
    say(`Not checked: ${failure.what}: ${failure.reason}${others.length > 0 ? ` (and ${others.length} more)` : ''}`);
    process.exitCode = 2;
  }
  if (failOn !== 'never' && !writeBaseline && findings.some(({ severity }) => isAtLeast(severity, failOn)))
    process.exitCode ??= 1;
}
