import { type Edit, type Fix, fix, set } from '../model/fix.ts';
import { type Change, type DeferredRead, destroys, type Plan } from '../model/plan.ts';
export const createFirst = (address: string | undefined): Edit => set(address, 'lifecycle.create_before_destroy', true);

/** Two groups cannot have one name, so creating first needs a generated one. */
export function replaceGroupFirst({ address, name }: { address?: string; name?: string }): Fix {
  return fix(
    'To replace the group, give it a prefix in place of `name`, and make the new one before the old one goes.',
    set(address, 'name_prefix', `${name ?? 'group'}-`),
    createFirst(address),
  );
}

/** Terraform destroys a dependent before what it depends on, but updates it only after, unless that creates first. */
export function letsGoFirst(dependent: Change, removal: Change): boolean {
  return destroys(dependent) || (dependent.action === 'update' && removal.createFirst);
}

export interface Deferral {
  attribute: string;
  read: DeferredRead;
}

/** The reads that `depends_on` defers, where they alone force a replacement. Otherwise none. */
export function deferralsOf({ forcedBy, unknown, references }: Change, { deferredReads }: Plan): Deferral[] {
  const deferrals = forcedBy
    .filter((attribute) => unknown.includes(attribute))
    .flatMap((attribute) => {
      const read = deferredReads.find((one) => references[attribute]?.includes(one.address) && waitsNeedlessly(one));
      return read ? { attribute, read } : [];
    });
  return deferrals.length === forcedBy.length ? deferrals : [];
}

/** With unknown arguments it would be deferred whatever it depended on. */
function waitsNeedlessly({ dependsOn, reason }: DeferredRead): boolean {
  return dependsOn.length > 0 && reason !== 'read_because_config_unknown';
}
