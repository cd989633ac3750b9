//! Plants mistakes about secrecy and chance in the sources of real games, and runs `turngrid test` with no reference.

use std::{fs, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Run, turngrid};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

enum Verdict {
    /// The game fails, with a problem that contains this text.
    Fails(&'static str),
    /// The game passes, with a warning of this kind.
    Warns(&'static str),
    /// The game passes with no warning.
    Passes,
}
use Verdict::*;

/// Copies the games into one folder. The built-in ones then import the library as an author's game does.
fn copy_games(from: &Path, to: &Path, library: &str) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_games(&entry.path(), &copy, "\"../../");
        } else {
            fs::write(copy, fs::read_to_string(entry.path()).unwrap().replace(library, "\"turngrid/")).unwrap();
        }
    }
}

/// Tests a game after some edits, each of which is a file, a text in it and a replacement. Returns the JSON report.
fn test_edited(game: &str, edits: &[(&str, &str, &str)]) -> Value {
    let folder = TempDir::new().unwrap();
    for games in ["contracts/games", "examples/games"] {
        copy_games(&Path::new(ROOT).join(games), folder.path(), "\"../");
    }
    fs::copy(Path::new(ROOT).join("tests/fixtures/Wager.sol"), folder.path().join("Wager.sol")).unwrap();
    for (file, old, new) in edits {
        let path = folder.path().join(file);
        let source = fs::read_to_string(&path).unwrap();
        assert!(source.contains(old), "{file} no longer has {old:?}");
        fs::write(path, source.replacen(old, new, 1)).unwrap();
    }
    let file = format!("{game}.sol");
    Run::of(turngrid(folder.path(), &["test", &file, "--playouts", "60", "--json"])).json()
}

#[track_caller]
fn assert_verdict(report: &Value, verdict: Verdict) {
    let warnings = report["warnings"].as_array().cloned().unwrap_or_default();
    let holds = match verdict {
        Fails(problem) => report["problem"].as_str().is_some_and(|found| found.contains(problem)),
        Warns(kind) => warnings.iter().any(|warning| warning["kind"] == kind),
        Passes => report["ok"] == true && warnings.is_empty(),
    };
    assert!(holds, "problem: {}\nwarnings: {warnings:#?}", report["error"]);
}

macro_rules! cases {
    ($($name:ident: $game:literal, $edits:expr, $verdict:expr;)+) => {$(
        #[test]
        fn $name() {
            assert_verdict(&test_edited($game, &$edits), $verdict);
        }
    )+};
}

const BLUFF: &str = "Bluff.sol";
const PIG: &str = "Pig.sol";
const GOOFSPIEL: &str = "Goofspiel.sol";
const LIARS_DICE: &str = "LiarsDice.sol";
const CUPS: &str = "liars-dice/Round.sol";
const BACKGAMMON: &str = "Backgammon.sol";

/// The parts of those files that several cases replace.
const CARD: &str = "Dice.roll(hand, 9)";
const CARD_NAME: &str = "Text.decimal(_card(hand))";
const SECOND_CARD: &str = "uint8 cardB = _card(b);";
const BLUFF_MOVE: &str = "return ((board & ~uint192(0xff0000)) | (uint192(move) << 16), Outcome.Ongoing);";
const PIG_STEP: &str = "board & ROLLING == 0 ? Step.Move : Step.Roll";
const GOOFSPIEL_BID: &str = "board >> A_BID == 0 ? Step.Both : Step.Move";
const GOOFSPIEL_PRIZE: &str = "if (board >> PRIZE == 0) return Step.Roll;";
const NAMESAKES: Verdict = Fails("handName calls two hands");

/// Twelve mistakes that were chosen before the checks were first run.
mod planted {
    use super::*;

