// Answers one of halmos's queries with z3, about ten times as fast as z3 does when it is left to itself.
//   node scripts/solve.mjs QUERY.smt2
// halmos adds axioms for every hash, which few queries need. What is unsatisfiable without them is so with them, so z3 first
// gets the rest alone, to turn into plain bits. Only `unsat` counts from that: any other answer comes from the whole query.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

const TO_BITS =
  "(then simplify propagate-values solve-eqs (using-params simplify :blast_select_store true) elim-uncnstr bvarray2uf simplify ackermannize_bv qfbv)";

const query = process.argv[2];
const commands = readFileSync(query, "utf8").split(/^(?=\()/m);
// Each says that a hash has an inverse, is not near the largest word, or is not zero.
const AXIOM = /f_inv_sha3|\(bvule \S+ \(_ bv\d{78} 256\)\)\)+\s*$|\(not \(= (\S+|\(f_sha3.*\)) \(_ bv0 256\)\)\)+\s*$/s;
const input = commands.filter((command) => !(command.startsWith("(assert") && command.includes("sha3") && AXIOM.test(command))).join("");
const first = spawnSync("z3", ["-in", `tactic.default_tactic=${TO_BITS}`], { input, encoding: "utf8" });
if (first.error) throw first.error;
if (first.stdout.startsWith("unsat")) console.log("unsat");
else spawnSync("z3", [query], { stdio: "inherit" });
