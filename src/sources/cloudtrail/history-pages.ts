import {
  CloudTrailClient,
  type LookupAttribute,
  LookupEventsCommand,
  type LookupEventsResponse,
} from '@aws-sdk/client-cloudtrail';
import pThrottle from 'p-throttle';
import { type AwsSettings, clientConfig } from '../../aws/settings.ts';
import { second } from '../../model/time.ts';

type ReadPage = (attribute: LookupAttribute, since?: number, token?: string) => Promise<LookupEventsResponse>;

/** LookupEvents, at most `limit` times a second. */
export function historyPages(aws: AwsSettings, limit: number): ReadPage {
  const client = new CloudTrailClient(clientConfig(aws));
  const readPage: ReadPage = (attribute, since, NextToken) => {
    const StartTime = since === undefined ? undefined : new Date(since);
    return client.send(
      new LookupEventsCommand({ LookupAttributes: [attribute], StartTime, MaxResults: 50, NextToken }),
    );
  };
  return pThrottle({ limit, interval: second, strict: true })(readPage);
}
