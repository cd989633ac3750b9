//! The tools as a client sees them, served in this process from the embedded chain.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    os::unix::net::UnixStream,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use rmcp::ServiceExt;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use turngrid_bindings::{Artifact, Battleship, Chess, Clocks, Holdem, TurnGrid};
use turngrid_client::{DealOutcome, Game, Key, NamedGame, Note, Secrets, Write as GameWrite, chain::Embedded, keys};
use turngrid_domain::{Seat, Status};
use turngrid_tests::{Amazons, StateMedley};

use crate::{runner::ToolRunner, session::Session, tools::Tools};

/// A client of the 2025-11-25 protocol.
struct Client {
    socket: UnixStream,
    answers: Lines<BufReader<UnixStream>>,
    /// Every answer so far.
    heard: String,
    _server: Runtime,
}

impl Client {
    fn start(session: Session) -> Self {
        let (socket, servers_end) = UnixStream::pair().unwrap();
        servers_end.set_nonblocking(true).unwrap();
        let server = Runtime::new().unwrap();
        server.spawn(async {
            let transport = tokio::net::UnixStream::from_std(servers_end).unwrap();
            let running = Tools::new(ToolRunner::start(session)).serve(transport).await.unwrap();
            running.waiting().await.ok();
        });
        let answers = BufReader::new(socket.try_clone().unwrap()).lines();
        let mut client = Self { socket, answers, heard: String::new(), _server: server };
        let info = json!({ "name": "test", "version": "1" });
        client
            .request("initialize", json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }));
        client.say(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn say(&mut self, message: Value) {
        writeln!(self.socket, "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.say(json!({ "jsonrpc": "2.0", "id": self.heard.len(), "method": method, "params": params }));
        let line = self.answers.next().unwrap().unwrap();
        self.heard += &line;
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let mut result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    fn is_refused(&mut self, tool: &str, arguments: Value, advice: &str) {
        let result = self.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        assert!(
            result["isError"] == true && result["content"][0]["text"].as_str().unwrap().contains(advice),
            "{result}"
        );
    }
}

#[test]
fn a_refusal_says_what_to_do_next() {
    let mut client = Client::start(Session::against_bots([&Chess::ARTIFACT]).unwrap());
    let offer = client.call("lobby", json!({ "game": "Chess" }))["offers"][0]["id"].take();
    let moving = |turn, name| json!({ "game": "Chess", "match_id": offer, "turn": turn, "move": name });
    client.is_refused("move", moving(0, "e2e4"), "Waiting to be accepted");
    let id = client.call("offer", json!({ "game": "Chess" }))["match_id"].take();
    let moving = |turn, name| json!({ "game": "Chess", "match_id": id, "turn": turn, "move": name });

    client.is_refused("move", moving(0, "e2e5"), "e2e4");
    client.is_refused("move", moving(4, "e2e4"), "at turn 0");
    client.is_refused("lobby", json!({ "game": "TurnGrid" }), "The games are: Chess.");
    client.is_refused("offer", json!({ "game": "Chess", "opponent": "magnus" }), "or random");
    client.is_refused("get_match", json!({ "game": "Chess", "match_id": 99 }), "my_matches");
    assert_eq!(client.call("move", moving(0, "e2e4"))["history"][0], "e2e4");
}

#[test]
fn arguments_are_taken_as_clients_send_them_under_schemas_of_one_type() {
    let mut client = Client::start(Session::against_bots([&Chess::ARTIFACT]).unwrap());
    for tool in client.request("tools/list", json!({}))["tools"].as_array().unwrap() {
        let arguments = tool["inputSchema"]["properties"].as_object().cloned().unwrap_or_default();
        assert!(arguments.values().all(|schema| schema["type"].is_string() && schema["format"].is_null()), "{tool}");
    }
    let id =
        client.call("offer", json!({ "game": "Chess", "opponent": "steady", "opening": null }))["match_id"].to_string();
    client.call("move", json!({ "game": "Chess", "match_id": id, "turn": "0", "move": "Nc3", "tag": "" }));
    let shown = client.call("move", json!({ "game": "Chess", "match_id": id, "turn": 2.0, "move": "d2-d4" }));
    assert_eq!([&shown["history"][0], &shown["history"][2]], ["b1c3", "d2d4"]);
    assert!(
        shown["position_name"].as_str().unwrap().contains(" w ") && client.heard.contains("You lose on time unless")
    );
}

/// A client that plays with no bots, the game, and an opponent's key.
fn against_a_person(rules: &'static Artifact) -> (Client, Game, Key) {
    against_a_person_with(rules, Clocks::default())
}

fn against_a_person_with(rules: &'static Artifact, clocks: Clocks) -> (Client, Game, Key) {
    let chain = Arc::new(Embedded::new());
    let key = keys::development();
    let opponent = keys::derive(&key, "opponent");
    let game = Game::deploy(chain.clone(), &key, rules, clocks).unwrap();
    let own_handle = Game::open(chain.clone(), game.address, None).unwrap();
    let venue = NamedGame { name: rules.name.into(), game: own_handle, is_current: true };
    let session = Session::new(&*chain, vec![venue], key, Secrets::default()).unwrap();
    (Client::start(session.with_secret("the token", "a-secret-token-of-some-length")), game, opponent)
}

#[test]
fn a_repeated_offer_is_made_once_and_can_be_cancelled() {
    let (mut client, _, _) = against_a_person(&TurnGrid::ARTIFACT);
    let offer = json!({ "game": "TurnGrid" });
    assert_eq!(client.call("offer", offer.clone())["match_id"], 1);
    let repeated = client.call("offer", offer.clone());
    assert!(repeated["match_id"] == 1 && repeated["tx_hash"].is_null(), "{repeated}");
    assert_eq!(client.call("cancel", json!({ "game": "TurnGrid", "match_id": 1 }))["status"], "Cancelled");
    assert_eq!(client.call("offer", offer)["match_id"], 2);
}

#[test]
fn the_next_tool_follows_the_match_from_its_offer_to_a_claimed_timeout() {
    let (mut client, game, opponent) = against_a_person(&TurnGrid::ARTIFACT);
    let the_match = json!({ "game": "TurnGrid", "match_id": 1 });
    game.write(&opponent, &GameWrite::Offer { opponent: Default::default(), opening: Note::Silent }).unwrap();
    assert_eq!(client.call("lobby", json!({ "game": "TurnGrid" }))["offers"][0]["next"], "accept");
    assert_eq!(client.call("accept", the_match.clone())["next"], "wait_for_turn");
    let early_move = json!({ "game": "TurnGrid", "match_id": 1, "turn": 0, "move": 4 });
    client.is_refused("move", early_move, "You cannot move in this match now");
    client.is_refused("wait_for_turn", json!({ "match_id": 1 }), "needs its game");

    game.chain.pass_time(Clocks::default().turn + 1);
    assert_eq!(client.call("wait_for_turn", json!({}))["next"], "claim_timeout");
    assert_eq!(client.call("claim_timeout", the_match)["next"], "reflect");
    let leak = json!({ "game": "TurnGrid", "match_id": 1, "retrospective": "It is a-secret-token-of-some-length." });
    client.is_refused("reflect", leak, "Nothing was sent");
}

#[test]
fn a_turn_is_sent_once_it_is_complete_whether_it_comes_in_one_call_or_in_several() {
    let mut client = Client::start(Session::against_bots([&Amazons::ARTIFACT]).unwrap());
    for calls in [&["d1-d7/g7"][..], &["d1", "d7", "g7"], &["d1 d7", "g7"]] {
        let mut shown = client.call("offer", json!({ "game": "Amazons", "opponent": "random" }));
        let id = shown["match_id"].clone();
        for moves in calls {
            assert!(shown["history"].as_array().unwrap().is_empty() || shown["unsent_moves"] == shown["history"]);
            assert_eq!(client.call("get_match", json!({ "game": "Amazons", "match_id": id }))["turn"], shown["turn"]);
            shown =
                client.call("move", json!({ "game": "Amazons", "match_id": id, "turn": shown["turn"], "move": moves }));
        }
        assert_eq!(shown["history"].as_array().unwrap()[..3], ["d1", "d7", "g7"]);
        assert!(shown["turn"] == 6 && shown["unsent_moves"].is_null() && shown["state"].is_null(), "{shown}");
        client.call("resign", json!({ "game": "Amazons", "match_id": id }));
    }
}

#[test]
fn in_mid_turn_a_stale_move_is_refused_and_a_draw_offer_follows_the_moves_so_far() {
    let mut client = Client::start(Session::against_bots([&Amazons::ARTIFACT]).unwrap());
    let id = client.call("offer", json!({ "game": "Amazons", "opponent": "random" }))["match_id"].take();
    let moving = |turn, name| json!({ "game": "Amazons", "match_id": id, "turn": turn, "move": name });
    client.call("move", moving(0, "d1"));
    client.is_refused("move", moving(0, "d1"), "at turn 1");
    client.is_refused("move", moving(1, "a10"), "d7");
    client.is_refused("move", moving(1, "d7 g7 a7"), "more moves than this turn has");

    let shown = client.call("offer_draw", json!({ "game": "Amazons", "match_id": id, "turn": 1 }));
    assert!(shown["history"] == json!(["d1"]) && shown["unsent_moves"].is_null(), "{shown}");
}

#[test]
fn a_game_with_a_state_and_every_kind_of_step_is_played_to_its_end() {
    let mut client = Client::start(Session::against_bots([&StateMedley::ARTIFACT]).unwrap());
    let mut shown = client.call("offer", json!({ "game": "StateMedley", "opponent": "steady" }));
    while shown["next"] == "move" {
        assert!(shown["hand"].is_string(), "{shown}");
        let chosen = &shown["legal_move_names"][0];
        let call =
            json!({ "game": "StateMedley", "match_id": shown["match_id"], "turn": shown["turn"], "move": chosen });
        shown = client.call("move", call);
    }
    assert_eq!(shown["next"], "reflect", "{shown}");
}

#[test]
fn holdem_is_played_to_its_end_with_the_bots_cards_hidden_and_every_answer_small() {
    let mut client = Client::start(Session::against_bots([&Holdem::ARTIFACT]).unwrap());
    let mut shown = client.call("offer", json!({ "game": "Holdem", "opponent": "random" }));
    assert_eq!(
        shown["moves"].as_array().unwrap()[..4],
        [&shown["cards"][0], &shown["cards"][1], &Value::Null, &Value::Null].map(Value::clone)
    );
    let the_match = |shown: &Value, name: &Value| json!({ "game": "Holdem", "match_id": shown["match_id"], "turn": shown["turn"], "move": name });
    client.is_refused("move", the_match(&shown, &json!("raise 1")), "call, raise N (N from 4 to 50), fold");
    while shown["next"] == "move" {
        assert!(shown["board_text"].as_str().unwrap().starts_with("Cards (Blue)  ?? ??"), "{shown}");
        shown = client.call("move", the_match(&shown, &shown["legal_move_names"][0]));
        assert!(shown.to_string().len() < 5000, "{shown}");
    }
    assert_eq!(shown["next"], "reflect", "{shown}");

    let memory = client.call("rivalry", json!({ "game": "Holdem", "opponent": "random" }))["memory"].take();
    let remembered = &memory["matches"][0];
    assert!(remembered["holders"][2] == "B" && remembered["history"][2].is_string(), "{memory}");
}

#[test]
fn ships_are_placed_in_one_call_or_in_several_and_shots_are_answered_unasked() {
    let mut client = Client::start(Session::against_bots([&Battleship::ARTIFACT]).unwrap());
    let id = client.call("offer", json!({ "game": "Battleship", "opponent": "random" }))["match_id"].take();
    let moving = |turn, name| json!({ "game": "Battleship", "match_id": id, "turn": turn, "move": name });
    let placing = client.call("move", moving(0, "a1-e1 a2 across"));
    assert!(placing["hand"] == "a1-e1 a2-d2" && placing["unsent_moves"] == placing["history"], "{placing}");
    client.is_refused("move", moving(2, "a1-a3"), "That is not a legal move");

    let placed = client.call("move", moving(2, "a3-c3 a4-c4 a5-b5"));
    assert!(placed["turn"] == 10 && placed["moves"].as_array().unwrap()[5..].iter().all(Value::is_null), "{placed}");
    let fired = client.call("move", moving(10, "b7"));
    assert!(fired["turn"] == 14 && fired["events"].as_array().unwrap().len() == 3, "{fired}");
    assert!(fired.to_string().len() < 5000, "{fired}");

    let resigned = client.call("resign", json!({ "game": "Battleship", "match_id": id }));
    assert!(resigned["next"] == "reflect" && resigned["closing_show"]["opponents"].is_string(), "{resigned}");
}

#[test]
fn a_persons_shot_is_answered_by_waiting_and_no_answer_names_the_persons_ships() {
    let (mut client, game, person) = against_a_person(&Battleship::ARTIFACT);
    let waiting = json!({ "game": "Battleship", "match_id": 1, "timeout_s": 0 });
    let person_deals = || game.deal(&person, &game.read_match(1).unwrap(), &mut |_, _| {}).unwrap();
    let person_plays = |text| {
        let state = game.read_match(1).unwrap();
        let moves = game.rules().unwrap().read_turn(&state.position, Seat::A, text).unwrap();
        game.write_turn(&person, &state, &moves, Note::Silent).unwrap();
    };
    game.write(&person, &GameWrite::Offer { opponent: Default::default(), opening: Note::Silent }).unwrap();
    let the_match = json!({ "game": "Battleship", "match_id": 1 });
    client.call("accept", the_match.clone());
    while !matches!(person_deals(), DealOutcome::Choice(_)) {
        client.call("wait_for_turn", waiting.clone());
    }
    person_plays("a1-a5 j1-j4 c7-e7 c9-e9 i10-j10");
    let fleet = "a1-e1 a2-d2 a3-c3 a4-c4 a5-b5";
    client.call("move", json!({ "game": "Battleship", "match_id": 1, "turn": 5, "move": fleet }));
    person_plays("b1");

    let shown = client.call("get_match", the_match);
    assert!(shown["next"] == "wait_for_turn" && shown["legal_moves"] == json!([]), "{shown}");
    assert_eq!(client.call("my_matches", json!({}))["matches"][0]["next"], "wait_for_turn");
    let answered = client.call("wait_for_turn", waiting);
    assert!(answered["next"] == "move" && answered["history"][11] == "hit", "{answered}");
    assert!(["j1-j4", "c7-e7", "i10-j10"].iter().all(|ship| !client.heard.contains(ship)), "{}", client.heard);
}

#[test]
fn a_winner_that_stops_calling_still_shows_its_hand_for_the_closing_audit() {
    let (mut client, game, person) =
        against_a_person_with(&Battleship::ARTIFACT, Clocks { turn: 2, ..Clocks::default() });
    let state = || game.read_match(1).unwrap();
    let person_deals = || game.deal(&person, &state(), &mut |_, _| {}).unwrap();
    game.write(&person, &GameWrite::Offer { opponent: Default::default(), opening: Note::Silent }).unwrap();
    client.call("accept", json!({ "game": "Battleship", "match_id": 1 }));
    while !matches!(person_deals(), DealOutcome::Choice(_)) {
        client.call("wait_for_turn", json!({ "timeout_s": 0 }));
    }
    // With no hidden move to check, a resignation would need no audit.
    let carrier = game.rules().unwrap().read_turn(&state().position, Seat::A, "a1-a5").unwrap();
    game.write_turn(&person, &state(), &carrier, Note::Silent).unwrap();

    game.write(&person, &GameWrite::Resign { id: 1 }).unwrap();
    person_deals();
    let started = Instant::now();
    while state().status == Status::Active && started.elapsed() < Duration::from_secs(60) {
        thread::sleep(Duration::from_millis(20));
    }
    assert_eq!(state().winner, Some(keys::development().address()));
    assert!(game.past_match(1).unwrap().closing_hands(0).is_some(), "the match ended without a closing audit");
}
