//! A chain with games on it, accounts to play them, and faults to inject.

use std::{
    fs,
    path::PathBuf,
    sync::{Arc, Mutex, OnceLock},
};

use alloy_primitives::{Address, B256, Bytes, U256};
use serde_json::json;
use tempfile::TempDir;
use turngrid_agent::{Agent, Policy, TickReport, strategy};
use turngrid_bindings::{Artifact, Clocks, ITurnGame::*, TurnGrid};
use turngrid_client::{
    Game, Key, Note, Write,
    chain::{self, Call, Chain, DeployContracts, Embedded, Head, LogQuery, Mined, ReadBlocks, ReadLogs, SendCalls},
    keys,
};
use turngrid_evm::{Account, TimedLog};

pub const HOUR: u64 = 3600;
pub const DAY: u64 = 24 * HOUR;
pub const A_WINS: [u8; 5] = [0, 3, 1, 4, 2];

pub fn key(member: usize) -> Key {
    keys::derive(&keys::development(), &format!("member {member}"))
}

pub fn address(member: usize) -> Address {
    key(member).address()
}

/// The flags of the manual's crontab line.
pub fn usual() -> Policy {
    Policy { seek: true, rematch: true, ..Policy::default() }
}

/// A report's actions, as a list of "kind id".
pub fn actions(report: &TickReport) -> Vec<String> {
    let describe = |action: &_| {
        let action = json!(action);
        format!("{} {}", action["kind"].as_str().unwrap(), action["match_id"])
    };
    report.actions.iter().map(describe).collect()
}

/// The embedded chain, on which the next call to a function can be made to fail.
#[derive(Default)]
pub struct Faulty {
    pub inner: Arc<Embedded>,
    /// Up to when its blocks are safe, if not all are.
    pub safe_time: Mutex<Option<u64>>,
    fault: Mutex<Option<(&'static str, chain::Error)>>,
    before_sending: Mutex<Option<Hook<chain::Result<()>>>>,
    after_sending: Mutex<Option<Hook<()>>>,
    editing_logs: Mutex<Option<LogEditor>>,
    state: OnceLock<TempDir>,
}

type Hook<T> = Box<dyn Fn(&Call) -> T + Send>;
type LogEditor = Box<dyn Fn(&mut Vec<TimedLog>) + Send>;

impl Faulty {
    /// Shows each call to a relay, which may refuse it.
    pub fn before_sending(&self, relay: impl Fn(&Call) -> chain::Result<()> + Send + 'static) {
        *self.before_sending.lock().unwrap() = Some(Box::new(relay));
    }

    /// Has the relay refuse the calls whose signatures start with `function`, and returns them as they come.
    pub fn refuse(&self, function: &'static str) -> Arc<Mutex<Vec<Call>>> {
        let seen = Arc::<Mutex<Vec<Call>>>::default();
        let relay = seen.clone();
        self.before_sending(move |call| {
            if !call.function.starts_with(function) {
                return Ok(());
            }
            relay.lock().unwrap().push(call.clone());
            Err(chain::Error::Refused {
                server: "the relay".into(),
                request: "the call".into(),
                reason: "not now".into(),
            })
        });
        seen
    }

    /// Lets the node change each of its answers about logs.
    pub fn editing_logs(&self, edit: impl Fn(&mut Vec<TimedLog>) + Send + 'static) {
        *self.editing_logs.lock().unwrap() = Some(Box::new(edit));
    }

    /// Does something between each call's block and its receipt.
    pub fn after_sending(&self, act: impl Fn(&Call) + Send + 'static) {
        *self.after_sending.lock().unwrap() = Some(Box::new(act));
    }

    pub fn state_folder(&self) -> Option<PathBuf> {
        SendCalls::state_folder(self)
    }

    pub fn fail_once(&self, function: &'static str, error: chain::Error) {
        *self.fault.lock().unwrap() = Some((function, error));
    }

