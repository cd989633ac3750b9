//! Many random matches of a game: how they go, what they cost, and whether a real node could serve them.

use std::{
    num::NonZeroU32,
    sync::atomic::{AtomicU32, Ordering},
    thread,
};

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use serde::Serialize;
use turngrid_bindings::{
    Artifact, GAS_CAP,
    ITurnGame::*,
    limits::{CODE_SIZE_LIMIT, LIVE_LIMIT, PAGE_LIMIT},
};
use turngrid_evm::Tx;

use crate::{
    Fault, Table, conformance,
    fault::ensure,
    playout::{self, Playout, Scrutiny},
    questions::Questions,
    story::explain,
};

/// The cells and the names cost more than playing does, so they are checked in one playout of this many.
const SCRUTINY_EVERY: u32 = 8;
/// Gas is measured on this many playouts, and on the one with the dearest move.
const SENT_PLAYOUTS: usize = 5;
/// The most offers that a call looks at.
const LOBBY_SCAN: usize = 1000;

/// What [`run`] found.
#[derive(Clone, Debug, Serialize)]
pub struct Survey {
    /// The number of matches played.
    pub playouts: usize,
    /// Their lengths, in moves.
    pub length: Range,
    /// How they ended.
    pub results: Results,
    /// Gas for whole transactions.
    pub gas: Gas,
    /// The runtime code that the game's author answers for: the rules, or the whole game if they are compiled in.
    pub code_bytes: usize,
    /// What is left of the limit on that.
    pub code_bytes_left: usize,
    /// The dearest read for an account with 64 matches, each in the position whose moves were dearest to list.
    pub dearest_view: View,
}

/// Three points of a list of numbers.
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Range {
    pub least: u64,
    pub median: u64,
    pub most: u64,
}

/// Counts of matches.
#[allow(missing_docs, reason = "the names say it")]
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Results {
    pub a_wins: usize,
    pub b_wins: usize,
    pub draws: usize,
    /// The draws that only the referee's limit of 1,000 turns brought about.
    pub cut_short: usize,
}

/// Gas for whole transactions.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Gas {
    /// The dearest transaction of a deployment.
    pub deployment: u64,
    /// A `playMove`.
    pub r#move: Range,
    /// A match, from its offer to its last move.
    pub whole_match: Range,
}

/// A read, and its gas.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct View {
    /// Its name.
    pub function: &'static str,
    /// Its gas.
    pub gas: u64,
}

impl Range {
    fn of(values: impl IntoIterator<Item = u64>) -> Self {
        let mut sorted: Vec<u64> = values.into_iter().collect();
        sorted.sort_unstable();
        Self { least: sorted[0], median: sorted[sorted.len() / 2], most: sorted[sorted.len() - 1] }
    }
}

/// Plays `count` seeded random matches on all cores, and calls `progress` after each. It fails on broken rules, on
/// play that cannot end, and on a deployment, a move or a view that needs more than [`GAS_CAP`].
pub fn run(game: &'static Artifact, count: NonZeroU32, progress: &(dyn Fn() + Sync)) -> Result<Survey, Fault> {
    conformance::check_deployment(game)?;
    let playouts = play_on_all_cores(game, count.get(), progress)?;
    let ended = |outcome| playouts.iter().filter(|playout| playout.outcome == outcome).count();
    let cut_short = playouts.iter().filter(|playout| playout.cut_short).count();
    let (gas, dearest_view) = thread::scope(|scope| {
        let view = scope.spawn(|| dearest_view(game, &playouts));
        (check_lobby(game).and_then(|()| gas(game, &playouts)), view.join().expect("measuring does not panic"))
    });
    Ok(Survey {
        playouts: playouts.len(),
        length: Range::of(playouts.iter().map(|playout| playout.moves.len() as u64)),
        results: Results {
            a_wins: ended(Outcome::AWins),
            b_wins: ended(Outcome::BWins),
            draws: ended(Outcome::Draw),
            cut_short,
        },
        gas: gas?,
        code_bytes: game.runtime_code.len(),
        code_bytes_left: CODE_SIZE_LIMIT - game.runtime_code.len(),
        dearest_view: dearest_view?,
    })
}

/// In the order of their seeds. Of several faults, the lowest seed's is told, so a run fails the same way each time.
fn play_on_all_cores(game: &'static Artifact, count: u32, progress: &(dyn Fn() + Sync)) -> Result<Vec<Playout>, Fault> {
    let next = AtomicU32::new(0);
    let take_seed = || next.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |seed| (seed < count).then(|| seed + 1));
    let work = || -> Result<Vec<_>, Fault> {
        let (mut rules, mut played) = (Questions::of(game)?, Vec::new());
        while let Ok(seed) = take_seed() {
            let scrutiny = if seed % SCRUTINY_EVERY == 0 { Scrutiny::Everything } else { Scrutiny::Moves };
            let playout = playout::play(&mut rules, seed, scrutiny);
            if playout.is_err() {
                next.store(count, Ordering::Relaxed);
            }
            played.push((seed, playout));
            progress();
        }
        Ok(played)
    };
    let shares: Result<Vec<_>, Fault> = thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a playout does not panic")).collect()
    });
    let mut played: Vec<_> = shares?.into_iter().flatten().collect();
    played.sort_by_key(|(seed, _)| *seed);
    played.into_iter().map(|(_, playout)| playout).collect()
}

