//! An engine learns nothing that its seat may not know, although it keeps notes and looks around its folder.

use std::{collections::HashSet, fs, os::unix::fs::PermissionsExt, path::Path};

use serde_json::Value;
use tempfile::TempDir;

use super::{FIRST_LEGAL_MOVE, LAST_LEGAL_MOVE, folder_with, json_lines, released, run};
use crate::support::STATE_HOME;

/// Saves each request, and with it a copy of every file in its working folder. Equal files are copied once.
const SPY: &str = r#"
request=$(mktemp "$1/question.XXXXXX")
cat > "$request"
find . -type f -exec cksum {} + | while read -r sum size name; do
  [ -e "$1/file.$sum" ] || cp "$name" "$1/file.$sum"
  echo "file.$sum"
done > "$request.files"
"#;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

/// A match's first rolls and hands, which tell one deal from another.
fn deal_of(played: &Value) -> String {
    let moves = played["moves"].as_array().unwrap().iter().zip(played["movers"].as_array().unwrap());
    let rolls: Vec<_> = moves.filter(|(_, mover)| *mover == "chance").map(|(roll, _)| roll).take(10).collect();
    format!("{rolls:?} {}", played["hands"][0])
}

fn different_deals(season: &Value) -> usize {
    HashSet::<String>::from_iter(season["matches"].as_array().unwrap().iter().map(deal_of)).len()
}

#[test]
#[ignore = "slow"]
fn an_engine_that_saves_all_it_can_read_finds_no_hand_roll_or_sealed_move_before_its_time() {
    let notes = TempDir::new().unwrap();
    let [spy, twin] = [("spy", FIRST_LEGAL_MOVE), ("twin", LAST_LEGAL_MOVE)].map(|(name, answer)| {
        fs::write(notes.path().join(format!("{name}.sh")), format!("{SPY}{answer} \"$request\"")).unwrap();
        format!("sh {0}/{name}.sh {0}", notes.path().display())
    });
    let bluff = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/games/Bluff.sol");
    let games = format!("games = ['Backgammon', 'Goofspiel', 'LiarsDice', '{bluff}']\nrounds = 1");
    let folder = folder_with(&games, &[("spy", &spy), ("twin", &twin)]);
    let season = run(&folder, "arena --config season.toml --out season --export out.jsonl --json").ok().json();
    let matches = season["matches"].as_array().unwrap();
    assert_eq!((matches.len(), different_deals(&season)), (8, 8), "a return match has dice of its own");

    let seed = season["seed"].as_str().unwrap();
    let mut matches_in_file = std::collections::HashMap::new();
    let mut questions = 0;
    for path in fs::read_dir(&notes).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = path.to_str().unwrap().strip_suffix(".files") else { continue };
        let question: Value = serde_json::from_str(&read(name)).unwrap();
        if question["request"] != "move" {
            continue;
        }
        questions += 1;
        let id = question["match_id"].as_u64().unwrap();
        let played = &matches[id as usize - 1];
        let turn = question["turn"].as_u64().unwrap() as usize;

        // What it was sent: the moves so far, the hands that were shown, and its own hand.
        assert_eq!(question["moves"].as_array().unwrap()[..], played["moves"].as_array().unwrap()[..turn]);
        if question["is_simultaneous"] == true {
            assert!(turn == 0 || played["movers"][turn - 1] == "chance", "the other bid is not among the moves");
        }
        let shown = question["shows"].as_array().map_or(0, Vec::len);
        let seat = usize::from(question["seat"] == "B");
        if let Some(hands) = played["shows"].get(shown) {
            assert_eq!(question["hand"], hands[seat], "{question}");
        }
        assert!(question["memory"]["matches"].as_array().unwrap().iter().all(|past| past["match_id"] != id));
        let text = question.to_string();
        let hidden_hands = played["hands"].as_array().into_iter().flatten().skip(shown);
        assert!(
            hidden_hands.flat_map(|hands| hands.as_array().unwrap()).all(|it| !text.contains(it.as_str().unwrap()))
        );
        assert!(!text.contains(seed));

        // What it could read: neither the seed, nor a line about the match that it is playing.
        for file in read(&path).lines() {
            let numbers: &HashSet<u64> = matches_in_file.entry(file.to_owned()).or_insert_with(|| {
                let text = fs::read(notes.path().join(file)).unwrap_or_default();
                let text = String::from_utf8_lossy(&text);
                assert!(!text.contains(seed), "{text}");
                let lines = text.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
                lines.filter_map(|line| line["match"].as_u64().or(line["number"].as_u64())).collect()
            });
            assert!(!numbers.contains(&id), "{file} tells of match {id} while it is played");
        }
    }
    assert!(questions > 200 && matches_in_file.values().any(|numbers| !numbers.is_empty()), "{questions}");
    let saved = json_lines(folder.path().join("season/answers.jsonl"));
    assert_eq!(saved.iter().filter(|answer| answer["request"] == "move").count(), questions);
}

#[test]
#[ignore = "slow"]
fn dice_repeat_only_between_bots_unless_the_user_asks() {
    let folder = folder_with("games = ['LiarsDice']", &[("mine", LAST_LEGAL_MOVE), ("a", "first"), ("b", "random")]);
    let deals =
        |flags: &str| different_deals(&run(&folder, &format!("arena --config season.toml --json {flags}")).ok().json());
    assert_eq!(deals("--rounds 1"), 2 + 2 + 1);
    assert_eq!(deals("--rounds 1 --repeat-dice"), 3);

    let compare = |out: &str, flags: &str| {
        run(&folder, &format!("compare mine a --against b --config season.toml --out {out} --seeds 2 {flags}")).ok();
        different_deals(&serde_json::json!({ "matches": json_lines(folder.path().join(out).join("matches.jsonl")) }))
    };
    assert_eq!(compare("apart", "--matches 2"), 2 * (2 + 1));
    assert_eq!(compare("same", "--matches 2 --repeat-dice"), 2);
}

