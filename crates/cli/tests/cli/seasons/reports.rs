//! `turngrid report`.

use std::fs;

use super::{FIRST_LEGAL_MOVE, folder_with, json_lines, run};

#[test]
fn a_report_replaces_an_earlier_report_and_no_file_of_the_users() {
    let folder = folder_with("rounds = 1", &[("a", "first"), ("b", "random")]);
    run(&folder, "arena --config season.toml --out season").ok();
    for name in ["index.html", "style.css", "replay.js", "matches/1.html"] {
        let site = folder.path().join("site");
        fs::create_dir_all(site.join(name).parent().unwrap()).unwrap();
        fs::write(site.join(name), "mine").unwrap();
        run(&folder, "report season --out site").fails(1, "is not part of a report");
        assert_eq!(
            (fs::read_to_string(site.join(name)).unwrap().as_str(), fs::read_dir(&site).unwrap().count()),
            ("mine", 1)
        );
        fs::remove_dir_all(site).unwrap();
    }

    run(&folder, "report season --out .").ok();
    run(&folder, "report season --out .").ok();
    fs::write(folder.path().join("index.html"), "mine").unwrap();
    run(&folder, "report season --out .").fails(1, "index.html is there already");
}

#[test]
fn a_report_is_written_from_the_answers_that_are_there() {
    let engine = FIRST_LEGAL_MOVE.replace(r#"{"move""#, r#"{"reasoning": "Première.", "move""#);
    let folder = folder_with("rounds = 1", &[("mine", &engine), ("bot", "first")]);
    run(&folder, "arena --config season.toml --out season").ok();
    let path = folder.path().join("season/answers.jsonl");
    let whole = fs::read(&path).unwrap();
    let has_reasoning = || {
        run(&folder, "report season").ok();
        fs::read_to_string(folder.path().join("season/report/matches/1.html")).unwrap().contains("Première.")
    };

    let in_a_character = whole.iter().rposition(|byte| *byte == "è".as_bytes()[0]).unwrap() + 1;
    for damaged in [whole[..in_a_character].to_vec(), [&whole[..40], b"\n", &whole[..]].concat()] {
        fs::write(&path, damaged).unwrap();
        assert!(has_reasoning());
    }
    fs::remove_file(&path).unwrap();
    assert!(!has_reasoning());
}

#[test]
fn the_moves_that_are_marked_as_random_are_those_that_no_player_was_asked_for() {
    for openings in 1..=3 {
        let settings = format!("games = ['Goofspiel']\nrounds = 1\nopenings = {openings}");
        let engine = FIRST_LEGAL_MOVE.replace(r#"{"move""#, r#"{"reasoning": "Asked.", "move""#);
        let folder = folder_with(&settings, &[("one", &engine), ("two", &engine)]);
        run(&folder, "arena --config season.toml --out season --matches 1").ok();
        run(&folder, "report season").ok();
        let page = fs::read_to_string(folder.path().join("season/report/matches/1.html")).unwrap();
        let steps: Vec<&str> = page.split("<a href=").filter(|step| step.contains(">random<")).collect();
        assert!(steps.len() == openings && steps.iter().all(|step| !step.contains("Asked.")), "{steps:#?}");
        let asked = json_lines(folder.path().join("season/answers.jsonl"));
        assert_eq!(page.matches("Asked.").count(), asked.iter().filter(|it| it["request"] == "move").count());
    }
}
