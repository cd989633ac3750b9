//! What a season leaves behind, and how anyone checks it.

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;
use turngrid_bindings::{
    Backgammon,
    ITurnGame::{Outcome, Reason},
    TurnGrid,
};
use turngrid_client::{MatchJson, transcript::Transcript};
use turngrid_domain::Match;
use turngrid_rules::{Line, RulesRunner};

use super::{FIRST_LEGAL_MOVE, folder_with, json_lines, released, run, write_json_lines};
use crate::support::Run;

fn ratings(table: &Value) -> Vec<String> {
    let rating = |player: &Value| json!(["name", "rating", "low", "high", "wins"].map(|key| &player[key])).to_string();
    let mut ratings = Vec::from_iter(table["players"].as_array().unwrap().iter().map(rating));
    ratings.sort();
    ratings
}

#[test]
fn an_export_gives_the_same_standings_and_one_with_a_move_or_a_result_changed_is_caught() {
    let folder = TempDir::new().unwrap();
    let arena = "arena --game ConnectFour --game LiarsDice --players steady,random --matches 4 --export out --json";
    let season = run(&folder, arena).ok().json();
    assert_eq!(ratings(&run(&folder, "standings --from out --json").ok().json()), ratings(&season));

    let exported = fs::read_to_string(folder.path().join("out")).unwrap();
    let lines: Vec<Value> = exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let changes: [fn(&mut Value); 4] = [
        |line| line["winner"] = line[if line["winner"] == line["player_a"] { "player_b" } else { "player_a" }].clone(),
        |line| line["moves"][0] = json!(line["moves"][0].as_u64().unwrap() ^ 1),
        |line| drop(line["moves"].as_array_mut().unwrap().pop()),
        |line| (line["winner"], line["reason"]) = (Value::Null, json!("Draw")),
    ];
    for game in ["ConnectFour", "LiarsDice"] {
        let place = lines.iter().position(|line| line["game"] == game).unwrap();
        for change in changes {
            let mut changed = lines.clone();
            change(&mut changed[place]);
            let text: String = changed.iter().map(|line| format!("{line}\r\n")).collect();
            fs::write(folder.path().join("changed"), format!("\u{feff}{text}")).unwrap();
            let checked = run(&folder, "standings --from changed --json").fails(1, "failed the checks").json();
            assert_eq!((&checked["rejected"][0]["line"], checked["rejected"].get(1)), (&json!(place + 1), None));
        }
    }
}

/// Changes one line of a season's matches, and returns why the check rejects that line and no other.
fn cause_of_rejection(folder: &TempDir, file: &str, place: usize, change: impl Fn(&mut Value)) -> String {
    let path = folder.path().join(file);
    let lines = json_lines(&path);
    let mut changed = lines.clone();
    change(&mut changed[place]);
    write_json_lines(&path, &changed);
    let checked = run(folder, &format!("standings --from {file} --json")).fails(1, "failed the checks").json();
    write_json_lines(&path, &lines);
    assert_eq!((&checked["rejected"][0]["line"], checked["rejected"].get(1)), (&json!(place + 1), None));
    checked["rejected"][0]["cause"].as_str().unwrap().to_owned()
}

/// Gives a line other moves and another result, with every other field made to fit, as a careful forger would.
fn forge(exported: &mut Value, code: &'static [u8], change: impl Fn(&mut Vec<u8>, &mut Match, &mut RulesRunner)) {
    let mut rules = RulesRunner::new(code.into()).unwrap();
    let transcript: Transcript = serde_json::from_value(exported.clone()).unwrap();
    let (mut view, line) = transcript.replay(&mut rules).unwrap();
    let mut moves = line.moves().to_vec();
    change(&mut moves, &mut view, &mut rules);
    let line = Line::replay(&mut rules, moves).unwrap();
    view.position = line.end().clone();
    view.total_turns = line.moves().len() as u16;
    for (key, value) in json!(MatchJson::named(&view, Some(&line), &mut rules).unwrap()).as_object().unwrap() {
        exported[key] = value.clone();
    }
}

/// Replaces the winning move at tic-tac-toe by a resignation: the winner's, or else the loser's.
fn resign_instead(exported: &mut Value, by_winner: bool) {
    forge(exported, TurnGrid::ARTIFACT.runtime_code, |moves, view, _| {
        moves.pop();
        view.reason = Reason::Resignation;
        if by_winner {
            view.winner = view.winner.map(|winner| view.opponent_of(winner));
        }
    });
}

