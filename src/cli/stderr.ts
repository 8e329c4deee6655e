import { openSync } from 'node:fs';
import { attempt } from 'es-toolkit';
import { printable } from '../report/printable.ts';

const clearLine = '\r\x1b[K';
const isLive = (): boolean => process.stderr.isTTY && process.env.TERM !== 'dumb';

/** One line. Names in it come from files and accounts, so they must not steer the terminal. */
export function say(message: string): void {
  process.stderr.write(`${isLive() ? clearLine : ''}tfmedic: ${printable(message)}\n`);
}

/** On a terminal only, a line that the next one replaces. No text clears it. */
export function showProgress(text = ''): void {
  if (isLive()) process.stderr.write(clearLine + printable(text));
}

/** Says that a command runs and, on a terminal, for how long. Gives what to call when it ends. */
export function showRunning(command: string): () => void {
  say(`Running ${command}`);
  const start = Date.now();
  const timer = setInterval(() => showProgress(`${Math.round((Date.now() - start) / 1000)} s`), 1000).unref();
  return () => {
    clearInterval(timer);
    showProgress();
  };
}

/** Standard input may be Terraform's output, so the terminal itself is asked. Undefined where there is none. */
export async function askOnTerminal(question: string): Promise<string | undefined> {
  const [{ ReadStream }, { createInterface }] = await Promise.all([
    import('node:tty'),
    import('node:readline/promises'),
  ]);
  const [, input] = attempt(() => new ReadStream(openSync(process.platform === 'win32' ? 'CONIN$' : '/dev/tty', 'r')));
  if (!input) return undefined;
  const terminal = createInterface({ input, output: process.stderr, terminal: false });
  const answer = await terminal.question(printable(question));
  terminal.close();
  input.destroy();
  return answer.trim();
}
