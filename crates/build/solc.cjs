#!/usr/bin/env node
// Gives the npm build of solc the parts of the native command line that forge and TurnGrid use.
const { existsSync, readFileSync } = require("node:fs");
const { resolve } = require("node:path");

const folders = process.argv.filter((_, at) => ["--base-path", "--include-path"].includes(process.argv[at - 1]));

function readImport(name) {
  const path = folders.map((folder) => resolve(folder, name)).find(existsSync);
  return path ? { contents: readFileSync(path, "utf8") } : { error: "File not found." };
}

if (process.argv.includes("--version")) {
  console.log(`Version: ${require("solc/package.json").version}`);
} else {
  // V8 would spend half of a small compile on checking and optimising WebAssembly that runs once, or never.
  require("node:v8").setFlagsFromString("--wasm-tiering-budget=1000000000 --wasm-lazy-validation");
  const solc = require("solc");
  require("node:stream/consumers")
    .text(process.stdin)
    .then((input) => process.stdout.write(solc.compile(input, { import: readImport })));
}
