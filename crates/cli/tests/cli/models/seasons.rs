//! Seasons that cost money: their file, their folder, their budget, and what a kill or an outage does to them.

use std::{
    collections::HashSet,
    fs,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use alloy_primitives::keccak256;
use nix::{
    sys::signal::{Signal, kill},
    unistd::Pid,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::mock::{Answer, Mock, Request, fails, limited, says};
use crate::support::{Run, eventually, let_children_be_interrupted, turngrid};

/// Each of the mock's answers costs this, at the prices in [`SeasonFolder::new`].
const COST: f64 = (100.0 * 10.0 + 7.0 * 100.0) / 1e6;
const JOBS: usize = 4;

/// What a request asks, without the clock, which runs on.
fn question(request: &Request) -> String {
    let lines = request.prompt().lines().filter(|line| !line.contains("seconds") && !line.contains("clock"));
    format!("{} {}", request.body["model"], String::from_iter(lines))
}

/// A model whose answer is derived from its name and the request alone.
fn consistent(request: &Request) -> Answer {
    let luck = usize::from(keccak256(question(request))[0]);
    let value = |(name, schema): (&String, &Value)| {
        // It seldom resigns, or offers a draw.
        let luck = if name == "action" && luck > 8 { 0 } else { luck };
        let chosen = schema["enum"].as_array().map(|options| options[luck % options.len()].clone());
        (name.clone(), chosen.unwrap_or(json!(format!("My <b>{name}</b> number {luck}."))))
    };
    says(&request.fields().as_object().unwrap().iter().map(value).collect::<Value>().to_string())
}

/// A folder with a season's file, and the servers that it names. Each has two models, and a key of its own.
struct SeasonFolder {
    folder: TempDir,
    servers: Vec<Mock>,
}

impl SeasonFolder {
    fn new(head: &str, servers: Vec<Mock>) -> Self {
        let mut text = format!("{head}\n");
        for (nth, (server, size)) in servers.iter().flat_map(|it| [(it, "small"), (it, "large")]).enumerate() {
            let url = &server.url;
            let key = nth / 2;
            text += &format!(
                "[players.{size}{key}]\nmodel = \"{size}-{key}\"\nbase_url = \"{url}\"\nkey_env = \"KEY_{key}\"\n\
                 params = {{ temperature = 0.{nth} }}\nprice = {{ input = 10, output = 100 }}\n"
            );
        }
        let season_folder = Self { folder: TempDir::new().unwrap(), servers };
        season_folder.write("season.toml", &text);
        season_folder
    }

    fn of_two(head: &str) -> Self {
        Self::new(head, vec![Mock::new(|request, _| consistent(request))])
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.folder.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }

    fn command(&self, args: &[&str]) -> Command {
        let args = [&["arena", "--json", "--config", "season.toml", "--out", "season"], args].concat();
        let mut command = turngrid(self.folder.path(), &args);
        command.envs(
            (0..self.servers.len()).map(|key| (format!("KEY_{key}"), format!("sk-of-server-{key}-0123456789abcdef"))),
        );
        command
    }

    fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args))
    }

    fn requests(&self) -> Vec<Request> {
        self.servers.iter().flat_map(Mock::requests).collect()
    }
}

/// All but the times, and the failures that an outage is counted as.
fn results(season: &Run) -> Value {
    let season = season.json();
    let facts = ["name", "rating", "low", "high", "wins", "losses", "draws", "forfeits", "prompt_tokens", "against"];
    let players = season["players"].as_array().unwrap().iter().map(|player| facts.map(|fact| &player[fact]));
    json!([season["matches"], Vec::from_iter(players)])
}

