import { escapeRegExp, uniq } from 'es-toolkit';
import { canonicalCidr } from './cidr.ts';
import type { Owner } from './declaration.ts';
import type { FixStep } from './finding.ts';

export const concealed = '(sensitive)';

/** Hiding these would hide nothing: they stand for no value in particular. */
const blank = new Set(['-1', '0', 'all']);

/** A value as findings spell it: canonical, escaped, cut short, or within a resource's name or an import id. */
function patternsOf(value: string): string[] {
  if (/^\d+$/.test(value)) return [`(?<![a-z\\d.:/])${value}(?![a-z\\d]|[.:]\\d)`];
  if (/^([\d.]+|[\da-f:]+)\/\d+$|^(\d{12}\/)?(sg|pl)-/i.test(value))
    return [value, canonicalCidr(value), value.replace(/^\d{12}\//, '')].map(
      (form) => `(?<![a-z\\d])${form.split(/\W+/).map(escapeRegExp).join('[\\W_]+')}(?![a-z\\d])`,
    );
  const escaped = (text: string): string => JSON.stringify(text).slice(1, -1);
  const forms = [value, escaped(value), escaped(value).replace(/[$%](?=\{)/g, '$&$&'), escaped(value.slice(0, 80))];
  return forms.map((form) => `(?<![a-z\\d.-])${escapeRegExp(form)}(?![a-z\\d-])`);
}

/** Hides the values that Terraform marks sensitive in these resources. Undefined where it marks none. */
export function concealerOf(owners: Pick<Owner, 'sensitive'>[]): ((text: string) => string) | undefined {
  const values = uniq(owners.flatMap(({ sensitive = [] }) => sensitive)).filter((value) => !blank.has(value));
  if (values.length === 0) return undefined;
  const longestFirst = values.sort((a, b) => b.length - a.length);
  const pattern = new RegExp(uniq(longestFirst.flatMap(patternsOf)).join('|'), 'gi');
  return (text) => text.replace(pattern, concealed);
}

export function concealSteps(steps: FixStep[], conceal: (text: string) => string): FixStep[] {
  return steps.map(({ text, code }) => ({ text: conceal(text), code: code && { ...code, text: conceal(code.text) } }));
}
