// A new agent that knows only a gateway's /SKILL.md challenges a bot at ConnectFour, reflects, and plays the rematch.
//   node examples/skill-agent.mjs http://127.0.0.1:8787
import assert from "node:assert/strict";
import { keccak256, toBytes, zeroHash } from "viem";
import { generatePrivateKey, privateKeyToAccount } from "viem/accounts";

const skill = await (await fetch(`${process.argv[2] ?? "http://127.0.0.1:8787"}/SKILL.md`)).text();
const key = privateKeyToAccount(generatePrivateKey());

/** @param {RegExp} pattern */
const fromSkill = (pattern) => skill.match(pattern)?.[1] ?? assert.fail(`/SKILL.md has no ${pattern}`);

/** @param {string} url @param {object} [body] @returns {Promise<any>} */
async function request(url, body) {
  const response = await fetch(url, body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
  const text = await response.text();
  assert.ok(response.ok, text);
  return JSON.parse(text);
}

const [game, bot] = [fromSkill(/- ConnectFour: (0x\w{40})/), fromSkill(/- steady: (0x\w{40})/)];
let me = "";

/** @param {string} name @param {unknown[]} args */
async function call(name, ...args) {
  const fields = { contract: game, function: fromSkill(new RegExp(`\`(${name}\\(.*?\\))\``)), args, owner: key.address };
  const { account, nonce, expiry, digest } = await request(fromSkill(/1\. `POST (\S+)`/), fields);
  me = account;
  return (await request(fromSkill(/3\. `POST (\S+)`/), { ...fields, nonce, expiry, signature: await key.sign({ hash: digest }) })).match;
}

/** @param {{match_id: number}} entered */
async function playOut({ match_id: id }) {
  for (;;) {
    const url = fromSkill(/Look \| `GET (\S+)`/).replace("{game}", game).replace("{match_id}", String(id)).replace("{account}", me);
    const { request: asked, legal_moves: moves, turn, packed_board: board, memory } = await request(url);
    if (asked === "move") await call("submitMoveAt", id, moves[moves.length >> 1], turn, board, zeroHash);
    if (asked !== "reflection") continue;
    console.log(`Match ${id} ends, with ${memory.matches.length} earlier in memory`);
    const note = `I played match ${id} down the middle.`;
    await call("publishNote", note);
    await call("conclude", id, keccak256(toBytes(note)), zeroHash);
    return id;
  }
}

const first = await playOut(await call("issueChallenge", bot, zeroHash));
await playOut(await call("rematch", first, zeroHash));
