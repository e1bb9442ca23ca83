import { rmSync } from 'node:fs';
import { build } from 'esbuild';

// One bundle with no runtime dependencies. It is split so that each command loads only what it uses.
rmSync('dist', { recursive: true, force: true });
await build({
  entryPoints: ['src/kascade.ts'],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  loader: { '.yaml': 'text' },
  legalComments: 'linked',
  // CommonJS dependencies call require() for Node's own modules.
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
});
