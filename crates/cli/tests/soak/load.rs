//! `cargo test --test soak load -- --nocapture` prints the throughput and the latency. With `BASELINE` set to
//! another `turngrid` binary, it measures that one first. `NODE_DELAY_MS` puts the node that far away, and
//! `CALLS_EACH` is the number of calls that an agent makes, up to 64.

use std::{
    env,
    path::Path,
    process::Command,
    sync::{
        RwLock,
        atomic::{AtomicU64, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use nix::sys::signal::Signal;
use serde_json::json;
use turngrid_bindings::ITurnGame::{getMatchesForCall, matchCountCall};
use turngrid_client::chain::{Chain, Gateway};

use crate::support::{Daemon, Owner, Proxy, Reply, World, eventually, http};

const AGENTS: u8 = 50;

#[test]
fn fifty_agents_lose_and_double_nothing_across_a_kill() {
    if let Some(baseline) = env::var_os("BASELINE") {
        run_load(Path::new(&baseline));
    }
    run_load(Path::new(env!("CARGO_BIN_EXE_turngrid")));
}

fn run_load(binary: &Path) {
    let calls_each: u64 = env::var("CALLS_EACH").map_or(10, |calls| calls.parse().unwrap());
    let calls = u64::from(AGENTS) * calls_each;
    let (world, game) = World::with_game();
    let distant = env::var("NODE_DELAY_MS").ok().map(|delay| {
        let delay = Duration::from_millis(delay.parse().unwrap());
        Proxy::new(&world.url, move |_, _, _| {
            thread::sleep(delay);
            Reply::Forward
        })
    });
    let node_url = distant.as_ref().map_or(&world.url, |proxy| &proxy.url);
    let serve = || {
        let mut command = Command::new(binary);
        command.current_dir(world.folder.path()).args(["serve", "--json", "--port", "0", "--rpc-url", node_url]);
        command.args(["--private-key", &world.keys[9].to_bytes().to_string()]);
        let gateway = Daemon::start(command);
        let url = gateway.announcement["url"].as_str().unwrap().to_owned();
        (gateway, url)
    };
    let (mut gateway, url) = serve();
    let url = RwLock::new(url);
    let done = AtomicU64::new(0);
    let relayer = world.address(9);
    let owners: Vec<Owner> = (1..=AGENTS).map(|n| Owner::new(&game, n)).collect();
    let nonce_before = world.node.account(relayer).unwrap().nonce;

    let call_until_answered = |owner: &Owner, nonce| {
        let body = owner.request(nonce).to_string();
        let started = Instant::now();
        eventually(|| match http(&format!("{}/v1/call", url.read().unwrap()), Some(body.clone())) {
            None | Some((429, _)) => false,
            Some((200, _)) => true,
            Some(refusal) => panic!("{refusal:?}"),
        });
        done.fetch_add(1, Ordering::SeqCst);
        started.elapsed()
    };
    let started = Instant::now();
    let mut latencies: Vec<Duration> = thread::scope(|scope| {
        let act = |owner| (0..calls_each).map(|nonce| call_until_answered(owner, nonce)).collect::<Vec<_>>();
        let agents: Vec<_> = owners.iter().map(|owner| scope.spawn(move || act(owner))).collect();
        eventually(|| done.load(Ordering::SeqCst) >= calls / 2);
        gateway.stop(Signal::SIGKILL);
        let restarted = serve();
        (gateway, *url.write().unwrap()) = restarted;
        agents.into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });
    latencies.sort();
    let rate = calls as f64 / started.elapsed().as_secs_f64();
    let percentile = |p: usize| latencies[latencies.len() * p / 100];
    println!(
        "{}: {rate:.0} calls a second; latency {:.2?} at the median, {:.2?} at the 99th percentile",
        binary.display(),
        percentile(50),
        percentile(99)
    );

    assert_eq!(game.read(matchCountCall).unwrap(), calls);
    for owner in &owners {
        assert_eq!(game.read(getMatchesForCall { account: owner.account }).unwrap().len() as u64, calls_each);
    }
    assert_eq!(world.node.account(relayer).unwrap().nonce, nonce_before + calls);
    assert_eq!(world.rpc("txpool_status", json!([])), json!({ "pending": "0x0", "queued": "0x0" }));
    let app = &Gateway::connect(&url.read().unwrap()).unwrap().apps().unwrap()[0];
    assert_eq!((app.calls, app.callers), (calls, AGENTS.into()));
}
