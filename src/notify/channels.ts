import { once } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import type { Config, SlackDestination } from '../config/config.ts';
import type { Channel } from './notice.ts';
import { routed, type Send } from './routes.ts';

export interface Outlets {
  /** The stack's own topic. */
  topic?: string;
  aws: AwsSettings;
  /** Slack's Web API, where it is not at its usual address. */
  slackApi?: string;
}

/** Most invocations send nothing, so a channel's code and client load with its first notice. */
function lazily(load: () => Promise<Send>): Send {
  const loaded = once(load);
  return async (...args) => (await loaded())(...args);
}

export function channelsOf(config: Config, { topic, aws, slackApi }: Outlets): Channel[] {
  const { accountName, notify } = config;

  function sns(name: string, arn: string | undefined): Channel[] {
    if (!arn) return [];
    const send = lazily(async () => (await import('./sns.ts')).snsSend(arn, config, aws));
    return [routed({ name, digests: true, send }, notify.sns.routes)];
  }

  function eventBridge(): Channel {
    const send = lazily(async () => (await import('./eventbridge.ts')).eventBridgeSend(config, aws));
    return routed({ name: 'eventbridge', digests: false, send }, notify.eventBridge.routes);
  }

  function slack(to: SlackDestination): Channel {
    const name = `slack ${'channel' in to ? to.channel : to.webhookSecret}`;
    const send = lazily(async () => (await import('./slack.ts')).slackSend(to, { accountName, aws, slackApi }));
    return routed({ name, digests: true, updates: 'channel' in to, send }, to.routes);
  }

  return [
    ...sns('sns', topic),
    ...sns('sns central', notify.sns.centralTopic),
    eventBridge(),
    ...notify.slack.map(slack),
  ];
}
