use serde_json::{Value, json};

use crate::support::{Run, World, turngrid};

fn arena(args: &[&str]) -> Run {
    Run::of(turngrid(&std::env::temp_dir(), &[&["arena"], args].concat()))
}

#[test]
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
fn a_seed_fixes_the_output() {
    let season = |seed| arena(&["--matches", "20", "--seed", seed]).ok().stdout;
    assert_eq!(season("7"), season("7"));
    assert_ne!(season("7"), season("8"));
}

#[test]
fn every_game_plays() {
    for game in turngrid_bindings::games() {
        let args = ["--game", game.name, "--players", "adaptive,random", "--matches", "4", "--json"];
        assert_eq!(arena(&args).ok().json()["metrics"]["finished"], 4);
    }
}

#[test]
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
    arena(&["--game", "Backgammon", "--json"]).fails(2, "ConnectFour").json();
}

#[test]
fn a_season_of_no_matches_has_no_data() {
    assert!(arena(&["--matches", "0"]).ok().says("No data"));
}
