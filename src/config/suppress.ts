import { fits } from '../input/patterns.ts';
import type { Finding } from '../model/finding.ts';
import type { Tags } from '../model/rule.ts';
import { day } from '../model/time.ts';
import type { Config, Suppression } from './config.ts';

export function hasTags({ resource }: Finding, wanted: Tags = {}): boolean {
  const tags = new Map(Object.entries(resource.tags ?? {}));
  return Object.entries(wanted).every(([name, value]) => fits(value, tags.get(name)));
}

/** An address covers what lies under it: a module's resources, or a resource's instances. */
function covers(pattern: string, address: string): boolean {
  return [pattern, `${pattern}.*`, `${pattern}[*`].some((variant) => fits(variant, address));
}

function matches({ cause, resource, address, tag }: Suppression, finding: Finding): boolean {
  return (
    (!cause || cause === finding.cause) &&
    (!resource || fits(resource, finding.resource.id) || fits(resource, finding.resource.name)) &&
    (!address || finding.addresses.some((involved) => covers(address, involved))) &&
    hasTags(finding, tag)
  );
}

/** A suppression holds to the end of its `until` day, in UTC. */
export function isSuppressed(finding: Finding, { suppress }: Pick<Config, 'suppress'>, now: number): boolean {
  return suppress.some((entry) => now < Date.parse(entry.until) + day && matches(entry, finding));
}
