import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Finding } from '../src/model/finding.ts';
import { offlineEnv } from '../test/support/offline-env.ts';
import { programs } from './support.ts';

export interface Sample {
  ms: number;
  peakMb: number;
}

export interface Run extends Sample {
  cpuMs: number;
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs one process once, and throws unless it gave the right answer. */
export type Trial = () => Promise<Sample>;

export const node = process.env.BENCH_NODE ?? (await programs.node24())[0];

export const scratch = mkdtempSync(join(tmpdir(), 'tfmedic-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

export function save(name: string, contents: string | Uint8Array): string {
  const path = join(scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
  return path;
}

/** A file for standard input. The time is counted from when it is given. */
export interface Input {
  file: string;
  afterMs?: number;
}

/** Through GNU time: a child of this process would start with this one's memory as its peak. */
export async function run(command: string[], env: object = {}, input?: Input): Promise<Run> {
  const child = spawn('time', ['--format=%U %S %M', ...command], {
    cwd: scratch,
    env: { PATH: process.env.PATH, HOME: scratch, TMPDIR: scratch, ...offlineEnv, ...env },
  });
  // The fork is left out, since it grows with this process's memory.
  const start = performance.now() + (input?.afterMs ?? 0);
  child.stdin.on('error', () => {});
  setTimeout(() => child.stdin.end(input && readFileSync(input.file)), input?.afterMs);
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  const ms = performance.now() - start;
  const [user = 0, system = 0, peakKb = 0] = stderr.trimEnd().split(/\s/).slice(-3).map(Number);
  return { ms, cpuMs: (user + system) * 1000, peakMb: peakKb / 1024, status, stdout, stderr };
}

/** A trial of a command that must end with this status, and print this. */
export function printing(command: string[], status: number, expected: string, env?: object): Trial {
  return async () => {
    const result = await run(command, env);
    assert.ok(
      result.status === status && result.stdout.includes(expected),
      result.stderr + result.stdout.slice(0, 999),
    );
    return result;
  };
}

export const cli = (...args: string[]): string[] => [node, resolve('dist/cli/tfmedic.js'), ...args];
export const program = (name: string, ...args: string[]): string[] => [node, resolve('bench/programs', name), ...args];

export const doNothing = printing([node, save('nothing.mjs', '')], 0, '');
export const readAndParse = (...paths: string[]): Trial => printing(program('parse.mjs', ...paths), 0, 'parsed');

/** The problems must be those that were planted, no more and no fewer. */
export function assertFindings(findings: Finding[], expected: string[]): void {
  const problems = findings.filter(({ severity }) => severity !== 'info');
  assert.deepEqual(problems.map(({ cause, resource }) => `${cause} ${resource.id}`).sort(), expected.toSorted());
}

export function finding(args: string[], expected: string[], env?: object, input?: Input): Trial {
  return async () => {
    const result = await run(cli(...args, '--format', 'json'), env, input);
    assert.ok(result.status < 2, result.stderr);
    const { findings, notChecked } = JSON.parse(result.stdout);
    assertFindings(findings, expected);
    const withoutStates = ({ what }: { what: string }): boolean => what === 'what Terraform declares';
    assert.ok(notChecked.every(withoutStates), JSON.stringify(notChecked));
    return result;
  };
}