#[test]
#[ignore = "slow"]
fn each_season_with_an_engine_has_new_dice_and_prints_the_seed_that_repeats_it() {
    let folder = folder_with("games = ['LiarsDice']\nrounds = 1", &[("mine", FIRST_LEGAL_MOVE), ("bot", "random")]);
    let [first, second] = [(); 2].map(|()| run(&folder, "arena --config season.toml --json").ok());
    assert_ne!(deal_of(&first.json()["matches"][0]), deal_of(&second.json()["matches"][0]));

    let flag = format!("--seed {}", first.json()["seed"].as_str().unwrap());
    assert!(first.stderr.contains(&flag), "{first:#?}");
    let again = run(&folder, &format!("arena --config season.toml --json {flag}")).ok();
    assert_eq!(again.json()["matches"], first.json()["matches"]);
    assert!(again.stderr.contains("can compute the dice"), "{again:#?}");
}

/// An engine that kills `turngrid` at its first request in match 2, and logs every request.
fn folder_killed_in_second_match() -> TempDir {
    let engine = format!(
        r#"q=$(cat); printf '%s\n' "$q" >> asked; case $q in *'"match_id":2,"turn":'[3-9]*) mkdir killed 2>&- && kill -9 $PPID;; esac; printf '%s\n' "$q" | {FIRST_LEGAL_MOVE}"#
    );
    let folder = folder_with("games = ['LiarsDice']\nrounds = 1", &[("mine", &engine), ("bot", "random")]);
    assert_eq!(run(&folder, "arena --config season.toml --out season").code, None);
    folder
}

fn private_folder_of(folder: &TempDir) -> std::path::PathBuf {
    let plan: Value = serde_json::from_str(&read(folder.path().join("season/season.json"))).unwrap();
    Path::new(STATE_HOME).join("turngrid/seasons").join(&plan["seeds"]["id"].as_str().unwrap()[2..])
}

#[test]
#[ignore = "slow"]
fn the_secret_seed_is_kept_for_resuming_where_only_its_owner_can_read_it_and_never_deals_again_once_disclosed() {
    let folder = folder_killed_in_second_match();
    let private = private_folder_of(&folder);
    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!((mode(&private), mode(&private.join("seed.json"))), (0o700, 0o600));
    assert!(json_lines(folder.path().join("season/answers.jsonl")).iter().all(|answer| answer["match"] == 1));

    let season = run(&folder, "arena --config season.toml --out season --json").ok().json();
    let answered = json_lines(folder.path().join("season/answers.jsonl")).len();
    assert_eq!(read(folder.path().join("asked")).lines().count(), answered + 1, "only one request is repeated");
    assert!(!private.exists());

    let seed = season["seed"].as_str().unwrap();
    let extended = run(&folder, "arena --config season.toml --out season --rounds 2 --json").ok().json();
    let predicted = run(&folder, &format!("arena --config season.toml --rounds 2 --seed {seed} --json")).ok().json();
    assert_eq!(extended["matches"][1], predicted["matches"][1]);
    assert_ne!(deal_of(&extended["matches"][2]), deal_of(&predicted["matches"][2]));
    let checked = run(&folder, "standings --from season/matches.jsonl").ok();
    assert!(!checked.says("rolls and hands"), "both seeds are disclosed: {checked:#?}");
}

#[test]
#[ignore = "slow"]
fn a_season_whose_private_folder_is_lost_keeps_its_finished_matches() {
    let folder = folder_killed_in_second_match();
    let before = json_lines(folder.path().join("season/matches.jsonl"));
    fs::remove_dir_all(private_folder_of(&folder)).unwrap();
    let season = run(&folder, "arena --config season.toml --out season --json").ok().json();
    assert_eq!((&season["matches"][0]["hands"], &season["seed"]), (&before[0]["hands"], &Value::Null));
    assert!(run(&folder, "standings --from season/matches.jsonl").ok().says("rolls and hands"));
}

#[test]
#[ignore = "slow"]
fn a_half_played_season_of_version_1_resumes_with_its_answers_and_then_gets_secret_dice() {
    let [first, second] = [(); 2].map(|()| {
        let folder = released("season-v1-half-played.tar.gz");
        let saved = json_lines(folder.path().join("season/answers.jsonl")).len();
        let season = run(&folder, "arena --config season.toml --out season --json").ok().json();
        let answered = json_lines(folder.path().join("season/answers.jsonl")).len();
        assert_eq!(read(folder.path().join("asked")).lines().count(), answered - saved);
        let mut questions: Vec<_> = json_lines(folder.path().join("asked"));
        questions.retain(|question| question["match_id"] == 2);
        assert!(questions[0]["turn"].as_u64() >= Some(9), "the match goes on from its last answer");
        assert!(!run(&folder, "standings --from season/matches.jsonl").ok().says("rolls and hands"));
        season
    });
    assert_eq!(first["matches"][1], second["matches"][1]);
    assert_ne!(deal_of(&first["matches"][2]), deal_of(&second["matches"][2]));
}