    fn pass(&self, call: &Call) -> chain::Result<()> {
        let fault = self.fault.lock().unwrap().take_if(|(function, _)| call.function.starts_with(*function));
        fault.map_or(Ok(()), |(_, error)| Err(error))
    }
}

impl ReadLogs for Faulty {
    fn logs(&self, query: LogQuery, each: &mut dyn FnMut(TimedLog)) -> chain::Result<()> {
        let mut logs = Vec::new();
        self.inner.logs(query, &mut |log| logs.push(log))?;
        self.editing_logs.lock().unwrap().iter().for_each(|edit| edit(&mut logs));
        logs.into_iter().for_each(each);
        Ok(())
    }
    fn blocks(&self) -> Option<&dyn ReadBlocks> {
        Some(self)
    }
}

impl ReadBlocks for Faulty {
    fn block_hash(&self, number: u64) -> chain::Result<Option<B256>> {
        self.inner.block_hash(number)
    }
    fn read_at(&self, call: &Call, _block: u64) -> chain::Result<Bytes> {
        self.read(call)
    }
}

impl SendCalls for Faulty {
    fn send(&self, key: &Key, call: &Call) -> chain::Result<Mined> {
        self.pass(call)?;
        self.before_sending.lock().unwrap().iter().try_for_each(|relay| relay(call))?;
        let mined = self.inner.send(key, call)?;
        self.after_sending.lock().unwrap().iter().for_each(|act| act(call));
        Ok(mined)
    }
    fn state_folder(&self) -> Option<PathBuf> {
        Some(self.state.get_or_init(|| TempDir::new().unwrap()).path().join("state"))
    }
    fn rehearse(&self, key: &Key, call: &Call) -> chain::Result<()> {
        self.before_sending.lock().unwrap().iter().try_for_each(|relay| relay(call))?;
        self.inner.rehearse(key, call)
    }
    fn deployer(&self) -> Option<&dyn DeployContracts> {
        self.inner.deployer()
    }
}

impl Chain for Faulty {
    fn read(&self, call: &Call) -> chain::Result<Bytes> {
        self.pass(call).and_then(|()| self.inner.read(call))
    }
    fn chain_id(&self) -> chain::Result<u64> {
        self.inner.chain_id()
    }
    fn is_local(&self) -> bool {
        true
    }
    fn head(&self) -> chain::Result<Head> {
        self.inner.head()
    }
    fn safe_time(&self) -> chain::Result<u64> {
        self.safe_time.lock().unwrap().map_or_else(|| self.inner.safe_time(), Ok)
    }
    fn account(&self, address: Address) -> chain::Result<Account> {
        self.inner.account(address)
    }
    fn storage(&self, address: Address, slot: U256) -> chain::Result<U256> {
        self.inner.storage(address, slot)
    }
    fn pass_time(&self, seconds: u64) {
        self.inner.pass_time(seconds);
    }
}

pub struct Club {
    pub chain: Arc<Faulty>,
    pub game: Game,
}

impl Club {
    /// With TurnGrid.
    pub fn new() -> Self {
        Self::with_clocks(Clocks::default())
    }

    pub fn with_clocks(clocks: Clocks) -> Self {
        Self::on(Arc::default(), &TurnGrid::ARTIFACT, clocks)
    }

    /// Another game on the same chain.
    pub fn beside(&self, game: &'static Artifact) -> Self {
        Self::on(self.chain.clone(), game, Clocks::default())
    }

    fn on(chain: Arc<Faulty>, game: &'static Artifact, clocks: Clocks) -> Self {
        Self { game: Game::deploy(chain.clone(), &keys::development(), game, clocks).unwrap(), chain }
    }

    pub fn agent(&self, member: usize, strategy: &str) -> Agent<'_> {
        Agent::new(&self.game, key(member), strategy::named(strategy, member as u64).unwrap()).unwrap()
    }

    /// A tick of `first` that must have no errors.
    #[track_caller]
    pub fn tick(&self, member: usize, policy: &Policy) -> Vec<String> {
        let report = self.agent(member, "first").tick(policy);
        assert_eq!(report.errors, []);
        actions(&report)
    }

    /// Why a tick does nothing.
    #[track_caller]
    pub fn why_idle(&self, member: usize, policy: &Policy) -> String {
        let mut report = self.agent(member, "first").tick(policy);
        assert_eq!((actions(&report), report.errors), (vec![], vec![]));
        report.idle.remove(0).message
    }

    /// A write that the game may refuse. It gives the match that it offered or started.
    pub fn attempt(&self, member: usize, write: Write) -> Option<u64> {
        self.game.write(&key(member), &write).ok()?.match_id
    }

    pub fn offer(&self, member: usize, opponent: Address) -> u64 {
        self.attempt(member, Write::Offer { opponent, opening: Note::Silent }).unwrap()
    }

    pub fn accept(&self, member: usize, id: u64) -> u64 {
        self.attempt(member, Write::Accept { id, opening: Note::Silent }).unwrap()
    }

    /// Starts a match, and plays its first moves.
    pub fn play(&self, players: [usize; 2], moves: &[u8]) -> u64 {
        let id = self.accept(players[1], self.offer(players[0], Address::ZERO));
        self.moves(id, players, moves);
        id
    }

    pub fn moves(&self, id: u64, players: [usize; 2], moves: &[u8]) {
        for (&r#move, player) in moves.iter().zip(players.iter().cycle()) {
            self.game.send(&key(*player), playMoveCall { id: U256::from(id), r#move }).unwrap();
        }
    }

    pub fn live(&self, member: usize) -> Vec<MatchView> {
        self.game.read(getMatchesForCall { account: address(member) }).unwrap()
    }

    /// The game as a process that has just started sees it.
    pub fn restarted(&self) -> Game {
        Game::open(self.chain.clone(), self.game.address, None).unwrap()
    }

    pub fn restarted_with_empty_disk(&self) -> Game {
        let folder = self.chain.state_folder().unwrap();
        if folder.exists() {
            fs::remove_dir_all(folder).unwrap();
        }
        self.restarted()
    }

    /// Makes all that is mined so far safe, and lets a minute pass.
    pub fn make_safe(&self) {
        *self.chain.safe_time.lock().unwrap() = Some(self.now());
        self.chain.pass_time(60);
    }

    pub fn now(&self) -> u64 {
        self.chain.head().unwrap().now
    }
}
