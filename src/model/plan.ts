import type { Scope } from './call.ts';
import type { Declaration, DeclarationOf, Owner, StateInfo } from './declaration.ts';
import type { Scalar } from './fix.ts';
import { indexBy } from './index-by.ts';

export interface Change<D extends Owner = Declaration> {
  kind: Declaration['kind'];
  address: string;
  /** Where a `moved` block takes it from. */
  movedFrom?: string;
  /** Absent where its provider's account or region is not known. */
  scope?: Scope;
  action: 'no-op' | 'create' | 'update' | 'replace' | 'delete' | 'forget';
  /** A replacement that creates first. */
  createFirst: boolean;
  /** As refreshed. */
  before?: D;
  /**
   * What is unknown until the apply is left out, except where the configuration's references resolve it to an address.
   * Absent for a delete, and where the resource itself could not be resolved.
   */
  after?: D;
  /** The top-level attributes that differ, unknown ones included. */
  changed: string[];
  /** The top-level attributes that are unknown until the apply. */
  unknown: string[];
  /** The attributes that force a replacement. Inferred for plans that predate `replace_paths`. */
  forcedBy: string[];
  /** Terraform's `action_reason`. */
  reason?: string;
  /** For a parent, the arguments that cannot change in place, where they are plain values that may be shown. */
  settings?: { before: Record<string, Scalar>; after: Record<string, Scalar> };
  /** It lies in a module from a registry, Git or the like. */
  isInstalled?: boolean;
  /** For each attribute in the configuration, the resources and data sources that it refers to, by full address. */
  references: Record<string, string[]>;
}

/** What a plan does to a resource of any type. */
export interface Effect extends Pick<Change, 'address' | 'movedFrom' | 'action' | 'changed'> {
  type: string;
  /** Each value that is known before the apply, as JSON. They are only compared, since some are secrets. */
  values: Map<string, string>;
}

/** A data source that is read only during the apply. */
export interface DeferredRead {
  address: string;
  /** Terraform's `action_reason`. */
  reason?: string;
  /** Its own `depends_on`, and those of the module calls around it. */
  dependsOn: string[];
}

export interface Plan {
  state: StateInfo;
  /** Of one part. See `splitPlan`. */
  region?: string;
  /** Every resource that tfmedic knows, changed or not. */
  changes: Change[];
  /** Resources that were in state until the refresh found them gone. */
  vanished: Declaration[];
  deferredReads: DeferredRead[];
  /** The addresses of the associations that it changes, and that are not a subnet's. */
  otherAssociations: string[];
  notChecked: { address: string; reason: string }[];
}

/** Accounts and regions never mix, so each part is checked by itself. One without a scope has no account to ask. */
export function splitPlan(plan: Plan, usualRegion?: string): { scope?: Scope; plan: Plan }[] {
  const scoped = plan.changes.map((change) => ({
    change,
    scope: change.scope && { account: change.scope.account, region: change.scope.region ?? usualRegion },
  }));
  return [...indexBy(scoped, ({ scope }) => [JSON.stringify(scope ?? null)]).values()].map((same) => {
    const scope = same[0]?.scope;
    return {
      scope,
      plan: { ...plan, region: same[0]?.change.scope?.region, changes: same.map(({ change }) => change) },
    };
  });
}

export function changesOf<K extends Declaration['kind']>(changes: Change[], kind: K): Change<DeclarationOf<K>>[] {
  return changes.filter((change) => change.kind === kind) as Change<DeclarationOf<K>>[];
}

export function destroys({ action }: Change<Owner>): boolean {
  return action === 'delete' || action === 'replace';
}
