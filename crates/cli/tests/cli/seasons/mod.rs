//! What a season keeps from its players, what it leaves behind, and how it is resumed.

mod cards;
mod damaged_exports;
mod exports;
mod on_a_node;
mod reports;
mod secrets;
mod state_games;

use std::{fs, path::Path, process::Command};

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{Run, turngrid};

/// A shell command that answers a request for a move with the first legal one, and says nothing otherwise.
const FIRST_LEGAL_MOVE: &str = r#"sed -n '/"request":"move"/s/.*"legal_moves":.\([0-9]*\).*/{"move": \1}/p'"#;

/// The same with the last legal move. At liar's dice that is the highest bid, so a round is over in two or three moves.
const LAST_LEGAL_MOVE: &str =
    r#"sed -n '/"request":"move"/s/.*"legal_moves":[0-9,[]*[,[]\([0-9]*\)].*/{"move": \1}/p'"#;

/// Runs the binary with arguments that have no spaces in them.
fn run(folder: &TempDir, line: &str) -> Run {
    Run::of(turngrid(folder.path(), &line.split(' ').collect::<Vec<_>>()))
}

/// A folder whose `season.toml` has these settings, and then these players: engines by their commands, and bots.
fn folder_with(settings: &str, players: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    write_season_file(folder.path(), settings, players);
    folder
}

fn write_season_file(folder: &Path, settings: &str, players: &[(&str, &str)]) {
    let mut text = format!("{settings}\n");
    for (name, player) in players {
        let key = if player.contains(' ') { "engine" } else { "strategy" };
        text += &format!("[players.{name}]\n{key} = {}\n", Value::from(*player));
    }
    fs::write(folder.join("season.toml"), text).unwrap();
}

fn json_lines(path: impl AsRef<Path>) -> Vec<Value> {
    fs::read_to_string(path).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn write_json_lines(path: impl AsRef<Path>, lines: &[Value]) {
    fs::write(path, String::from_iter(lines.iter().map(|line| format!("{line}\n")))).unwrap();
}

/// Unpacks a frozen sample.
fn released(name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    let sample = format!("{}/tests/cli/released/{name}", env!("CARGO_MANIFEST_DIR"));
    assert!(Command::new("tar").args(["-xzf", &sample]).current_dir(&folder).status().unwrap().success());
    folder
}
