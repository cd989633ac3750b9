//! One deployed game contract.

use std::sync::{Arc, OnceLock};

use alloy_primitives::{Address, Bytes, U256};
use alloy_sol_types::SolCall;
use parking_lot::Mutex;
use turngrid_bindings::{Clocks, ITurnGame::*, interface_ids, limits};
use turngrid_index::{Edition, GameReader, StateCache};
use turngrid_rules::RulesRunner;

use crate::{
    Key, Result,
    chain::{self, BlockId, Call, Chain, Mined},
    followed::FollowedMatches,
    game_code::GameCode,
    kind::ContractKind,
    replay::ReplayCache,
};

/// One deployment of a game, which this build may never have seen. It caches only what cannot change, or
/// what it checks again before each use.
pub struct GameContract {
    /// The chain that it is on.
    pub chain: Arc<dyn Chain>,
    /// Its address.
    pub address: Address,
    code: GameCode,
    /// `None` if the contract is no game.
    edition: Option<Edition>,
    kind: OnceLock<ContractKind>,
    is_dealt: bool,
    is_audited: bool,
    has_turn_writes: bool,
    clocks: OnceLock<Option<Clocks>>,
    /// `None` unless the game inherits `StateRules`.
    states: Option<StateCache>,
    recorded_start: Option<BlockId>,
    first_block: OnceLock<u64>,
    rules_code: OnceLock<Bytes>,
    /// Each runner is a fork of this one.
    first_runner: OnceLock<Mutex<RulesRunner>>,
    app_info: OnceLock<String>,
    pub(crate) replays: ReplayCache,
    pub(crate) followed: FollowedMatches,
}

impl GameContract {
    /// `recorded_start` is the block in which a deployment record says that the contract's logs begin.
    pub(crate) fn open(chain: Arc<dyn Chain>, address: Address, recorded_start: Option<BlockId>) -> Result<Self> {
        let code = GameCode { address, code: chain.contract_code(address)? };
        Ok(Self {
            chain,
            address,
            edition: Edition::of(&code.code),
            kind: OnceLock::new(),
            is_dealt: code.is_dealt(),
            is_audited: code.is_audited(),
            has_turn_writes: code.supports(interface_ids::TURN_WRITES),
            clocks: OnceLock::new(),
            states: code.supports(interface_ids::STATE_GAME).then(StateCache::default),
            code,
            recorded_start,
            first_block: OnceLock::new(),
            rules_code: OnceLock::new(),
            first_runner: OnceLock::new(),
            app_info: OnceLock::new(),
            replays: ReplayCache::default(),
            followed: FollowedMatches::default(),
        })
    }

    /// The same contract with no matches, on an embedded chain of its own.
    pub(crate) fn copy_to_embedded_chain(&self) -> Result<Self> {
        let copy = self.copy_with_rules(self.address, self.rules_code()?)?;
        Ok(Self { first_runner: Mutex::new(self.rules()?).into(), ..copy })
    }

    /// A copy with no matches on an embedded chain, at another address and with other rules.
    pub(crate) fn copy_with_rules(&self, address: Address, rules_code: Bytes) -> Result<Self> {
        let chain = self.embedded_chain_with(address, rules_code)?;
        // The manifest is in storage, which is not copied.
        Ok(Self { app_info: self.app_info()?.to_owned().into(), ..Self::open(Arc::new(chain), address, None)? })
    }

    pub(crate) fn code(&self) -> &GameCode {
        &self.code
    }

