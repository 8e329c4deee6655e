import type { Vpn } from '../../evidence/evidence.ts';
import { describeCaller } from '../../model/call.ts';
import { type Fix, fix, ignoreChanges, set } from '../../model/fix.ts';
import type { TunnelOptionName } from '../../model/tunnel.ts';
import type { Cause, Problem } from '../cause.ts';
import { isMisread, type Repeat, repeatsOn } from './tunnel-history.ts';
import { changeTo, declaredVpn, isDefaultOption, isGone, plannedModifies } from './tunnels.ts';

export const vpnOptionChurn: Cause = {
  name: 'vpn-option-churn',
  givesWayTo: ['vpn-tunnels-swapped'],

  inCalls: ({ vpns }) =>
    vpns.flatMap((vpn) => {
      const all = isGone(vpn) ? [] : repeatsOn(vpn);
      const misread = all.filter((repeat) => isMisread(repeat, vpn)).map(({ name }) => name);
      const repeats = all.filter(({ name }) => !misread.includes(name));
      return repeats.length > 0 ? [repeated(vpn, repeats)] : [];
    }),

  inPlan: ({ vpns }) =>
    vpns.flatMap((vpn): Problem[] => {
      const change = changeTo(vpn);
      if (!change) return [];
      const resets = plannedModifies(change).flatMap(({ prefix, before, after, options }) =>
        options.flatMap((name) => {
          const attribute = `${prefix}_${name}`;
          const value = before.options[name];
          const unset = after && after.options[name] === undefined && !change.unknown.includes(attribute);
          return unset && value !== undefined && isDefaultOption(name, value) ? [{ attribute, name, value }] : [];
        }),
      );
      if (resets.length === 0) return [];
      return [
        {
          on: vpn,
          severity: 'high',
          confidence: 'certain',
          summary: `This plan drops a tunnel to change nothing, and so will the next: ${resets.map(({ attribute }) => attribute).join(', ')}.`,
          why: defaultsReadBack,
          facts: resets.map(({ attribute, value }) => ({
            when: 'plan',
            text: `${attribute} goes from its default, ${value}, to unset`,
          })),
          fixes: fixesFor(resets, change.address),
          owners: [change.before],
        },
      ];
    }),
};

const defaultsReadBack =
  'For an option that the configuration leaves unset, the provider sends the default, reads it back as set, and plans to unset it again. Each modify drops the tunnel for minutes.';

function repeated(vpn: Vpn, repeats: Repeat[]): Problem {
  const owner = declaredVpn(vpn);
  const overwrites = repeats.flatMap((repeat) => repeat.overwrites);
  const rival = overwrites.at(-1)?.caller;
  const settings = repeats.map(({ name, value, last }) => {
    const index = (owner ?? vpn.live)?.tunnels.findIndex(
      ({ outsideAddress }) => outsideAddress === last.outsideAddress,
    );
    return { attribute: `tunnel${index === 1 ? 2 : 1}_${name}`, name, value };
  });
  const names = [...new Set(repeats.map(({ name }) => name))].join(', ');
  const defaults = repeats.every(({ name, value }) => isDefaultOption(name, value));
  return {
    on: vpn,
    severity: 'high',
    confidence: owner ? 'certain' : 'likely',
    summary: `Terraform sets the same ${names} on one apply after another, and each time a tunnel drops.`,
    why: rival
      ? `${describeCaller(rival)} keeps changing it, and Terraform keeps putting it back.`
      : defaults
        ? defaultsReadBack
        : 'The value does not read back as it was sent, so the diff never clears. Each modify drops the tunnel for minutes.',
    calls: repeats.flatMap((repeat) => repeat.calls),
    background: overwrites,
    endsUnseen: true,
    fixes: fixesFor(settings, owner?.address).slice(defaults && !rival ? 0 : 1),
    owners: owner && [owner],
    doubts: owner ? [] : ['The state would show which tunnel is tunnel1, and whether Terraform has the two mixed up.'],
  };
}

function fixesFor(settings: { attribute: string; name: TunnelOptionName; value: string }[], address?: string): Fix[] {
  const edits = settings
    .filter(({ name }) => name !== 'log_options')
    .map(({ attribute, name, value }) => {
      const isList = /_(versions|algorithms|numbers)$/.test(name);
      return set(
        address,
        attribute,
        isList ? value.split(',').sort(new Intl.Collator('en', { numeric: true }).compare) : value,
      );
    });
  return [
    fix('If the configuration leaves them unset, state the values that the tunnel has.', edits),
    fix(
      'To leave the options as they are, whoever sets them, have Terraform ignore them.',
      ignoreChanges(address, ...new Set(settings.map(({ attribute }) => attribute))),
    ),
  ];
}
