import { pull, range } from 'es-toolkit';
import {
  accountWith,
  authorize,
  byAlice,
  failing,
  groupId,
  protocolChange,
  revoke,
  stateWith,
  trailRecord,
} from '../../support/guard/applies.ts';

const byTeam = { userIdentity: { type: 'AssumedRole', arn: 'arn:aws:sts::123456789012:assumed-role/team/run' } };

/** Three groups, two stacks and a person. Each deed changes the account and the states, and gives its CloudTrail records. */
export function createWorld(pick) {
  const groups = range(1, 4).map(groupId);
  const each = (rules) => Object.fromEntries(groups.map((group) => [group, [...rules]]));
  const [live, main, team] = [each(['tcp 1']), each(['tcp 1']), each([])];
  const [strays, cut] = [each([]), each([])];
  let port = 100;

  const deeds = {
    addRule(now, group, rule) {
      for (const rules of [live, main]) rules[group].push(rule);
      return [authorize(now, group, rule)];
    },
    leaveOldRuleOpen(now, group, rule) {
      live[group].push(rule, `udp ${port}`);
      main[group].push(`udp ${port}`);
      return protocolChange(now, group, port);
    },
    addByHand(now, group, rule) {
      for (const rules of [live, strays]) rules[group].push(rule);
      return [authorize(now, group, rule, byAlice)];
    },
    importStray(_, group) {
      main[group].push(...strays[group].splice(0, 1).filter((rule) => live[group].includes(rule)));
      return [];
    },
    closeByHand(now, group) {
      const rule = pick(live[group].filter((one) => !main[group].includes(one) && !team[group].includes(one)));
      pull(live[group], [rule]);
      return rule ? [revoke(now, group, rule, byAlice)] : [];
    },
    runIntoHandMade(now, group, rule) {
      live[group].push(rule);
      return [
        authorize(now - 30_000, group, rule, byAlice),
        authorize(now, group, rule, failing('InvalidPermission.Duplicate')),
      ];
    },
    runIntoTeams(now, group, rule) {
      for (const rules of [live, team]) rules[group].push(rule);
      return [
        authorize(now - 30_000, group, rule, byTeam),
        authorize(now, group, rule, failing('InvalidPermission.Duplicate')),
      ];
    },
    revokeThenFail(now, group, rule) {
      cut[group].push(rule);
      const refused = failing('RulesPerSecurityGroupLimitExceeded');
      return [
        authorize(now - 30_000, group, rule),
        revoke(now, group, rule),
        authorize(now + 1000, group, rule, refused),
      ];
    },
    restore: (now, group) => cut[group].splice(0).flatMap((rule) => deeds.addRule(now, group, rule)),
    deleteGroup(now, group) {
      if (groups.length < 3) return [];
      pull(groups, [group]);
      for (const rules of [live, main, team]) delete rules[group];
      return [trailRecord('DeleteSecurityGroup', now, { groupId: group })];
    },
  };

  return {
    groups,
    act(now) {
      const [name, group] = [pick(Object.keys(deeds)), pick(groups)];
      return { deed: `${name} ${group.slice(-1)} ${++port}`, records: deeds[name](now, group, `tcp ${port}`) };
    },
    account: () => accountWith(live),
    states: () => ({ main: stateWith(main), team: stateWith(team, 'team') }),
  };
}
