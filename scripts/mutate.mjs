// Mutation testing: changes the contracts in one small way at a time, and reports the changes that the suites do not notice.
//   node scripts/mutate.mjs [--count N] [--from ID] [ID…]    N mutants in all from this id on, or those with these ids
// It needs `npm ci`, and exits with 1 if a mutant survives that tests/equivalent-mutants.txt does not explain.
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inParallel, repository, run } from "./jobs.mjs";
import { mutantsOf } from "./mutations.mjs";

/** @typedef {import("./mutations.mjs").Mutant} Mutant */
/** @typedef {{ name: string, percent: number, files: RegExp, contracts: Record<string, string>, suites: string[][] }} Part */

const REFEREES = {
  contracts: { TurnGrid: "contracts/games/TurnGrid.sol", Referee: "contracts/Referee.sol" },
  suites: [["extras::", "guards::", "lifecycle::", "listing::", "lists::", "memory::", "referee::", "turns::"], ["spam::", "model::"], ["conformance::TurnGrid::", "conformance::rules_", "exhaustive::"]],
};
const AUDITED_SUITES = [["audit::"], ["conformance::Holdem::conforms", "conformance::Battleship::conforms"]];
/**
 * A game's rules. Its evaluation and its guesses are only advice.
 * @type {(name: string, percent: number, folder: string, ...ownSuites: string[]) => Part}
 */
const game = (name, percent, folder, ...ownSuites) => ({
  name,
  percent,
  files: new RegExp(`/(${name}|${folder}/(?!Evaluation|Guess)\\w+)\\.sol`),
  contracts: { [name]: `contracts/games/${name}.sol` },
  suites: [ownSuites, [`conformance::${name}::conforms`]],
});
/**
 * Each part's share of the mutants, its files, the contracts that are compiled from its mutants, and the suites that use those, the quickest first.
 * No suite here has a snapshot or a gas goal, which would fail for any change at all.
 * @type {Part[]}
 */
const PARTS = [
  { name: "audited dealer", percent: 16, files: /\/AuditedDealer\.sol/, contracts: { AuditedDealer: "contracts/AuditedDealer.sol" }, suites: AUDITED_SUITES },
  { name: "deck", percent: 17, files: /\/(Curve|Deck|DeckMessages|DeckRecord)\.sol/, contracts: { Auditor: "contracts/Auditor.sol" }, suites: AUDITED_SUITES },
  { name: "audit", percent: 17, files: /\/(Auditor|RoundAudit)\.sol/, contracts: { Auditor: "contracts/Auditor.sol" }, suites: AUDITED_SUITES },
  { name: "referee", percent: 12, files: /\/(TurnGameCore|Referee|Match(Store|Offers|Play|Views|State|Lists)|PlainMoves|PackedPositions|SeparateRules|ListAnswer|ListedIds)\.sol/, ...REFEREES },
  { name: "states", percent: 5, files: /\/(StateReferee|StateDealer|StoredPositions|StoredState)\.sol/, contracts: { StateReferee: "contracts/StateReferee.sol", StateDealer: "contracts/StateDealer.sol" }, suites: [["state_referees::", "turns::"]] },
  { name: "memory", percent: 4, files: /\/RivalryMemory\.sol/, ...REFEREES },
  { name: "dealer", percent: 7, files: /\/(Dealer|Dealing|Secrets)\.sol/, contracts: { Dealer: "contracts/Dealer.sol" }, suites: [["dealer::"], ["conformance::LiarsDice::conforms", "conformance::Goofspiel::conforms"]] },
  game("Holdem", 7, "holdem", "dealt_games::holdem::", "dealt_games::poker_hands::"),
  game("Battleship", 7, "battleship", "dealt_games::battleship::"),
  game("Chess", 2, "chess", "chess::"),
  game("Backgammon", 2, "backgammon", "dealt_games::backgammon::"),
  game("Goofspiel", 2, "goofspiel", "dealt_games::goofspiel::"),
  game("LiarsDice", 2, "liars-dice", "dealt_games::liars_dice::"),
];
/** A mutant that makes the suites hang has been noticed. */
const SUITE_TIMEOUT_MS = 300_000;

const { values, positionals: ids } = parseArgs({ options: { count: { type: "string", default: "100" }, from: { type: "string", default: "0" } }, allowPositionals: true });
assert.match(values.count, /^[1-9]\d*$/, "--count takes a number from 1");
const read = (/** @type {string} */ path) => readFileSync(join(repository, path), "utf8");
const files = readdirSync(join(repository, "contracts"), { recursive: true, encoding: "utf8" }).map((name) => `contracts/${name}`);
const sources = Object.fromEntries(files.filter((file) => file.endsWith(".sol") && !/devnet|testing/.test(file)).map((file) => [file, { content: read(file) }]));
const equivalent = new Set(read("tests/equivalent-mutants.txt").match(/^[0-9a-f]{8}\b/gm));

