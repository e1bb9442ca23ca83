// Brings a checkout up to date: dependencies, then the build. It runs before any dependency is installed,
// and never writes to standard output, which belongs to the command that follows it.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const manifest = readJson('package.json');
const STDERR = 2;

// An outer npm exports its own flags. These would send the install elsewhere, or leave part of it out.
const OUTER_FLAGS = /^npm_config_(global|prefix|location|dry_run|omit|workspaces?|package_lock(_only)?)$/i;
const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OUTER_FLAGS.test(name))),
  TURBO_TELEMETRY_DISABLED: '1',
  TURBO_NO_UPDATE_NOTIFIER: '1',
};

function readJson(path) {
  return JSON.parse(readFileSync(join(root, path), 'utf8'));
}

function fail(message) {
  console.error(`kascade: ${message}`);
  process.exit(1);
}

function run(description, command, args, stdout = STDERR) {
  const result = spawnSync(command, args, { cwd: root, env, stdio: ['ignore', stdout, STDERR], maxBuffer: 2 ** 28 });
  if (result.status !== 0) fail(`${description} failed: ${result.error?.message ?? 'see the output above'}`);
  return result.stdout;
}

function checkNode() {
  const needed = manifest.engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(needed, 'en', { numeric: true }) < 0) {
    fail(`this is Node.js ${process.versions.node}. Install ${needed} or later.`);
  }
}

/** npm writes its record of node_modules last, so an interrupted install has none. */
function dependenciesAreCurrent() {
  if (!existsSync(join(root, 'node_modules/.package-lock.json'))) return false;
  const installed = readJson('node_modules/.package-lock.json').packages;
  return Object.entries(readJson('package-lock.json').packages).every(([path, wanted]) => {
    if (!path.includes('node_modules/')) return true;
    return installed[path] ? installed[path].version === wanted.version : wanted.optional;
  });
}

function install() {
  if (dependenciesAreCurrent()) return;
  console.error('kascade: installing dependencies');
  // No dependency needs its scripts, and this package's `prepare` would start this file again.
  run('Installing dependencies', 'npm', ['ci', '--ignore-scripts', '--include=dev', '--no-audit', '--no-fund']);
}

/** Even a cache hit makes turbo rewrite the bundle, under any command that is loading it. So ask first. */
function build() {
  const turbo = [join(root, 'node_modules/turbo/bin/turbo'), 'run', 'build'];
  const plan = JSON.parse(run('Planning the build', process.execPath, [...turbo, '--dry=json'], 'pipe'));
  const outputs = [manifest.bin.kascade, 'packages/console-ui/dist/index.html'];
  const builtAt = (output) => statSync(join(root, output), { throwIfNoEntry: false })?.mtimeMs;
  const state = () => [...outputs.map(builtAt), ...plan.tasks.map(({ hash }) => hash)].join();

  const stamp = join(root, 'node_modules/.kascade-build');
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === state()) return;
  console.error('kascade: building');
  run('The build', process.execPath, [...turbo, '--output-logs=errors-only']);
  writeFileSync(stamp, state());
}

checkNode();
install();
build();