fn gas(game: &'static Artifact, playouts: &[Playout]) -> Result<Gas, Fault> {
    let mut table = Table::new(game);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    // The first match of a pair pays for their record.
    let id = table.start(alice, bob);
    table.try_send(alice, resignCall { id })?;

    let dearest = playouts.iter().max_by_key(|playout| playout.dearest_move);
    let (mut moves, mut matches) = (Vec::new(), Vec::new());
    for playout in playouts.iter().take(SENT_PLAYOUTS).chain(dearest) {
        let gas = send_match(&mut table, &playout.moves)?;
        matches.push(gas.iter().sum());
        moves.extend(&gas[2..]);
    }
    let gas = Gas { deployment: table.deployment_gas, r#move: Range::of(moves), whole_match: Range::of(matches) };
    for (what, needed) in [("deploying the game", gas.deployment), ("the dearest move", gas.r#move.most)] {
        ensure!(needed <= GAS_CAP, "{what} needs {needed} gas, and a transaction may have {GAS_CAP}");
    }
    Ok(gas)
}

/// The gas of alice's offer, of bob's acceptance, and of each move.
fn send_match(table: &mut Table, moves: &[u8]) -> Result<Vec<u64>, Fault> {
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let offer = table.try_send(alice, createMatchCall)?;
    let id = offer.returned::<createMatchCall>()?;
    let mut gas = vec![offer.gas_used, table.try_send(bob, joinMatchCall { id })?.gas_used];
    for &r#move in moves {
        // Asking whose turn it is would list the moves, which costs more than being refused.
        let sent = table.try_send(alice, playMoveCall { id, r#move });
        gas.push(sent.or_else(|_| table.try_send(bob, playMoveCall { id, r#move }))?.gas_used);
    }
    Ok(gas)
}

fn dearest_view(game: &'static Artifact, playouts: &[Playout]) -> Result<View, Fault> {
    let playout = playouts.iter().max_by_key(|playout| playout.dearest_list.0).expect("there is a playout");
    let mut table = Table::new(game);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    // A page of history has room for these beside the live ones.
    for _ in LIVE_LIMIT..PAGE_LIMIT {
        let id = table.start(alice, bob);
        table.try_send(alice, resignCall { id })?;
    }
    for _ in 0..LIVE_LIMIT {
        send_match(&mut table, &playout.moves[..playout.dearest_list.1])?;
    }

    let (account, cursor, limit) = (alice, U256::ZERO, U256::from(PAGE_LIMIT));
    let views = [
        ("getMatchesFor", getMatchesForCall { account }.abi_encode()),
        ("getActiveMatchesFor", getActiveMatchesForCall { account }.abi_encode()),
        ("getActiveMatchesFor", getActiveMatchesForCall { account: bob }.abi_encode()),
        ("getHistoryFor", getHistoryForCall { account, cursor, limit }.abi_encode()),
    ];
    let mut dearest = View { function: "", gas: 0 };
    for (function, data) in views {
        let gas = gas_of_view(&mut table, &format!("for an account with {LIVE_LIMIT} matches, {function}"), data)?;
        if gas > dearest.gas {
            dearest = View { function, gas };
        }
    }
    let id = table.try_read(matchCountCall)?;
    let board = table.try_read(getMatchCall { id })?.board;
    gas_of_view(&mut table, &format!("moveNames({board:#x})"), moveNamesCall { board }.abi_encode())?;
    Ok(dearest)
}

/// The dearest page of the lobby: a full one, whose offers lie under as many cancelled ones as a call looks at.
fn check_lobby(game: &'static Artifact) -> Result<(), Fault> {
    let mut table = Table::new(game);
    let creators = table.accounts(["alice", "bob"]);
    for (index, creator) in creators.into_iter().cycle().take(LOBBY_SCAN).enumerate() {
        let id = table.try_send(creator, createMatchCall)?.returned::<createMatchCall>()?;
        if index >= PAGE_LIMIT {
            table.try_send(creator, cancelMatchCall { id })?;
        }
    }
    let page = getOpenMatchesCall { cursor: U256::ZERO, limit: U256::from(PAGE_LIMIT) };
    gas_of_view(&mut table, "a full page of getOpenMatches", page.abi_encode()).map(drop)
}

fn gas_of_view(table: &mut Table, what: &str, data: Vec<u8>) -> Result<u64, Fault> {
    let found = match table.evm.simulate(Tx::call(Address::ZERO, table.address, data)) {
        Ok(read) if read.gas_spent <= GAS_CAP => return Ok(read.gas_spent),
        Ok(read) => format!("needs {} gas", read.gas_spent),
        Err(error) => format!("fails even with a block's gas (it {})", explain(&error, &table.decoder())),
    };
    Err(Fault(format!(
        "{what} {found}, and nodes may refuse a read of more than {GAS_CAP} gas. Make the rules cheaper: a list of \
         matches calls cellsOf for each, and legalMovesOf for each that is being played"
    )))
}
