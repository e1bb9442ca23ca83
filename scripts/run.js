// Bundles and runs the TypeScript file in its first argument, as the file in its second. Node 20 does not run TypeScript.
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [entry, outfile] = process.argv.splice(2, 2);
await build({
  entryPoints: [entry],
  outfile,
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
await import(pathToFileURL(outfile).href);
