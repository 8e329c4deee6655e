import { pascalCase } from 'es-toolkit';
import { actionsByEventName, topicsByAction } from '../src/families/index.ts';
import { type FunctionName, physicalName } from '../src/guard/names.ts';
import type { Action } from '../src/model/call.ts';
import { account, arnOf, type Resources, ref, region } from './cloudformation.ts';
import { functionId } from './functions.ts';
import { openToRules } from './queues.ts';
import { connectionCall, type InputTransformer, keyChange, optionChange, pinnedCreation } from './vpn-allow-list.ts';

function eventNames(fits: (action: Action) => boolean): string[] {
  return [...actionsByEventName].flatMap(([eventName, action]) => (fits(action) ? eventName : []));
}

const isVpn = (action: Action): boolean => topicsByAction[action].kind === 'vpn';
const isTunnel = (action: Action): boolean => action === 'modify-tunnel';

const connectionEvents = eventNames((action) => isVpn(action) && !isTunnel(action));

// A transformer cannot tell that a key was given without passing it on, but a pattern can.
const tunnelCalls = (exists: boolean): object => ({
  eventName: eventNames(isTunnel),
  requestParameters: { ModifyVpnTunnelOptionsRequest: { TunnelOptions: { PreSharedKey: [{ exists }] } } },
});

const pins = ['preSharedKey', 'tunnelInsideCidr'];
const pinnedBy = (names: string[], exists: boolean): object => ({
  requestParameters: {
    options: { tunnelOptions: { items: Object.fromEntries(names.map((name) => [name, [{ exists }]])) } },
  },
});

/** No event fits two of them. None asks for or against an error code, so failed and successful calls both pass. */
export const callRules: Record<string, { detail: object; allowList?: InputTransformer }> = {
  calls: { detail: { eventName: eventNames((action) => !isVpn(action)) } },
  'vpn-calls': { detail: { eventName: connectionEvents, ...pinnedBy(pins, false) }, allowList: connectionCall },
  'pinned-vpn-calls': {
    detail: { eventName: connectionEvents, $or: pins.map((name) => pinnedBy([name], true)) },
    allowList: pinnedCreation,
  },
  'tunnel-option-calls': { detail: tunnelCalls(false), allowList: optionChange },
  'tunnel-key-calls': { detail: tunnelCalls(true), allowList: keyChange },
};

const ruleResources: Resources = Object.fromEntries(
  Object.entries(callRules).map(([name, { detail, allowList }]) => [
    `${pascalCase(name)}Rule`,
    {
      Type: 'AWS::Events::Rule',
      DependsOn: ['EventsQueuePolicy', 'DeadLetterQueuePolicy'],
      Properties: {
        Name: physicalName(name),
        State: 'ENABLED',
        EventPattern: {
          source: ['aws.ec2'],
          'detail-type': ['AWS API Call via CloudTrail'],
          // A default bus may also receive the events of other accounts and regions.
          account: [account],
          region: [region],
          detail,
        },
        Targets: [
          {
            Id: 'events',
            Arn: arnOf('EventsQueue'),
            // Nothing promises that a dead letter is the transformed event, so those rules have only their alarm.
            ...(allowList ? { InputTransformer: allowList } : { DeadLetterConfig: { Arn: arnOf('DeadLetterQueue') } }),
          },
        ],
      },
    },
  ]),
);

export const callIntake: Resources = {
  ...ruleResources,
  ...openToRules('EventsQueue'),
  ...openToRules('DeadLetterQueue'),
};

export function schedule(name: FunctionName, ScheduleExpression: string): Resources {
  const rule = `${pascalCase(name)}Schedule`;
  return {
    [rule]: {
      Type: 'AWS::Events::Rule',
      Properties: {
        Name: physicalName(name),
        State: 'ENABLED',
        ScheduleExpression,
        // No event has this source. To moto, a rule without a pattern matches every event, and then PutEvents fails.
        EventPattern: { source: ['aws.none'] },
        Targets: [{ Id: name, Arn: arnOf(functionId(name)), Input: '{}' }],
      },
    },
    [`${rule}Permission`]: {
      Type: 'AWS::Lambda::Permission',
      Properties: {
        FunctionName: ref(functionId(name)),
        Action: 'lambda:InvokeFunction',
        Principal: 'events.amazonaws.com',
        SourceArn: arnOf(rule),
      },
    },
  };
}
