import type { Owner } from '../model/declaration.ts';
import { createFirst, type Fix, fix, ignoreChanges, remove, set } from '../model/fix.ts';
import { type Change, type DeferredRead, destroys, type Plan } from '../model/plan.ts';

/** The ways to leave what forces a replacement as it is, so that nothing is replaced. */
export function keeping({ address, forcedBy, settings, before, after }: Change<Owner>): Fix[] {
  if (forcedBy.length === 0 || !before) return [];
  const names = forcedBy.join(', ');
  const values = forcedBy.flatMap((name) => {
    const value = settings?.before[name];
    return value === undefined || value === '' ? [] : set(address, name, value, settings?.after[name]);
  });
  const aliases = new Map(after ? [[after.resource, before.resource]] : []);
  const ignoring = fix(`Have Terraform ignore ${names} in ${address}.`, ignoreChanges(address, ...forcedBy), {
    risk: `The configuration then differs from what is live, and later edits to ${names} are ignored too.`,
  });
  const first =
    values.length === forcedBy.length
      ? fix(`Give ${names} of ${address} the value that it has now, so that nothing is replaced.`, values)
      : fix(`Revert ${names} of ${address}, so that nothing is replaced.`);
  return [first, ignoring].map((one) => ({ ...one, aliases }));
}

/** Two groups cannot have one name, so creating first needs a generated one. */
export function replaceGroupFirst({ address, name }: { address?: string; name?: string }): Fix {
  return fix(
    'To replace the group, give it a prefix in place of `name`, and make the new one before the old one goes.',
    remove(address, 'name'),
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
