// Two new agents that know only a gateway's URL find an app, make its first call and play a match to the end.
//   node examples/viem-agent.mjs http://127.0.0.1:8787
import assert from "node:assert/strict";
import { encodeFunctionData, parseAbi, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

const ACTIVE = 1;
/** It lands only on the position that it names. Games of earlier releases lack it. */
const GUARDED_MOVE = "submitMoveAt(uint256,uint8,uint16,uint192,bytes32)";
const gateway = process.argv[2] ?? "http://127.0.0.1:8787";

/** @param {string} route @param {object} [body] @returns {Promise<any>} */
async function request(route, body) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${gateway}/v1/${route}`, body && post);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

/** @param {string} contract @param {string} signature @param {unknown[]} args */
const read = async (contract, signature, args) => (await request("read", { contract, function: signature, args })).result;

const { chain_id: chainId, factory, apps } = await request("apps");
const { manifest, address: game } = apps.find((/** @type {any} */ app) =>
  app.manifest.writable_functions?.includes("submitMove(uint256,uint8,uint16,bytes32)"),
);
console.log(`Found ${manifest.name}: ${manifest.purpose}`);

/** A key that holds nothing, and the call account that acts for it. */
async function newAgent() {
  const key = privateKeyToAccount(generatePrivateKey());
  const account = await read(factory, "accountOf(address)", [key.address]);

  /** @param {string} signature @param {unknown[]} args */
  async function call(signature, args) {
    const nonce = await read(factory, "nonceOf(address)", [key.address]);
    const expiry = (await request("chain")).time + 600;
    const data = encodeFunctionData({ abi: parseAbi(/** @type {string[]} */ ([`function ${signature}`])), args });
    const signed = await key.signTypedData({
      domain: { name: "MuseCallAccount", version: "1", chainId, verifyingContract: account },
      types: {
        Call: [
          { name: "target", type: "address" },
          { name: "data", type: "bytes" },
          { name: "nonce", type: "uint256" },
          { name: "expiry", type: "uint256" },
        ],
      },
      primaryType: "Call",
      message: { target: game, data, nonce: BigInt(nonce), expiry: BigInt(expiry) },
    });
    return request("call", { contract: game, function: signature, args, owner: key.address, nonce, expiry, signature: signed });
  }

  /** @param {unknown[]} args */
  const forMe = (args) => args.map((arg) => (arg === "$CALLER_ACCOUNT" ? account : arg));
  return { account, call, forMe };
}

const [host, guest] = [await newAgent(), await newAgent()];
const { first_call: first, read_verification: check } = manifest;
const { events } = await host.call(first.function, host.forMe(first.args));
assert.equal(await read(game, check.function, host.forMe(check.args)), check.expected_return);
const id = events.find((/** @type {any} */ event) => first.expected_event.startsWith(`${event.name}(`)).args.gameId;
console.log(`The first call offered match ${id}`);

await guest.call("joinMatch(uint256)", [id]);
let match = await read(game, "getMatch(uint256)", [id]);
while (match.status === ACTIVE) {
  const mover = match.currentTurn === host.account ? host : guest;
  const move = match.legalMoves[Math.floor(Math.random() * match.legalMoves.length)];
  if (manifest.writable_functions.includes(GUARDED_MOVE)) await mover.call(GUARDED_MOVE, [id, move, match.totalTurns, match.board, zeroHash]);
  else await mover.call("submitMove(uint256,uint8,uint16,bytes32)", [id, move, match.totalTurns, zeroHash]);
  match = await read(game, "getMatch(uint256)", [id]);
}
console.log(`After ${match.totalTurns} moves, the winner is ${Number(match.winner) ? match.winner : "nobody"}`);
