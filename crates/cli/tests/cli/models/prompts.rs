//! What a model is shown, and whether its server lets it read all of that.

use serde_json::json;

use super::mock::{Answer, Mock, obedient, obedient_text};

#[test]
fn at_goofspiel_nobody_moves_first_and_one_list_says_who_bid_what() {
    // The model always bids its lowest card.
    let mock = Mock::new(obedient);
    let season = mock.arena(&["--game", "Goofspiel", "--matches", "3"]).ok().json();
    let requests = mock.requests();
    let prompts = Vec::from_iter(requests.iter().map(|request| request.prompt()));
    assert!(prompts.iter().any(|prompt| prompt.contains("In match 1 you had seat A, and ")));
    for wrong in ["moves first", "moves second", "moved first", "moved second", "As records write", "Hearts to move"] {
        assert!(prompts.iter().all(|prompt| !prompt.contains(wrong)), "{wrong}");
    }

    for (number, owners) in [(1, ["rolled", "you", "they"]), (2, ["rolled", "they", "you"])] {
        let start = format!("Match {number}. Moves so far: ");
        let mut lists = prompts.iter().filter_map(|prompt| prompt.lines().find_map(|line| line.strip_prefix(&start)));
        let third_bid: Vec<&str> = lists.nth(2).unwrap().trim_end_matches('.').split("; ").collect();
        // The opponent's sealed bid for the third prize is not among them.
        assert_eq!(third_bid.len(), 7, "{third_bid:?}");
        let names = season["matches"][number - 1]["move_names"].as_array().unwrap();
        for ((listed, name), owner) in third_bid.iter().zip(names).zip(owners.iter().cycle()) {
            let without_notation = listed.split(" (").next().unwrap();
            assert_eq!(without_notation, format!("{owner} {}", name.as_str().unwrap()));
        }
    }
}

/// A server like Ollama, which keeps only so many tokens of a prompt that overflows its context.
fn truncating(context: usize, kept: usize) -> Mock {
    Mock::new(move |request, _| {
        let tokens = request.body["messages"].to_string().len() / 2;
        let usage = json!({ "prompt_tokens": if tokens > context { kept } else { tokens }, "completion_tokens": 7 });
        let content = obedient_text(request, 0).replace("My ", &"I moved 13/7, 8/7 and 24/18. ".repeat(12));
        Answer::Sends(json!({ "choices": [{ "message": { "content": content } }], "usage": usage }))
    })
}

#[test]
#[ignore = "slow"]
fn a_server_that_cuts_the_prompt_to_fit_its_context_stops_the_season() {
    // Later versions of Ollama keep half of the context.
    for kept in [4096, 2050] {
        let run = truncating(4096, kept).arena(&["--game", "Backgammon", "--matches", "10"]);
        let run = run.fails(1, &format!("read only {kept} tokens of a prompt"));
        assert!(run.says("OLLAMA_CONTEXT_LENGTH") && !run.says("forfeits match"), "{run:#?}");
    }
    truncating(4096, 4096).arena(&["--matches", "2"]).ok();
}

#[test]
#[ignore = "slow"]
fn at_holdem_and_battleship_a_prompt_stays_small_and_asks_for_nothing_that_would_publish_a_secret() {
    for (game, remembered) in [("Holdem", "; hands shown; "), ("Battleship", "; they hid ")] {
        let mock = Mock::new(obedient);
        mock.arena(&["--game", game, "--matches", "6"]).ok();
        let requests = mock.requests();
        let longest = requests.iter().map(|request| request.prompt()).max_by_key(|prompt| prompt.len()).unwrap();
        assert!(longest.len() < 20_000 && longest.contains(remembered), "{} bytes: {longest}", longest.len());
        assert!(requests.iter().all(|request| request.fields()["tag"].is_null()));
        assert!(requests[0].prompt().contains("leave out what you mean to hide"));
    }
}
