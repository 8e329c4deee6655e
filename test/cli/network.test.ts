import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, it, onTestFinished } from 'vitest';
import { describedIn, startEc2Server } from '../support/ec2-server.ts';
import { serve } from '../support/http-server.ts';
import { filesOf, tfmedic } from './run.ts';

const { after, states } = filesOf('protocol-change-leaves-old-rule');
const audit = ['audit', '--state', states[0]];

function scratch() {
  const folder = mkdtempSync(join(tmpdir(), 'tfmedic-network-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return (name) => join(folder, name);
}

async function listening(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  return server.address().port;
}

function relay(socket, port) {
  const other = connect(port, '127.0.0.1');
  for (const side of [socket, other]) side.on('error', () => {});
  socket.pipe(other).pipe(socket);
}

async function ec2() {
  const server = await startEc2Server(describedIn(after));
  onTestFinished(server.close);
  return server.url;
}

/** EC2 under a certificate of the company's own, and a proxy that notes what it is asked for. */
async function company() {
  const [at, { port }] = [scratch(), new URL(await ec2())];
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=lab -addext subjectAltName=DNS:localhost'.split(
    ' ',
  );
  execFileSync('openssl', [...request, '-keyout', at('key'), '-out', at('ca')], { stdio: 'ignore' });
  const certificate = { key: readFileSync(at('key')), cert: readFileSync(at('ca')) };
  const secure = await listening(createTlsServer(certificate, (socket) => relay(socket, port)));
  const asked = [];
  const proxy = createServer().on('connect', ({ url }, socket) => {
    asked.push(url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    relay(socket, secure);
  });
  const env = {
    AWS_ENDPOINT_URL_EC2: `https://localhost:${secure}`,
    AWS_CA_BUNDLE: at('ca'),
    HTTPS_PROXY: `http://127.0.0.1:${await listening(proxy)}`,
  };
  const cleared = Object.keys(process.env)
    .filter((name) => /_proxy$/i.test(name))
    .map((name) => [name, undefined]);
  return { asked, env: { ...Object.fromEntries(cleared), ...env } };
}

describe.runIf(process.platform === 'linux')("behind a company's door", () => {
  it.each([
    ['through the proxy', {}, 1, true],
    ['past it, under NO_PROXY', { NO_PROXY: 'localhost' }, 1, false],
    ['nowhere, without the certificate', { AWS_CA_BUNDLE: undefined }, 2, true],
  ])('an audit goes %s', async (_, more, status, isProxied) => {
    const { env, asked } = await company();
    expect([(await tfmedic(audit, { env: { ...env, ...more } })).status, asked.length > 0]).toEqual([
      status,
      isProxied,
    ]);
  });

  it('asks for an MFA code once, on the terminal, however many clients there are', async () => {
    const [at, codes] = [scratch(), []];
    const sts = await serve(({ body }) => {
      codes.push(...new URLSearchParams(body).getAll('TokenCode'));
      const keys = '<AccessKeyId>a</AccessKeyId><SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken>';
      return {
        body: `<AssumeRoleResponse><AssumeRoleResult><Credentials>${keys}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
      };
    });
    onTestFinished(sts.close);
    const profiles = [
      '[profile base]',
      'aws_access_key_id = testing',
      'aws_secret_access_key = testing',
      '[profile admin]',
      'source_profile = base',
    ];
    writeFileSync(
      at('config'),
      [...profiles, 'role_arn = arn:aws:iam::123456789012:role/admin', 'mfa_serial = phone'].join('\n'),
    );
    const env = {
      ...process.env,
      AWS_CONFIG_FILE: at('config'),
      AWS_ENDPOINT_URL_STS: sts.url,
      AWS_ENDPOINT_URL_EC2: await ec2(),
    };
    const command = [process.execPath, resolve('dist/cli/tfmedic.js'), ...audit, '--profile', 'admin'];

    const terminal = spawn('script', ['-qec', command.join(' '), '/dev/null'], { env });
    terminal.stdout.on(
      'data',
      (chunk) => String(chunk).includes('MFA code for phone') && terminal.stdin.write('123456\n'),
    );
    expect([(await once(terminal, 'close'))[0], codes]).toEqual([1, ['123456']]);

    const detached = spawn(command[0], command.slice(1), { env, detached: true });
    expect(await text(detached.stderr)).toContain('needs a code from phone, and there is no terminal');
  });
});
