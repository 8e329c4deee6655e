import { fix, inTurn, remove, set } from '../../model/fix.ts';
import type { Cause, Problem } from '../cause.ts';
import { declaredVpn, isGone } from './tunnels.ts';

export const vpnKeyInState: Cause = {
  name: 'vpn-key-in-state',

  inAudit: ({ vpns }) =>
    vpns.flatMap((vpn): Problem[] => {
      const owner = declaredVpn(vpn);
      const inState = owner?.tunnels.some(({ key }) => key) ? owner.state.name : undefined;
      const [first, second] = (vpn.live?.tunnels ?? []).map(({ key }, index) => key ?? owner?.tunnels[index]?.key);
      const shared = first !== undefined && first === second;
      if (isGone(vpn) || (!inState && !shared)) return [];
      const exposures = [
        ...(inState ? [`the pre-shared keys lie in clear in ${inState}`] : []),
        ...(shared ? ['both tunnels have the same pre-shared key'] : []),
      ];
      const secretsManager = fix(
        'With a provider that has the argument, keep the keys in Secrets Manager.',
        set(owner?.address, 'preshared_key_storage', 'SecretsManager'),
        'Delete tunnel1_preshared_key and tunnel2_preshared_key, or every apply modifies both tunnels.',
        [1, 2].map((number) => remove(owner?.address, `tunnel${number}_preshared_key`)),
        { risk: 'This interrupts the tunnels.' },
      );
      return [
        {
          on: vpn,
          severity: 'info',
          confidence: 'certain',
          summary: `On this connection, ${exposures.join(', and ')}.`,
          why: inState
            ? 'Marking a value sensitive hides it only from output. Anyone who can read the state or a saved plan has the keys.'
            : 'One leaked key opens both tunnels, and the provider cannot tell the tunnels apart by their keys.',
          fixes: [
            inTurn(
              !!inState && secretsManager,
              fix('Give each tunnel a new key of its own, one tunnel at a time, together with the far end.'),
            ),
          ],
          owners: owner && [owner],
        },
      ];
    }),
};
