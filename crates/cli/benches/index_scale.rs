//! The gateway's index and pages over many random matches. The matches are played on the embedded chain, which a mock
//! node serves over HTTP to a real `turngrid serve`. Arguments: a game, and numbers of matches.

use std::{
    env, fs,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::{Address, B256, Bytes, U64, U256};
use axum::{Json, Router};
use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::*, sol_types::SolCall};
use turngrid_client::{
    Game, built_in_game,
    chain::{Call, Chain, Embedded, Events, LogQuery, ReadLogs, call_account},
    keys,
};

const PLAYERS: u8 = 200;
const LIVE_MATCHES: u64 = 30;
const REQUESTS: usize = 21;

/// The last few matches are left after their second move.
fn play(artifact: &'static Artifact, matches: u64) -> (Arc<Embedded>, Address) {
    let chain = Arc::new(Embedded::new());
    let key = keys::development();
    let mut rng = StdRng::seed_from_u64(1);
    call_account::factory(&*chain, &key).unwrap();
    let game = Game::deploy(chain.clone(), &key, artifact, Clocks::default()).unwrap();
    let mut rules = game.rules().unwrap();
    let mut evm = chain.evm();
    for number in 1..=matches {
        let id = U256::from(number);
        let a = rng.random_range(1..=PLAYERS);
        let b = (u32::from(a) + rng.random_range(0..u32::from(PLAYERS) - 1)) % u32::from(PLAYERS) + 1;
        let players = [a, b as u8].map(Address::repeat_byte);
        evm.send(players[0], game.address, &createMatchCall).unwrap();
        evm.send(players[1], game.address, &joinMatchCall { id }).unwrap();
        let mut board = rules.initial();
        for _ in 0..if number + LIVE_MATCHES > matches { 2 } else { usize::MAX } {
            let (seat, moves) = rules.turn(&board).unwrap();
            let mover = players[usize::from(seat == Seat::B)];
            let chosen = *moves.choose(&mut rng).unwrap();
            evm.wait(rng.random_range(1..100));
            let receipt = evm.send(mover, game.address, &playMoveCall { id, r#move: chosen }).unwrap();
            if !receipt.events::<GameFinished>().is_empty() {
                break;
            }
            board = rules.apply(&board, chosen).unwrap().0;
        }
    }
    drop(evm);
    (chain, game.address)
}

/// The result of a request, as JSON text. `checks` counts the calls of `getBareMatch`.
fn answer(chain: &Embedded, request: &Value, checks: &AtomicU64) -> String {
    let params = &request["params"];
    let head = chain.head().unwrap();
    let number = |tag: &Value| serde_json::from_value::<U64>(tag.clone()).map_or(head.block.number, |n| n.to());
    let address = |value: &Value| serde_json::from_value::<Address>(value.clone()).unwrap();
    let result = match request["method"].as_str().unwrap() {
        "eth_chainId" => json!(U64::from(chain.chain_id().unwrap())),
        "eth_getCode" => json!(chain.code(address(&params[0])).unwrap()),
        "eth_getBlockByNumber" => header(number(&params[0]), head.now),
        "eth_call" => {
            let data = [&params[0]["input"], &params[0]["data"]].into_iter().find(|data| !data.is_null());
            let data: Bytes = serde_json::from_value(data.unwrap().clone()).unwrap();
            checks.fetch_add(data.starts_with(&getBareMatchCall::SELECTOR).into(), Ordering::Relaxed);
            json!(chain.read(&Call { to: address(&params[0]["to"]), data, ..Call::default() }).unwrap())
        }
        "eth_getLogs" => {
            let filter = &params[0];
            let mut logs = Vec::new();
            let address = address(&filter["address"]);
            let from = number(&filter["fromBlock"]);
            let to = number(&filter["toBlock"]);
            let written = chain.logs(LogQuery { address, from, to, events: Events::All }, &mut |entry| {
                let topics: Vec<_> = entry.log.topics().iter().map(B256::to_string).collect();
                let data = &entry.log.data.data;
                let block = entry.block;
                let time = entry.time;
                logs.push(format!(
                    r#"{{"address":"0x{address:x}","topics":{topics:?},"data":"{data}","blockNumber":"{block:#x}","blockTimestamp":"{time:#x}"}}"#,
                ));
            });
            written.unwrap();
            return format!("[{}]", logs.join(","));
        }
        other => panic!("the mock node has no {other}"),
    };
    result.to_string()
}

fn header(number: u64, time: u64) -> Value {
    let mut header = json!({
        "number": U64::from(number), "hash": B256::from(U256::from(number)), "timestamp": U64::from(time),
        "miner": Address::ZERO, "logsBloom": Bytes::from([0; 256]), "extraData": "0x", "difficulty": "0x0",
        "gasLimit": "0x1c9c380", "gasUsed": "0x0", "uncles": [], "transactions": [],
    });
    for field in ["parentHash", "sha3Uncles", "stateRoot", "transactionsRoot", "receiptsRoot"] {
        header[field] = json!(B256::ZERO);
    }
    header
}

fn measure(runtime: &Runtime, artifact: &'static Artifact, matches: u64) {
    let (chain, game) = play(artifact, matches);
    let checks = Arc::new(AtomicU64::new(0));
    let counter = checks.clone();
    let node = Router::new().fallback(async move |Json(request): Json<Value>| {
        format!(r#"{{"jsonrpc":"2.0","id":{},"result":{}}}"#, request["id"], answer(&chain, &request, &counter))
    });
    let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
    let rpc_url = format!("http://{}", listener.local_addr().unwrap());
    let node = runtime.spawn(axum::serve(listener, node).into_future());

    let folder = tempfile::tempdir().unwrap();
    let started = Instant::now();
    let mut command = Command::new(env!("CARGO_BIN_EXE_turngrid"));
    command.args(["serve", "--json", "--port", "0", "--rpc-url", &rpc_url, "--database", "gateway"]);
    let mut gateway = command.env_clear().current_dir(&folder).stdout(Stdio::piped()).spawn().unwrap();
    let mut documents = serde_json::Deserializer::from_reader(gateway.stdout.as_mut().unwrap()).into_iter::<Value>();
    let url = documents.next().unwrap().unwrap()["url"].as_str().unwrap().to_owned();
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    let is_served = |path: &str| {
        let get = async { client.get(format!("{url}{path}")).send().await?.error_for_status()?.bytes().await };
        runtime.block_on(get).is_ok()
    };
    let time_until = |is_so: &dyn Fn() -> bool| {
        while !is_so() {
            thread::sleep(Duration::from_millis(100));
        }
        started.elapsed()
    };
    let indexed = time_until(&|| is_served(&format!("/v1/apps/{game}/lobby")));
    let checked = time_until(&|| checks.load(Ordering::Relaxed) >= matches);
    assert!(is_served(&format!("/v1/apps/{game}/standings")));

    println!("{}, {matches} matches: indexed in {indexed:.1?}, and all checked after {checked:.1?}", artifact.name);
    let app = format!("/apps/{game}");
    let [a, b] = [1, 2].map(Address::repeat_byte);
    for (name, path) in [
        ("home", "/".to_owned()),
        ("game", app.clone()),
        ("results", format!("{app}/matches")),
        ("standings", format!("{app}/standings")),
        ("rivalries", format!("{app}/rivalries")),
        ("player", format!("{app}/players/{a}")),
        ("rivalry", format!("{app}/rivalries/{a}/{b}")),
        ("oldest match", format!("{app}/matches/1")),
        ("search", "/search?q=0x0".to_owned()),
        ("inbox", format!("/inbox/{a}")),
        ("match as JSON", format!("/v1{app}/matches/{matches}")),
        ("player as JSON", format!("/v1{app}/players/{a}")),
    ] {
        let mut times = [(); REQUESTS].map(|()| {
            let asked = Instant::now();
            assert!(is_served(&path), "{path}");
            asked.elapsed()
        });
        times.sort();
        println!("  {name:15} {:.1?}", times[REQUESTS / 2]);
    }
    let disk: u64 = fs::read_dir(&folder).unwrap().map(|file| file.unwrap().metadata().unwrap().len()).sum();
    let status =
        fs::read_to_string(format!("/proc/{}/status", gateway.id())).expect("memory is read as Linux gives it");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap().trim();
    println!("  {} MB on disk, and {peak} of memory at the peak", disk / 1_000_000);
    gateway.kill().and_then(|()| gateway.wait()).unwrap();
    node.abort();
}

fn main() {
    let arguments: Vec<String> = env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let game = built_in_game(arguments.first().map_or("ConnectFour", String::as_str)).unwrap();
    let sizes: Vec<u64> = arguments.iter().skip(1).map(|size| size.parse().unwrap()).collect();
    let runtime = Runtime::new().unwrap();
    for matches in if sizes.is_empty() { vec![10_000, 100_000] } else { sizes } {
        measure(&runtime, game, matches);
    }
}
