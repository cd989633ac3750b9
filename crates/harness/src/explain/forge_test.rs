//! A forge test that fails while a flaw is there.

use alloy_primitives::hex;
use turngrid_bindings::Artifact;

use crate::checks::Flaw;

const LISTS: &str = "
    function _lists(uint8[] memory moves, uint8 move) private pure returns (bool found) {
        for (uint256 i; i < moves.length; ++i) {
            found = found || moves[i] == move;
        }
    }
";
const SAME: &str = "
    function _same(string memory a, bytes memory b) private pure returns (bool) {
        return keccak256(bytes(a)) == keccak256(b);
    }
";
const COUNTS: &str = "
    mapping(uint192 key => uint256 times) private _stood;
";

/// It asks the rules themselves, with no referee, and plays by number: the flaw may be in the names.
pub(super) fn write(game: &Artifact, moves: &[u8], names: &str, flaw: &Flaw) -> String {
    let Artifact { name, source, .. } = game;
    let clocks = if game.is_rules { "" } else { "12 hours, 48 hours" };
    let mut body = format!("{name} rules = new {name}({clocks});\n");
    if flaw.check.is_about_a_position() {
        body += "(uint192 board, Outcome outcome) = (rules.initialBoard(), Outcome.Ongoing);\n";
        if !moves.is_empty() {
            body += &format!(
                "// {names}\n\
                 bytes memory line = hex\"{}\";\n\
                 for (uint256 i; i < line.length && outcome == Outcome.Ongoing; ++i) {{\n    \
                     (board, outcome) = rules.applyMove(board, uint8(line[i]));\n\
                 }}\n",
                hex::encode(moves)
            );
        }
        if !flaw.check.holds_after_the_end() {
            body += "if (outcome != Outcome.Ongoing) return;\n";
        }
    }
    body += &flaw.assertion;
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    let helpers = [("_lists(", LISTS), ("_same(", SAME), ("_stood[", COUNTS)];
    let helpers: String = helpers.iter().filter(|(used, _)| body.contains(used)).map(|(_, helper)| *helper).collect();
    format!(
        "// SPDX-License-Identifier: MIT\n\
         pragma solidity ^0.8.20;\n\n\
         import {{Outcome, Seat}} from \"turngrid/Rules.sol\";\n\
         import {{{name}}} from \"{source}\";\n\n\
         contract {name}FailureTest {{\n    \
             function test_Failure() public {{\n{body}    }}\n{helpers}}}\n"
    )
}
