import { range } from 'es-toolkit';
import { leftOut } from '../src/families/tunnel/calls.ts';
import { tunnelOptionNames } from '../src/model/tunnel.ts';

// A VPN event can hold pre-shared keys in its request, its response and its error message. So it is rebuilt from
// single values, each named here by its path. A value that the event lacks comes out empty, which counts as absent.

const request = '$.detail.requestParameters';
const change = `${request}.ModifyVpnTunnelOptionsRequest`;

function pick(parent: string, names: string[]): Record<string, string> {
  return Object.fromEntries(names.map((name) => [name, `${parent}.${name}`]));
}

function envelope(parameters: object): object {
  const identity = '$.detail.userIdentity';
  return {
    time: '$.time',
    detail: {
      ...pick('$.detail', ['eventID', 'requestID', 'eventTime', 'eventName', 'awsRegion', 'recipientAccountId']),
      ...pick('$.detail', ['userAgent', 'sessionCredentialFromConsole', 'errorCode']),
      errorMessage: leftOut,
      userIdentity: {
        ...pick(identity, ['arn', 'principalId', 'userName', 'invokedBy']),
        sessionContext: { sessionIssuer: pick(`${identity}.sessionContext.sessionIssuer`, ['arn']) },
      },
      ...parameters,
    },
  };
}

export interface InputTransformer {
  InputPathsMap: Record<string, string>;
  InputTemplate: string;
}

function transformer(parameters: object): InputTransformer {
  const paths: string[] = [];
  const InputTemplate = JSON.stringify(envelope(parameters)).replace(
    /\$(\.\w+|\[\d+\])+/g,
    (path) => `<v${paths.push(path)}>`,
  );
  return { InputPathsMap: Object.fromEntries(paths.map((path, index) => [`v${index + 1}`, path])), InputTemplate };
}

function connectionChange(tunnelOptions: object[]): InputTransformer {
  return transformer({
    requestParameters: {
      ...pick(request, ['customerGatewayId', 'vpnGatewayId', 'transitGatewayId']),
      // An event has one of the three.
      vpnConnectionId: [
        `${request}.vpnConnectionId`,
        `${request}.ModifyVpnConnectionRequest.VpnConnectionId`,
        `${request}.ModifyVpnConnectionOptionsRequest.VpnConnectionId`,
      ].join(''),
      tunnelOptions,
    },
    responseElements: { vpnConnection: pick('$.detail.responseElements.vpnConnection', ['vpnConnectionId']) },
  });
}

export const connectionCall = connectionChange([]);
export const pinnedCreation = connectionChange(
  range(2).map((index) =>
    pick(`${request}.options.tunnelOptions.items[${index}]`, ['tunnelInsideCidr', 'tunnelInsideIpv6Cidr']),
  ),
);

/** The options that are lists, and how many different values EC2 takes for each. */
const listLengths: Record<string, number> = {
  IKEVersions: 2,
  Phase1EncryptionAlgorithms: 4,
  Phase2EncryptionAlgorithms: 4,
  Phase1IntegrityAlgorithms: 4,
  Phase2IntegrityAlgorithms: 4,
  Phase1DHGroupNumbers: 12,
  Phase2DHGroupNumbers: 13,
};

function optionPaths(name: string): unknown {
  const path = `${change}.TunnelOptions.${name}`;
  if (name === 'LogOptions')
    return { CloudWatchLogOptions: pick(`${path}.CloudWatchLogOptions`, ['LogEnabled', 'LogGroupArn']) };
  const length = listLengths[name];
  if (!length) return path;
  // A list goes by its singular, and a list of one is logged without the array.
  const list = path.replace(/s$/, '');
  return [`${list}.Value`, ...range(length).map((index) => `${list}[${index}].Value`)];
}

function tunnelChange(extraOptions: object): InputTransformer {
  const options = Object.values(tunnelOptionNames).map((name) => [name, optionPaths(name)]);
  return transformer({
    requestParameters: {
      ...pick(change, ['VpnConnectionId', 'VpnTunnelOutsideIpAddress']),
      TunnelOptions: { ...Object.fromEntries(options), ...extraOptions },
    },
  });
}

export const optionChange = tunnelChange({});
export const keyChange = tunnelChange({ PreSharedKey: 'REDACTED' });
