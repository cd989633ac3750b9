use std::fs;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Run, World, turngrid};

fn arena(args: &[&str]) -> Run {
    Run::of(turngrid(&std::env::temp_dir(), &[&["arena"], args].concat()))
}

#[test]
#[ignore = "slow"]
fn search_loses_none_of_three_hundred_and_the_standings_match_the_matches() {
    let season = arena(&["--players", "search,random,first", "--matches", "300", "--seed", "1", "--json"]).ok().json();
    let matches = season["matches"].as_array().unwrap();
    assert_eq!((matches.len(), &season["players"][0]["losses"]), (300, &json!(0)));
    for player in season["players"].as_array().unwrap() {
        let count = |field: &str| matches.iter().filter(|played| played[field] == player["address"]).count();
        assert_eq!((count("player_a"), count("player_b")), (100, 100));
        assert_eq!(player["wins"], count("winner"));
    }
    assert_eq!(season["metrics"]["finished"], 300);
}

#[test]
fn both_tables_are_in_the_order_of_rank() {
    let shown = arena(&["--players", "first,search", "--matches", "2"]).ok().stdout;
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(shown.contains("Drawn 1 search"), "{shown}");
    assert!(shown.contains("Won-lost-drawn 1 search 2 first 1 search . 2-0-0 2 first 0-2-0 ."), "{shown}");
}

#[test]
fn the_cross_table_is_left_out_when_it_would_have_over_twenty_columns() {
    for (players, has_table) in [(20, true), (21, false)] {
        let specs = Vec::from_iter((0..players).map(|number| format!("--player=p{number}=first")));
        let args = Vec::from_iter(specs.iter().map(String::as_str).chain(["--rounds", "1"]));
        let shown = arena(&args).ok().stdout;
        assert_eq!([shown.contains("Won-lost-drawn"), shown.contains("only in --json")], [has_table, !has_table]);
    }
}

#[test]
fn a_seed_fixes_the_output() {
    let season = |seed| arena(&["--matches", "20", "--seed", seed]).ok().stdout;
    assert_eq!(season("7"), season("7"));
    assert_ne!(season("7"), season("8"));
}

#[test]
#[ignore = "slow"]
fn a_season_of_several_games_is_the_same_whatever_the_number_of_jobs() {
    let args =
        "--game ConnectFour --game LiarsDice --players adaptive,search:1,random --rounds 2 --openings 2 --json -j";
    let [one, five] = ["1", "5"].map(|jobs| arena(&[Vec::from_iter(args.split(' ')), vec![jobs]].concat()).ok().json());
    assert_eq!((&one["matches"], &one["games"]), (&five["matches"], &five["games"]));
    assert_eq!([&one["games"][0]["game"], &one["games"][1]["game"]], ["ConnectFour", "LiarsDice"]);

    let matches = one["matches"].as_array().unwrap().iter().filter(|played| played["game"] == "ConnectFour");
    let sides = |played: &Value, seats: [&str; 2]| {
        json!([seats.map(|seat| &played[seat]), played["moves"].as_array().unwrap()[..2]])
    };
    for played in matches.clone() {
        assert!(
            matches
                .clone()
                .any(|other| sides(other, ["player_b", "player_a"]) == sides(played, ["player_a", "player_b"]))
        );
    }
}

#[test]
fn every_pair_in_a_round_gets_the_same_opening() {
    let args = "--game ConnectFour --players first,random,steady --openings 4 --rounds 3 --json";
    let season = arena(&Vec::from_iter(args.split(' '))).ok().json();
    let opening = |played: &Value| played["moves"].as_array().unwrap()[..4].to_vec();
    let mut openings: Vec<_> = season["matches"].as_array().unwrap().iter().map(opening).collect();
    assert!(openings.chunks(6).all(|round| round.iter().all(|opening| *opening == round[0])), "{openings:?}");
    openings.dedup();
    assert_eq!(openings.len(), 3);
}

#[test]
fn repeats_add_no_certainty_and_it_says_so() {
    let interval = |matches| {
        let season = arena(&["--players", "steady,first", "--matches", matches, "--json"]).ok().json();
        ["low", "high"].map(|end| season["players"][0][end].as_i64().unwrap())
    };
    let [low, high] = interval("40");
    let [low_of_two, high_of_two] = interval("2");
    assert!(low <= low_of_two && high >= high_of_two, "{low} to {high}, and {low_of_two} to {high_of_two}");
    assert!(arena(&["--players", "steady,first", "--matches", "40"]).ok().says("move for move: 38."));
}

