// Runs the proofs in tests/proofs with halmos, and then each against a planted bug, which it must refute.
//   node scripts/prove.mjs [PATTERN]    only those whose name, call and contract, as in "FieldsStayApart playMove Referee", match
//   node scripts/prove.mjs PATTERN REFEREE    the same, for one referee, without compiling the others
// It needs `npm ci`, and forge, halmos and z3 on PATH.
import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inParallel, repository, run } from "./jobs.mjs";

/** @typedef {{ folder: string, name: string, layout: Record<string, string>, writes: Record<string, string> }} Target */
/** @typedef {{ proof: string, call?: string, referee?: string, file: string, sound: string, flawed: string }} Bug */

const PROOFS = ["NoCallTakesEther", "ExactlyOneOfMovingAndClaimingIsInTime", "AnAccountRunsOnlyItsOwnersCallOnce"];
/** This proof is run once for each state-changing function of the referee. */
const STEP = "TheStepIsSound";
/**
 * For these calls, the proof explores the search for a free slot in the caller's list of live matches. The other calls that
 * enter a match share that code, and exploring it makes five times as many paths, so their proofs assume that the first slot is free.
 */
const SEARCHING = ["createMatch", "joinMatch"];
/**
 * The state-changing functions whose step is proved for each referee. All five share the lifecycle's source, so the last four
 * get their own functions, and one inherited function for each behaviour that they change.
 * `open` is proved on `Dealer` alone: a stored state multiplies its paths, and adds no code of its own to it.
 * @type {Record<string, RegExp>}
 */
const PROVED_WRITES = {
  Referee: /./,
  Dealer: /^(commit|reveal|seal|answerSeal|open|showHand|playMove|submitTurnAt|offerDraw|resign|claimTimeout|acceptChallenge)$/,
  StateReferee: /^(playMove|offerDraw|resign|claimTimeout|acceptChallenge)$/,
  StateDealer: /^(commit|reveal|seal|answerSeal|playMove|resign|claimTimeout)$/,
  AuditedDealer: /^(hideMoves|dealCards|audit|showHand|playMove|offerDraw|resign|claimTimeout)$/,
};
/** @type {Bug[]} */
const BUGS = [
  { proof: "NoCallTakesEther", file: "core/SeparateRules.sol", sound: "function rules() ", flawed: "receive() external payable {} function rules() " },
  { proof: "ExactlyOneOfMovingAndClaimingIsInTime", file: "core/MatchPlay.sol", sound: "timestamp <= deadline", flawed: "timestamp < deadline" },
  { proof: "AnAccountRunsOnlyItsOwnersCallOnce", file: "devnet/MuseCallAccount.sol", sound: "nonce = callNonce + 1;", flawed: "" },
  { proof: "AnEndedMatchNeverChanges", call: "acceptChallenge", file: "core/MatchStore.sol", sound: "(!state.isIn(status))", flawed: "(state.isActive())" },
  { proof: "OnlyThePlayerToMoveMoves", call: "submitMove", file: "core/MatchPlay.sol", sound: "msg.sender != (state.isAToMove() ? _pairingOf(id).playerA : _pairingOf(id).playerB)", flawed: "!_isSeated(id, msg.sender)" },
  { proof: "ASettlementAddsOneResultToOnePair", call: "resign", file: "RivalryMemory.sol", sound: "else ++record.highWins", flawed: "else ++record.lowWins" },
  { proof: "ADrawByAgreementNeedsBothPlayers", call: "offerDraw", file: "core/MatchPlay.sol", sound: "(isA ? Seat.B : Seat.A)", flawed: "(Seat.A)" },
  { proof: "FieldsStayApart", call: "playMove", file: "Referee.sol", sound: "shr(192, or(next, key))", flawed: "shr(192, key)" },
  { proof: "AGuardedCallLandsOnlyWhereItSays", call: "submitMoveAt", file: "core/MatchPlay.sol", sound: "board != state.board()", flawed: "board > state.board()" },
  { proof: "AGuardedCallLandsOnlyWhereItSays", call: "acceptChallengeFrom", file: "core/MatchOffers.sol", sound: "creator != actual", flawed: "!_isSeated(id, creator)" },
  { proof: "ALinkPassesOnlyForItsCommitment", call: "showHand", referee: "Dealer", file: "core/Dealing.sol", sound: "held.handLink, link);", flawed: "held.rollLink, link);" },
  { proof: "EachPlayerCommitsOnceBeforeAnyLink", call: "commit", referee: "Dealer", file: "core/Dealing.sol", sound: "= state.withStage(uint256(Phase.Reveal))", flawed: "= state.withStage(uint256(Phase.Commit))" },
  { proof: "ASealOpensOnlyAsItsMove", call: "open", referee: "Dealer", file: "core/Dealing.sol", sound: ".seal != Secrets.seal(", flawed: ".seal > Secrets.seal(" },
  { proof: "NoDrawIsAgreedOnceASecretIsDue", call: "playMove", referee: "Dealer", file: "core/Dealing.sol", sound: "state.afterStep().withStage(", flawed: "state.withStage(" },
  { proof: "AGuardedCallLandsOnlyWhereItSays", call: "submitTurnAt", file: "core/MatchPlay.sol", sound: "_stateAtBoard(id, turn, board), moves[0]", flawed: "_activeState(id), moves[0]" },
  { proof: "TheBoardIsTheHashOfTheStoredState", call: "playMove", referee: "StateReferee", file: "core/StoredPositions.sol", sound: "_states[id].save(", flawed: "_states[1].save(" },
  { proof: "NoResultButATimeoutStandsUnaudited", call: "resign", referee: "AuditedDealer", file: "AuditedDealer.sol", sound: "Transcript) && _isEmpty", flawed: "Transcript) || _isEmpty" },
  { proof: "EveryTurnIsKeptUntilItsAudit", call: "dealCards", referee: "AuditedDealer", file: "AuditedDealer.sol", sound: "_write(id, RoundRecord.Deck, record);", flawed: "_write(id, RoundRecord.Progress, record);" },
  { proof: "OnlyThePlayerWhoIsDueTakesAStep", call: "audit", referee: "AuditedDealer", file: "AuditedDealer.sol", sound: "_requireIn(id, state, Phase.Audit);", flawed: "" },
  { proof: "OnlyThePlayerWhoIsDueTakesAStep", call: "hideMoves", referee: "AuditedDealer", file: "AuditedDealer.sol", sound: "_requireDueIn(id, state, Phase.Hide);", flawed: "_requireIn(id, state, Phase.Hide);" },
  { proof: "AnEndingIsNeverTakenBack", call: "resign", referee: "AuditedDealer", file: "AuditedDealer.sol", sound: "(reason == Reason.None) return _end", flawed: "(pending != outcome) return _end" },
];
const BOUNDS = ["--loop", "1", "--default-bytes-lengths", "0,33"];
// Yices, the default, has given a false counterexample. A branch that is not ruled out in time is followed.
const SOLVER = ["--solver-command", `node "${join(repository, "scripts/solve.mjs")}"`, "--solver-threads", "1"];
// solve.mjs limits the time of each assertion's query, and tries it again, so halmos sets no limit of its own on those.
const TIME_LIMITS = ["--solver-timeout-branching", "20ms", "--solver-timeout-assertion", "0"];

