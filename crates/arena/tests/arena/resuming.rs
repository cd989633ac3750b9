//! A resumed season plays its saved answers as the run that saved them did.

use std::{fs, path::Path};

use alloy_primitives::B256;
use serde_json::{Value, json};
use turngrid_arena::{ChainMode, Options, Randomness, Season};
use turngrid_bindings::TurnGrid;

use crate::experiments::deployed;

/// Answers each request for a move badly, and then with the first legal move.
const ENGINE: &str = r#"engine:sed -n '/"request":"move"/!d
    /"previous_error":"/!s/.*/nonsense/p
    s/.*"legal_moves":.\([0-9]*\).*/{"move": \1}/p'"#;

/// Plays or resumes a season of one match, and returns the match's moves.
fn play(root: &Path) -> Value {
    let players = [ENGINE, "first"].map(|player| player.parse().unwrap()).into();
    let season = Season { players, matches: 1, randomness: Randomness { seed: Some(1), ..Randomness::default() } };
    let options =
        Options { folder: Some(root.join("season")), private_root: Some(root.join("private")), ..Options::default() };
    season.play(&[deployed(&TurnGrid::ARTIFACT)], &ChainMode::Private, &options, &|_| {}).unwrap();
    json_lines(&root.join("season/matches.jsonl"))[0]["moves"].clone()
}

fn json_lines(path: &Path) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Plays the match again from its saved answers, after `edit` has changed them. `edit` is given the index of the first
/// bad answer, which the accepted one follows.
fn assert_resumes_without_asking(edit: impl FnOnce(&mut Vec<Value>, usize)) {
    let root = tempfile::TempDir::new().unwrap();
    let moves = play(root.path());
    let path = root.path().join("season/answers.jsonl");
    let mut answers = json_lines(&path);
    let is_bad = |line: &Value| line["answer"].as_str().is_some_and(|text| text.contains("nonsense"));
    let refused = answers.iter().position(is_bad).unwrap();
    edit(&mut answers, refused);
    fs::write(&path, String::from_iter(answers.iter().map(|line| format!("{line}\n")))).unwrap();
    fs::remove_file(root.path().join("season/matches.jsonl")).unwrap();

    assert_eq!(play(root.path()), moves);
    assert_eq!(json_lines(&path).len(), answers.len(), "the engine was asked again");
}

#[test]
fn an_answer_that_an_earlier_release_could_not_read_stays_refused() {
    assert_resumes_without_asking(|answers, refused| answers[refused]["answer"] = json!("8"));
}

#[test]
fn a_second_attempt_is_found_although_its_refusal_was_worded_differently() {
    assert_resumes_without_asking(|answers, refused| answers[refused + 1]["question"] = json!(B256::ZERO));
}

#[test]
fn bad_answers_from_before_an_outage_cause_no_forfeit() {
    assert_resumes_without_asking(|answers, refused| {
        let before_outage = answers[refused].clone();
        answers.splice(refused..refused, [before_outage.clone(), before_outage]);
    });
}
