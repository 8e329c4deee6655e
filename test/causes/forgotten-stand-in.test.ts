import { labelled, seriesOf } from '../../src/model/stand-in.ts';
import { causeTable } from '../support/cause-table.ts';
import { day, group, https, legacy, live } from '../support/rule-stories.ts';
import { alice, authorize, groupId, revoke, rule, start } from '../support/story.ts';

const failed = authorize([https], { at: 60, error: 'InvalidPermission.Duplicate' });
const label = {
  kind: 'hand-over',
  repair: `${seriesOf('hand-over', groupId, failed.id)}-1`,
  original: { ...https, id: 'sgr-old' },
  until: { rule: '2c37d8d5' },
  madeOn: start,
};
const halves = ['10.1.0.0/17', '10.1.128.0/17'].map((peer) => rule(`ingress tcp 443 ${peer}`));
const standIns = halves.map((half) => labelled(half, label));
const released = halves.map((half) => ({
  ...half,
  description: 'tfmedic stand-in (hand-over 3f2a9c1b-1) for 443:443 10.1.0.0/16 until rule 2c37d8d5',
}));
const handedOver = [authorize([https], { by: alice }), failed];
const applied = [...handedOver, authorize([https], { at: day })];

causeTable('forgotten-stand-in', {
  raises: {
    'the apply has made the rule': { live: live(https, ...standIns), state: [group([]), legacy('a', [https])] },
    'a later state declares nothing for them': { live: live(...standIns), state: [group([https, ...standIns])] },
    'they are in the first format': { live: live(...released), state: [group([https, ...released])] },
    'they give no date, and no state has their rule': { live: live(...released) },
    'no apply has come for days': { live: live(...standIns), state: [group([https])], now: 3 * day },
    'Terraform has revoked the rule that it made': {
      calls: [...applied, revoke([https], { at: 2 * day })],
      live: live(...standIns),
      state: [group([https, ...standIns])],
    },
  },
  lookAlikes: {
    'a resource declares the rule, and it is not live': [
      'rule-missing',
      { live: live(...standIns), state: [group(standIns), legacy('a', [https])] },
    ],
  },
  silent: {
    'they wait for the next apply': { live: live(...standIns), state: [group([https])], now: 120 },
    'those of the first format wait for it': { live: live(...released), state: [group([https])] },
    'the apply has only just made the rule': {
      calls: applied,
      live: live(https, ...standIns),
      state: [group(standIns), legacy('a', [https])],
    },
  },
});
