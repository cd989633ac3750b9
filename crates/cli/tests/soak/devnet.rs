//! The devnet under kills, suspensions, full disks and rollbacks. Each test waits for several of its periodic saves.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    os::unix::{fs::symlink, process::CommandExt},
    path::Path,
    thread,
    time::{Duration, SystemTime},
};

use nix::sys::signal::{Signal, kill, killpg};
use serde_json::{Value, json};
use tempfile::TempDir;
use turngrid_client::chain::{Chain, Node};

use crate::support::{
    Daemon, Run, World,
    devnet::{ON_FREE_PORTS, start},
    eventually, turngrid,
};

/// A devnet in a process group of its own, as a shell starts it. Its standard error goes to the file `log`.
fn start_as_job(folder: &Path, args: &[&str]) -> (Daemon, String) {
    let mut command = turngrid(folder, &[&ON_FREE_PORTS, args].concat());
    command.process_group(0).stderr(File::create(folder.join("log")).unwrap());
    let devnet = Daemon::start(command);
    let url = devnet.announcement["rpc_url"].as_str().unwrap().to_owned();
    (devnet, url)
}

fn chain_time(url: &str) -> u64 {
    Node::new(url).unwrap().head().unwrap().now
}

#[test]
fn time_stands_still_while_it_is_stopped_and_a_restart_after_a_kill_says_what_is_lost() {
    const DAY: u64 = 24 * 3600;
    let folder = TempDir::new().unwrap();
    let state = folder.path().join(".turngrid/devnet");
    let log = || fs::read_to_string(folder.path().join("log")).unwrap();
    let run = |url: &str, args: &[&str]| {
        Run::of(turngrid(folder.path(), &[args, &["--json", "--rpc-url", url]].concat())).ok().json()
    };

    // A chain whose latest block is a day old, as if the devnet had been stopped since then.
    fs::create_dir_all(&state).unwrap();
    let yesterday = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() - DAY;
    let old = World::bare(&[
        "--timestamp",
        &yesterday.to_string(),
        "--dump-state",
        state.join("chain.json").to_str().unwrap(),
    ]);
    old.rpc("evm_mine", json!([]));
    drop(old);

    let (mut devnet, mut url) = start_as_job(folder.path(), &["--turn-timeout", "1h"]);
    let bots = devnet.announcement["bots"].clone();
    run(&url, &["challenge", "steady"]);
    eventually(|| run(&url, &["show", "1"])["status"] == "Active");
    let hash = run(&url, &["create"])["tx_hash"].take();
    eventually(|| fs::read_to_string(state.join("chain.json")).is_ok_and(|json| json.contains(hash.as_str().unwrap())));

    // A signal to the whole group reaches anvil too, as Ctrl-C does.
    let stops = [(Signal::SIGKILL, true), (Signal::SIGKILL, true), (Signal::SIGTERM, false), (Signal::SIGTERM, true)];
    for (index, (signal, is_to_group)) in stops.into_iter().enumerate() {
        let before = Node::new(&url).unwrap().head().unwrap();
        assert!(before.now < yesterday + 3600, "the chain is at {}, and stopped at {yesterday}", before.now);
        if is_to_group { killpg(devnet.pid(), signal) } else { kill(devnet.pid(), signal) }.unwrap();
        devnet.wait();
        eventually(|| File::open(state.join("format")).unwrap().try_lock().is_ok());
        if index == 1 {
            // As if the second kill had come in the middle of anvil's dump.
            fs::write(state.join("chain.dump.json"), r#"{"block":{"num"#).unwrap();
        }

        (devnet, url) = start_as_job(folder.path(), &[]);
        assert_eq!(devnet.announcement["bots"], bots);
        let loss =
            format!("did not stop cleanly, so the chain resumes from its last save, at block {}.", before.block.number);
        assert_eq!(log().contains(&loss), signal == Signal::SIGKILL, "after {signal}: {}", log());
        assert!(is_to_group || chain_time(&url) >= before.now);
    }
    assert!(chain_time(&url) < yesterday + 3600);
    run(&url, &["move", "1", "4"]);
    eventually(|| run(&url, &["show", "1"])["moves"].as_array().unwrap().len() == 2);
}

#[test]
fn time_stands_still_while_it_is_suspended() {
    const SUSPENSION_S: u64 = 7;
    let folder = TempDir::new().unwrap();
    let (devnet, url) = start_as_job(folder.path(), &[]);
    // Blocks that are mined within a second can put the chain ahead of the wall clock, so it is given a lead to lose.
    Node::new(&url).unwrap().request::<Value>("evm_increaseTime", json!([1000])).unwrap();
    let lead = || chain_time(&url) - SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let before = lead();

    killpg(devnet.pid(), Signal::SIGSTOP).unwrap();
    thread::sleep(Duration::from_secs(SUSPENSION_S));
    killpg(devnet.pid(), Signal::SIGCONT).unwrap();
    // Each clock is read in whole seconds.
    eventually(|| lead() + SUSPENSION_S <= before + 2);
}

#[test]
fn the_anvil_of_a_killed_devnet_keeps_its_folder_until_it_stops() {
    let folder = TempDir::new().unwrap();
    let mut command = turngrid(folder.path(), &ON_FREE_PORTS);
    command.process_group(0);
    let mut killed = Daemon::start(command);
    killed.stop(Signal::SIGKILL);
    let refused = Run::of(turngrid(folder.path(), &ON_FREE_PORTS));
    killpg(killed.pid(), Signal::SIGTERM).unwrap();
    refused.fails(1, "the anvil of one that was killed");

    eventually(|| File::open(folder.path().join(".turngrid/devnet/format")).unwrap().try_lock().is_ok());
    assert_eq!(start(folder.path(), &[]).0.announcement["contracts"]["TurnGrid"]["state"], "present");
}

#[test]
fn an_idle_devnet_writes_nothing() {
    let folder = TempDir::new().unwrap();
    let (_devnet, url) = start(folder.path(), &[]);
    let state = folder.path().join(".turngrid/devnet");
    let hash = Run::of(turngrid(folder.path(), &["create", "--json", "--rpc-url", &url])).ok().json()["tx_hash"].take();
    eventually(|| fs::read_to_string(state.join("chain.json")).is_ok_and(|json| json.contains(hash.as_str().unwrap())));

    let written = || -> BTreeMap<_, _> {
        let files = fs::read_dir(&state).unwrap().flatten();
        files.filter_map(|file| Some((file.file_name(), file.metadata().ok()?.modified().ok()?))).collect()
    };
    thread::sleep(Duration::from_secs(3));
    let before = written();
    thread::sleep(Duration::from_secs(6));
    assert_eq!(written(), before);
}

#[test]
fn a_chain_that_cannot_be_saved_ends_the_devnet_with_one() {
    let run_until = |event: &dyn Fn(&Path, &Daemon)| {
        let folder = TempDir::new().unwrap();
        let mut command = turngrid(folder.path(), &ON_FREE_PORTS);
        command.stderr(File::create(folder.path().join("log")).unwrap());
        let mut devnet = Daemon::start(command);
        event(&folder.path().join(".turngrid/devnet"), &devnet);
        assert_eq!(devnet.wait().code(), Some(1));
        fs::read_to_string(folder.path().join("log")).unwrap()
    };
    let while_running = run_until(&|state, devnet| {
        eventually(|| symlink("/dev/full", state.join("chain.new")).is_ok());
        let node = Node::new(devnet.announcement["rpc_url"].as_str().unwrap()).unwrap();
        node.request::<Value>("evm_mine", json!([])).ok();
    });
    assert!(while_running.contains("cannot be saved") && while_running.contains("No space left"), "{while_running}");

    let on_stopping = run_until(&|state, devnet| {
        fs::create_dir(state.join("chain.dump.json")).unwrap();
        kill(devnet.pid(), Signal::SIGTERM).unwrap();
    });
    assert!(on_stopping.contains("holds it only up to block"), "{on_stopping}");
}

#[test]
fn a_save_keeps_the_blocks_that_the_chain_has_lost() {
    let undo = |method: &'static str, params: Value, is_stopped_at_once: bool| {
        let folder = TempDir::new().unwrap();
        let state = folder.path().join(".turngrid/devnet");
        let (mut devnet, url) = start(folder.path(), &[]);
        let run = |url: &str, args: &[&str]| Run::of(turngrid(folder.path(), &[args, &["--rpc-url", url]].concat()));
        let hash = run(&url, &["create", "--json"]).ok().json()["tx_hash"].take();
        eventually(|| {
            fs::read_to_string(state.join("chain.json")).is_ok_and(|json| json.contains(hash.as_str().unwrap()))
        });

        let node = Node::new(&url).unwrap();
        node.request::<Value>(method, params).unwrap();
        // The new chain is the longer one.
        node.request::<Value>("anvil_mine", json!([30])).unwrap();
        eventually(|| is_stopped_at_once || state.join("undone-1/chain.json").exists());
        devnet.stop(Signal::SIGTERM);

        let (_kept, url) = start(folder.path(), &["--state", ".turngrid/devnet/undone-1"]);
        run(&url, &["show", "1"]).ok();
        assert!(!state.join("undone-2").exists());
    };
    undo("anvil_reset", json!([]), false);
    undo("anvil_rollback", json!([1]), true);
}
