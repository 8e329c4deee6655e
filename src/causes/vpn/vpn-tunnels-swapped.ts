import type { Evidence, Vpn } from '../../evidence/evidence.ts';
import { toolchainOf } from '../../evidence/ownership.ts';
import type { DeclaredVpn } from '../../model/declaration.ts';
import type { Fact } from '../../model/finding.ts';
import { type Fix, fix, ignoreChanges, inTurn, run } from '../../model/fix.ts';
import { has, type Toolchain } from '../../model/toolchain.ts';
import type { Cause, Problem } from '../cause.ts';
import { gatewayPair, type Rebuild, rebuildsIn } from './rebuilds.ts';
import { isMisread, repeatsOn } from './tunnel-history.ts';
import { changeTo, crossedBy, declaredVpn, isGone, mixesTunnels, plannedModifies } from './tunnels.ts';

export const vpnTunnelsSwapped: Cause = {
  name: 'vpn-tunnels-swapped',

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
      const misread = (!owner || has(toolchain, 'modifiesWrongTunnel')) && repeats.some((one) => isMisread(one, vpn));
      if (!mixed && !misread && !(rebuild && rebuiltBySorting(rebuild, toolchain))) return [];
      const calls = rebuild
        ? [...rebuild.replaced.map(({ removal }) => removal), rebuild.create]
        : repeats.flatMap((repeat) => repeat.calls);
      const harm = rebuild ? rebuilding : repeats.length > 0 ? modifying : undefined;
      const doubts = owner ? [] : ['With the state, tfmedic could compare its tunnelN_* values with EC2.'];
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

const sortsByAddress = (toolchain: Toolchain): boolean => has(toolchain, 'sortsTunnelsByAddress') === true;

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
    fixes: [fixFor(vpn, owner, toolchain)],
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

function fixFor(vpn: Vpn, owner: DeclaredVpn | undefined, toolchain: Toolchain): Fix {
  const upgrade = fix('Upgrade the AWS provider to 3.72 or later, which finds each tunnel by its key.');
  if (sortsByAddress(toolchain)) {
    const edit = ignoreChanges(owner?.address, 'tunnel1_preshared_key', 'tunnel2_preshared_key');
    return inTurn(
      fix('Stop the rebuilds, and set up the far end by outside address, not by number.', edit, {
        risk: 'Later edits to the keys are ignored too.',
      }),
      upgrade,
    );
  }
  const first = vpn.live?.tunnels[0]?.outsideAddress ?? owner?.tunnels[1].outsideAddress;
  const reimport = fix(
    `Swap the tunnel1_* and tunnel2_* arguments, so that tunnel1 describes ${first}. Do not apply yet.`,
    'Import the connection again, which renumbers the tunnels in the state. Apply nothing unless the plan is then empty.',
    {
      risk: 'The import also swaps tunnel1_address and tunnel2_address for whatever reads them, such as an output or the configuration of the far end, which would then get crossed keys.',
    },
    owner && [run('terraform', 'state', 'rm', owner.address), run('terraform', 'import', owner.address, vpn.id)],
  );
  if (!has(toolchain, 'modifiesWrongTunnel')) return reimport;
  return inTurn(upgrade, !!owner && mixesTunnels(owner, vpn) && reimport);
}
