import { mapValues } from 'es-toolkit';
import type { Evidence } from '../evidence/evidence.ts';
import type { Coverage, Unchecked } from '../model/coverage.ts';
import { type Finding, published } from '../model/finding.ts';
import { printableText } from './printable.ts';

/** What a command found, ready for any format. */
export interface Report {
  command: 'diagnose' | 'check' | 'audit' | 'why' | 'findings';
  /** Worst first. */
  findings: Finding[];
  /** What may still clear by itself, because its apply has not settled. */
  pending?: Finding[];
  /** What the configuration keeps out of `findings`. */
  suppressed?: Finding[];
  /** What could not be judged: an unresolved resource, a denied region, an unreadable state, a malformed record. */
  notChecked: Unchecked[];
  /** Absent for stored findings, where nothing is judged. */
  coverage?: Coverage;
  /** One per account and region, for timelines and side-by-side views. Empty for stored findings. */
  evidence: Evidence[];
}

/** JSON leaves direction marks and some control characters raw. Their escapes read back the same. */
export function jsonText(value: object): string {
  return `${printableText(JSON.stringify(value, null, 2))}\n`;
}

/** docs/report.schema.json describes it. The evidence is left out: it holds whole accounts and states. */
export function asJson({ command, findings, pending = [], suppressed = [], notChecked, coverage }: Report): string {
  const lists = mapValues({ findings, pending, suppressed }, (list) => list.map(published));
  return jsonText({ version: 1, command, ...lists, notChecked, coverage });
}
