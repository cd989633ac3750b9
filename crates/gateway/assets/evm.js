// A minimal EVM that runs a game's rules in the browser, for calls whose arguments are secret. The rules are pure
// functions, so it has no storage, external calls or gas.
import { keccak_256 } from "../node_modules/@noble/hashes/sha3.js";
import { toNumber, toWord } from "./abi.js";

/** Limits in place of gas. No call that stays within a transaction's 2^24 gas reaches either. */
const MAX_STEPS = 1 << 24;
const MAX_MEMORY = 3 << 20;
const [JUMPDEST, PUSH0, DUP1, SWAP1, LOG0, RETURN] = [0x5b, 0x5f, 0x80, 0x90, 0xa0, 0xf3];

/** The call reverted, or would have failed on chain in another way. */
export class RulesFailure extends Error {
  message = "the game's rules gave no answer";
}

/** @param {bigint} value */
const signed = (value) => BigInt.asIntN(256, value);

/** A slice, padded with zeros past the end. @param {Uint8Array} bytes @param {bigint} from @param {number} length */
function padded(bytes, from, length) {
  const part = new Uint8Array(length);
  part.set(bytes.subarray(Number(from), Number(from) + length));
  return part;
}

/** @param {bigint} base @param {bigint} exponent @returns {bigint} */
const power = (base, exponent) => (exponent ? power(BigInt.asUintN(256, base * base), exponent >> 1n) * (exponent & 1n ? base : 1n) : 1n);

/** An instruction takes as many words from the stack as it has parameters, and pushes what it returns.
 * @typedef {Record<number, (...words: bigint[]) => bigint | boolean | number | void>} Instructions */

/** @type {Instructions} */
const ARITHMETIC = {
  0x01: (a, b) => a + b,
  0x02: (a, b) => a * b,
  0x03: (a, b) => a - b,
  0x04: (a, b) => b && a / b,
  0x05: (a, b) => b && signed(a) / signed(b),
  0x06: (a, b) => b && a % b,
  0x07: (a, b) => b && signed(a) % signed(b),
  0x08: (a, b, modulus) => modulus && (a + b) % modulus,
  0x09: (a, b, modulus) => modulus && (a * b) % modulus,
  0x0a: power,
  0x0b: (last, value) => (last < 31n ? BigInt.asIntN(8 * Number(last) + 8, value) : value),
  0x10: (a, b) => a < b,
  0x11: (a, b) => a > b,
  0x12: (a, b) => signed(a) < signed(b),
  0x13: (a, b) => signed(a) > signed(b),
  0x14: (a, b) => a === b,
  0x15: (a) => a === 0n,
  0x16: (a, b) => a & b,
  0x17: (a, b) => a | b,
  0x18: (a, b) => a ^ b,
  0x19: (a) => ~a,
  0x1a: (index, value) => (index < 32n ? toWord(value)[Number(index)] : 0),
  0x1b: (shift, value) => (shift < 256n ? value << shift : 0n),
  0x1c: (shift, value) => (shift < 256n ? value >> shift : 0n),
  0x1d: (shift, value) => signed(value) >> (shift < 256n ? shift : 256n),
  0x1e: (value) => (value ? 256 - value.toString(2).length : 256),
};

/** @typedef {{targets: Set<number>, constants: bigint[]}} Analysis */
/** @type {WeakMap<Uint8Array, Analysis>} */
const analyses = new WeakMap();

/** The offsets that a jump may go to, and the word of each `PUSH` by its offset. @param {Uint8Array} code */
function analyse(code) {
  /** @type {Analysis} */
  const found = { targets: new Set(), constants: new Array(code.length).fill(0n) };
  for (let offset = 0; offset < code.length; offset++) {
    const opcode = code[offset];
    if (opcode === JUMPDEST) found.targets.add(offset);
    if (opcode > PUSH0 && opcode < DUP1) {
      found.constants[offset] = toNumber(padded(code, BigInt(offset + 1), opcode - PUSH0));
      offset += opcode - PUSH0;
    }
  }
  analyses.set(code, found);
  return found;
}

