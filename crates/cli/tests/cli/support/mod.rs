//! A folder, a chain and the binary.

mod daemon;
pub mod devnet;
pub mod mcp;
#[path = "../../../../gateway/src/tests/owner.rs"]
mod owner;
mod proxy;
mod real_node;

use std::{
    fs,
    path::{Path, PathBuf},
    process::{self, Command},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use alloy_node_bindings::{Anvil, AnvilInstance};
use alloy_primitives::{Address, U256};
pub use daemon::Daemon;
pub use owner::{Owner, unfunded};
pub use proxy::{Proxy, Reply, http};
pub use real_node::{Dialect, GWEI, Pending, RealNode};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::signal::unix::{SignalKind, signal};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::*, TurnGrid};
use turngrid_client::{
    Game, Key,
    chain::{Chain, Node, http::block_on},
    deployment, offered_or_joined,
};

pub const A_WINS: [u8; 5] = [0, 3, 1, 4, 2];
pub const RECORD: &str = "deployments/31337.json";
/// Where seasons keep their secrets, in place of the developer's home folder.
pub const STATE_HOME: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/state");
pub const HOSTILE: &str = "</script><img src=x onerror=alert(1)> \"quoted\" \u{1b}[2J\u{9b}31m\u{202e}";

/// The binary in a folder, with none of the developer's own settings.
pub fn turngrid(folder: &Path, args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_turngrid"));
    command.current_dir(folder).args(args).env("XDG_STATE_HOME", STATE_HOME);
    ["ETH_RPC_URL", "ETH_PRIVATE_KEY", "ETH_KEYSTORE", "ETH_KEYSTORE_ACCOUNT", "ETH_PASSWORD", "ETH_FROM"]
        .iter()
        .fold(&mut command, Command::env_remove);
    command
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: Command) -> Self {
        Self::with_input(command, "")
    }

    pub fn with_input(command: Command, input: &str) -> Self {
        let mut command = assert_cmd::Command::from_std(command);
        let output = command.write_stdin(input).timeout(Duration::from_secs(240)).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn fails(self, code: i32, message: &str) -> Self {
        assert!(self.code == Some(code) && self.says(message), "expected {code} and {message:?} from {self:#?}");
        self
    }

    pub fn says(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:#?}"))
    }
}

pub struct World {
    pub url: String,
    pub node: Arc<Node>,
    pub keys: Vec<Key>,
    pub folder: Arc<TempDir>,
    _anvil: AnvilInstance,
}

impl World {
    /// An empty anvil, started with these arguments.
    pub fn bare(args: &[&str]) -> Self {
        let anvil = Anvil::at(turngrid_build::tools::foundry("anvil").unwrap()).host("127.0.0.1").timeout(60_000);
        let anvil = if args.contains(&"--hardfork") { anvil } else { anvil.args(["--hardfork", "cancun"]) };
        let anvil = anvil.args(["--no-cors", "--prune-history", "64"]).args(args).spawn();
        let url = format!("http://127.0.0.1:{}", anvil.port());
        let keys = anvil.keys().iter().cloned().map(Key::from).collect();
        let folder = Arc::new(TempDir::with_prefix("a folder ").unwrap());
        Self { node: Arc::new(Node::new(&url).unwrap()), url, keys, folder, _anvil: anvil }
    }

    /// An anvil with TurnGrid deployed and recorded.
    pub fn with_game() -> (Self, Game) {
        Self::bare(&[]).and_game()
    }

    pub fn and_game(self) -> (Self, Game) {
        self.run(&["deploy", "TurnGrid"]).ok();
        let game = Game::open(self.node.clone(), deployment::address_of(&TurnGrid::ARTIFACT, Clocks::default()), None);
        (self, game.unwrap())
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = turngrid(self.folder.path(), args);
        command.env("ETH_RPC_URL", &self.url);
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(self.command(args))
    }

    pub fn command_as(&self, player: usize, args: &[&str]) -> Command {
        let mut command = self.command(args);
        command.env("ETH_PRIVATE_KEY", self.keys[player].to_bytes().to_string());
        command
    }

    pub fn run_as(&self, player: usize, args: &[&str]) -> Run {
        Run::of(self.command_as(player, args))
    }

    /// A tick that must succeed, as a list of "kind id".
    #[track_caller]
    pub fn tick(&self, player: usize, args: &[&str]) -> Vec<String> {
        actions(&self.run_as(player, &[&["tick", "--json"], args].concat()).ok())
    }

    pub fn address(&self, player: usize) -> Address {
        self.keys[player].address()
    }

    pub fn rpc(&self, method: &'static str, params: Value) -> Value {
        self.node.request(method, params).unwrap()
    }

    pub fn block(&self) -> u64 {
        self.node.head().unwrap().block.number
    }

    pub fn pass_time(&self, seconds: u64) {
        self.rpc("evm_increaseTime", json!([seconds]));
    }

    pub fn install(&self, fixture: &'static Artifact) -> Address {
        deployment::deploy(&*self.node, &self.keys[0], fixture, Clocks::default()).unwrap().address
    }

    pub fn offer(&self, game: &Game, player: usize) -> U256 {
        offered_or_joined(&game.send(&self.keys[player], createMatchCall).unwrap()).unwrap()
    }

    /// Starts a match between two of anvil's accounts, and plays its first moves.
    pub fn play(&self, game: &Game, players: [usize; 2], moves: &[u8]) -> U256 {
        let id = self.offer(game, players[0]);
        game.send(&self.keys[players[1]], joinMatchCall { id }).unwrap();
        for (&r#move, player) in moves.iter().zip(players.iter().cycle()) {
            game.send(&self.keys[*player], playMoveCall { id, r#move }).unwrap();
        }
        id
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn record(&self) -> Value {
        serde_json::from_str(&self.read(RECORD)).unwrap()
    }

    /// A gateway on a free port, paid for by the last account.
    pub fn serve(&self, args: &[&str]) -> (Daemon, String) {
        let daemon = Daemon::start(self.command_as(9, &[&["serve", "--json", "--port", "0"], args].concat()));
        let url = daemon.announcement["url"].as_str().unwrap().to_owned();
        (daemon, url)
    }
}

pub fn actions(tick: &Run) -> Vec<String> {
    let report = tick.json();
    let describe = |action: &Value| format!("{} {}", action["kind"].as_str().unwrap(), action["match_id"]);
    report["actions"].as_array().unwrap().iter().map(describe).collect()
}

#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Tests that run as a shell's background job ignore SIGINT, and their children would too. They inherit no handler.
pub fn let_children_be_interrupted() {
    let mut interrupt = block_on(async { signal(SignalKind::interrupt()) }).unwrap();
    thread::spawn(move || {
        block_on(interrupt.recv());
        process::exit(130)
    });
}
