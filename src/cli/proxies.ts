import { Agent as HttpAgent } from 'node:http';
import { Agent as HttpsAgent } from 'node:https';
import { Agent, type AgentConnectOpts } from 'agent-base';
import { memoize } from 'es-toolkit';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { EnvHttpProxyAgent, setGlobalDispatcher } from 'undici';
import { network } from '../aws/settings.ts';

/** Sends each request through the proxy that the environment names for its host, and trusts `ca` for AWS. */
export function useProxies(ca?: Buffer): void {
  const options = { keepAlive: true, ca };
  const [plain, secure] = [new HttpAgent(options), new HttpsAgent(options)];
  const tunnel = memoize((proxy: string) => new HttpsProxyAgent(proxy, options));
  class ByHost extends Agent {
    connect(_: unknown, { secureEndpoint, host = '', port }: AgentConnectOpts): HttpAgent {
      const proxy = getProxyForUrl(
        `http${secureEndpoint ? 's' : ''}://${host.includes(':') ? `[${host}]` : host}:${port}`,
      );
      return proxy ? tunnel(proxy) : secureEndpoint ? secure : plain;
    }
  }
  network.agent = new ByHost(options);
  // Slack and HCP Terraform are reached with fetch. The library warns that it is new, which is nothing to act on.
  process.removeAllListeners('warning');
  setGlobalDispatcher(new EnvHttpProxyAgent());
}