    cases! {
        every_die_of_a_cup_is_the_same: "LiarsDice", [(CUPS, "hand /= FACES;", "")], Warns("equal_dice");
        each_die_is_a_byte: "LiarsDice",
            [(CUPS, "(hand % FACES)", "(uint8(hand) % FACES)"), (CUPS, "hand /= FACES;", "hand >>= 8;")],
            Warns("biased_hand");
        both_cups_come_from_one_hand: "LiarsDice", [(LIARS_DICE, "cupOf(handB,", "cupOf(handA,")], NAMESAKES;
        both_seats_see_as_many_dice_as_a_has: "LiarsDice", [(LIARS_DICE, "dice[uint256(seat)]", "dice[0]")], NAMESAKES;
        the_position_is_mixed_into_the_card: "Bluff",
            [
                (BLUFF, "(uint192, Seat, uint256 hand)", "(uint192 board, Seat, uint256 hand)"),
                (BLUFF, "_card(hand))", "_card(uint256(keccak256(abi.encode(hand, board)))))"),
                (BLUFF, "_card(a)", "_card(uint256(keccak256(abi.encode(a, board))))"),
                (BLUFF, "_card(b)", "_card(uint256(keccak256(abi.encode(b, board))))"),
            ],
            Warns("changing_hand");
        b_never_gets_a_nine: "Bluff",
            [
                (BLUFF, "(uint192, Seat, uint256 hand)", "(uint192, Seat seat, uint256 hand)"),
                (BLUFF, CARD_NAME, "Text.decimal(Dice.roll(hand, seat == Seat.A ? 9 : 8))"),
                (BLUFF, "_card(b)", "Dice.roll(b, 8)"),
            ],
            Warns("unequal_seats");
        a_tie_goes_to_the_larger_word: "Bluff",
            [(BLUFF, " || cardA == cardB", ""), (BLUFF, "cardA > cardB", "(cardA == cardB ? a > b : cardA > cardB)")],
            NAMESAKES;
        bids_are_sealed_only_until_a_scores: "Goofspiel",
            [(GOOFSPIEL, GOOFSPIEL_BID, "board >> A_BID == 0 && _byte(board, A_SCORE) == 0 ? Step.Both : Step.Move")],
            Warns("public_secret");
        the_prize_is_a_hash_of_the_board: "Goofspiel",
            [
                (GOOFSPIEL, "return SUIT | (SUIT << B_CARDS) | (SUIT << DECK);", "return _draw(SUIT | (SUIT << B_CARDS) | (SUIT << DECK));"),
                (GOOFSPIEL, GOOFSPIEL_PRIZE, ""),
                (GOOFSPIEL, "!= 0) return (next, Outcome.Ongoing);", "!= 0) return (_draw(next), Outcome.Ongoing);"),
                (
                    GOOFSPIEL,
                    "function _turnUp(",
                    "function _draw(uint192 board) private pure returns (uint192) {
                        uint8[] memory deck = Bits.positions((board >> DECK) & SUIT);
                        return _turnUp(board, deck[uint256(keccak256(abi.encode(board))) % deck.length]);
                    }
                    function _turnUp(",
                ),
            ],
            Warns("unused_step");
        each_of_the_21_throws_is_listed_once: "Backgammon",
            [
                (BACKGAMMON, ": Rolls.all();", ": Bits.positions(0xfdf3c70c1);"),
                (BACKGAMMON, "if (roll >= Rolls.COUNT)", "if (roll >= Rolls.COUNT || (!board.isOpening() && high < low))"),
                (BACKGAMMON, "import {Turn}", "import {Bits} from \"turngrid/libraries/Bits.sol\";\nimport {Turn}"),
            ],
            Warns("uneven_roll");
        b_picks_its_own_die: "Pig", [(PIG, PIG_STEP, "board >> 24 == 2 ? Step.Roll : Step.Move")], Warns("chosen_roll");
    }

    /// Nothing in the rules says how many faces were meant, so only the report's facts show this mistake.
    #[test]
    fn the_die_has_five_faces() {
        let report = test_edited("Pig", &[(PIG, "SIDES = 6", "SIDES = 5")]);
        assert_eq!(report["dealing"]["roll_outcomes"]["most"], 5);
        assert_verdict(&report, Passes);
    }
}

mod names_and_shows {
    use super::*;

