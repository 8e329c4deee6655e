import { clip, printable, printableText } from '../report/printable.ts';
import type { Message } from './message.ts';
import { slackPart, slackText } from './mrkdwn.ts';
import { type Outline, outlineOf, type Part } from './outline.ts';

function partAsText({ label, lines, code }: Part): string {
  const indented = code ? ['', printableText(code).replace(/^(?=.)/gm, '    ')] : [];
  return [...(label ? [`${label}:`] : []), ...lines.map((line) => `  ${printable(line)}`), ...indented].join('\n');
}

/** Plain text, left for the mail program to wrap. */
export function emailOf({ title, lead, fields, parts, link, footer }: Outline): string {
  return [
    printable(title),
    lead && printable(lead),
    fields.map(([label, value]) => `${label}: ${printable(value)}`).join('\n'),
    ...parts.map(partAsText),
    link,
    footer,
  ]
    .filter(Boolean)
    .join('\n\n');
}

export const mostInDescription = 8000;

export interface CustomNotification {
  version: '1.0';
  source: 'custom';
  content: { textType: 'client-markdown'; title: string; description: string };
  metadata: { threadId?: string; summary: string; eventType: string };
}

/** Amazon Q Developer in chat applications drops every other shape, and passes the text on as Slack's markup. */
export function customNotification(message: Message): CustomNotification {
  const { title, lead, fields, parts, link, footer } = outlineOf(message);
  const description = [
    lead && slackText(lead),
    fields.map(([label, value]) => `*${label}:* ${slackText(value)}`).join('\n'),
    ...parts.map(slackPart),
    link,
    footer,
  ];
  const heading = clip(slackText(title), 250);
  return {
    version: '1.0',
    source: 'custom',
    content: { textType: 'client-markdown', title: heading, description: description.filter(Boolean).join('\n\n') },
    metadata: { threadId: message.finding?.id, summary: heading, eventType: message.kind },
  };
}