#[test]
fn players_with_one_label_are_told_apart_and_a_known_rating_pins_the_scale() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("s.toml"), "[players.known]\nstrategy = \"search:2\"\nrating = 2000").unwrap();
    let args = ["arena", "--config", "s.toml", "--players", "known,random,random", "--rounds", "3", "--json"];
    let players = Run::of(turngrid(folder.path(), &args)).ok().json()["players"].take();
    assert_eq!(
        json!([players[0]["rating"], players[1]["name"], players[2]["name"]]),
        json!([2000, "random", "random#2"])
    );
}

#[test]
#[ignore = "slow"]
fn every_game_plays() {
    for game in turngrid_bindings::games() {
        let args = ["--game", game.name, "--players", "first,random", "--matches", "2", "--json"];
        assert_eq!(arena(&args).ok().json()["metrics"]["finished"], 2);
    }
}

#[test]
#[ignore = "slow"]
fn a_seeded_season_is_the_same_on_anvil() {
    let world = World::bare(&[]);
    let args = ["--players", "adaptive,steady,search", "--matches", "12", "--seed", "3", "--json"];
    let results = |season: Value| [season["matches"].clone(), season["players"].clone()];
    let on_anvil = world.run(&[&["arena", "--rpc-url", &world.url], &args[..]].concat());
    assert_eq!(results(on_anvil.ok().json()), results(arena(&args).ok().json()));
}

#[test]
fn wrong_usage_exits_with_two_and_names_the_choices() {
    arena(&["--players", "search"]).fails(2, "at least two");
    arena(&["--players", "search,clever"]).fails(2, "adaptive");
    arena(&["--game", "Hopscotch", "--json"]).fails(2, "ConnectFour").json();
}

#[test]
fn a_season_of_no_matches_rates_nobody() {
    assert!(arena(&["--matches", "0"]).ok().says("- search"));
    assert_eq!(arena(&["--matches", "0", "--json"]).ok().json()["players"][0]["rating"], Value::Null);
}

#[test]
fn ratings_have_intervals_and_progress_is_printed_off_a_terminal() {
    let run = arena(&["--players", "random,search", "--matches", "40", "--json"]).ok();
    let season = run.json();
    let [weak, strong] =
        [0, 1].map(|index| ["low", "rating", "high"].map(|key| season["players"][index][key].as_i64()));
    assert!([weak, strong].concat().is_sorted() && weak[0].is_some(), "{weak:?} {strong:?}");
    assert!(run.stderr.contains("20 of 40 matches") && run.stderr.contains("40 of 40 matches"), "{run:#?}");
}

#[test]
fn a_player_who_keeps_failing_forfeits_and_is_never_stood_in_for() {
    // The second makes one move, and then only illegal ones.
    let players =
        ["--player", "dead=engine:exit 1", "--player", "stuck=engine:echo '{\"move\": 8}'", "--player", "first"];
    let run = arena(&[&players[..], &["--matches", "6", "--json"]].concat()).ok();
    let season = run.json();
    let [dead, stuck, first] = [0, 1, 2].map(|index| &season["players"][index]);
    assert_eq!((&dead["name"], &dead["forfeits"], &dead["rank"]), (&json!("dead"), &json!(4), &json!(3)));
    assert_eq!([&dead["unanswered"], &dead["bad_answers"]], [4 * (1 + 3 + 1), 0]);
    assert_eq!([&stuck["forfeits"], &stuck["bad_answers"], &stuck["unanswered"]], [2, 2 * 3, 0]);
    assert!(stuck["time_s"].as_f64() > Some(0.0) && stuck["rating"].as_i64() < first["rating"].as_i64());
    for played in season["matches"].as_array().unwrap() {
        assert!(played["reason"] == "Resignation" && played["total_turns"].as_u64() <= Some(3), "{played}");
    }
    assert!(run.stderr.contains("warning: dead: the engine failed with exit status: 1; it forfeits"), "{run:#?}");
}

