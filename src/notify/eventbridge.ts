import { EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';
import { type AwsSettings, clientConfig } from '../aws/settings.ts';
import type { Config } from '../config/config.ts';
import { fullest, withinBytes } from './abridge.ts';
import type { Send } from './channels.ts';
import { messageOf } from './message.ts';
import { DeliveryError, type Notice } from './notice.ts';

/** Under 256 KB, so that the event also fits the topics and queues that rules send it on to. */
const mostBytes = 250_000;

const detailTypes: Record<Notice['kind'], string> = {
  opened: 'Finding Opened',
  repeated: 'Finding Repeated',
  worsened: 'Finding Worsened',
  eased: 'Finding Eased',
  resolved: 'Finding Resolved',
  digest: 'Digest',
  repair: 'Repair',
  test: 'Test',
};

export function eventBridgeSend({ accountName, notify }: Config, aws: AwsSettings): Send {
  const { bus } = notify.eventBridge;
  const client = new EventBridgeClient(clientConfig({ ...aws, region: bus.split(':')[3] ?? aws.region }));
  return async (notice, abortSignal) => {
    const detail = fullest((most) => messageOf(notice, accountName, most), withinBytes(mostBytes));
    const entry = {
      EventBusName: bus,
      Source: 'tfmedic',
      DetailType: detailTypes[detail.kind],
      Detail: JSON.stringify(detail),
    };
    // The call succeeds even when its entry fails.
    const code = (await client.send(new PutEventsCommand({ Entries: [entry] }), { abortSignal })).Entries?.[0]
      ?.ErrorCode;
    if (code) throw new DeliveryError(`EventBridge answered ${code}`, { permanent: !/Internal|Throttl/.test(code) });
    return undefined;
  };
}