    /// The adapter that reads its matches and its logs.
    pub fn reader(&self) -> GameReader<'_> {
        GameReader {
            chain: &*self.chain,
            address: self.address,
            edition: self.edition(),
            is_dealt: self.is_dealt,
            is_audited: self.is_audited,
            states: self.states.as_ref(),
            block: None,
        }
    }

    /// The block from which to read its logs.
    pub fn first_block(&self) -> chain::Result<u64> {
        if let Some(known) = self.first_block.get() {
            return Ok(*known);
        }
        let first = match self.recorded_start {
            Some(start) if self.chain.has_block(start)? => start.number,
            _ => self.chain.first_block_of(self.address)?,
        };
        Ok(*self.first_block.get_or_init(|| first))
    }

    /// Whether it is a TurnGame, which its code shows.
    pub fn is_turn_game(&self) -> bool {
        self.edition.is_some()
    }

    /// What kind of contract it is. Unless it is a TurnGame, the chain is asked once.
    pub fn kind(&self) -> Result<ContractKind> {
        once(&self.kind, || ContractKind::detect(self)).copied()
    }

    /// Which release deployed it. A contract that is no game counts as the first, which has the fewest functions.
    pub fn edition(&self) -> Edition {
        self.edition.unwrap_or(Edition::First)
    }

    /// Whether it has dice, sealed moves or hidden hands, and so a dealer for its referee.
    pub fn is_dealt(&self) -> bool {
        self.is_dealt
    }

    /// Whether its referee is an `AuditedDealer`, which has hidden moves, a deck and an audit at each show.
    pub fn is_audited(&self) -> bool {
        self.is_audited
    }

    /// Whether it has `submitTurnAt`, which plays a turn of several moves in one transaction.
    pub fn has_turn_writes(&self) -> bool {
        self.has_turn_writes
    }

    /// Its turn and offer timeouts, which are read from its code.
    pub fn clocks(&self) -> Option<Clocks> {
        *self.clocks.get_or_init(|| self.code.clocks())
    }

    /// Its [`clocks`](Self::clocks), which every game has.
    pub(crate) fn game_clocks(&self) -> Result<Clocks> {
        self.clocks().ok_or_else(|| self.not_a_game())
    }

    /// Its manifest as JSON text, read once.
    pub fn app_info(&self) -> Result<&str> {
        once(&self.app_info, || self.read(appInfoCall)).map(String::as_str)
    }

    /// Its rules, running on a private EVM.
    pub fn rules(&self) -> Result<RulesRunner> {
        let first = || RulesRunner::new(self.rules_code()?).map(Mutex::new).map_err(|_| self.not_a_game());
        Ok(once(&self.first_runner, first)?.lock().fork())
    }

    /// The runtime code that has its rules.
    pub fn rules_code(&self) -> Result<Bytes> {
        let fetch = || match self.code.separate_rules() {
            Some(rules) => Ok(self.chain.contract_code(rules)?),
            None => Ok(self.code.code.clone()),
        };
        once(&self.rules_code, fetch).cloned()
    }

    /// Whether it has no rules to ask, but logs matches as the first essay's minimal listing does.
    pub fn is_minimal_listing(&self) -> bool {
        self.edition.is_none() && self.code.logs_matches()
    }

    /// Reads through a typed call.
    pub fn read<C: SolCall>(&self, call: C) -> Result<C::Return> {
        Ok(self.chain.view(self.address, &call)?)
    }

    /// Reads through many calls of one kind, in one request where the chain allows.
    pub(crate) fn read_all<C: SolCall>(&self, calls: impl IntoIterator<Item = C>) -> Result<Vec<C::Return>> {
        let calls: Vec<_> = calls.into_iter().map(|call| Call::new(self.address, &call)).collect();
        self.chain.read_all(&calls)?.iter().map(|answer| decoded::<C>(answer)).collect()
    }

    /// Sends a typed call.
    pub fn send<C: SolCall>(&self, key: &Key, call: C) -> Result<Mined> {
        Ok(self.chain.send(key, &self.call(call))?)
    }

    /// A typed call to this game, with the margin on its gas limit that it needs.
    pub fn call<C: SolCall>(&self, call: C) -> Call {
        self.encoded_call(C::SIGNATURE, call.abi_encode().into())
    }

    pub(crate) fn encoded_call(&self, signature: &str, data: Bytes) -> Call {
        Call {
            to: self.address,
            function: signature.to_owned(),
            headroom: limits::headroom(&data),
            awaits_time: signature == claimTimeoutCall::SIGNATURE,
            data,
            ..Call::default()
        }
    }

    /// The contract's own answer to `getMatch`, with the cells and the legal moves. It fails if the rules do.
    pub fn view(&self, id: u64) -> Result<MatchView> {
        self.read(getMatchCall { id: U256::from(id) })
    }
}

/// The value in a cell, which is fetched if the cell is empty. A failure is not kept.
pub(crate) fn once<T>(cell: &OnceLock<T>, fetch: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => fetch().map(|fetched| cell.get_or_init(|| fetched)),
    }
}

pub(crate) fn decoded<C: SolCall>(answer: &[u8]) -> Result<C::Return> {
    Ok(chain::decode_return::<C>(answer)?)
}
