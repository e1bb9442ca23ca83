// npm runs this after an install in a checkout, before packing, and in its temporary clone of a git dependency.
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import './setup.js';

// For `npm install -g GIT_URL`, npm runs an install in its clone that inherits `-g`, and so replaces the
// package's destination with a link to the clone. npm would unpack through that link and then delete the clone.
const { _PACOTE_NO_PREPARE_: inGitClone, npm_config_global_prefix: prefix, npm_package_name: name } = process.env;
if (inGitClone && prefix && name) {
  const destination = join(prefix, 'lib/node_modules', name);
  const clone = realpathSync(fileURLToPath(new URL('..', import.meta.url)));
  if (existsSync(destination) && lstatSync(destination).isSymbolicLink() && realpathSync(destination) === clone) {
    unlinkSync(destination);
    mkdirSync(destination);
  }
}
