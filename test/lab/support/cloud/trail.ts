import { isPlainObject, lowerFirst, pick } from 'es-toolkit';
import { account, mapLists, xmlns } from './query.ts';

/** The access key names the caller: `admin.alice` is the role `admin` in the session `alice`. */
function identityOf(accessKey: string) {
  const [role, session = `${role}-run`] = accessKey.split('.');
  const issuer = { type: 'Role', principalId: 'AROAEXAMPLEID', arn: `arn:aws:iam::${account}:role/${role}` };
  return {
    type: 'AssumedRole',
    principalId: `AROAEXAMPLEID:${session}`,
    arn: `arn:aws:sts::${account}:assumed-role/${role}/${session}`,
    accountId: account,
    sessionContext: { sessionIssuer: { ...issuer, accountId: account, userName: role } },
  };
}

function typed(name: string, value: string) {
  if (name === 'Egress') return value === 'true';
  return /(Port|Seconds|Size|Percentage|RuleNumber|^From|^To)$/.test(name) ? Number(value) : value;
}

function camelCased(value, name = '') {
  if (Array.isArray(value)) return value.filter(Boolean).map((item) => camelCased(item));
  if (!isPlainObject(value)) return typed(name, value);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [lowerFirst(key), camelCased(member, key)]));
}

const withItems = (value) => mapLists(value, (items) => (items.length > 0 ? { items } : {}));

/** The older actions: camelCase, with lists under `items`. */
function plainParameters({ SecurityGroupRuleId, TagSpecification, ...params }) {
  const { protocol, icmp = {}, portRange = {}, ...rest } = camelCased(params);
  const plain = params.RuleAction
    ? { ...rest, aclProtocol: protocol, icmpTypeCode: icmp, portRange }
    : camelCased(params);
  const noPeers = { groups: [], ipRanges: [], ipv6Ranges: [], prefixListIds: [] };
  return withItems({
    ...plain,
    ipPermissions: plain.ipPermissions?.map?.((permission) => ({ ...noPeers, ...permission })),
    securityGroupRuleIds: SecurityGroupRuleId?.map((securityGroupRuleId) => ({ securityGroupRuleId })),
    tagSpecificationSet: camelCased(TagSpecification)?.map(({ resourceType, tag }) => ({ resourceType, tags: tag })),
  });
}

/** The newer actions: PascalCase under a wrapper. A list of one is that one, and each member has its position. */
function wrappedParameters(value, name = '') {
  if (Array.isArray(value)) {
    const members = value.map((item, index) => ({ tag: index + 1, ...wrappedParameters(item) }));
    return members.length === 1 ? members[0] : members;
  }
  if (!isPlainObject(value)) return typed(name, value);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, wrappedParameters(member, key)]));
}

function loggedResult({ return: _return, vpnConnection, securityGroupRuleSet, ...rest }) {
  return withItems({
    _return: _return === undefined ? undefined : true,
    ...rest,
    securityGroupRuleSet: securityGroupRuleSet?.map(({ tagSet, ...rule }) => rule),
    vpnConnection: vpnConnection && {
      ...pick(vpnConnection, ['vpnConnectionId', 'type', 'category', 'customerGatewayId', 'vpnGatewayId', 'state']),
      customerGatewayConfiguration: 'HIDDEN_DUE_TO_SECURITY_REASONS',
    },
  });
}

/** The CloudTrail record of one EC2 write. Keys that the caller sent stay in clear, as they may on AWS. */
export function toRecord({ action, params, accessKey, userAgent, region }, { requestId, time, result, error }) {
  const isWrapped = /^Modify(SecurityGroupRules|Vpn)/.test(action);
  const response = result && { ...loggedResult(result), requestId };
  const record = {
    eventVersion: '1.10',
    userIdentity: identityOf(accessKey),
    eventTime: new Date(time).toISOString().replace(/\.\d+Z/, 'Z'),
    eventSource: 'ec2.amazonaws.com',
    eventName: action,
    awsRegion: region,
    sourceIPAddress: '203.0.113.10',
    userAgent,
    errorCode: error && `Client.${error.code}`,
    errorMessage: error?.message,
    requestParameters: isWrapped ? { [`${action}Request`]: wrappedParameters(params) } : plainParameters(params),
    responseElements: (response && isWrapped ? { [`${action}Response`]: { xmlns, ...response } } : response) ?? null,
    requestID: requestId,
    eventID: crypto.randomUUID(),
    readOnly: false,
    eventType: 'AwsApiCall',
    managementEvent: true,
    recipientAccountId: account,
    eventCategory: 'Management',
  };
  return JSON.parse(JSON.stringify(record));
}

const lookupFields = {
  ResourceName: (record, name) =>
    JSON.stringify([record.requestParameters, record.responseElements]).includes(`"${name}"`),
  EventName: (record, name) => record.eventName === name,
  EventSource: (record, source) => record.eventSource === source,
  EventId: (record, id) => record.eventID === id,
  ReadOnly: (record, readOnly) => String(record.readOnly) === readOnly,
};

/** CloudTrail's LookupEvents: newest first, 50 to a page. */
export function lookupEvents(records, { LookupAttributes = [], StartTime = 0, EndTime = Infinity, NextToken = '0' }) {
  const matching = records.toReversed().filter((record) => {
    const seconds = Date.parse(record.eventTime) / 1000;
    const fits = ({ AttributeKey, AttributeValue }) => lookupFields[AttributeKey](record, AttributeValue);
    return seconds >= StartTime && seconds <= EndTime && LookupAttributes.every(fits);
  });
  const end = Number(NextToken) + 50;
  return {
    Events: matching.slice(Number(NextToken), end).map((record) => ({
      EventId: record.eventID,
      EventName: record.eventName,
      EventTime: Date.parse(record.eventTime) / 1000,
      CloudTrailEvent: JSON.stringify(record),
    })),
    NextToken: end < matching.length ? String(end) : undefined,
  };
}
