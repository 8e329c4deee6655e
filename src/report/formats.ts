import type { Position } from '../model/source.ts';
import type { Report } from './report.ts';

export interface RenderOptions {
  /** Where the text will be shown. A terminal gets colour and its own width. */
  terminal?: Partial<NodeJS.WriteStream>;
  /** The top of the source, where SARIF puts a finding that has no place in it. */
  top?: Position;
}

const writers = {
  text: async (report, { terminal }) => (await import('./text.ts')).asText(report, terminal),
  json: async (report) => (await import('./report.ts')).asJson(report),
  markdown: async (report) => (await import('./markdown.ts')).asMarkdown(report),
  sarif: async (report, { top }) => (await import('./sarif.ts')).asSarif(report, top),
  html: async (report) => (await import('./html/page.tsx')).asHtml(report),
} satisfies Record<string, (report: Report, options: RenderOptions) => Promise<string>>;

export type Format = keyof typeof writers;
export const formats = Object.keys(writers) as Format[];

export function render(report: Report, format: Format, options: RenderOptions = {}): Promise<string> {
  return writers[format](report, options);
}
