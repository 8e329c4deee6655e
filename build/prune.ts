import { readFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import type { BuildOptions, Plugin } from 'esbuild';

const schemaFiles = /client-[\w-]+[\\/]dist-es[\\/]schemas[\\/]schemas_0\.js$/;

/** Their computed keys look like side effects, so without the mark every operation of a service is kept. */
const pureSchemas: Plugin = {
  name: 'pure schemas',
  setup(build) {
    build.onLoad({ filter: schemaFiles }, async ({ path }) => {
      const text = await readFile(path, 'utf8');
      const contents = text.replace(/^((?:export )?var [\w$]+ = )(\[[^;]*\]);$/gm, '$1/* @__PURE__ */ (() => $2)();');
      if (contents === text) throw new Error(`${path} no longer has schemas of the form that the build marks as pure.`);
      return { contents };
    });
  },
};

function builtinAsModule(path: string): string {
  const named = Object.keys(process.getBuiltinModule(path) ?? {}).map(
    (name) => `const $${name} = /* @__PURE__ */ (() => builtin.${name})(); export { $${name} as ${name} };`,
  );
  return `const builtin = process.getBuiltinModule('node:${path}'); export default builtin; ${named.join('')}`;
}

/**
 * An `import` of one of Node's modules runs every getter on it: `node:http` then loads all of undici, and
 * `node:process` opens stdin. This way only the names in use are read, and an unused module is not loaded.
 */
const plainBuiltins: Plugin = {
  name: 'builtins',
  setup(build) {
    build.onResolve({ filter: /^(node:|[a-z0-9_]+(\/promises)?$)/ }, ({ path, kind }) => {
      const namespace = kind === 'require-call' ? 'required' : 'imported';
      return isBuiltin(path) ? { path: path.replace('node:', ''), namespace, sideEffects: false } : undefined;
    });
    build.onLoad({ filter: /./, namespace: 'imported' }, ({ path }) => ({ contents: builtinAsModule(path) }));
    build.onLoad({ filter: /./, namespace: 'required' }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule('node:${path}');`,
    }));
  },
};

/** Only dead code imports these, but esbuild would still cut the live code into chunks to share with them. */
const unreachable = ['bowser', '@aws-sdk/credential-provider-cognito-identity'];

export const pruning: Pick<BuildOptions, 'plugins' | 'external'> = {
  plugins: [plainBuiltins, pureSchemas],
  external: unreachable,
};
