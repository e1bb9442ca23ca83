import { BlockList, isIP, isIPv6 } from 'node:net';

const SCHEMES = ['http:', 'https:', 'socks5:', 'socks5h:', 'socks:'];
/** Go never sends these to the environment's proxy. */
const LOOPBACK = ['127.0.0.0/8', '::1'];

export const joinHostPort = (host: string, port: string | number): string =>
  `${isIPv6(host) ? `[${host}]` : host}:${port}`;

/** A URL's host, without the brackets of an IPv6 address. */
export const hostOf = ({ hostname }: URL): string => hostname.replace(/^\[|\]$/g, '');

export function portOf({ port, protocol }: URL): number {
  if (port) return Number(port);
  if (protocol.startsWith('socks')) return 1080;
  return protocol === 'https:' ? 443 : 80;
}

/** The error does not quote the text, which may hold a password. */
export function parseProxy(text: string, setting: string): URL {
  const url = text.includes('://') ? text : `http://${text}`;
  if (URL.canParse(url) && SCHEMES.includes(new URL(url).protocol)) return new URL(url);
  throw new Error(`${setting} is no proxy's URL: write it as http://, https:// or socks5://HOST:PORT`);
}

function inNetwork(host: string, address: string, prefix?: string): boolean {
  const [family, bits] = isIPv6(address) ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  const length = prefix === undefined ? bits : Number.parseInt(prefix, 10);
  if (!isIP(host) || !(length >= 0 && length <= bits)) return false;
  const network = new BlockList();
  network.addSubnet(address, length, family);
  return network.check(host, isIPv6(host) ? 'ipv6' : 'ipv4');
}

/** Whether one entry of `NO_PROXY` covers a server. `example.com` covers that name and all below; `.example.com`, only those below. */
function covers(entry: string, server: URL): boolean {
  if (entry === '*') return true;
  const withPort = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry);
  if (withPort && Number(withPort[2]) !== portOf(server)) return false;
  const pattern = withPort?.[1] ?? entry;
  const host = hostOf(server);
  const [address = '', prefix] = pattern.split('/');
  if (isIP(address)) return inNetwork(host, address, prefix);
  const domain = pattern.replace(/^\*\./, '.');
  return !isIP(host) && (host === domain || host.endsWith(domain.startsWith('.') ? domain : `.${domain}`));
}

/** The proxy that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` choose for a server, by the rules of Go's net/http. */
export function proxyFromEnvironment(server: URL, env = process.env): URL | undefined {
  const read = (name: string) => env[name] || env[name.toLowerCase()] || '';
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  if (!read(variable) || server.hostname === 'localhost') return undefined;
  const exceptions = read('NO_PROXY')
    .toLowerCase()
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
  if ([...LOOPBACK, ...exceptions].some((entry) => covers(entry, server))) return undefined;
  return parseProxy(read(variable), variable);
}
