import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { actionsByEventName } from '../../src/families/index.ts';
import { toCall } from '../../src/sources/cloudtrail/record.ts';
import { envelope, queued, rules } from '../support/event-rules.ts';

const recorded = readdirSync('test/fixtures/cases', { recursive: true })
  .filter((path) => path.endsWith('events.json'))
  .flatMap((path) => {
    const events = JSON.parse(readFileSync(`test/fixtures/cases/${path}`, 'utf8'));
    return (events.Records ?? events).map((event) => event.detail ?? event);
  })
  .filter((record) => toCall(record));

const tunnelChange = (TunnelOptions, rest = {}) => ({
  ...recorded.find(({ eventName }) => eventName === 'ModifyVpnTunnelOptions'),
  requestParameters: {
    ModifyVpnTunnelOptionsRequest: {
      VpnConnectionId: 'vpn-1',
      VpnTunnelOutsideIpAddress: '203.0.113.1',
      TunnelOptions,
    },
  },
  ...rest,
});

const asStored = (call) => JSON.parse(JSON.stringify(call));

describe('the rules', () => {
  it("stay within EventBridge's limits", () => {
    for (const { EventPattern, Targets } of rules) {
      const { InputPathsMap = {}, InputTemplate = '' } = Targets[0].InputTransformer ?? {};
      expect(JSON.stringify(EventPattern).length).toBeLessThanOrEqual(2048);
      expect(Object.keys(InputPathsMap).length).toBeLessThanOrEqual(100);
      expect(InputTemplate.length).toBeLessThanOrEqual(8192);
    }
  });

  it('queue each call that a family reads once, whether or not it failed', () => {
    for (const eventName of actionsByEventName.keys())
      for (const errorCode of [undefined, 'Client.UnauthorizedOperation'])
        expect(queued(envelope({ eventName, errorCode })), eventName).toHaveLength(1);
  });

  it('let other calls, and the calls of other accounts, go by', () => {
    expect(queued(envelope({ eventName: 'RunInstances' }))).toEqual([]);
    expect(queued(envelope(recorded[0], '210987654321'))).toEqual([]);
  });

  it('give no dead-letter queue to a target whose event was transformed', () => {
    for (const { Targets } of rules) expect('DeadLetterConfig' in Targets[0]).toBe(!Targets[0].InputTransformer);
  });
});

describe('the allow-list', () => {
  it('passes no key of a recorded event, and all else that its call is read from', () => {
    expect(JSON.stringify(recorded)).toContain('canary');
    for (const record of recorded) {
      const [message] = queued(envelope(record));
      expect(message).not.toContain('canary');
      expect(asStored(toCall(JSON.parse(message)))).toEqual(asStored(toCall(record)));
    }
  });

  it.each([
    [undefined, 0],
    [[{ preSharedKey: 'canary' }, { preSharedKey: 'canary' }], 2],
    [[{ tunnelInsideCidr: '169.254.10.0/30' }, {}], 2],
  ])('tells whether a new connection pins its tunnels: %j', (items, tunnels) => {
    const requestParameters = { customerGatewayId: 'cgw-1', options: { tunnelOptions: { items } } };
    const messages = queued(envelope({ ...recorded[0], eventName: 'CreateVpnConnection', requestParameters }));
    expect(messages.map((message) => toCall(JSON.parse(message)).tunnels.length)).toEqual([tunnels]);
  });

  it('drops a key that an error quotes, or that stands in a field which EC2 adds later', () => {
    const failure = { errorCode: 'Client.InvalidParameterValue', errorMessage: 'Value (canary) is invalid' };
    const [message] = queued(envelope(tunnelChange({ PreSharedKey: 'canary', NextKey: 'canary' }, failure)));
    expect(message).not.toContain('canary');
    expect(toCall(JSON.parse(message))).toMatchObject({ setsKey: true, error: { code: 'InvalidParameterValue' } });
  });

  it('keeps options that are numbers, lists of one and longer lists', () => {
    const record = tunnelChange({
      RekeyFuzzPercentage: 0,
      IKEVersion: { tag: 1, Value: 'ikev2' },
      Phase1DHGroupNumber: [20, 14].map((Value, index) => ({ tag: index + 1, Value })),
      LogOptions: { CloudWatchLogOptions: { LogEnabled: false } },
    });
    expect(toCall(JSON.parse(queued(envelope(record))[0]))).toMatchObject({
      setsKey: false,
      options: {
        rekey_fuzz_percentage: '0',
        ike_versions: 'ikev2',
        phase1_dh_group_numbers: '14,20',
        log_options: 'off',
      },
    });
  });
});
