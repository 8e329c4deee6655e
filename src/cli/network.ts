import { memoize, once } from 'es-toolkit';
import { network, requestHandler } from '../aws/settings.ts';
import { readBytes } from '../input/read.ts';
import { InputError } from '../model/errors.ts';
import { askOnTerminal } from './stderr.ts';

async function askForCode(device: string): Promise<string> {
  const code = await askOnTerminal(`MFA code for ${device}: `);
  if (code === undefined)
    throw new InputError(`The profile needs a code from ${device}, and there is no terminal to ask on`);
  return code;
}

/** A code works once, so all the clients of a profile share its credentials. */
const credentialsOf = memoize((profile: string | undefined) => {
  const provider = once(async () => {
    const { defaultProvider } = await import('@aws-sdk/credential-provider-node');
    return defaultProvider({
      profile,
      mfaCodeProvider: askForCode,
      clientConfig: { requestHandler: requestHandler() },
    });
  });
  const credentials: ReturnType<NonNullable<typeof network.credentialsOf>> = async (properties) =>
    (await provider())(properties);
  return credentials;
});

/** What a company's network asks of every client: a code, a proxy, and an authority of its own. */
export async function joinNetwork(): Promise<void> {
  const { AWS_CA_BUNDLE: bundle } = process.env;
  const hasProxy = Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name));
  network.credentialsOf = credentialsOf;
  if (!hasProxy && !bundle) return;
  const { useProxies } = await import('./proxies.ts');
  useProxies(bundle ? Buffer.from(await readBytes(bundle)) : undefined);
}
