#!/usr/bin/env node
// Gives the npm build of solc the two parts of the native command line that foundry-compilers and forge use.
const solc = require("solc");

if (process.argv.includes("--version")) {
  console.log(`Version: ${solc.version().replace(".Emscripten.clang", "")}`);
} else {
  require("node:stream/consumers")
    .text(process.stdin)
    .then((input) => process.stdout.write(solc.compile(input)));
}
