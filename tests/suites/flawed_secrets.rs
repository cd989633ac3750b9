//! What `turngrid test` says about rules with hidden moves, cards and an audit. The soak test `mistakes` plants more
//! in the real games.

use turngrid_bindings::Artifact;
use turngrid_harness::{
    Campaign, ContractRules, Failure, Fault, Milestone, Seating, actions, conformance, perft,
    survey::{AUDIT_STEP_LIMIT, Warning, WarningKind, WarningKind::*},
};
use turngrid_tests::*;

use crate::support::surveys::{failure, test};

/// Asserts that the quick check, which `test` and `deploy` share, refuses a game with a message that has `problem`.
#[track_caller]
fn assert_refused(game: &'static Artifact, problem: &str) {
    let Err(fault) = conformance::check_quickly(game) else { panic!("{} conforms", game.name) };
    assert!(fault.0.lines().next().unwrap().contains(problem), "{}: {fault}", game.name);
}

#[track_caller]
fn assert_warned(game: &'static Artifact, kinds: &[WarningKind]) -> Vec<Warning> {
    let warnings = test(game, 0, None).unwrap_or_else(|failure| panic!("{failure}")).warnings;
    assert_eq!(warnings.iter().map(|warning| warning.kind).collect::<Vec<_>>(), kinds, "{warnings:?}");
    warnings
}

fn moves_of(failure: &Failure) -> &str {
    &failure.scene.as_ref().unwrap().line
}

#[test]
fn sound_hidden_moves_are_surveyed_with_their_audit_and_their_liars() {
    let survey = test(&Submarine::ARTIFACT, 0, None).unwrap();
    assert!(survey.warnings.is_empty(), "{survey:?}");
    let dealing = survey.dealing.unwrap();
    assert_eq!((dealing.hidden_moves.least, dealing.hidden_moves.most, dealing.cards.most), (2, 2, 0));
    let audit = survey.audit.unwrap();
    assert_eq!(audit.most_calls, 1);
    assert!((1..audit.call_gas.unwrap().least).contains(&audit.costliest_step), "{audit:?}");
    let liars = audit.liars;
    assert!(liars.forbidden_moves >= 2 && liars.forbidden_hidden_moves >= 2, "{liars:?}");
    assert_eq!(liars.false_deck_messages, 0);
}

#[test]
fn sound_cards_are_surveyed_with_their_audit_and_their_liars() {
    for game in [&Trick::ARTIFACT, &SealedTrick::ARTIFACT] {
        let survey = test(game, 0, None).unwrap();
        assert!(survey.warnings.is_empty(), "{survey:?}");
        let dealing = survey.dealing.unwrap();
        assert_eq!((dealing.cards.least, dealing.cards.most, dealing.deck_size, dealing.shows.most), (10, 10, 8, 2));
        let liars = survey.audit.unwrap().liars;
        assert!(liars.forbidden_moves >= 1 && liars.false_deck_messages >= 2, "{liars:?}");
    }
}

#[test]
fn the_audited_dealer_agrees_with_the_model_in_every_kind_of_step_and_ending() -> Result<(), Fault> {
    use Milestone::*;
    let game = &Gauntlet::ARTIFACT;
    let coverage = Campaign::new(game, ContractRules::of(game), Seating::Direct).run(24, actions(80))?;
    coverage.require(&[Win, AgreedDraw, Timeout, Resignation, Cheating])
}

#[test]
fn rules_that_let_a_player_lie_about_a_hit_are_refused() {
    let denied = failure(&DeniesAHit::ARTIFACT);
    let problem = r#"can lie about a hit, and still pass every audit: movesFor lets it choose among "miss", "hit""#;
    assert!(denied.problem.contains(problem), "{denied}");
    assert_eq!(moves_of(&denied), "0 0 0");
    assert_eq!(denied.source.unwrap().file, "fixtures/Submarine.sol");
    assert_refused(&DeniesAHit::ARTIFACT, problem);
}