#[test]
fn a_forfeit_at_the_first_move_counts_in_the_ratings_and_is_marked() {
    // It beats `first` in matches 1 and 3, resigns match 2 by its own choice, and fails in all the others.
    let engine = r#"mine=engine:case $(cat) in
        *'"match_id":'[13]',"turn":0'*) echo 6;; *'"match_id":'[13]',"turn":2'*) echo 7;;
        *'"match_id":'[13]',"turn":4'*) echo 8;; *'"match_id":2,"turn":1'*) echo '{"resign": true}';;
        *'"request":"move"'*) exit 1;; esac"#;
    let folder = TempDir::new().unwrap();
    let args = ["arena", "--player", engine, "--player", "first", "--matches", "12", "-j", "1"];
    let season = Run::of(turngrid(folder.path(), &[&args[..], &["--json", "--export", "out"]].concat())).ok().json();
    let mine = &season["players"][0];
    assert_eq!([&mine["wins"], &mine["losses"], &mine["forfeits"], &mine["rank"]], [2, 10, 9, 2]);

    let expected: Vec<Value> = (1..=12).map(|id| json!(id > 3)).collect();
    let exported = fs::read_to_string(folder.path().join("out")).unwrap();
    let exported = exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for matches in [season["matches"].as_array().unwrap(), &exported] {
        assert_eq!(matches.iter().map(|played| played["forfeit"].clone()).collect::<Vec<_>>(), expected);
    }
    assert!(Run::of(turngrid(folder.path(), &args)).ok().stdout.contains("(a forfeit)"));
}

#[test]
fn five_equal_bots_have_each_seat_twice_in_ten_matches() {
    let season = arena(&["--players", "first,first,first,first,first", "--matches", "10", "--json"]).ok().json();
    for player in season["players"].as_array().unwrap() {
        assert_eq!([&player["wins"], &player["losses"], &player["rating"]], [2, 2, 1500]);
    }
}

#[test]
#[ignore = "slow"]
fn matches_run_side_by_side_with_seats_shared_and_are_exported_as_json_lines() {
    let folder = TempDir::new().unwrap();
    fs::copy(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/engine.mjs"), folder.path().join("e.mjs")).unwrap();
    // No answer comes until four runs have begun.
    let engine = "mine=engine:touch run.$$; until [ $(ls run.* | wc -l) -ge 4 ]; do sleep 0.1; done; node e.mjs";
    let args = [
        "arena",
        "--player",
        engine,
        "--player",
        "first",
        "--forget",
        "mine",
        "--matches",
        "6",
        "--export",
        "out.jsonl",
        "--json",
    ];
    let season = Run::of(turngrid(folder.path(), &args)).ok().json();
    assert_eq!([&season["players"][0]["unanswered"], &season["metrics"]["finished"]], [0, 6]);

    let exported = fs::read_to_string(folder.path().join("out.jsonl")).unwrap();
    let lines: Vec<Value> = exported.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let as_a = |line: &&Value| line["names"] == json!(["mine", "first"]);
    assert_eq!((lines.len(), lines.iter().filter(as_a).count()), (6, 3));
    for line in lines.iter().filter(as_a) {
        let played = &season["matches"][line["id"].as_u64().unwrap() as usize - 1];
        assert_eq!((&line["moves"], &line["player_a"]), (&played["moves"], &season["players"][0]["address"]));
        assert!(line["game"] == "TurnGrid" && line["thoughts_a"]["retrospective"].is_null(), "{line}");
    }
    Run::of(turngrid(folder.path(), &args)).fails(1, "out.jsonl is there already");
    assert_eq!(fs::read_to_string(folder.path().join("out.jsonl")).unwrap(), exported);
}

#[test]
#[ignore = "slow"]
fn matches_run_side_by_side_on_a_node_too() {
    let world = World::bare(&[]);
    let args = ["arena", "--rpc-url", &world.url, "--players", "adaptive,first", "--matches", "6", "-j", "3", "--json"];
    assert_eq!(world.run(&args).ok().json()["metrics"]["finished"], 6);
}

#[test]
fn a_season_prints_no_verdict_on_a_games_health_and_keeps_the_metrics_in_its_json() {
    for args in [&["--matches", "12"][..], &["--matches", "2", "--game", "LiarsDice"]] {
        let args = [&["arena", "--players", "adaptive,steady,random,first"], args].concat();
        let folder = tempfile::TempDir::new().unwrap();
        let printed = Run::of(turngrid(folder.path(), &args)).ok();
        assert!(printed.says("Standings") && !printed.says("ealthy") && !printed.says("scripted"), "{printed:#?}");
        let document = Run::of(turngrid(folder.path(), &[&args[..], &["--json"]].concat())).ok().json();
        assert!(document["metrics"]["finished"].is_number());
    }
}
