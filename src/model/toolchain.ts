import { compareVersions, validate } from 'compare-versions';

/** What is known of the Terraform behind a call, a state or a plan. */
export interface Toolchain {
  /** A user agent cannot tell the two apart; a state or plan can, by its provider's registry. */
  flavour?: 'terraform' | 'opentofu';
  version?: string;
  /** The AWS provider's version, where it is stated. */
  provider?: string;
  /** Bounds on the provider's version where it is not: a user agent's shape, or a state's attributes, date it. */
  providerFrom?: string;
  providerBelow?: string;
  /** Some resource has a `region` of its own, so an import must name the region too. */
  namesRegions?: boolean;
}

/** Undefined where the version is unknown. */
export function versionBefore(version: string | undefined, limit: string): boolean | undefined {
  return version && validate(version) ? compareVersions(version, limit) < 0 : undefined;
}

function providerBefore({ provider, providerFrom, providerBelow }: Toolchain, limit: string): boolean | undefined {
  const stated = versionBefore(provider, limit);
  if (stated !== undefined) return stated;
  if (providerBelow && !versionBefore(limit, providerBelow)) return true;
  return versionBefore(providerFrom, limit) === false ? false : undefined;
}

/** Each behaviour that tfmedic allows for, with the first release of the AWS provider or of Terraform without it. */
const quirks = {
  keepsOldRouteTarget: { provider: '3.34.0' },
  // It ended with 3.0, but a state dates the provider no closer than this.
  mayImportRulesWithGroup: { provider: '3.38.0' },
  sortsTunnelsByAddress: { provider: '3.38.0' },
  deletesInlineRoutesFirst: { provider: '3.47.0' },
  modifiesWrongTunnel: { provider: '3.72.0' },
  stopsAtMissedRevoke: { provider: '4.24.0' },
  lacksPerRuleTypes: { provider: '4.56.0' },
  addsWithoutLooking: { provider: '5.41.0' },
  lacksRegionArgument: { provider: '6.0.0' },
  revokesOwnProtocol: { version: '0.12.0' },
  omitsCreateFirstFromState: { version: '0.14.0' },
  lacksMovedBlocks: { version: '1.1.0' },
  refusesMovesAcrossPackages: { version: '1.3.0' },
  lacksImportBlocks: { version: '1.5.0' },
  lacksRemovedBlocks: { version: '1.7.0' },
  lacksForEachInImports: { version: '1.7.0' },
  // OpenTofu's, which a user agent does not tell from Terraform.
  mayRejectRemovedLifecycle: { version: '1.10.0' },
} as const;

/** Undefined where too little is known of the versions. */
export function has(toolchain: Toolchain | undefined, quirk: keyof typeof quirks): boolean | undefined {
  const end = quirks[quirk];
  return 'provider' in end
    ? providerBefore(toolchain ?? {}, end.provider)
    : versionBefore(toolchain?.version, end.version);
}