const scratch = mkdtempSync(join(tmpdir(), "proofs-"));
const isDealer = (/** @type {string} */ name) => name.endsWith("Dealer");
/** A pattern for the contracts in tests/proofs whose proofs apply to a referee. */
function proofContracts(/** @type {string} */ name) {
  if (name === "AuditedDealer") return "^AuditedDealer";
  return isDealer(name) ? "^Dealer" : "^(?!Dealer|AuditedDealer)";
}
/** The settings that give a referee's released bytecode. */
const forgeSettings = (/** @type {string} */ name) => ({
  FOUNDRY_PROFILE: name === "Referee" ? "default" : "compact",
  FOUNDRY_OFFLINE: "true",
  FOUNDRY_LINT_LINT_ON_BUILD: "false",
  FOUNDRY_SOLC: join(repository, "crates/build/solc.cjs"),
});

/**
 * Compiles a copy of one referee and the proofs, with the bug planted if there is one.
 * @param {string} name @param {Bug} [bug]
 */
async function compile(name, bug) {
  const folder = mkdtempSync(join(scratch, "project-"));
  const others = Object.keys(PROVED_WRITES).filter((other) => other !== name);
  const unneeded = new RegExp(`contracts/(games|testing|(${others.join("|")})\\.sol)`);
  const isNeeded = (/** @type {string} */ path) => !unneeded.test(path);
  cpSync(join(repository, "contracts"), join(folder, "contracts"), { recursive: true, filter: isNeeded });
  cpSync(join(repository, "tests/proofs"), join(folder, "test"), { recursive: true });
  cpSync(join(repository, "foundry.toml"), join(folder, "foundry.toml"));
  symlinkSync(join(repository, "node_modules"), join(folder, "node_modules"));
  if (bug) {
    const path = join(folder, "contracts", bug.file);
    const source = readFileSync(path, "utf8");
    assert.ok(source.includes(bug.sound), `${bug.file} no longer has ${bug.sound}`);
    writeFileSync(path, source.replace(bug.sound, bug.flawed));
  }
  // With halmos's own flags, so that it finds nothing left to compile.
  const build = await run("forge", ["build", "--ast", "--extra-output", "storageLayout", "metadata"], folder, forgeSettings(name));
  assert.ok(build.succeeded, build.output);
  return target(folder, name);
}

