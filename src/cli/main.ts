#!/usr/bin/env node
import { CommanderError } from '@commander-js/extra-typings';
import { explainAwsError } from '../aws/errors.ts';
import { InputError } from '../model/errors.ts';
import { program } from './commands.ts';
import { say } from './stderr.ts';

/** Node's own status for a crash is 1, which here means findings. */
function fail(error: unknown): void {
  const explanation = error instanceof InputError ? error.message : explainAwsError(error);
  say(explanation ?? `Internal error (${error}). Please report it, with the output of a run with TFMEDIC_DEBUG=1.`);
  if (process.env.TFMEDIC_DEBUG) console.error((error as Error).stack);
  // Requests that are still retrying would keep the process alive.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(2)));
}

// The SDK is bundled, so its notice about future releases on this Node is nothing that a user can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

// A reader such as `head` may leave early. That changes neither the exit status nor a repair that is under way.
process.stderr.on('error', () => {});
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code === 'EPIPE') return;
  say(`The output cannot be written (${code})`);
  process.exit(2);
});
process.on('uncaughtException', fail);

program.parseAsync().catch((error) => {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else fail(error);
});
