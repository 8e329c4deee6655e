import { rm } from 'node:fs/promises';
import { packageOf } from '../infra/package.ts';
import { defaults } from '../src/config/defaults.ts';
import { writeWhole } from '../src/input/write.ts';
import { bundle } from './bundle.ts';
import { bundleFunctions, functionsFolder } from './functions.ts';

const [cli, action, functions] = await Promise.all([
  bundle('src/cli/main.ts', 'dist/cli/tfmedic.js'),
  bundle('infra/action/comment.ts', 'dist/action/comment.js'),
  bundleFunctions(),
]);

if (process.argv.includes('--clean')) await rm('dist', { recursive: true, force: true });
for (const [path, contents] of Object.entries({ ...cli, ...action })) writeWhole(path, contents, 0o755);
for (const [path, contents] of Object.entries(functions)) writeWhole(`${functionsFolder}/${path}`, contents);
for (const [path, contents] of Object.entries(packageOf(functions, defaults))) writeWhole(`dist/${path}`, contents);