/**
 * Reads what tests/proofs/AnyReferee.sol needs to know of a referee.
 * @param {string} folder @param {string} name
 * @returns {Target}
 */
function target(folder, name) {
  const isAudited = name === "AuditedDealer";
  const hasState = isAudited || name.startsWith("State");
  const artifact = (/** @type {string} */ name) => JSON.parse(readFileSync(join(folder, `out/${name}.sol/${name}.json`), "utf8"));
  const { abi, deployedBytecode, methodIdentifiers, storageLayout } = artifact(name);
  const kind = { REFEREE_NAME: name, IS_DEALT: String(isDealer(name)), HAS_STATE: String(hasState), IS_AUDITED: String(isAudited) };
  /** @type {Target} */
  const project = { folder, name, layout: { REFEREE_CODE: deployedBytecode.object, ...kind }, writes: {} };
  for (const { label, slot } of storageLayout.storage) project.layout[`SLOT${label}`] = slot;
  const members = [name, "Dealing", "StoredPositions", "SeparateRules", "MatchStore"].flatMap((name) => artifact(name).ast.nodes).flatMap((node) => node.nodes ?? []);
  for (const { id, name } of members) {
    const places = deployedBytecode.immutableReferences[id];
    if (places) project.layout[`OFFSETS_${name}`] = places.map((/** @type {{ start: number }} */ place) => place.start).join();
  }
  for (const { type, name, inputs, stateMutability } of abi) {
    if (type !== "function" || ["view", "pure"].includes(stateMutability)) continue;
    const types = inputs.map((/** @type {{ type: string }} */ input) => input.type);
    project.writes[name] = `0x${methodIdentifiers[`${name}(${types.join()})`]}`;
  }
  return project;
}

/** @param {Target} target @param {"PASS" | "FAIL"} expected @param {string} proof @param {string} [call] */
async function check({ folder, name, layout, writes }, expected, proof, call) {
  // A second move in a turn multiplies the paths, so only the simplest referee is proved with one.
  const turnLengths = ["--default-array-lengths", name === "Referee" ? "0,1,2" : "0,1"];
  const args = ["--match-contract", proofContracts(name), "--match-test", proof, "--no-status", "--early-exit", ...BOUNDS, ...turnLengths, ...SOLVER, ...TIME_LIMITS];
  const step = call && { SELECTOR: writes[call], SEARCHES: String(SEARCHING.includes(call)) };
  const { output } = await run("halmos", args, folder, { ...forgeSettings(name), ...layout, ...step });
  const verdict = output.split("\n").find((line) => line.includes(`check_${proof}(`) && line.includes("paths:"));
  // The verdict must be the expected one, so [TIMEOUT], which follows a query that solve.mjs gave up on, fails either way.
  // A proof in which every path reverts, or stops at something that halmos cannot run, has shown nothing.
  const isSound = expected === "PASS" ? !/all paths have been reverted|internal-error/i.test(output) : output.includes("Counterexample");
  const title = call ? `${proof} in ${name}.${call}` : proof;
  assert.ok(verdict?.includes(`[${expected}]`) && isSound, `${title} should ${expected}:\n${output}`);
  console.log(`${title} ${expected === "PASS" ? "holds" : "refutes its bug"}: ${verdict?.match(/paths: \d+, time: [\d.]+s/)}`);
}

try {
  const isChosen = (/** @type {(string | undefined)[]} */ ...names) => new RegExp(process.argv[2] ?? "").test(names.join(" "));
  const isChosenReferee = (/** @type {string} */ name) => (process.argv[3] ?? name) === name;
  /** @type {(() => Promise<void>)[]} */
  const jobs = [];
  for (const [name, proved] of Object.entries(PROVED_WRITES)) {
    if (!isChosenReferee(name)) continue;
    const sound = await compile(name);
    const calls = Object.keys(sound.writes).filter((call) => proved.test(call) && isChosen(STEP, call, name));
    jobs.push(...calls.map((call) => () => check(sound, "PASS", STEP, call)));
    const proofs = (name === "Referee" ? PROOFS : [PROOFS[0]]).filter((proof) => isChosen(proof, name));
    jobs.push(...proofs.map((proof) => () => check(sound, "PASS", proof)));
  }
  for (const bug of BUGS) {
    const { proof, call, referee = "Referee" } = bug;
    if (isChosenReferee(referee) && isChosen(proof, call, referee)) jobs.push(async () => check(await compile(referee, bug), "FAIL", proof, call));
  }
  assert.ok(jobs.length > 0, "no proof or call has that in its name");
  await inParallel(jobs);
} finally {
  rmSync(scratch, { recursive: true });
}
