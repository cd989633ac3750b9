//! Every field of an exported match is damaged in every common way, and `standings --from` reads the result.

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{json_lines, run, write_json_lines};

/// The fields that the rules can confirm, so that no change to one of them may pass.
const CHECKED: [&str; 8] = ["moves", "move_names", "movers", "shows", "closing_show", "winner", "total_turns", "cells"];

fn odd_values() -> Vec<Value> {
    let numbers = [json!(0), json!(255), json!(256), json!(65_536), json!(u64::MAX), json!(-1), json!(0.5)];
    let others = [Value::Null, json!(true), json!(""), json!("0x"), json!("é\u{1b}[2J"), json!([]), json!({})];
    [numbers, others].concat()
}

/// Copies of `value` that each differ from it in one place. Only the two ends of a list are changed.
fn damaged(value: &Value) -> Vec<Value> {
    let mut copies = odd_values();
    match value {
        Value::Array(items) if !items.is_empty() => {
            copies.push(json!(items[1..]));
            copies.push(json!(items[..items.len() - 1]));
            copies.push(json!([&items[..], &items[..]].concat()));
            copies.extend(with_damaged_part(value, 0));
            copies.extend(with_damaged_part(value, items.len() - 1));
        }
        Value::Object(fields) => copies.extend(fields.keys().flat_map(|key| with_damaged_part(value, key))),
        _ => {}
    }
    copies.retain(|copy| copy != value);
    copies
}

fn with_damaged_part(whole: &Value, part: impl serde_json::value::Index) -> Vec<Value> {
    let replace = |damaged| {
        let mut copy = whole.clone();
        copy[&part] = damaged;
        copy
    };
    damaged(&whole[&part]).into_iter().map(replace).collect()
}

fn check_damaged_copies(game: &str) {
    let folder = TempDir::new().unwrap();
    run(&folder, &format!("arena --game {game} --players random,random --matches 1 --export sound")).ok();
    let sound = json_lines(folder.path().join("sound")).swap_remove(0);

    let mut lines = Vec::new();
    let mut fields = Vec::new();
    for field in sound.as_object().unwrap().keys() {
        for mut line in with_damaged_part(&sound, field) {
            // A line would otherwise be rejected as a repeat of an earlier one.
            if field != "chain_id" {
                line["chain_id"] = json!(1_000 + lines.len());
            }
            lines.push(line);
            fields.push(field.as_str());
        }
    }
    write_json_lines(folder.path().join("damaged"), &lines);

    let checked = run(&folder, "standings --from damaged --json").fails(1, "failed the checks");
    assert!(!checked.stderr.contains('\u{1b}'), "{game}: an escape sequence reached the terminal");
    let checked = checked.json();
    assert_ne!(checked["held"], 0, "{game}: every line is rejected, whatever its damage");
    let rejected = Vec::from_iter(checked["rejected"].as_array().unwrap().iter().map(|it| &it["line"]));
    for (index, field) in fields.iter().enumerate().filter(|(_, field)| CHECKED.contains(field)) {
        assert!(rejected.contains(&&json!(index + 1)), "{game}: {field} passed as {}", lines[index][field]);
    }
}

#[test]
fn a_damaged_match_of_a_board_game_is_rejected_with_no_panic() {
    check_damaged_copies("TurnGrid");
}

#[test]
#[ignore = "slow"]
fn a_damaged_match_with_dice_or_secrets_is_rejected_with_no_panic() {
    ["Goofspiel", "LiarsDice", "Backgammon", "Holdem", "Battleship"].into_iter().for_each(check_damaged_copies);
}
