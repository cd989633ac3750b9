//! Answers that are glued together at random from the pieces that real ones have. `PROPTEST_CASES` tries more.

use proptest::{prelude::*, sample::select, test_runner::RngSeed};

use super::{
    Decision, ends_in_reasoning, ends_match, is_whole, reasoning,
    tests::{from_engine, from_model},
    texts,
};

const NAMES: [&str; 3] = ["b1c3", "e2e4", "g1f3"];
/// The pieces are separated by `~`. None of them names the last move, which has the number 5.
const PIECES: &str = "b1c3~e2e4~e4~3~4~resign~offer_draw~true~null~{~}~[~]~,~:~.~\"~'~\\~ ~\n~\r\n~\t~\u{feff}~é~♞~\
    \"move\": ~\"action\": ~\"then\": ~\"tag\": ~\"reasoning\": ~{\"move\": \"e2e4\"}~{'move': 'b1c3'}~\
    <think>~</think>~<THINK>~◁think▷~◁/think▷~<|channel|>~<|channel|>final~<|message|>~analysis~assistantfinal~\
    <answer>~</answer>~\\boxed{~```json~```~$~**~`~Final answer:~My move is ";

fn soup() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(Vec::from_iter(PIECES.split('~'))).prop_map(String::from), 1 => "[^gG5]"];
    prop::collection::vec(piece, 0..24).prop_map(|pieces| pieces.concat())
}

fn first_move(decision: &Decision) -> Option<u8> {
    match decision {
        Decision::Move(choice) | Decision::OfferDraw(choice) => Some(choice.chosen),
        Decision::Moves(choices) => Some(choices[0].chosen),
        Decision::AcceptDraw | Decision::Resign => None,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_panics_or_gives_what_it_does_not_say(text in soup()) {
        for decision in [from_model(&text, NAMES), from_engine(&text, NAMES)].into_iter().flatten() {
            prop_assert_ne!(first_move(&decision), Some(5));
            prop_assert!(decision != Decision::Resign || (text.contains("resign") && ends_match(&text)));
            prop_assert!(!ends_in_reasoning(&text));
        }
        let _ = (is_whole(&text), reasoning(&text), texts(&text, ["tag"], true));
    }

    #[test]
    fn what_precedes_the_last_object_never_changes_its_move(text in soup()) {
        if let Ok(decision) = from_model(&format!("{text}\n{{\"move\": \"g1f3\"}}"), NAMES) {
            prop_assert_eq!(first_move(&decision), Some(5));
        }
    }

    #[test]
    fn closed_reasoning_never_spoils_an_answer(text in soup()) {
        let answer = format!("<think>{text}</think>\n{{\"move\": \"g1f3\"}}");
        // The text may have opened reasoning of another kind.
        if !ends_in_reasoning(&answer) {
            let decision = from_model(&answer, NAMES);
            prop_assert_eq!(decision.as_ref().map(first_move), Ok(Some(5)));
        }
    }
}