#[test]
fn a_line_that_contradicts_its_seasons_files_is_rejected() {
    let folder = folder_with("rounds = 2", &[("mine", FIRST_LEGAL_MOVE), ("bot", "first")]);
    run(&folder, "arena --config season.toml --out season --export copy").ok();
    let own = "season/matches.jsonl";
    // Whoever has seat A wins: the engine in the first line, and the bot in the second.
    type Change = fn(&mut Value);
    let changes: [(usize, &str, Change); 10] = [
        (0, "pinned ratings", |line| line["pinned"][0] = json!(2500)),
        (0, "random_moves", |line| line["random_moves"] = json!(2)),
        (0, "lacks `move_names`", |line| line["move_names"] = Value::Null),
        (0, "missing or damaged", |line| line["effort"] = Value::Null),
        (0, "schedule", |line| line["names"] = json!(["bot", "mine"])),
        (0, "nobody resigned", |line| line["forfeit"] = json!(true)),
        (0, "when it is not to move", |line| resign_instead(line, false)),
        (0, "answers.jsonl", |line| resign_instead(line, true)),
        (1, "answers.jsonl", |line| resign_instead(line, true)),
        (3, "its id", |line| line["id"] = json!(9)),
    ];
    for (place, expected, change) in changes {
        let cause = cause_of_rejection(&folder, own, place, change);
        assert!(cause.contains(expected), "{expected}: {cause}");
    }
    fs::remove_file(folder.path().join("season/answers.jsonl")).unwrap();
    assert!(cause_of_rejection(&folder, own, 1, |line| resign_instead(line, true)).contains("a bot never resigns"));

    // An export by itself is held against its other lines, and says what it could not check.
    assert!(cause_of_rejection(&folder, "copy", 2, |line| line["pinned"][0] = json!(2500)).contains("other lines"));
    let mut lines = json_lines(folder.path().join("copy"));
    resign_instead(&mut lines[0], true);
    write_json_lines(folder.path().join("copy"), &lines);
    assert!(run(&folder, "standings --from copy").ok().says("whether the resignations"));
    run(&folder, "standings --from copy --season season").fails(1, "differs from the match in the season's");
}

#[test]
fn rolls_and_hands_are_checked_against_the_seed() {
    let folder =
        folder_with("games = ['Backgammon', 'Goofspiel', 'LiarsDice']\nrounds = 1", &[("a", "first"), ("b", "random")]);
    run(&folder, "arena --config season.toml --out season --export copy").ok();
    assert!(!run(&folder, "standings --from season/matches.jsonl").ok().says("rolls and hands"));
    assert!(run(&folder, "standings --from copy").ok().says("rolls and hands"));

    // The last roll is replaced by another, and the match is played to its end from there.
    let another_roll = |line: &mut Value| {
        let last_roll = line["movers"].as_array().unwrap().iter().rposition(|mover| mover == "chance").unwrap();
        forge(line, Backgammon::ARTIFACT.runtime_code, |moves, view, rules| {
            let mut line = Line::replay(rules, moves[..last_roll].to_vec()).unwrap();
            let other = rules.turn(line.end()).unwrap().1.into_iter().find(|roll| *roll != moves[last_roll]);
            let mut outcome = line.play(rules, other.unwrap()).unwrap();
            while outcome == Outcome::Ongoing {
                let first_legal = rules.turn(line.end()).unwrap().1[0];
                outcome = line.play(rules, first_legal).unwrap();
            }
            view.winner = if outcome == Outcome::AWins { Some(view.player_a) } else { view.player_b };
            *moves = line.moves().to_vec();
        });
    };
    assert!(cause_of_rejection(&folder, "season/matches.jsonl", 0, another_roll).contains("seed"));
}

#[test]
fn a_season_of_version_2_is_checked_and_carried_on() {
    let folder = released("season-v2.tar.gz");
    let before = fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap();
    assert!(!run(&folder, "standings --from season/matches.jsonl").ok().says("rolls and hands"));
    run(&folder, "arena --config season.toml --out season --rounds 2").ok();
    assert!(fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap().starts_with(&before));
}

#[test]
fn a_season_of_version_1_is_reported_and_carried_on() {
    let folder = released("season-v1.tar.gz");
    let before = fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap();
    run(&folder, "report season").ok();
    assert!(fs::read_to_string(folder.path().join("season/report/matches/1.html")).unwrap().contains("The centre."));
    assert_eq!(run(&folder, "standings --from season/matches.jsonl --json").ok().json()["rejected"], json!([]));

    let season = run(&folder, "arena --config season.toml --out season --rounds 2 --json").ok().json();
    assert_eq!(season["matches"].as_array().unwrap().len(), 2 * before.lines().count());
    assert!(fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap().starts_with(&before));
}

/// The sample has two matches of each game of that release. An engine resigns one, and the other is played to its end.
#[test]
fn an_export_of_release_0_3_0_passes_although_some_games_are_now_drawn_differently() {
    let folder = released("export-0.3.0.tar.gz");
    let checked = run(&folder, "standings --from matches.jsonl --json").ok().json();
    assert_eq!((&checked["held"], &checked["rejected"]), (&json!(14), &json!([])));
}

#[test]
fn a_full_disk_stops_the_season_at_once_and_tears_no_line() {
    let folder = TempDir::new().unwrap();
    let mut limited = Command::new("sh");
    let script =
        r#"trap '' XFSZ; ulimit -f 8; exec "$0" arena --players random,first --matches 5000 --export out --json"#;
    limited.current_dir(&folder).args(["-c", script, env!("CARGO_BIN_EXE_turngrid")]);
    let season = Run::of(limited).fails(1, "out: ").json();
    assert!(season["matches"].as_array().unwrap().len() < 100);
    let exported = fs::read_to_string(folder.path().join("out")).unwrap();
    assert!(exported.ends_with('\n') && exported.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()));
}
