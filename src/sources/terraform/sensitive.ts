import { mapValues } from 'es-toolkit';
import { peerAttributes } from '../../families/rule/claims.ts';
import { listOf, objectOf, objectsOf, textOf, type Values } from '../../input/values.ts';
import { unknown } from '../hcl/values.ts';

/** What a finding may show of a resource. Pre-shared keys are not among it: they never enter the model. */
const shown = new Set([...peerAttributes, 'description', 'name', 'protocol', 'ip_protocol', 'from_port', 'to_port']);
const isShown = (attribute: string): boolean =>
  shown.has(attribute) || /^tunnel\d_inside\w+cidr$|cidr_block$|prefix_list_id$/.test(attribute);

/** The values under a plan's `after_sensitive` or the like. */
export function sensitiveIn(value: unknown, marks: unknown, attribute = ''): string[] {
  if (!marks) return [];
  if (typeof value !== 'object') return marks === true && isShown(attribute) ? [textOf(value) ?? []].flat() : [];
  const names = Object.keys(marks === true ? objectOf(value) : objectOf(marks));
  return names.flatMap((name) =>
    sensitiveIn(
      objectOf(value)[name],
      marks === true || objectOf(marks)[name],
      Array.isArray(value) ? attribute : name,
    ),
  );
}

/** A state's `sensitive_attributes`, as marks. The members of a set have no lasting order, so a whole attribute counts. */
export function marksOf(paths: unknown): Values | undefined {
  const all = listOf(paths);
  return all.length > 0 ? Object.fromEntries(all.map((path) => [objectsOf(path)[0]?.value, true])) : undefined;
}

/** For the source to be evaluated with. What it works out from a sensitive value would carry no mark. */
export function withoutMarked(values: Values, marks: unknown): Values {
  return marks
    ? mapValues(values, (value, name) =>
        JSON.stringify(objectOf(marks)[name] ?? null).includes('true') ? unknown : value,
      )
    : values;
}
