// Runs src/NAME/main.ts, for the NAME in its first argument. Node 20 does not run TypeScript, so it is bundled first.
import { join } from 'node:path';
import { build } from 'esbuild';

const [name] = process.argv.splice(2, 1);
await build({
  entryPoints: [join(import.meta.dirname, `src/${name}/main.ts`)],
  outfile: join(import.meta.dirname, `dist/${name}.js`),
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
await import(`./dist/${name}.js`);
