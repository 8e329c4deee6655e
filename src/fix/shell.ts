import { join } from 'shlex';
import type { FixStep } from '../model/finding.ts';

/** One line per command, each word quoted. */
export function shell(...commands: string[][]): FixStep['code'] {
  return { language: 'shell', text: commands.map((words) => join(words)).join('\n') };
}

export function awsEc2(region: string | undefined, ...words: string[]): string[] {
  return ['aws', 'ec2', ...words, ...(region ? ['--region', region] : [])];
}
