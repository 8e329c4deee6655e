import type { Evidence, Vpn } from '../../evidence/evidence.ts';
import { toolchainOf } from '../../evidence/ownership.ts';
import { shell } from '../../fix/shell.ts';
import { terraformCommand } from '../../fix/state-edits.ts';
import type { DeclaredVpn } from '../../model/declaration.ts';
import type { Fact, FixStep } from '../../model/finding.ts';
import { providerBefore, type Toolchain } from '../../model/toolchain.ts';
import type { Cause, Problem } from '../cause.ts';
import { ignoreChanges } from '../lifecycle.ts';
import { gatewayPair, type Rebuild, rebuildsIn } from './rebuilds.ts';
import { isMisread, repeatsOn } from './tunnel-history.ts';
import { changeTo, crossedBy, declaredVpn, isGone, mixesTunnels, plannedModifies } from './tunnels.ts';

export const vpnTunnelsSwapped: Cause = {
  name: 'vpn-tunnels-swapped',
  watches: ['create-vpn', 'delete-vpn', 'modify-tunnel'],

  inCalls(evidence) {
    const rebuilds = new Map(rebuildsIn(evidence).map((rebuild) => [rebuild.vpn, rebuild]));
    return evidence.vpns.flatMap((vpn): Problem[] => {
      if (isGone(vpn)) return [];
      const owner = declaredVpn(vpn);
      const toolchain = toolchainOf(evidence, vpn);
      const rebuild = rebuilds.get(vpn);
      const repeats = repeatsOn(vpn);
      const mixed = owner !== undefined && mixesTunnels(owner, vpn);
      // Before 3.72 the modify itself goes astray, which no state shows.
      const misread = (!owner || providerBefore(toolchain, '3.72.0')) && repeats.some((one) => isMisread(one, vpn));
      if (!mixed && !misread && !(rebuild && rebuiltBySorting(rebuild, toolchain))) return [];
      const calls = rebuild
        ? [...rebuild.replaced.map(({ removal }) => removal), rebuild.create]
        : repeats.flatMap((repeat) => repeat.calls);
      const harm = rebuild ? rebuilding : repeats.length > 0 ? modifying : undefined;
      const doubts = mixed || owner ? [] : ['With the state, tfmedic could compare its tunnelN_* values with EC2.'];
      const background = repeats.flatMap(({ last }) => vpn.applyOf(last));
      const confidence = mixed ? 'certain' : 'likely';
      return [{ ...swapped(evidence, vpn, owner, harm), confidence, calls, background, doubts }];
    });
  },

  inPlan: (evidence) =>
    evidence.vpns.flatMap((vpn) => {
      const change = changeTo(vpn);
      if (!change?.after) return [];
      const replaces = change.action === 'replace';
      const sorted = replaces && sortsByAddress(evidence.plan.state.toolchain) && crossedBy(change).length > 0;
      if (!sorted && !mixesTunnels(change.before, vpn)) return [];
      const harm = replaces ? rebuilding : plannedModifies(change).length > 0 ? modifying : undefined;
      return [swapped(evidence, vpn, change.before, harm)];
    }),

  inAudit: (evidence) =>
    evidence.vpns.flatMap((vpn) => {
      const owner = declaredVpn(vpn);
      return owner && !isGone(vpn) && mixesTunnels(owner, vpn) ? [swapped(evidence, vpn, owner)] : [];
    }),
};

const rebuilding = 'each apply rebuilds the connection';
const modifying = 'each apply modifies the tunnels again';

const sortsByAddress = (toolchain: Toolchain): boolean => providerBefore(toolchain, '3.38.0') === true;

/** The configuration pinned the tunnels, and the one that it made first has the higher address. */
function rebuiltBySorting({ vpn, create }: Rebuild, toolchain: Toolchain): boolean {
  const [first, second] = vpn.live?.tunnels.map(({ outsideAddress }) => outsideAddress) ?? [];
  return sortsByAddress(toolchain) && create.tunnels.length > 0 && !!first && !!second && first > second;
}

function swapped(evidence: Evidence, vpn: Vpn, owner: DeclaredVpn | undefined, harm?: string): Problem {
  const toolchain = toolchainOf(evidence, vpn);
  const sorts = sortsByAddress(toolchain);
  return {
    on: vpn,
    // Each rebuild brings a new id, and the loop is one problem.
    identity: sorts ? gatewayPair(owner ?? vpn.live) : undefined,
    severity: harm ? 'high' : 'medium',
    confidence: 'certain',
    summary: `Terraform has the two tunnels mixed up, so ${harm ?? 'its tunnel1_* and tunnel2_* values cannot be trusted'}.`,
    why: sorts
      ? 'Before 3.38 the AWS provider numbers the tunnels by outside address, whatever the configuration says. Here that is the other way round, so it reads each key back as the wrong one.'
      : 'The AWS provider finds tunnelN_address by the key, but reads the tunnelN_* options by position in the list that EC2 gives. Here the two orders differ, so it writes an option to one tunnel and reads it from the other.',
    facts: mapping(vpn, owner),
    fix: fixFor(vpn, owner, toolchain),
    owners: owner && [owner],
  };
}

function mapping({ live }: Vpn, owner: DeclaredVpn | undefined): Fact[] {
  const believed = (owner?.tunnels ?? []).map(({ outsideAddress, insideAddress, options }, index) => ({
    when: 'state',
    text: `tunnel${index + 1} has outside address ${outsideAddress}, inside address ${insideAddress} and inside CIDR ${options.inside_cidr ?? 'unset'}`,
  }));
  const actual = (live?.tunnels ?? []).map(({ outsideAddress, options }, index) => ({
    when: 'now',
    text: `EC2 lists ${outsideAddress} ${index === 0 ? 'first' : 'second'}, with inside CIDR ${options.inside_cidr ?? 'unknown'}`,
  }));
  return [...believed, ...actual];
}

function fixFor(vpn: Vpn, owner: DeclaredVpn | undefined, toolchain: Toolchain): FixStep[] {
  const upgrade = { text: 'Upgrade the AWS provider to 3.72 or later, which finds each tunnel by its key.' };
  if (sortsByAddress(toolchain)) {
    const code = ignoreChanges('tunnel1_preshared_key', 'tunnel2_preshared_key');
    return [{ text: 'Stop the rebuilds, and set up the far end by outside address, not by number.', code }, upgrade];
  }
  const first = vpn.live?.tunnels[0]?.outsideAddress ?? owner?.tunnels[1].outsideAddress;
  const reimport = [
    { text: `Swap the tunnel1_* and tunnel2_* arguments, so that tunnel1 describes ${first}. Do not apply yet.` },
    {
      text: 'Import the connection again, which renumbers the tunnels in the state. The plan must then change no key.',
      code:
        owner &&
        shell(
          terraformCommand(toolchain, 'state', 'rm', owner.address),
          terraformCommand(toolchain, 'import', owner.address, vpn.id),
        ),
    },
  ];
  if (!providerBefore(toolchain, '3.72.0')) return reimport;
  return owner && mixesTunnels(owner, vpn) ? [upgrade, ...reimport] : [upgrade];
}
