import { once } from 'es-toolkit';
import type { AwsSettings } from '../aws/settings.ts';
import type { Config, Route, SlackDestination } from '../config/config.ts';
import { hasTags } from '../config/suppress.ts';
import { type Finding, isAtLeast } from '../model/finding.ts';
import { second } from '../model/time.ts';
import { type Channel, findingsOf, type Notice } from './notice.ts';

export interface Outlets {
  /** The guard's own topic. */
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

export function channelsOf(config: Config, outlets: Outlets): Channel[] {
  const { topic, aws } = outlets;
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
    const send = lazily(async () => (await import('./slack.ts')).slackSend(to, accountName, outlets));
    return routed({ name, digests: true, updates: 'channel' in to, send }, to.routes);
  }

  return [
    ...sns('sns', topic),
    ...sns('sns central', notify.sns.centralTopic),
    eventBridge(),
    ...notify.slack.map(slack),
  ];
}

export type Send = (notice: Notice, signal: AbortSignal, thread?: string) => Promise<string | undefined>;

interface Sender extends Pick<Channel, 'name' | 'digests'> {
  /** It can change a message that it has sent. */
  updates?: boolean;
  send: Send;
}

/** For one notice, retries included. */
const patience = 15 * second;

/** A sender that gets only the findings that one of its routes matches. With no routes, it gets all above `info`. */
function routed({ name, digests, updates = false, send }: Sender, routes: Route[]): Channel {
  const matches = (finding: Finding, { severity = 'low', tag }: Route): boolean =>
    isAtLeast(finding.severity, severity) && hasTags(finding, tag);
  const wants = (finding: Finding): boolean =>
    finding.isTest || (routes.length > 0 ? routes : [{}]).some((route) => matches(finding, route));
  return {
    name,
    digests,
    accepts: (notice) =>
      notice.kind === 'test' || ((updates || notice.kind !== 'repeated') && findingsOf(notice).some(wants)),
    send: (notice, thread) => send(notice, AbortSignal.timeout(patience), thread),
  };
}
