//! Writes a forge test that fails until a flaw is fixed.

use alloy_primitives::hex;
use turngrid_bindings::Artifact;
use turngrid_rules::Line;

use crate::checks::{Dialect, Flaw};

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
const HAND: &str = "
    function _hand(uint256 random) private pure returns (Hand memory hand) {
        hand.random = random;
    }
";
const WHOLE_HAND: &str = "
    function _handOf(uint256 random, bytes memory cards, bytes memory hidden) private pure returns (Hand memory) {
        return Hand(random, _numbers(cards), _numbers(hidden));
    }

    function _numbers(bytes memory packed) private pure returns (uint8[] memory numbers) {
        numbers = new uint8[](packed.length);
        for (uint256 i; i < packed.length; ++i) {
            numbers[i] = uint8(packed[i]);
        }
    }
";
const MOVE: &str = "(board, outcome) = rules.applyMove(board, uint8(line[i]));";
const MOVE_OR_SECRET: &str = "Step step = rules.stepOf(board);
            if (step == Step.Hide || step == Step.Deal) board = rules.applySecret(board);
            else (board, outcome) = rules.applyMove(board, uint8(line[i]));";
const COUNTS: &str = "
    mapping(uint192 key => uint256 times) private _stood;
";

/// The test calls the rules directly, with no referee. It plays moves by number, because the flaw may be in their
/// names.
pub(super) fn write(game: &Artifact, line: Option<(&Line, &str)>, flaw: &Flaw) -> String {
    let Artifact { name, source, .. } = game;
    let dialect = Dialect::of(game);
    let position = dialect.position_type();
    let clocks = if game.is_rules { "" } else { "12 hours, 48 hours" };
    let mut body = format!("{name} rules = new {name}({clocks});\n");
    if let Some((line, text)) = line {
        body += &format!("{position} board = {};\nOutcome outcome = Outcome.Ongoing;\n", dialect.first_position());
        body += &if text.is_empty() { String::new() } else { format!("// {text}\n") };
        let mut played = 0;
        for show in line.shows() {
            body += &play(&line.moves()[played..show.turn]);
            body +=
                &format!("if (outcome == Outcome.Ongoing) (board, outcome) = {};\n", dialect.apply_show(&show.hands));
            played = show.turn;
        }
        body += &play(&line.moves()[played..]);
        if !flaw.check.holds_after_the_end() {
            body += "if (outcome != Outcome.Ongoing) return;\n";
        }
    }
    body += &flaw.assertion;
    let body: String = body.lines().map(|line| format!("        {line}\n")).collect();
    let has_secrets = line.is_some_and(|(line, _)| !line.secrets().is_empty());
    let turn = if has_secrets { MOVE_OR_SECRET } else { MOVE };
    let plays = format!(
        "
    function _play({name} rules, {position} board, bytes memory line)
        private
        pure
        returns ({position}, Outcome outcome)
    {{
        for (uint256 i; i < line.length && outcome == Outcome.Ongoing; ++i) {{
            {turn}
        }}
        return (board, outcome);
    }}
"
    );
    let imports = match dialect {
        Dialect::State if body.contains("StepResult") => {
            "import {Hand, Outcome, Place, Seat, Step, StepResult} from \"turngrid/StateRules.sol\";"
        }
        Dialect::State => "import {Hand, Outcome, Seat, Step} from \"turngrid/StateRules.sol\";",
        Dialect::Packed if game.is_dealt() => {
            "import {Step} from \"turngrid/DealtRules.sol\";\nimport {Outcome, Seat} from \"turngrid/Rules.sol\";"
        }
        Dialect::Packed => "import {Outcome, Seat} from \"turngrid/Rules.sol\";",
    };
    let helpers = [
        ("_play(", plays.as_str()),
        ("_lists(", LISTS),
        ("_same(", SAME),
        ("_hand(", HAND),
        ("_handOf(", WHOLE_HAND),
        ("_stood[", COUNTS),
    ];
    let helpers: String = helpers.iter().filter(|(used, _)| body.contains(used)).map(|(_, helper)| *helper).collect();
    format!(
        "// SPDX-License-Identifier: MIT\n\
         pragma solidity ^0.8.20;\n\n\
         {imports}\n\
         import {{{name}}} from \"{source}\";\n\n\
         contract {name}FailureTest {{\n    \
             function test_Failure() public {{\n{body}    }}\n{helpers}}}\n"
    )
}

fn play(moves: &[u8]) -> String {
    if moves.is_empty() {
        return String::new();
    }
    format!("if (outcome == Outcome.Ongoing) (board, outcome) = _play(rules, board, hex\"{}\");\n", hex::encode(moves))
}
