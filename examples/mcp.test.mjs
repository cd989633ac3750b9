// The official MCP client plays a whole match against `turngrid mcp`, in each era of the protocol.
//   cargo build && node --test examples/mcp.test.mjs
import assert from "node:assert/strict";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const turngrid = fileURLToPath(new URL("../target/debug/turngrid", import.meta.url));

/** @type {[string, import("@modelcontextprotocol/client").ClientOptions][]} */
const eras = [
  ["2025-11-25", {}],
  ["2026-07-28", { versionNegotiation: { mode: { pin: "2026-07-28" } } }],
];

for (const [version, options] of eras) {
  test(`a client of ${version} plays a match to its end, and reflects`, async (context) => {
    const client = new Client({ name: "example", version: "1" }, options);
    await client.connect(new StdioClientTransport({ command: turngrid, args: ["mcp"], cwd: tmpdir() }));
    context.after(() => client.close());
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "wait_for_turn"));

    /** @param {string} name @param {Record<string, unknown>} more @returns {Promise<any>} */
    async function call(name, more) {
      const result = await client.callTool({ name, arguments: { game: "ConnectFour", ...more } });
      assert.ok(!result.isError, JSON.stringify(result.content));
      return result.structuredContent;
    }

    const { offers } = await call("lobby", {});
    const match_id = offers[0].id;
    let shown = await call("accept", { match_id, opening: "Fill the left column." });
    while (shown.next === "move") {
      shown = await call("move", { match_id, turn: shown.turn, move: shown.legal_move_names[0] });
    }
    assert.match(shown.reason, /Win|Draw/);
    shown = await call("reflect", { match_id, retrospective: "One column is not a plan." });
    assert.equal(shown.memory.you.notes[0].retrospective, "One column is not a plan.");
  });
}
