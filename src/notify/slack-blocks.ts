import type { KnownBlock, MrkdwnElement, PlainTextElement } from '@slack/types';
import { clip, printable } from '../report/printable.ts';
import { marks } from '../report/wording.ts';
import { fullest } from './abridge.ts';
import { type Message, messageOf } from './message.ts';
import { slackPart, slackText } from './mrkdwn.ts';
import type { Notice } from './notice.ts';
import { outlineOf } from './outline.ts';

export interface SlackMessage {
  /** For notifications, which show no blocks. */
  text: string;
  blocks: KnownBlock[];
}

const mostBlocks = 50;
const mostInSection = 3000;
const mostInField = 2000;
const mostInHeader = 150;
/** Slack states 40,000 characters, but has been seen to refuse blocks near 13,000. */
const mostInMessage = 12_000;

function markOf({ kind, reason, severity = 'info', digest }: Message): string {
  if (kind === 'repair') return '🔧';
  if (digest && digest.opened.length + digest.changed.length === 0) return digest.closed.length > 0 ? '❔' : '✅';
  if (reason === 'expired' || reason === 'replaced') return '❔';
  return kind === 'resolved' || kind === 'test' ? '✅' : marks[severity];
}

/** `verbatim` stops Slack from making links and mentions out of bare words. */
const mrkdwn = (text: string): MrkdwnElement => ({ type: 'mrkdwn', text, verbatim: true });
const plain = (text: string): PlainTextElement => ({ type: 'plain_text', text, emoji: false });
const section = (text: string): KnownBlock => ({ type: 'section', text: mrkdwn(text) });

function layOut(message: Message): SlackMessage {
  const { title, lead, fields, parts, link, footer } = outlineOf(message);
  const labelled = fields.map(([label, value]) => mrkdwn(`*${label}*\n${slackText(value)}`));
  const closing = [link && `<${link}|Open in the AWS console>`, footer && slackText(footer)].flatMap(
    (text) => text || [],
  );
  const blocks: (KnownBlock | false)[] = [
    {
      type: 'header',
      text: plain(clip(`${markOf(message)} ${printable(title).replaceAll('<!', '<\u200b!')}`, mostInHeader)),
    },
    !!lead && section(slackText(lead)),
    labelled.length > 0 && { type: 'section', fields: labelled },
    ...parts.map((part) => section(slackPart(part))),
    closing.length > 0 && { type: 'context', elements: closing.map(mrkdwn) },
  ];
  return { text: slackText(title), blocks: blocks.filter((block) => block !== false) };
}

function fits(message: SlackMessage): boolean {
  const sections = message.blocks.filter((block) => block.type === 'section');
  return (
    message.blocks.length <= mostBlocks &&
    JSON.stringify(message).length <= mostInMessage &&
    sections.every(({ text }) => (text?.text.length ?? 0) <= mostInSection) &&
    sections.every(({ fields = [] }) => fields.every(({ text }) => text.length <= mostInField))
  );
}

export function slackMessage(notice: Notice, accountName: string | undefined): SlackMessage {
  return fullest((most) => layOut(messageOf(notice, accountName, most)), fits);
}
