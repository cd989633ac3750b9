//! Seasons of games with a deck or with hidden moves.

use std::{collections::HashSet, fs};

use serde_json::{Value, json};
use tempfile::TempDir;
use turngrid_bindings::Holdem;
use turngrid_client::{MatchJson, transcript::Transcript};
use turngrid_domain::{Hand, Match};
use turngrid_rules::{Line, RulesRunner};

use super::{FIRST_LEGAL_MOVE, folder_with, json_lines, run, write_json_lines, write_season_file};
use crate::support::World;

const LEDUC: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/games/Leduc.sol");
/// An engine that resigns when it is first asked for a move.
const RESIGNS: &str = r#"sed -n '/"request":"move"/s/.*/{"resign": true}/p'"#;

/// Engine commands that keep a request in `$q`, do something, and then answer with the first legal move.
fn engine_that(does: &str) -> String {
    format!(r#"q=$(cat); {does}; printf '%s\n' "$q" | {FIRST_LEGAL_MOVE}"#)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// How many of a season's matches begin with different turns.
fn different_starts(matches: &Value, turns: usize) -> usize {
    let start = |played: &Value| json!(list(&played["moves"])[..turns]).to_string();
    HashSet::<String>::from_iter(list(matches).iter().map(start)).len()
}

#[test]
#[ignore = "slow"]
fn an_engine_is_sent_its_own_secrets_and_finds_the_opponents_nowhere_before_their_show() {
    // The notes are outside the working folder, whose lines about any match are saved with each request.
    let notes = TempDir::new().unwrap();
    let spy = engine_that(&format!(
        r#"{{ printf '%s\n' "$q"; grep -rhoE '"(match|number)":[0-9]+' . | sort -u | tr '\n' ' '; }} > $(mktemp {}/request.XXXXXX)"#,
        notes.path().display()
    ));
    let games = format!("games = ['Holdem', 'Battleship', '{LEDUC}']\nrounds = 1");
    let folder = folder_with(&games, &[("spy", &spy), ("twin", &spy)]);
    let season = run(&folder, "arena --config season.toml --out season --export out.jsonl --json").ok().json();

    let mut secrets_withheld = 0;
    let mut other_matches_found = 0;
    for file in fs::read_dir(&notes).unwrap() {
        let text = fs::read_to_string(file.unwrap().path()).unwrap();
        let (request, found) = text.split_once('\n').unwrap();
        let request: Value = serde_json::from_str(request).unwrap();
        if request["request"] != "move" {
            continue;
        }
        let id = request["match_id"].as_u64().unwrap();
        assert!(!found.contains(&format!(":{id} ")), "a file tells of match {id} while it is played");
        other_matches_found += usize::from(!found.is_empty());

        let played = &season["matches"][id as usize - 1];
        let last_show = list(&request["shows"]).last().map_or(0, |show| show["turn"].as_u64().unwrap() as usize);
        for (turn, chosen) in list(&request["moves"]).iter().enumerate() {
            let holder = &request["holders"][turn];
            let is_secret = turn >= last_show && !holder.is_null() && *holder != request["seat"];
            let expected = [&played["moves"][turn], &played["move_names"][turn]];
            let expected = if is_secret { [&Value::Null; 2] } else { expected };
            assert_eq!([chosen, &request["history"][turn]], expected, "turn {turn} of {request}");
            secrets_withheld += usize::from(is_secret);
        }
        let words = list(&played["hands"]).iter().chain([&played["closing_hands"]]).flat_map(list);
        assert!(words.into_iter().all(|word| !text.contains(word.as_str().unwrap())), "{request}");
    }
    assert!(secrets_withheld > 500 && other_matches_found > 0, "{secrets_withheld}, {other_matches_found}");
    assert!(!run(&folder, "standings --from season/matches.jsonl").ok().says("were dealt"));
}

#[test]
#[ignore = "slow"]
fn a_deal_repeats_only_between_bots_unless_the_user_asks() {
    let folder = folder_with("games = ['Holdem']", &[("mine", RESIGNS), ("a", "first"), ("b", "random")]);
    let deals = |flags: &str| {
        different_starts(&run(&folder, &format!("arena --config season.toml --json {flags}")).ok().json()["matches"], 4)
    };
    assert_eq!(deals("--rounds 1"), 2 + 2 + 1);
    assert_eq!(deals("--rounds 1 --repeat-dice"), 3);

    run(&folder, "compare a b --against first --config season.toml --out same --seeds 2 --matches 2").ok();
    assert_eq!(different_starts(&json!(json_lines(folder.path().join("same/matches.jsonl"))), 4), 2);
}

#[test]
#[ignore = "slow"]
fn a_random_opening_does_not_give_an_engine_the_same_hidden_moves_twice() {
    let folder = folder_with("games = ['Battleship']\nrounds = 1\nopenings = 10", &[("a", RESIGNS), ("b", RESIGNS)]);
    let season = run(&folder, "arena --config season.toml --out season --json").ok().json();
    assert_eq!(different_starts(&season["matches"], 10), 2);
    assert!(list(&season["matches"]).iter().all(|played| played["reason"] == "Resignation"), "{season}");
    run(&folder, "standings --from season/matches.jsonl").ok();
}

#[test]
#[ignore = "slow"]
fn an_engine_that_forfeits_while_it_places_its_ships_still_goes_through_the_closing_audit() {
    let folder = folder_with("games = ['Battleship']\nrounds = 1", &[("bot", "random"), ("broken", "echo nowhere")]);
    let season = run(&folder, "arena --config season.toml --out season --json").ok().json();
    assert_eq!((&season["players"][1]["forfeits"], &season["matches"][0]["total_turns"]), (&json!(2), &json!(5)));
    assert!(list(&season["matches"][0]["moves"]).iter().all(Value::is_u64), "{season}");
    run(&folder, "standings --from season/matches.jsonl").ok();
}

#[test]
#[ignore = "slow"]
fn a_season_that_is_killed_in_mid_hand_resumes_with_the_same_cards_and_its_saved_answers() {
    let killer = engine_that(r#"echo >> asked; [ $(($(wc -l < asked) % 17)) = 0 ] && kill -9 $PPID"#);
    for is_on_node in [false, true] {
        let world = World::bare(&[]);
        let settings = format!("games = ['{LEDUC}']\nrounds = 1");
        write_season_file(world.folder.path(), &settings, &[("mine", &killer), ("bot", "first")]);
        let mut args = vec!["arena", "--config", "season.toml", "--out", "season", "--jobs", "1", "--json"];
        args.extend(["--rpc-url", &world.url].iter().filter(|_| is_on_node));
        let mut kills = 0;
        let season = loop {
            let run = world.run(&args);
            if run.code.is_some() || kills == 10 {
                break run.ok().json();
            }
            kills += 1;
            let finished = json_lines(world.path("season/matches.jsonl")).len() as u64;
            let answers = json_lines(world.path("season/answers.jsonl"));
            assert!(answers.iter().all(|answer| answer["match"].as_u64() <= Some(finished)), "a live hand is saved");
        };
        let answers = season["players"][0]["questions"].as_u64().unwrap() as usize;
        assert!(kills >= 1 && season["matches"][1]["id"] == 2, "{kills} kills: {season}");
        assert_eq!(world.read("asked").lines().count(), answers + kills, "only the requests in flight are repeated");
        world.run(&["standings", "--from", "season/matches.jsonl"]).ok();
    }
}

#[test]
#[ignore = "slow"]
fn a_season_of_battleship_on_a_node_is_funded_through_its_audit() {
    let world = World::bare(&[]);
    let args = ["arena", "--rpc-url", &world.url, "--game", "Battleship", "--players", "first,first", "--matches", "1"];
    assert_eq!(world.run(&[&args[..], &["--json"]].concat()).ok().json()["matches"][0]["reason"], "Win");
}

/// Swaps A's first two cards, which changes no result, and makes every other field fit.
fn swap_first_cards(exported: &mut Value) {
    let mut rules = RulesRunner::new(Holdem::ARTIFACT.runtime_code.into()).unwrap();
    let transcript: Transcript = serde_json::from_value(exported.clone()).unwrap();
    let (state, line): (Match, Line) = transcript.replay(&mut rules).unwrap();
    let mut shows: Vec<[Hand; 2]> = line.shows().iter().map(|show| show.hands.clone()).collect();
    shows[0][0].cards.swap(0, 1);
    let forged = Line::replay_dealt(&mut rules, line.moves().to_vec(), shows).unwrap();
    let named = json!(MatchJson::named(&state, Some(&forged), &mut rules).unwrap());
    ["moves", "move_names", "shows"].iter().for_each(|key| exported[key] = named[key].clone());
}

#[test]
#[ignore = "slow"]
fn an_export_with_cards_that_the_seed_did_not_deal_is_rejected() {
    let folder = TempDir::new().unwrap();
    run(&folder, "arena --game Holdem --players first,random --matches 2 --out season").ok();
    assert!(!run(&folder, "standings --from season/matches.jsonl").ok().says("were dealt"));

    let path = folder.path().join("season/matches.jsonl");
    let lines = json_lines(&path);
    let cause_after = |change: fn(&mut Value)| {
        let mut changed = lines.clone();
        change(&mut changed[1]);
        write_json_lines(&path, &changed);
        let checked = run(&folder, "standings --from season/matches.jsonl --json").fails(1, "failed the checks").json();
        assert_eq!(list(&checked["rejected"]).len(), 1, "{checked}");
        checked["rejected"][0]["cause"].as_str().unwrap().to_owned()
    };
    assert!(cause_after(swap_first_cards).contains("not the ones that the season's seed gives"));
    cause_after(|line| line["moves"][0] = Value::Null);
    cause_after(|line| line["moves"][0] = line["moves"][2].clone());
}

#[test]
#[ignore = "slow"]
fn a_draw_for_rules_that_fail_at_a_show_passes_the_seasons_checks() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("Gauntlet.sol"), include_str!("../../../../../tests/fixtures/Gauntlet.sol")).unwrap();
    run(&folder, "arena --game Gauntlet.sol:FailingShow --players first,random --matches 2 --out season").ok();
    assert!(run(&folder, "standings --from season/matches.jsonl").ok().says("passed the checks: 2"));
}
