// Node 20 does not run TypeScript, so the fault run is bundled first.
import { join } from 'node:path';
import { build } from 'esbuild';

await build({
  entryPoints: [join(import.meta.dirname, 'src/faults/main.ts')],
  outfile: join(import.meta.dirname, 'dist/faults.js'),
  bundle: true,
  format: 'esm',
  platform: 'node',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
await import('./dist/faults.js');
