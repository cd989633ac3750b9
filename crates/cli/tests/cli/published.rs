//! What a season leaves behind, and how anyone checks it.

use std::{fs, process::Command};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Run, turngrid};

fn run(folder: &TempDir, line: &str) -> Run {
    Run::of(turngrid(folder.path(), &line.split(' ').collect::<Vec<_>>()))
}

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
            let checked = run(&folder, "standings --from changed --json").fails(1, "not hold").json();
            assert_eq!((&checked["rejected"][0]["line"], checked["rejected"].get(1)), (&json!(place + 1), None));
        }
    }
}

#[test]
fn a_season_of_version_1_is_reported_and_carried_on() {
    let folder = TempDir::new().unwrap();
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/released/season-v1.tar.gz");
    assert!(Command::new("tar").args(["-xzf", sample]).current_dir(&folder).status().unwrap().success());
    let before = fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap();
    run(&folder, "report season").ok();
    assert!(fs::read_to_string(folder.path().join("season/report/matches/1.html")).unwrap().contains("The centre."));
    assert_eq!(run(&folder, "standings --from season/matches.jsonl --json").ok().json()["rejected"], json!([]));

    let season = run(&folder, "arena --config season.toml --out season --rounds 2 --json").ok().json();
    assert_eq!(season["matches"].as_array().unwrap().len(), 2 * before.lines().count());
    assert!(fs::read_to_string(folder.path().join("season/matches.jsonl")).unwrap().starts_with(&before));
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
