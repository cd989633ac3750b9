// The part of Solidity's ABI encoding that calls to a game's rules need.
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { bytesToHex, concatBytes, hexToBytes, utf8ToBytes } from "../node_modules/@noble/hashes/utils.js";

const WORD = 32;

/** A number, `bytes`, a `uint8[]`, or a struct that has such a list among its members.
 * @typedef {bigint | number | Uint8Array | number[] | {members: Value[]}} Value */

/** @param {Uint8Array} bytes */
export const toNumber = (bytes) => BigInt(`0x0${bytesToHex(bytes)}`);
/** @param {bigint | number} value */
export const toWord = (value) => hexToBytes(value.toString(16).padStart(2 * WORD, "0"));
/** @param {string} hex with or without 0x */
export const fromHex = (hex) => hexToBytes(hex.replace(/^0x/, ""));
/** @param {Uint8Array} bytes */
export const toHex = (bytes) => `0x${bytesToHex(bytes)}`;

/** @param {Exclude<Value, bigint | number>} value @returns {Uint8Array} */
function encodeDynamic(value) {
  if (Array.isArray(value)) return concatBytes(toWord(value.length), ...value.map(toWord));
  if ("members" in value) return encode(value.members);
  return concatBytes(toWord(value.length), value, new Uint8Array((WORD - (value.length % WORD)) % WORD));
}

/** `abi.encode(...values)`. @param {Value[]} values */
function encode(values) {
  const heads = [];
  const tails = [];
  let offset = WORD * values.length;
  for (const value of values) {
    if (typeof value !== "object") {
      heads.push(toWord(value));
      continue;
    }
    const tail = encodeDynamic(value);
    heads.push(toWord(offset));
    tails.push(tail);
    offset += tail.length;
  }
  return concatBytes(...heads, ...tails);
}

/** @param {string} signature @param {Value[]} args */
export const encodeCall = (signature, args) => concatBytes(keccak_256(utf8ToBytes(signature)).subarray(0, 4), encode(args));

/** @param {Uint8Array} data @param {number} start @param {number} length */
function slice(data, start, length) {
  if (start + length > data.length) throw new Error("the game's rules gave a malformed answer");
  return data.subarray(start, start + length);
}

/** The word at a byte offset. @param {Uint8Array} data */
export const wordAt = (data, offset = 0) => toNumber(slice(data, offset, WORD));

/** The contents of an answer's first value, if that is a list. @param {Uint8Array} data @param {number} itemBytes */
function contents(data, itemBytes) {
  const start = Number(wordAt(data));
  return slice(data, start + WORD, itemBytes * Number(wordAt(data, start)));
}

/** @param {Uint8Array} data */
export const decodeBytes = (data) => contents(data, 1);
/** @param {Uint8Array} data */
export const decodeString = (data) => new TextDecoder().decode(decodeBytes(data));
/** Decodes a `uint8[]`. @param {Uint8Array} data */
export const decodeList = (data) => Array.from(contents(data, WORD).filter((_, index) => index % WORD === WORD - 1));
