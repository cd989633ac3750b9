//! Seasons of games that keep a state, with and without dice and secrets.

use std::{fs, sync::Arc};

use serde_json::{Value, json};
use turngrid_agent::strategy::NAMES;
use turngrid_arena::{ChainMode, Options, Randomness, Season};
use turngrid_bindings::{Artifact, Clocks};
use turngrid_client::{Game, chain::Embedded, keys};
use turngrid_tests::{StateMedley, StateMoving, StateRolling, StateSealing, StateShowing};

use super::{FIRST_LEGAL_MOVE, folder_with, json_lines, run};
use crate::support::{Run, turngrid};

/// The matches of a season in which each bot plays at least once.
fn play_bots(rules: &'static Artifact, jobs: usize) -> Value {
    let game = Game::deploy(Arc::new(Embedded::new()), &keys::development(), rules, Clocks::default()).unwrap();
    let names = NAMES.map(|name| if name == "search" { "search:1" } else { name });
    let players = names.iter().map(|name| name.parse().unwrap()).collect();
    let season = Season { players, matches: NAMES.len() as u64, randomness: Randomness::default() };
    let options = Options { jobs: Some(jobs), ..Options::default() };
    let results = season.play(&[game], &ChainMode::Private, &options, &|_| {}).unwrap();
    assert_eq!(results.error, None, "{}", rules.name);
    assert!(results.matches.iter().all(|it| ["Win", "Draw"].contains(&&*it.played.reason)), "{}", rules.name);
    json!(results.matches)
}

#[test]
#[ignore = "slow"]
fn every_bot_plays_every_kind_of_step_and_a_season_repeats_from_its_seed() {
    for rules in [&StateMoving::ARTIFACT, &StateRolling::ARTIFACT, &StateSealing::ARTIFACT, &StateShowing::ARTIFACT] {
        play_bots(rules, 1);
    }
    assert_eq!(play_bots(&StateMedley::ARTIFACT, 1), play_bots(&StateMedley::ARTIFACT, 2));
}

#[test]
#[ignore = "slow"]
fn an_engines_season_is_resumed_checked_reported_and_compared() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let games =
        format!("games = ['{root}/examples/games/Amazons.sol', '{root}/tests/fixtures/StateDealt.sol:StateMedley']");
    let folder = folder_with(&games, &[("mine", FIRST_LEGAL_MOVE), ("random", "random")]);
    run(&folder, "arena --config season.toml --out season --matches 1").ok();
    let answers = json_lines(folder.path().join("season/answers.jsonl"));
    let second_move =
        answers.iter().find(|saved| saved["prompt"]["status_text"].as_str().is_some_and(|it| it.contains("moves")));
    assert!(second_move.unwrap()["prompt"]["state"].is_string());

    let season = run(&folder, "arena --config season.toml --out season --matches 2 --json").ok().json();
    assert_eq!(season["matches"].as_array().unwrap().len(), 4);
    assert!(json_lines(folder.path().join("season/answers.jsonl")).starts_with(&answers));

    let checked = run(&folder, "standings --from season/matches.jsonl").ok();
    assert!(!checked.says("rolls and hands"));
    run(&folder, "report season").ok();
    let pages = [1, 2, 3, 4]
        .map(|number| fs::read_to_string(folder.path().join(format!("season/report/matches/{number}.html"))).unwrap());
    assert!(
        pages.iter().any(|page| page.contains(r#"id="cell-99""#))
            && pages.iter().any(|page| page.contains("The show after"))
    );

    let medley = format!("{root}/tests/fixtures/StateDealt.sol:StateMedley");
    let args = ["compare", "adaptive", "forgetful", "--game", &medley, "--seeds", "2", "--matches", "2"];
    Run::of(turngrid(folder.path(), &args)).ok();
}