/** All calls share one memory, and each clears the part that it used. */
const memory = new Uint8Array(MAX_MEMORY);
const memoryView = new DataView(memory.buffer);
let memorySize = 0;

/** @returns {never} */
function fail() {
  throw new RulesFailure();
}

/** Extends the memory over a range, and returns the range's start. @param {bigint} from @param {bigint} length */
function reach(from, length) {
  const end = Number(from) + Number(length);
  if (end > MAX_MEMORY) fail();
  memorySize = Math.max(memorySize, 32 * Math.ceil(end / 32));
  return Number(from);
}

/** @param {bigint} from @param {bigint} length */
function span(from, length) {
  if (length === 0n) return new Uint8Array();
  const start = reach(from, length);
  return memory.subarray(start, start + Number(length));
}

/** @param {bigint} from */
function load(from) {
  const start = reach(from, 32n);
  let word = 0n;
  for (let part = 0; part < 32; part += 8) word = (word << 64n) | memoryView.getBigUint64(start + part);
  return word;
}

/** @param {bigint} to @param {bigint} word */
function store(to, word) {
  const start = reach(to, 32n);
  for (let part = 24; part >= 0; part -= 8, word >>= 64n) memoryView.setBigUint64(start + part, word);
}

/** What runtime code returns for some calldata. It throws a `RulesFailure` if there is no answer.
 * @param {Uint8Array} code @param {Uint8Array} input */
export function run(code, input) {
  const { targets, constants } = analyses.get(code) ?? analyse(code);
  /** @type {bigint[]} */
  const stack = [];
  let next = 0;
  memory.fill(0, 0, memorySize);
  memorySize = 0;
  /** @param {bigint} to */
  const jump = (to) => void (next = targets.has(Number(to)) ? Number(to) : fail());
  /** @type {Instructions} */
  const instructions = {
    ...ARITHMETIC,
    0x20: (from, length) => toNumber(keccak_256(span(from, length))),
    0x34: () => 0,
    0x35: (from) => toNumber(padded(input, from, 32)),
    0x36: () => input.length,
    0x37: (to, from, length) => span(to, length).set(padded(input, from, Number(length))),
    0x38: () => code.length,
    0x39: (to, from, length) => span(to, length).set(padded(code, from, Number(length))),
    0x3d: () => 0,
    0x3e: (_to, from, length) => void (from + length && fail()),
    0x50: (_word) => {},
    0x51: load,
    0x52: store,
    0x53: (to, value) => void span(to, 1n).fill(Number(value & 0xffn)),
    0x56: jump,
    0x57: (to, condition) => (condition ? jump(to) : undefined),
    0x58: () => next - 1,
    0x59: () => memorySize,
    [JUMPDEST]: () => {},
    0x5e: (to, from, length) => span(to, length).set(span(from, length)),
  };
  const pop = () => stack.pop() ?? fail();

  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const opcode = code[next++];
    if (opcode === RETURN) return span(pop(), pop()).slice();
    if (opcode >= PUSH0 && opcode < DUP1) {
      stack.push(constants[next - 1]);
      next += opcode - PUSH0;
    } else if (opcode >= DUP1 && opcode < SWAP1) {
      stack.push(stack.at(DUP1 - opcode - 1) ?? fail());
    } else if (opcode >= SWAP1 && opcode < LOG0) {
      const top = stack.length - 1;
      const other = top - 1 - (opcode - SWAP1);
      const word = stack[other] ?? fail();
      stack[other] = stack[top];
      stack[top] = word;
    } else {
      const instruction = instructions[opcode] ?? fail();
      const count = instruction.length;
      const result = instruction(count > 0 ? pop() : 0n, count > 1 ? pop() : 0n, count > 2 ? pop() : 0n);
      if (result !== undefined) stack.push(BigInt.asUintN(256, BigInt(result)));
    }
  }
  fail();
}
