import { createHash } from 'node:crypto';
import { type Bytes, toBuffer } from '../bytes.ts';
import { refuse } from '../errors.ts';
import type { Meter } from '../meter.ts';
import { toJson } from './json.ts';
import { type Functions, fn, variadic } from './signature.ts';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const SHORT_HASH_LENGTH = 20;
const HASH_STEPS = 30;

/** Regroups a run of bits, such as bytes into the fives of base32. Bits that are left over fill one more group. */
function regroup(groups: Iterable<number>, from: number, to: number): number[] {
  const result: number[] = [];
  let pending = 0;
  let bits = 0;
  for (const group of groups) {
    pending = (pending << from) | group;
    for (bits += from; bits >= to; bits -= to) result.push((pending >> (bits - to)) & (2 ** to - 1));
  }
  return bits > 0 ? [...result, (pending << (to - bits)) & (2 ** to - 1)] : result;
}

function encodeBase32(bytes: Bytes): Bytes {
  const digits = regroup(toBuffer(bytes), 8, 5).map((digit) => BASE32.charAt(digit));
  return digits.join('').padEnd(Math.ceil(digits.length / 8) * 8, '=');
}

/** Sprig gives Go's error message as the result. That would be written into an object, so here bad input fails. */
function decodeBase32(encoded: Bytes): Bytes {
  const text = encoded.replace(/[\r\n]/g, '');
  if (text.length % 8 !== 0 || !/^[A-Z2-7]*(?:=|={3,4}|={6})?$/.test(text)) refuse('the text is not base32');
  const digits = [...text.replaceAll('=', '')].map((digit) => BASE32.indexOf(digit));
  return Buffer.from(regroup(digits, 5, 8)).toString('latin1', 0, Math.floor((digits.length * 5) / 8));
}

function decodeBase64(encoded: Bytes): Bytes {
  const text = encoded.replace(/[\r\n]+/g, '');
  if (text.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(text)) refuse('the text is not base64');
  return Buffer.from(text, 'base64').toString('latin1');
}

function adler32(bytes: Bytes): Bytes {
  let low = 1;
  let high = 0;
  for (const byte of toBuffer(bytes)) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return String(high * 65536 + low);
}

function hash(algorithm: string, bytes: Bytes, meter: Meter): Bytes {
  meter.spend(HASH_STEPS);
  return createHash(algorithm).update(bytes, 'latin1').digest('hex');
}

const hashBy = (algorithm: string) => fn(['string'], (bytes, meter) => hash(algorithm, bytes, meter));

export const encodings: Functions = {
  b64enc: fn(['string'], (bytes) => toBuffer(bytes).toString('base64')),
  b64dec: fn(['string'], decodeBase64),
  b32enc: fn(['characters'], encodeBase32),
  b32dec: fn(['characters'], decodeBase32),
  adler32sum: fn(['characters'], adler32),
  sha1sum: hashBy('sha1'),
  sha256sum: hashBy('sha256'),
  sha512sum: hashBy('sha512'),
  sha3sum: hashBy('sha3-256'),
  sha3short: variadic(['string'], 'int', (bytes, [length = SHORT_HASH_LENGTH, ...more], meter) => {
    if (length < 1 || more.length > 0) refuse('takes a string and at most one positive length');
    return hash('sha3-256', bytes, meter).slice(0, length);
  }),
  shortHash: fn(['any'], (value, meter) => {
    const bytes = typeof value === 'string' ? value : `${toJson(value, meter)}\n`;
    return hash('sha1', bytes, meter).slice(0, SHORT_HASH_LENGTH);
  }),
};
