// Runs the proofs in tests/proofs with halmos, and then each against a planted bug, which it must refute.
//   node scripts/prove.mjs [PART OF A PROOF'S NAME]
// It needs `npm ci`, and forge, halmos and z3 on PATH.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PROOFS = ["NoCallTakesEther", "ExactlyOneOfMovingAndClaimingIsInTime", "OnlyThePlayerToMoveMoves", "AnAccountRunsOnlyItsOwnersCallOnce"];
/** The calls that `check_TheStepIsSound` follows. Those that start a match or make a move take the solver too long. */
const STEPS = ["cancelMatch(uint256)", "resign(uint256)", "claimTimeout(uint256)", "offerDraw(uint256,uint16)", "conclude(uint256,bytes32,bytes32)"];

/**
 * For each property, a file, some of its text, what to put there, and the call in which that shows.
 * @type {Record<string, [string, string, string, string?]>}
 */
const BUGS = {
  NoCallTakesEther: ["Referee.sol", "function rules() ", "receive() external payable {} function rules() "],
  ExactlyOneOfMovingAndClaimingIsInTime: ["TurnGameCore.sol", "timestamp <= deadline", "timestamp < deadline"],
  AnEndedMatchNeverChanges: ["TurnGameCore.sol", "(!state.isIn(Status.Open))", "(state.isActive())", "cancelMatch(uint256)"],
  OnlyThePlayerToMoveMoves: ["TurnGameCore.sol", "msg.sender != mover", "!_isSeated(id, msg.sender)"],
  ASettlementAddsOneResultToOnePair: ["RivalryMemory.sol", "++record.draws", "record.draws += 2", "offerDraw(uint256,uint16)"],
  ADrawByAgreementNeedsBothPlayers: ["TurnGameCore.sol", "(isA ? Seat.B : Seat.A)", "(Seat.A)", "offerDraw(uint256,uint16)"],
  FieldsStayApart: ["libraries/MatchState.sol", "(2 ** DRAW_OFFER) <<", "(2 ** MOVER) <<", "offerDraw(uint256,uint16)"],
  AnAccountRunsOnlyItsOwnersCallOnce: ["devnet/MuseCallAccount.sol", "nonce = callNonce + 1;", ""],
};
const BOUNDS = ["--loop", "2", "--default-bytes-lengths", "0,33"];
// Yices, the default, has given a false counterexample.
const SOLVER = ["--solver", "z3", "--solver-timeout-branching", "1s", "--solver-timeout-assertion", "0"];

const repository = fileURLToPath(new URL("..", import.meta.url));
const project = mkdtempSync(join(tmpdir(), "proofs-"));
const env = { ...process.env, FOUNDRY_OFFLINE: "true", FOUNDRY_LINT_LINT_ON_BUILD: "false", FOUNDRY_SOLC: join(repository, "crates/build/solc.cjs") };

/** @param {string} path @returns {any} */
const readJson = (path) => JSON.parse(readFileSync(join(project, path), "utf8"));

/**
 * Compiles the project, and returns what tests/proofs/AnyReferee.sol needs to know of the referee.
 * @param {string} call
 */
function compile(call) {
  // Immutables are known by their ids in the syntax tree, which agree only within one compilation.
  execFileSync("forge", ["build", "--force", "--ast", "--extra-output", "storageLayout", "metadata"], { cwd: project, env, stdio: "pipe", encoding: "utf8" });
  const { deployedBytecode, methodIdentifiers, storageLayout } = readJson("out/Referee.sol/Referee.json");
  /** @type {Record<string, string>} */
  const layout = { REFEREE_CODE: deployedBytecode.object, SELECTOR: `0x${methodIdentifiers[call] ?? ""}` };
  for (const { label, slot } of storageLayout.storage) layout[`SLOT${label}`] = slot;
  for (const name of ["Referee", "TurnGameCore"]) {
    const members = readJson(`out/${name}.sol/${name}.json`).ast.nodes.flatMap((/** @type {any} */ node) => node.nodes ?? []);
    for (const { id, name } of members) {
      const places = deployedBytecode.immutableReferences[id];
      if (places) layout[`OFFSETS_${name}`] = places.map((/** @type {any} */ place) => place.start).join();
    }
  }
  return layout;
}

/** @param {string} proof @param {"PASS" | "FAIL"} expected */
function check(proof, expected, call = "") {
  const args = ["--match-test", proof, "--no-status", "--early-exit", ...BOUNDS, ...SOLVER];
  const run = spawnSync("halmos", args, { cwd: project, env: { ...env, ...compile(call) }, encoding: "utf8", maxBuffer: 2 ** 28 });
  assert.ifError(run.error);
  const output = run.stdout + run.stderr;
  const verdict = output.split("\n").find((line) => line.includes(`check_${proof}(`) && line.includes("paths:"));
  // A proof in which every path reverts, or stops at something that halmos cannot run, has shown nothing.
  const isSound = expected === "PASS" ? !/all paths have been reverted|internal-error/i.test(output) : output.includes("Counterexample");
  assert.ok(verdict?.includes(`[${expected}]`) && isSound, `${proof} should ${expected}:\n${output}`);
  console.log(`${proof}${call && ` in ${call}`} ${expected === "PASS" ? "holds" : "refutes its bug"}: ${verdict?.match(/paths: .*?s/)}`);
}

try {
  const isNeeded = (/** @type {string} */ path) => !/contracts\/(games|testing)/.test(path);
  cpSync(join(repository, "contracts"), join(project, "contracts"), { recursive: true, filter: isNeeded });
  cpSync(join(repository, "tests/proofs"), join(project, "test"), { recursive: true });
  cpSync(join(repository, "foundry.toml"), join(project, "foundry.toml"));
  symlinkSync(join(repository, "node_modules"), join(project, "node_modules"));

  const isChosen = (/** @type {string} */ proof) => proof.includes(process.argv[2] ?? "");
  assert.ok([...PROOFS, "TheStepIsSound", ...Object.keys(BUGS)].some(isChosen), "no proof has that in its name");
  for (const proof of PROOFS.filter(isChosen)) check(proof, "PASS");
  if (isChosen("TheStepIsSound")) for (const call of STEPS) check("TheStepIsSound", "PASS", call);
  for (const proof of Object.keys(BUGS).filter(isChosen)) {
    const [file, sound, flawed, call] = BUGS[proof];
    const path = join(project, "contracts", file);
    const source = readFileSync(path, "utf8");
    assert.ok(source.includes(sound), `${file} no longer has ${sound}`);
    writeFileSync(path, source.replace(sound, flawed));
    check(proof, "FAIL", call);
    writeFileSync(path, source);
  }
} finally {
  rmSync(project, { recursive: true });
}