    cases! {
        the_name_reads_other_bits: "Bluff", [(BLUFF, CARD_NAME, "Text.decimal((hand >> 8) % 9)")], NAMESAKES;
        the_show_takes_another_remainder: "Bluff", [(BLUFF, SECOND_CARD, "uint8 cardB = uint8(b % 8) + 1;")], NAMESAKES;
        the_name_only_says_high_or_low: "Bluff", [(BLUFF, CARD_NAME, r#"_card(hand) > 5 ? "high" : "low""#)], NAMESAKES;
        equal_hands_revert: "Bluff", [(BLUFF, SECOND_CARD, "uint8 cardB = _card(b); assert(a != b);")], Fails("applyShow of");
        zero_reverts: "Bluff", [(BLUFF, SECOND_CARD, "uint8 cardB = _card(b); require(b != 0);")], Fails(" and 0x0 reverted");
        the_largest_hand_overflows: "Bluff", [(BLUFF, "_card(a)", "_card(a + 9)")], Fails("applyShow of the hands 0xffff");
        one_rare_hand_has_no_name: "Bluff",
            [(BLUFF, CARD_NAME, r#"hand % 3000 == 7 ? "" : Text.decimal(_card(hand))"#)],
            Fails(r#"handName is """#);
        the_show_ignores_a_hand: "Bluff", [(BLUFF, SECOND_CARD, "uint8 cardB = 5; b;")], Warns("idle_hand");
    }
}

mod biased_hands {
    use super::*;

    cases! {
        four_bits: "Bluff", [(BLUFF, CARD, "uint8((hand & 15) % 9)")], Warns("biased_hand");
        the_top_byte: "Bluff", [(BLUFF, CARD, "uint8((hand >> 248) % 9)")], Warns("biased_hand");
        a_field_in_the_middle: "Bluff", [(BLUFF, CARD, "uint8(((hand >> 13) & 63) % 13)")], Warns("biased_hand");
    }
}

mod unmeant_steps {
    use super::*;

    cases! {
        bids_are_never_sealed: "Goofspiel", [(GOOFSPIEL, GOOFSPIEL_BID, "Step.Move")], Warns("public_secret");
        a_player_picks_the_prize: "Goofspiel",
            [(GOOFSPIEL, GOOFSPIEL_PRIZE, "if (board >> PRIZE == 0) return Step.Move;")],
            Warns("unused_step");
        players_pick_every_die: "Pig", [(PIG, PIG_STEP, "board == 0 ? Step.Move : Step.Move")], Warns("unused_step");
        players_pick_all_but_a_turn_s_first_die: "Pig",
            [(PIG, PIG_STEP, "board & ROLLING == 0 || board & POT != 0 ? Step.Move : Step.Roll")],
            Warns("chosen_roll");
        chance_decides_whether_to_hold: "Pig", [(PIG, PIG_STEP, "board == 0 ? Step.Roll : Step.Roll")], Fails("never had a choice");
        chance_decides_for_b: "Pig", [(PIG, PIG_STEP, "board >> 24 == 0 ? Step.Move : Step.Roll")], Warns("no_choice");
        the_roll_is_thrown_away: "Wager",
            [("Wager.sol", "else game.stake +=", "else if (_stage(state) == 2) game.stake +=")],
            Warns("idle_roll");
        a_roll_is_hidden_until_the_bets_are_made: "Wager",
            [("Wager.sol", "decimal(abi.decode(state, (Game)).stake)", "decimal(_stage(state) == 3 ? abi.decode(state, (Game)).stake : 0)")],
            Warns("public_secret");
        a_fold_skips_the_show: "Bluff", [(BLUFF, BLUFF_MOVE, FOLD_AT_ONCE)], Warns("skipped_show");
        a_fold_by_another_name_skips_the_show: "Bluff",
            [(BLUFF, BLUFF_MOVE, FOLD_AT_ONCE), (BLUFF, r#""fold"]"#, r#""drop"]"#)],
            Warns("skipped_show");
    }

    const FOLD_AT_ONCE: &str = "uint192 next = (board & ~uint192(0xff0000)) | (uint192(move) << 16);
        if (move == uint8(Bet.Fold)) return applyShow(next, 0, 0);
        return (next, Outcome.Ongoing);";
}

mod lies_and_cards {
    use super::*;

    const BATTLESHIP: &str = "Battleship.sol";
    const LEDUC: &str = "Leduc.sol";
    const TRUE_ANSWER: &str = "moves[0] = battle.underFire().trueAnswer(battle.target, hand.hidden);";
    const UNFORCED: (&str, &str, &str) =
        (BATTLESHIP, "return Battles.decode(state).isAnswering();", "return state.length == 0;");
    const LIES_ABOUT_A_HIT: Verdict = Fails("can lie about a hit");

    cases! {
        any_answer_is_allowed: "Battleship", [(BATTLESHIP, TRUE_ANSWER, "moves = legalMovesOf(state);"), UNFORCED], LIES_ABOUT_A_HIT;
        only_a_sinking_may_be_denied: "Battleship",
            [
                (
                    BATTLESHIP,
                    TRUE_ANSWER,
                    "moves[0] = battle.underFire().trueAnswer(battle.target, hand.hidden);
                    if (moves[0] >= SUNK) moves = legalMovesOf(state);",
                ),
                UNFORCED,
            ],
            LIES_ABOUT_A_HIT;
        a_free_answer_is_called_forced: "Battleship",
            [(BATTLESHIP, TRUE_ANSWER, "moves = legalMovesOf(state);")],
            Fails("isForced is true");
        every_answer_is_a_miss: "Battleship",
            [(BATTLESHIP, TRUE_ANSWER, "moves[0] = uint8(MISS);")],
            Fails("can lie about its hidden moves");
        the_show_ignores_b_s_card: "Leduc",
            [(LEDUC, "_strength(b.cards[0],", "_strength(b.cards.length == 0 ? 0 : 2,")],
            Fails("seat B can lie about its cards");
        the_table_s_card_is_rolled: "Leduc",
            [
                (LEDUC, "return (false, false, true);", "return (true, false, true);"),
                (LEDUC, "return abi.decode(state, (Game)).step;", ROLL_FOR_FLIP),
            ],
            Warns("repeated_card");
    }

    #[test]
    fn a_game_that_may_let_a_player_lie_is_not_said_to_conform() {
        let game = format!("{ROOT}/tests/fixtures/Trick.sol:PlaysAnyCard");
        let folder = TempDir::new().unwrap();
        let printed = Run::of(turngrid(folder.path(), &["test", &game, "--playouts", "60"])).stdout;
        assert!(
            printed.starts_with("PlaysAnyCard ended each of 60 random matches, but may let a player lie."),
            "{printed}"
        );
    }

    const ROLL_FOR_FLIP: &str =
        "Step step = abi.decode(state, (Game)).step; return step == Step.Flip ? Step.Roll : step;";
}

/// Games that look like the mistakes above, and are sound. The `cli` target tests Bluff, Pig and Leduc unedited.
mod sound {
    use super::*;

    cases! {
        hex: "Hex", [], Passes;
        gomoku: "Gomoku", [], Passes;
        amazons: "Amazons", [], Passes;
        a_card_is_the_sum_of_two_dice: "Bluff", [(BLUFF, CARD, "Dice.roll(hand, 6) + Dice.roll(hand / 6, 6)")], Passes;
        a_card_counts_the_heads_of_two_coins: "Bluff", [(BLUFF, CARD, "uint8((hand & 1) + ((hand >> 1) & 1))")], Passes;
        a_card_comes_from_the_top_half: "Bluff", [(BLUFF, CARD, "Dice.roll(hand >> 128, 13)")], Passes;
        a_card_is_drawn_again_until_it_fits: "Bluff",
            [(BLUFF, "return Dice.roll(hand, 9);", "while (hand & 3 == 3) hand >>= 2; return uint8(hand & 3);")],
            Passes;
    }

    #[test]
    fn the_built_in_games() {
        let folder = TempDir::new().unwrap();
        let dealt = ["Backgammon", "Goofspiel", "LiarsDice", "Holdem", "Battleship"];
        for game in ["TurnGrid", "ConnectFour", "Draughts", "Chess"].into_iter().chain(dealt) {
            let report = Run::of(turngrid(folder.path(), &["test", game, "--playouts", "60", "--json"])).json();
            assert_verdict(&report, Passes);
        }
    }
}
