import type { Finding } from '../src/model/finding.ts';
import type { Descriptions } from '../src/sources/account/descriptions.ts';

/** The tests' helpers have no type annotations, so they are loaded past the compiler and described here. */
const load = <T>(path: string): Promise<T> => import(`../test/${path}.ts`);

export interface Received {
  url: URL;
  body: string;
}

export interface Reply {
  status?: number;
  body?: string | Uint8Array;
}

export interface Server {
  url: string;
}

export interface Ec2Server extends Server {
  requests: unknown[];
  replay: boolean;
}

export interface Guard {
  env: Record<string, string>;
  ec2: Ec2Server;
  cloud: {
    queues: Record<'events' | 'diagnose' | 'repair' | 'dead', { messageId: string; body: string }[]>;
    published: unknown[];
    bus: { finding: Finding }[];
    objects: Map<string, string | Buffer>;
    requests: (Received & { service: string; action: string; answerBytes?: number })[];
    enqueue(queue: string, body: string): void;
    fault?: (request: Received & { service: string; action: string }, carryOut: () => Promise<Reply>) => unknown;
  };
  now(): number;
  setClock(time: number): void;
  send(...records: object[]): void;
  run(seconds: number): Promise<void>;
  invoke(name: string): Promise<unknown>;
  kill(): Promise<unknown>;
}

export const { startGuard } = await load<{
  startGuard(options: { account: Descriptions; config?: object; node: string }): Promise<Guard>;
}>('support/guard/deployed-guard');

export const { startEc2Server } = await load<{
  startEc2Server(data: Descriptions, settings: { replay: boolean }): Promise<Ec2Server>;
}>('support/ec2-server');

export const { serve } = await load<{ serve(answer: (request: Received) => Reply): Promise<Server> }>(
  'support/http-server',
);

export const { programs } = await load<{ programs: Record<'node24' | 'checkov', () => Promise<[string]>> }>(
  'lab/support/programs',
);

export const { providers } = await load<{
  providers(folder: string, env: object): { setUp(name: 'current'): Promise<{ file: string; env: object }> };
}>('lab/support/toolchains');
