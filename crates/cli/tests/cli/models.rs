//! `llm:MODEL`, against a mock of an OpenAI-compatible server.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    Json, Router,
    http::{HeaderMap, StatusCode},
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime};
use turngrid_bindings::ITurnGame::Reason;
use turngrid_client::Game;

use crate::support::{Run, World, actions, turngrid};

const API_KEY: &str = "sk-test-0123456789abcdefghijklmn";

#[derive(Clone)]
enum Answer {
    Says(String),
    Fails { status: u16, retry_after: Option<&'static str>, message: String },
    Hangs,
}

fn says(text: &str) -> Answer {
    Answer::Says(text.into())
}

fn fails(status: u16, message: &str) -> Answer {
    Answer::Fails { status, retry_after: None, message: message.into() }
}

#[derive(Clone)]
struct Request {
    body: Value,
    authorization: String,
    at: Instant,
}

impl Request {
    fn prompt(&self) -> &str {
        self.body["messages"][1]["content"].as_str().unwrap()
    }

    fn fields(&self) -> &Value {
        &self.body["response_format"]["json_schema"]["schema"]["properties"]
    }
}

struct Mock {
    url: String,
    requests: Arc<Mutex<Vec<Request>>>,
    _runtime: Runtime,
}

impl Mock {
    /// `answer` is told each request, and how many came before it.
    fn new(answer: impl Fn(&Request, usize) -> Answer + Send + Sync + 'static) -> Self {
        let (runtime, requests, answer) = (Runtime::new().unwrap(), Arc::<Mutex<Vec<_>>>::default(), Arc::new(answer));
        let log = requests.clone();
        let complete = async move |headers: HeaderMap, Json(body)| {
            let authorization = headers["authorization"].to_str().unwrap().to_owned();
            let request = Request { body, authorization, at: Instant::now() };
            let earlier = {
                let mut log = log.lock().unwrap();
                log.push(request.clone());
                log.len() - 1
            };
            respond(answer(&request, earlier)).await
        };
        let router = Router::new().route("/v1/chat/completions", post(complete));
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/v1/", listener.local_addr().unwrap());
        runtime.spawn(async { axum::serve(listener, router).await.unwrap() });
        Self { url, requests, _runtime: runtime }
    }

    /// Gives these answers in turn, and the last one ever after.
    fn scripted(answers: &[Answer]) -> Self {
        let answers = answers.to_vec();
        Self::new(move |_, earlier| answers[earlier.min(answers.len() - 1)].clone())
    }

    fn run(&self, mut command: std::process::Command) -> Run {
        command.env("OPENAI_BASE_URL", &self.url).env("OPENAI_API_KEY", API_KEY);
        let run = Run::of(command);
        assert!(!run.says(API_KEY), "{run:#?}");
        run
    }

    fn tick(&self, world: &World, args: &[&str]) -> Run {
        self.run(world.command_as(1, &[&["tick", "--json", "--strategy", "llm:tiny"], args].concat()))
    }

    fn arena(&self, args: &[&str]) -> Run {
        let args = [&["arena", "--json", "--jobs", "1", "--player", "llm:tiny", "--player", "adaptive"], args].concat();
        self.run(turngrid(&std::env::temp_dir(), &args))
    }

    fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

async fn respond(answer: Answer) -> Response {
    match answer {
        Answer::Says(content) => {
            let choices = json!([{ "message": { "role": "assistant", "content": content } }]);
            Json(json!({ "choices": choices, "usage": { "prompt_tokens": 100, "completion_tokens": 7 } }))
                .into_response()
        }
        Answer::Fails { status, retry_after, message } => {
            let header = retry_after.map(|seconds| [("retry-after", seconds)]);
            (StatusCode::from_u16(status).unwrap(), header, Json(json!({ "error": { "message": message } })))
                .into_response()
        }
        Answer::Hangs => std::future::pending().await,
    }
}

/// A world in which the first player is to move, and 4 is taken.
fn with_a_move_due() -> (World, Game) {
    let (world, game) = World::with_game();
    world.play(&game, [2, 1], &[4]);
    (world, game)
}

/// A model that keeps to the schema, and numbers its notes.
fn obedient(request: &Request, earlier: usize) -> Answer {
    let value = |(name, schema): (&String, &Value)| {
        (name.clone(), schema["enum"].get(0).cloned().unwrap_or(json!(format!("My {name} number {earlier}."))))
    };
    says(&request.fields().as_object().unwrap().iter().map(value).collect::<Value>().to_string())
}

#[test]
fn it_is_held_to_the_legal_moves_and_its_tokens_are_reported() {
    let ((world, game), mock) = (with_a_move_due(), Mock::new(obedient));
    let effort = mock.tick(&world, &[]).ok().json()["effort"].take();
    assert_eq!([&effort["prompt_tokens"], &effort["completion_tokens"]], [100, 7]);
    let request = &mock.requests()[0];
    assert_eq!((&request.body["model"], &request.authorization), (&json!("tiny"), &format!("Bearer {API_KEY}")));
    assert_eq!(request.fields()["move"]["enum"], json!(["0", "1", "2", "3", "5", "6", "7", "8"]));
    assert!(request.prompt().contains(". X .    3 4 5"), "{}", request.prompt());
    assert_eq!(game.past_match(1).unwrap().line(), [4, 0]);
    assert!(world.run(&["show", "1"]).ok().says("My tag number 0."));
}

#[test]
fn it_goes_through_the_whole_loop_and_is_shown_its_memory_unless_it_is_to_forget() {
    let mock = Mock::new(obedient);
    let player = mock.arena(&["--matches", "2"]).ok().json()["players"][0].take();
    let requests = mock.requests();
    assert_eq!((&player["name"], &player["strategy"]), (&json!("tiny"), &json!("llm:tiny")));
    assert_eq!([&player["bad_answers"], &player["prompt_tokens"]], [0, 100 * requests.len()]);

    let reflection = requests.iter().position(|request| request.fields()["hypothesis"].is_object()).unwrap();
    let rematch = requests[reflection + 1].prompt();
    for expected in [
        "Your opening in match 1: \"My opening number 0.\"",
        &format!("Your hypothesis: \"My hypothesis number {reflection}.\""),
        &format!("Your retrospective of match 1: \"My retrospective number {reflection}.\""),
        "Opponent's hypothesis: \"This rival repeats itself",
    ] {
        assert!(rematch.contains(expected), "{expected} is not in {rematch}");
    }

    let mock = Mock::new(obedient);
    mock.arena(&["--matches", "2", "--forget", "tiny"]).ok();
    assert!(mock.requests().iter().all(|request| !request.prompt().contains("wrote")));
    mock.arena(&["--forget", "adaptive"]).fails(2, "no engine or model");
}

#[test]
fn prose_and_fences_are_read_and_an_illegal_move_is_asked_again_with_the_reason() {
    let (world, game) = with_a_move_due();
    let mock = Mock::scripted(&[says(r#"{"move": "4"}"#), says("Hmm."), says("Sorry!\n```json\n{\"move\": 8}\n```")]);
    assert_eq!(mock.tick(&world, &[]).ok().json()["effort"]["bad_answers"], 2);
    assert!(mock.requests()[1].prompt().contains("Your last answer was refused: \"4\" is not a legal move"));

    world.run_as(2, &["move", "1", "0"]).ok();
    Mock::scripted(&[says("X threatens nothing yet. I'll play cell 2.")]).tick(&world, &[]).ok();
    assert_eq!(game.past_match(1).unwrap().line(), [4, 8, 0, 2]);

    world.run_as(2, &["move", "1", "1"]).ok();
    let stubborn = Mock::scripted(&[says(r#"{"move": "4"}"#)]);
    assert_eq!(actions(&stubborn.tick(&world, &[]).fails(1, "the move waits")), [""; 0]);
    assert_eq!(stubborn.requests().len(), 3);
}

#[test]
fn a_rate_limit_is_sat_out_and_one_too_long_for_that_is_left_alone() {
    let (world, _) = with_a_move_due();
    let limited = |seconds| Answer::Fails { status: 429, retry_after: Some(seconds), message: "slow down".into() };
    let mock = Mock::scripted(&[limited("3600")]);
    mock.tick(&world, &["--seek"]).fails(1, "rate limit");
    assert_eq!(mock.requests().len(), 1);

    // The wait is longer than an answer may take.
    let mock = Mock::scripted(&[limited("3"), says("0")]);
    assert_eq!(actions(&mock.tick(&world, &["--engine-timeout", "2s"]).ok()), ["move 1"]);
    assert!(mock.requests()[1].at - mock.requests()[0].at >= Duration::from_secs(3));
}

#[test]
fn a_server_error_is_tried_again_and_one_that_lasts_leaves_the_move_for_later() {
    let (world, _) = with_a_move_due();
    let down = Mock::scripted(&[fails(500, "overloaded")]);
    assert_eq!(actions(&down.tick(&world, &[]).fails(1, "status 500: overloaded")), [""; 0]);
    let mock = Mock::scripted(&[fails(500, "overloaded"), says("0")]);
    assert_eq!(actions(&mock.tick(&world, &[]).ok()), ["move 1"]);
    assert!(mock.requests()[1].fields().is_object());
}

#[test]
fn a_hang_ends_at_the_time_limit() {
    let (world, game) = with_a_move_due();
    Mock::scripted(&[Answer::Hangs]).tick(&world, &["--engine-timeout", "1s"]).fails(1, "no answer in 1.0 s");
    assert_eq!(game.view(1).unwrap().totalTurns, 1);
}

#[test]
fn a_server_that_refuses_the_schema_is_asked_without_it_from_then_on() {
    let mock = Mock::new(|request, _| {
        let legal = request.prompt().split("Legal moves: ").nth(1).map(|moves| &moves[..1]);
        match (request.fields().is_object(), legal) {
            (true, _) => fails(400, "unknown field"),
            (_, Some(first)) => says(&format!("Here you are:\n```\n{{\"move\": {first}}}\n```")),
            _ => says(r#"{"opening": "A plan.", "retrospective": "A lesson."}"#),
        }
    });
    let player = mock.arena(&["--matches", "2"]).ok().json()["players"][0].take();
    assert_eq!([&player["bad_answers"], &player["unanswered"], &player["forfeits"]], [0, 0, 0]);
    assert_eq!(mock.requests().iter().filter(|request| request.fields().is_object()).count(), 1);
}

#[test]
fn it_can_offer_a_draw_and_resign() {
    let (world, game) = with_a_move_due();
    let mock = Mock::scripted(&[says(r#"{"action": "offer_draw", "move": "0", "tag": ""}"#)]);
    assert_eq!(actions(&mock.tick(&world, &[]).ok()), ["draw 1", "move 1"]);
    world.run_as(2, &["move", "1", "1"]).ok();
    let mock = Mock::scripted(&[says(r#"{"action": "resign", "move": "2", "retrospective": "Hopeless."}"#)]);
    assert_eq!(actions(&mock.tick(&world, &[]).ok()), ["resign 1", "conclude 1"]);
    assert_eq!(game.view(1).unwrap().reason, Reason::Resignation);
}

#[test]
fn the_api_key_is_not_repeated_from_an_error_or_an_answer_and_may_come_from_a_dot_env() {
    let (world, _) = with_a_move_due();
    let mock = Mock::scripted(&[fails(401, &format!("Incorrect API key: {API_KEY}, or sk-test-****klmn."))]);
    assert!(!mock.tick(&world, &[]).fails(1, "status 401: Incorrect API key").says("sk-test"));
    assert_eq!(mock.requests().len(), 1);
    let parrot = Mock::scripted(&[says(&json!({ "move": API_KEY }).to_string())]);
    assert!(!parrot.tick(&world, &[]).fails(1, "not a legal move").says("sk-test"));

    let from_file = |text: String| {
        world.write(".env", text);
        let mut tick = world.command_as(1, &["tick", "--strategy", "llm:tiny"]);
        tick.env_remove("OPENAI_BASE_URL").env_remove("OPENAI_API_KEY");
        Run::of(tick)
    };
    from_file(String::new()).fails(1, "OPENAI_API_KEY is not set");
    from_file("OPENAI_BASE_URL=not-a-url".into()).fails(1, "OPENAI_BASE_URL is not an http");
    let mock = Mock::scripted(&[says("0")]);
    from_file(format!("OPENAI_BASE_URL={}\r\nOPENAI_API_KEY={API_KEY}\r\n", mock.url)).ok();
    assert_eq!(mock.requests()[0].authorization, format!("Bearer {API_KEY}"));
}