#[test]
#[ignore = "slow"]
fn twenty_kills_and_some_outages_change_no_result_and_repeat_only_what_was_in_flight() {
    let head = "games = [\"TurnGrid\", \"ConnectFour\", \"Goofspiel\"]\nrounds = 1\nopenings = 2\nseed = 1";
    let calm = SeasonFolder::new(head, (0..2).map(|_| Mock::new(|request, _| consistent(request))).collect());
    let expected = calm.run(&[]).ok();
    assert_eq!(expected.json()["matches"].as_array().unwrap().len(), 3 * 12);

    let answered = Arc::new(AtomicUsize::new(0));
    let unreliable = |_| {
        let answered = answered.clone();
        Mock::new(move |request, earlier| match earlier % 150 {
            50 => fails(503, "down for a moment"),
            100 => limited("0"),
            _ => (answered.fetch_add(1, SeqCst), consistent(request)).1,
        })
    };
    let troubled = SeasonFolder::new(head, (0..2).map(unreliable).collect());
    let mut rng = StdRng::seed_from_u64(1);
    let needed = calm.requests().len();
    for _ in 0..20 {
        let until = answered.load(SeqCst) + rng.random_range(1..needed / 30);
        let mut run = troubled.command(&[]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually(|| answered.load(SeqCst) >= until);
        run.kill().unwrap();
        run.wait().unwrap();
    }
    assert_eq!(results(&troubled.run(&[]).ok()), results(&expected));
    assert!(troubled.servers.iter().all(|server| server.requests().len() > 100), "each server had both outages");
    assert!(answered.load(SeqCst) <= needed + 20 * JOBS, "{answered:?} answers for {needed} requests");
    let questions =
        |season_folder: &SeasonFolder| HashSet::<String>::from_iter(season_folder.requests().iter().map(question));
    assert!(questions(&troubled) == questions(&calm));

    for (key, server) in calm.servers.iter().enumerate() {
        let is_own =
            |it: &Request| it.authorization.contains(&format!("server-{key}")) && it.body["temperature"].is_number();
        assert!(server.requests().iter().all(is_own));
    }
    let saved = ["season.json", "answers.jsonl", "matches.jsonl"].map(|name| troubled.read(&format!("season/{name}")));
    assert!(saved.iter().all(|text| !text.contains("sk-of-server")));
    assert_eq!(saved[1].lines().count(), needed);
}

#[test]
#[ignore = "slow"]
fn ctrl_c_gives_the_standings_so_far_and_the_same_command_resumes_with_its_export() {
    let_children_be_interrupted();
    let slow = Mock::new(|request, _| (std::thread::sleep(Duration::from_millis(5)), consistent(request)).1);
    let season_folder = SeasonFolder::new("rounds = 10\nseed = 1", vec![slow]);
    let whole = SeasonFolder::of_two("rounds = 10\nseed = 1");
    let args = ["--export", "out.jsonl"];
    let run = season_folder.command(&args).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    eventually(|| season_folder.requests().len() >= 84);
    kill(Pid::from_raw(run.id().cast_signed()), Signal::SIGINT).unwrap();
    let stopped: Value = serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
    assert!(
        (1..20).contains(&stopped["matches"].as_array().unwrap().len()) && stopped["players"][0]["rating"].is_i64()
    );

    assert_eq!(results(&season_folder.run(&args).ok()), results(&whole.run(&[]).ok()));
    assert_eq!(
        (season_folder.requests().len(), season_folder.read("out.jsonl").lines().count()),
        (whole.requests().len(), 20)
    );
}

#[test]
fn a_budget_is_never_passed_and_raising_it_goes_on() {
    let season_folder = SeasonFolder::of_two("seed = 1\nrounds = 8\nbudget = 0.25");
    let whole = SeasonFolder::of_two("seed = 1\nrounds = 8");
    let spent = season_folder.run(&[]).fails(1, "budget").json()["spent"].as_f64().unwrap();
    assert!(
        spent > 0.0 && spent <= 0.25 && (spent - COST * season_folder.requests().len() as f64).abs() < 1e-9,
        "{spent}"
    );
    assert_eq!(results(&season_folder.run(&["--budget", "100"]).ok()), results(&whole.run(&[]).ok()));
    assert_eq!(season_folder.requests().len(), whole.requests().len());
}

#[test]
#[ignore = "slow"]
fn a_dry_run_asks_each_model_once_and_estimates_the_questions() {
    let season_folder = SeasonFolder::of_two("rounds = 20\nseed = 1");
    let estimate = season_folder.run(&["--dry-run"]).ok().json();
    assert_eq!((season_folder.requests().len(), season_folder.folder.path().join("season").exists()), (2, false));
    let asked = season_folder.run(&[]).ok().json()["players"][0]["questions"].as_f64().unwrap();
    assert!((estimate["players"][0]["questions"].as_f64().unwrap() / asked - 1.0).abs() < 0.25, "{estimate} {asked}");
    assert!(estimate["cost"].as_f64() > Some(0.0));
}

#[test]
fn a_file_that_is_wrong_or_has_changed_is_explained_and_one_as_windows_saves_it_is_the_same() {
    let season_folder = SeasonFolder::of_two("rounds = 1");
    let text = season_folder.read("season.toml");
    let first = season_folder.run(&[]).ok();
    let asked = season_folder.requests().len();
    for (written, message) in [
        (text.replace("temperature = 0.1", "temperature = 1"), "`params` of the player \"large0\" has changed"),
        (format!("seed = 2\n{text}"), "`seed` has changed"),
        (format!("round = 2\n{text}"), "line 1: unknown field `round`"),
        (format!("version = 2\n{text}"), "its version is 2"),
        (text.replace("key_env = \"KEY_0\"", "api_key = \"sk-pasted-here\""), "unknown field `api_key`"),
    ] {
        season_folder.write("season.toml", &written);
        let refused = season_folder.run(&[]).fails(1, message);
        assert!(!refused.says("sk-pasted-here") && !refused.says("resumes it"));
    }
    season_folder.write("season.toml", &format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!((results(&season_folder.run(&[]).ok()), season_folder.requests().len()), (results(&first), asked));
}

#[test]
fn a_report_has_the_standings_and_each_moves_reasoning_as_text() {
    // With a random seed, the model could resign before its first move.
    let season_folder = SeasonFolder::of_two("rounds = 1\nseed = 1");
    season_folder.run(&[]).ok();
    Run::of(turngrid(season_folder.folder.path(), &["report", "season"])).ok();
    let index = season_folder.read("season/report/index.html");
    let replay = season_folder.read("season/report/matches/1.html");
    assert!(index.contains("small0") && index.contains("matches/1.html"), "{index}");
    assert!(
        replay.contains("My &#60;b&#62;reasoning&#60;/b&#62; number") && !replay.contains("<b>reasoning"),
        "{replay}"
    );
}