#[test]
fn secrets_that_decide_nothing_are_refused_whatever_the_moves_are_called() {
    let trusted = failure(&TrustsB::ARTIFACT);
    assert!(trusted.problem.starts_with("seat B can lie about its hidden moves"), "{trusted}");
    assert!(trusted.problem.ends_with(r#"Here the seat may choose among "splash", "boom""#), "{trusted}");
    assert_refused(&IgnoresTheCards::ARTIFACT, "seat A can lie about its cards");
}

#[test]
fn a_hand_must_allow_some_of_the_legal_moves() {
    let stuck = failure(&AllowsNoAnswer::ARTIFACT);
    assert!(stuck.problem.starts_with("movesFor allows no move"), "{stuck}");
    assert!(stuck.problem.ends_with("The mover holds the hidden moves [5]"), "{stuck}");
    assert!(moves_of(&stuck).ends_with(" 5 5") && moves_of(&stuck).len() == 5, "{stuck}");

    assert_refused(&AllowsTooMuch::ARTIFACT, "movesFor allows move 6, which legalMovesOf does not list");
    assert_refused(&AllowsACellTwice::ARTIFACT, "movesFor lists move 0 twice");
    assert_refused(&ForcesAShot::ARTIFACT, "isForced is true, but movesFor allows 6 moves");
    assert_refused(&FollowsASealedCard::ARTIFACT, "movesFor lets the second seat's moves depend on the first's");
}

#[test]
fn a_secret_step_must_advance_the_state() {
    assert_refused(&HidesForEver::ARTIFACT, "applySecret returns the state unchanged");
    assert_refused(&LacksApplySecret::ARTIFACT, "That step calls applySecret in place of applyMove");
    assert_refused(&MovesAtADeal::ARTIFACT, "there are legal moves at a Deal");
}

#[test]
fn rules_that_need_an_audit_must_get_one() {
    assert_refused(&DeclaresNoAudit::ARTIFACT, "the rules override movesFor, but no audit would call it");
    assert_refused(&DeckWithoutHands::ARTIFACT, "deckSize is 8, but the referee would deal no card");
    assert_refused(&HidesInAPackedGame::ARTIFACT, "stepOf gives Step.Hide, which DealtRules does not have");
    assert_refused(&HidesUnaudited::ARTIFACT, "movesDependOnHands is false, but the game has Step.Hide");
    assert_refused(&PlaysUnaudited::ARTIFACT, "movesDependOnHands is false, but movesFor narrows the legal moves");
}

#[test]
fn a_liar_who_escapes_the_audit_is_reported() {
    let fault = conformance::check_liars(&PlaysUnaudited::ARTIFACT).unwrap_err();
    let problem = "seat A made a move that its hand did not allow, and did not lose for cheating";
    assert!(fault.0.starts_with(problem), "{fault}");
}

#[test]
fn a_match_must_be_readable_after_a_lie() {
    assert_refused(&BreaksAfterALie::ARTIFACT, "lied in move");
}

#[test]
fn the_deck_must_fit_and_last_until_the_show() {
    assert_refused(&DeckOf65::ARTIFACT, "deckSize is 65, but a deck may have at most 64 cards");
    assert_refused(&HasNoDeck::ARTIFACT, "stepOf gives Step.Deal, but there is no deck");
    assert_refused(&RunsOutOfCards::ARTIFACT, "stepOf gives Step.Deal, but all 4 cards have left the deck");
}

#[test]
fn a_flip_must_list_the_cards_that_can_come() {
    assert_refused(&FlipsTooFew::ARTIFACT, "legalMovesOf does not list card 7 (9h) at Step.Flip");
    assert_refused(&FlipsTooMany::ARTIFACT, "legalMovesOf lists 8 at Step.Flip");
    assert_refused(&FlipsNothing::ARTIFACT, "there is no legal move at a Flip");
}

#[test]
fn a_run_of_cards_must_not_depend_on_a_flip() {
    let problem = "after 2h comes a card for A and then a card for B, but after 9h comes a card for B and then";
    assert_refused(&DealsByTheFlip::ARTIFACT, problem);
    assert_refused(&MisplacesTheCards::ARTIFACT, "cardsDue gives a card for B for a limit of 1");
}

#[test]
fn the_gas_of_an_audit_is_limited() {
    assert_refused(&AnswersSlowly::ARTIFACT, &format!("gas for this one step, which may have {AUDIT_STEP_LIMIT}"));
    let stored = failure(&ShowsALargeState::ARTIFACT);
    assert!(stored.problem.starts_with("a call of the audit needs"), "{stored}");
}

#[test]
fn a_player_must_be_shown_its_whole_hand() {
    assert_refused(&NamesNoSubmarine::ARTIFACT, "agents and records learn of a hand from its name");
    assert_refused(&NamesTooEarly::ARTIFACT, "also before a seat has all its cards and hidden moves");
    assert_refused(&NamesOneCard::ARTIFACT, "Name all that applyShow reads");
    assert_refused(&NamesFewCards::ARTIFACT, r#"card 7 is named """#);
    assert_refused(&ShowsOneSea::ARTIFACT, "cellsFor gives 6 cells, but boardShape is 6 by 2");
}

#[test]
fn what_pages_and_bots_read_is_checked() {
    assert_refused(&TellsInTwoLines::ARTIFACT, r#"eventText is "A hit.\nThe submarine sinks.""#);
    assert_refused(&TellsAShowBadly::ARTIFACT, r#"showText is "The higher total scores. ""#);
    assert_refused(&CountsTwice::ARTIFACT, "counters 0 and 1 of countersOf have the same owner");
    assert_refused(&DrawsPastTheEdge::ARTIFACT, "area 0 of boardAreas has 6 by 2 cells from column 1");
    assert_refused(&DrawsOneSea::ARTIFACT, "which lies outside every area of boardAreas");
    assert_refused(&GuessesTooMany::ARTIFACT, "guessHidden gives 2 moves for seat A, which has made 0");
}

#[test]
fn a_secret_that_is_kept_in_the_state_is_warned_of() {
    let warning = &assert_warned(&PlacesOpenly::ARTIFACT, &[PublicSecret])[0];
    assert!(warning.message.starts_with("cellsFor or handName shows only seat A which of"), "{warning:?}");
    assert_eq!(warning.line.as_deref(), Some(""));
}

#[test]
fn likely_mistakes_with_hidden_moves_are_warned_of() {
    assert_warned(&AsksForAnswers::ARTIFACT, &[UnforcedMove]);
    assert_warned(&GuessesAMiss::ARTIFACT, &[WrongGuess]);
}

#[test]
fn likely_mistakes_with_cards_are_warned_of() {
    assert_warned(&PlaysAnyCard::ARTIFACT, &[UncheckedMove]);
    assert_warned(&RollsACard::ARTIFACT, &[ChosenRoll, RepeatedCard]);
    assert_warned(&DuelsAtCards::ARTIFACT, &[UncheckedMove, RepeatedCard]);
}

#[test]
fn perft_counts_the_cards_in_the_deck_and_the_moves_that_a_hand_allows() {
    assert_eq!(perft::count(&Trick::ARTIFACT, &[""; 0], 3).unwrap(), [8, 56, 336]);
    assert_eq!(perft::count(&Trick::ARTIFACT, &["2h 3h 4h 5h 6h"], 3).unwrap(), [2, 4, 0]);
    assert_eq!(perft::count(&Submarine::ARTIFACT, &["0 5"], 2).unwrap(), [6, 31]);
}

/// Trick's rules once more, in JavaScript, with a change to what it says of a position.
fn trick_reference(change: &str) -> String {
    format!(
        r#"node -e '
        console.log(JSON.stringify({{ protocol: 1 }}));
        require("readline").createInterface(process.stdin).on("line", (request) => {{
          const {{ moves }} = JSON.parse(request), positions = [];
          for (let stage = 0; stage <= Math.min(moves.length, 6); ++stage) {{
            const deck = [0, 1, 2, 3, 4, 5, 6, 7].filter((card) => !moves.slice(0, stage).includes(card));
            let said = stage < 5 ? {{ seat: "chance", moves: deck }}
              : {{ seat: "AB"[stage - 5], moves: [moves[stage - 5], moves[stage - 2]] }};
            {change};
            positions.push(said);
          }}
          console.log(JSON.stringify({{ positions }}));
        }})'"#
    )
}

#[test]
fn a_reference_is_sent_every_card_and_lists_the_deck_and_the_moves_that_a_hand_allows() {
    let compare = |change| test(&Trick::ARTIFACT, 0, Some(&trick_reference(change)));
    assert_eq!(compare("").unwrap().reference_positions, Some(115 * 7));
    let by_name = r#"said.moves = said.moves.map((card) => 2 + card + "h")"#;
    assert_eq!(compare(by_name).unwrap().reference_positions, Some(115 * 7));

    let differences = [
        ("if (stage == 1) said.moves.push(moves[0])", "the cards that can come differ: only the reference allows", 1),
        ("if (stage == 5) said.moves.pop()", "the legal moves differ: only the rules allow", 5),
        (r#"if (stage == 2) said.seat = "A""#, "the rules say that a card is due", 2),
        ("said.counters = [1]", "the counters differ: the rules have 0, and the reference has 1", 0),
    ];
    for (change, problem, moves) in differences {
        let failure = compare(change).unwrap_err();
        assert!(failure.problem.starts_with(problem), "{failure}");
        assert_eq!(failure.scene.unwrap().moves.len(), moves);
    }
}
