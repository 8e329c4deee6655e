import { onTestFinished } from 'vitest';
import { serve } from '../../support/http-server.ts';

const matchers = {
  EventName: (record, value) => record.eventName === value,
  ReadOnly: (record, value) => String(record.readOnly ?? false) === value,
  ResourceName: (record, value) => JSON.stringify([record.requestParameters, record.responseElements]).includes(value),
};

/** CloudTrail's LookupEvents on loopback, for one test. `fault` is the name of an error to answer with. */
export async function startHistoryServer(records, { fault } = {}) {
  const requests = [];
  const headers = { 'content-type': 'application/x-amz-json-1.1' };
  const server = await serve(({ body }) => {
    const request = JSON.parse(body);
    requests.push(request);
    if (fault) return { status: 400, headers, body: JSON.stringify({ __type: fault, message: 'refused' }) };
    const { LookupAttributes, StartTime = 0, MaxResults, NextToken = 0 } = request;
    const [{ AttributeKey, AttributeValue }] = LookupAttributes;
    const found = records
      .filter((record) => matchers[AttributeKey](record, AttributeValue))
      .filter((record) => Date.parse(record.eventTime) >= StartTime * 1000)
      .reverse();
    const end = Number(NextToken) + MaxResults;
    const Events = found
      .slice(Number(NextToken), end)
      .map((record) => ({ EventId: record.eventID, CloudTrailEvent: JSON.stringify(record) }));
    return { headers, body: JSON.stringify({ Events, NextToken: end < found.length ? String(end) : undefined }) };
  });
  onTestFinished(server.close);
  return { url: server.url, requests };
}