/** @param {object} settings @param {Mutant} [mutant] */
async function solc(settings, mutant) {
  const input = { language: "Solidity", settings, sources: { ...sources, ...(mutant && { [mutant.file]: { content: mutant.source } }) } };
  const { output } = await run(join(repository, "crates/build/solc.cjs"), ["--standard-json"], repository, {}, { input: JSON.stringify(input) });
  return JSON.parse(output);
}

/**
 * The creation code of a part's contracts, or nothing if the mutant does not compile.
 * @param {Part} part @param {Mutant} [mutant]
 * @returns {Promise<Record<string, string> | undefined>}
 */
async function compile({ contracts }, mutant) {
  const wanted = Object.entries(contracts);
  const outputSelection = Object.fromEntries(wanted.map(([name, file]) => [file, { [name]: ["evm.bytecode.object"] }]));
  const { settings } = JSON.parse(read("bytecode.lock")).contracts[wanted[0][0]];
  const output = await solc({ ...settings, outputSelection }, mutant);
  if (output.errors?.some((/** @type {{ severity: string }} */ error) => error.severity === "error")) return undefined;
  return Object.fromEntries(wanted.map(([name, file]) => [name, output.contracts[file][name].evm.bytecode.object]));
}

/** The executables of the quick suites and of the soak tests, built so that their tables deploy the code in the folder that `TURNGRID_MUTANT` names. */
async function buildSuites() {
  const build = await run("cargo", ["test", "--no-run", "--package", "turngrid-tests", "--test", "contracts", "--test", "soak", "--features", "turngrid-harness/mutants", "--message-format", "json"], repository, {});
  assert.ok(build.succeeded, build.output);
  const executable = (/** @type {string} */ name) => String(JSON.parse(build.output.match(new RegExp(`"executable":("[^"]*/${name}-[^"/]*")`))?.[1] ?? ""));
  return [executable("contracts"), executable("soak")];
}

/**
 * The first test that fails with this code, if any does.
 * @param {Part} part @param {Record<string, string>} code
 */
async function firstFailure({ suites }, code) {
  const folder = mkdtempSync(join(tmpdir(), "mutant-"));
  try {
    for (const [name, hex] of Object.entries(code)) writeFileSync(join(folder, name), Buffer.from(hex, "hex"));
    for (const names of suites) {
      const limits = { isEnough: (/** @type {string} */ output) => output.includes("FAILED"), timeout: SUITE_TIMEOUT_MS };
      let hasRunATest = false;
      for (const executable of executables) {
        const { succeeded, output } = await run(executable, [...names, "--skip", "::gas::", "--skip", "dealing_costs", "--skip", "costs_what_is_committed", "--test-threads", "1"], join(repository, "tests"), { TURNGRID_MUTANT: folder }, limits);
        if (!succeeded) return output.match(/^test (\S+) \.\.\. (?!ok)/m)?.[1] ?? assert.fail(output);
        hasRunATest ||= !output.includes("running 0 tests");
      }
      assert.ok(hasRunATest, `no test is named ${names}`);
    }
    return undefined;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const executables = await buildSuites();
const trees = (await solc({ outputSelection: { "*": { "": ["ast"] } } })).sources;
for (const part of PARTS) {
  const all = Object.keys(sources).filter((file) => part.files.test(file)).flatMap((file) => mutantsOf(file, sources[file].content, trees[file].ast));
  // Ids are hashes, so their order is a fair sample, and the same one each time.
  all.sort((a, b) => a.id.localeCompare(b.id));
  const sample = [...all.filter(({ id }) => id >= values.from), ...all.filter(({ id }) => id < values.from)];
  const waiting = ids.length > 0 ? all.filter(({ id }) => ids.includes(id)) : sample;
  if (waiting.length === 0) continue;
  const sound = (await compile(part)) ?? assert.fail("the contracts do not compile");
  assert.equal(await firstFailure(part, sound), undefined, "a test fails without any mutant");

  const score = { killed: 0, equivalent: 0, survived: 0 };
  async function tryNext() {
    for (let mutant; (mutant = waiting.shift()); ) {
      const code = await compile(part, mutant);
      if (!code || JSON.stringify(code) === JSON.stringify(sound)) continue;
      const killer = await firstFailure(part, code);
      const verdict = killer ? "killed" : equivalent.has(mutant.id) ? "equivalent" : "survived";
      score[verdict] += 1;
      const change = `${mutant.was} → ${mutant.now}`.replace(/\s+/g, " ");
      return console.log(`${mutant.id} ${verdict} ${mutant.file}:${mutant.line} ${change}${killer ? ` (${killer})` : ""}`);
    }
  }
  await inParallel(Array(ids.length > 0 ? waiting.length : Math.ceil((Number(values.count) * part.percent) / 100)).fill(tryNext));
  console.log(`${part.name}, of ${all.length} possible: ${JSON.stringify(score)}`);
  if (score.survived > 0) process.exitCode = 1;
}
