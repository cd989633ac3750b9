//! Reading logs straight from a chain. A backend that is behind leaves logs out without a word, so what they say is held
//! against the contract's state, and the answer is complete or an error.

use std::{
    cmp::Reverse,
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    Clocks,
    ITurnGame::{MatchView, OFFER_TIMEOUTCall, TURN_TIMEOUTCall, getMatchCall, matchCountCall},
};
use turngrid_chain::{Call, Chain, Error as ChainError, LogQuery};
use turngrid_evm::{Account, Evm, Remote, TimedLog};

use crate::{
    Error, Result,
    history::{History, PastMatch},
};

/// How long to wait before each new try for a node to catch up.
const PAUSES_MS: [u64; 6] = [50, 100, 250, 500, 1000, 2000];
/// A move that a node shows as pending has no log until it is mined, which takes Ethereum 12 seconds.
const MINING_PATIENCE: Duration = Duration::from_secs(15);
const MINING_POLL: Duration = Duration::from_millis(500);
/// The blocks in which a match is first looked for. Nearly every node serves this many at once.
const FIRST_WINDOW: u64 = 1000;
/// A history's running matches are checked, the latest to move first, up to this many.
const CHECKED_MATCHES: usize = 100;
/// The low bits of a `MatchState` hold the time of the match's last change, in every release.
const TOUCHED_AT_MASK: u64 = (1 << 40) - 1;

/// Where a game's logs are.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// Its chain.
    pub chain: &'a dyn Chain,
    /// Its address.
    pub address: Address,
}

/// Where to begin a history.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// At this block, which is no later than the deployment.
    Deployment(u64),
    /// At this block, leaving out what was offered before it.
    Block(u64),
}

impl Source<'_> {
    /// The game's clocks, unless it has none, as the minimal listing does not.
    pub fn clocks(&self) -> Result<Option<Clocks>> {
        match self.chain.view(self.address, &OFFER_TIMEOUTCall) {
            Err(error) if error.is_from_contract() => Ok(None),
            offer => Ok(Some(Clocks { offer: offer?, turn: self.chain.view(self.address, &TURN_TIMEOUTCall)? })),
        }
    }

    /// Reads what has happened. `progress` is told the blocks read and their total.
    pub fn history(&self, since: Since, progress: &mut dyn FnMut(u64, u64)) -> Result<History> {
        let (Since::Deployment(first) | Since::Block(first)) = since;
        let mut history = History { clocks: self.clocks()?, ..History::default() };
        let mut from = first;
        patiently(|| {
            let head = self.chain.head()?;
            let to = head.block.number;
            self.chain.logs(LogQuery { address: self.address, from, to, match_id: None }, &mut |log| {
                progress(log.block.saturating_sub(first), to.saturating_sub(first));
                history.apply(&log);
                from = log.block + 1;
            })?;
            history.now = head.now;
            match history.clocks.map(|_| self.check(&history, since, to)) {
                // The listing has no state to ask, and a gateway has checked its logs itself.
                None | Some(Err(Error::Chain(ChainError::NeedsNode(_)))) => Ok(()),
                Some(checked) => checked,
            }
        })?;
        Ok(history)
    }

    /// One match, from its offer to its last change. What was said after its end may be missing. It takes as many
    /// requests as the match is long, and a search of the headers if it is not recent.
    pub fn past_match(&self, id: u64, first_block: &dyn Fn() -> Result<u64, ChainError>) -> Result<PastMatch> {
        let started = Instant::now();
        patiently(|| {
            let view = self.chain.view(self.address, &getMatchCall { id: U256::from(id) })?;
            if let Some(whole) = self.find(id, first_block)?.filter(|found| found.covers(&view)) {
                return Ok(whole);
            }
            while started.elapsed() < MINING_PATIENCE && self.is_ahead_of_head(id, &view)? {
                thread::sleep(MINING_POLL);
            }
            Err(Error::MissingLogs(id))
        })
    }

    fn is_ahead_of_head(&self, id: u64, view: &MatchView) -> Result<bool> {
        Ok(match self.match_at(id, self.chain.head()?.block.number) {
            Ok(mined) => mined.totalTurns < view.totalTurns || (mined.status as u8) < view.status as u8,
            // The contract reverts if the offer itself is pending.
            Err(error) => error.is_from_contract(),
        })
    }

    pub(crate) fn match_count_at(&self, block: u64) -> Result<u64, ChainError> {
        Ok(self.view_at(&matchCountCall, block)?.saturating_to())
    }

    pub(crate) fn match_at(&self, id: u64, block: u64) -> Result<MatchView, ChainError> {
        self.view_at(&getMatchCall { id: U256::from(id) }, block)
    }

    fn view_at<C: SolCall>(&self, call: &C, block: u64) -> Result<C::Return, ChainError> {
        let data = self.chain.read_at(&Call::new(self.address, call), block)?;
        C::abi_decode_returns(&data).map_err(|_| turngrid_evm::Error::BadReturn(C::SIGNATURE).into())
    }

    /// Fails unless a history has every offer up to a block, and every move of the matches that it leaves unfinished.
    fn check(&self, history: &History, since: Since, block: u64) -> Result<()> {
        let first_id = match since {
            Since::Deployment(_) => 1,
            Since::Block(_) => history.matches.keys().next().copied().unwrap_or(u64::MAX),
        };
        if let Some(id) = (first_id..=self.match_count_at(block)?).find(|id| !history.matches.contains_key(id)) {
            return Err(Error::MissingLogs(id));
        }
        let clocks = history.clocks.unwrap_or_default();
        let mut unfinished: Vec<_> =
            history.matches.iter().filter(|(_, game)| game.deadline(clocks).is_some()).collect();
        unfinished.sort_by_key(|(_, game)| Reverse(game.touched_at));
        for (id, game) in unfinished.into_iter().take(CHECKED_MATCHES) {
            if !game.covers(&self.match_at(*id, block)?) {
                return Err(Error::MissingLogs(*id));
            }
        }
        Ok(())
    }

    /// Reads a match's logs backwards, in ever wider windows, until it meets the offer.
    fn find(&self, id: u64, first_block: &dyn Fn() -> Result<u64, ChainError>) -> Result<Option<PastMatch>> {
        let head = self.chain.head()?.block.number;
        let (mut from, mut width) = (head.saturating_sub(FIRST_WINDOW - 1), FIRST_WINDOW);
        let mut logs = self.logs_of(id, from, head)?;
        if let Some(recent) = fold(id, &logs) {
            return Ok(Some(recent));
        }

        let (first, touched_at) = (first_block()?, self.touched_at(id)?);
        let mut expects_logs = false;
        if logs.first().is_none_or(|oldest| oldest.time > touched_at)
            && let Some(last) = self.last_block_by(touched_at, first, head)?
        {
            if last >= from {
                return Ok(None);
            }
            (from, expects_logs) = (last + 1, true);
        }
        while from > first {
            let to = from - 1;
            from = from.saturating_sub(width).max(first);
            let earlier = self.logs_of(id, from, to)?;
            if expects_logs && earlier.is_empty() {
                break;
            }
            logs.splice(..0, earlier);
            if let Some(found) = fold(id, &logs) {
                return Ok(Some(found));
            }
            (width, expects_logs) = (width.saturating_mul(2), false);
        }
        Ok(None)
    }

    fn logs_of(&self, id: u64, from: u64, to: u64) -> Result<Vec<TimedLog>> {
        let mut logs = Vec::new();
        self.chain.logs(LogQuery { address: self.address, from, to, match_id: Some(id) }, &mut |log| logs.push(log))?;
        Ok(logs)
    }

    /// No view tells when an ended match ended, but its state word does. Where that word is stored depends on what the
    /// game inherits, so `getMatch` is run here as far as the first slot that it reads.
    fn touched_at(&self, id: u64) -> Result<u64> {
        let (slots, asked) = mpsc::channel();
        let mut evm = Evm::fork(Box::new(SlotProbe(slots)), Evm::CHAIN_ID, 0, 0);
        evm.set_code(self.address, self.chain.code(self.address)?);
        evm.read(self.address, &getMatchCall { id: U256::from(id) }).ok();
        let word = self.chain.storage(self.address, asked.try_recv().map_err(|_| Error::MissingLogs(id))?)?;
        Ok(word.as_limbs()[0] & TOUCHED_AT_MASK)
    }

    /// The last block from `low` to `high` that is no later than a time, if the chain serves its blocks.
    fn last_block_by(&self, time: u64, mut low: u64, mut high: u64) -> Result<Option<u64>> {
        while low < high {
            let middle = low.midpoint(high + 1);
            match self.chain.block_time(middle)? {
                Some(then) if then <= time => low = middle,
                Some(_) => high = middle - 1,
                None => return Ok(None),
            }
        }
        Ok(Some(low))
    }
}

/// An empty state that reports the first slot which is asked of it, and so ends the call.
struct SlotProbe(mpsc::Sender<U256>);

impl Remote for SlotProbe {
    fn account(&self, _address: Address) -> Result<Account, String> {
        Ok(Account::default())
    }

    fn storage(&self, _address: Address, slot: U256) -> Result<U256, String> {
        self.0.send(slot).ok();
        Err("the slot is found".into())
    }
}

fn fold(id: u64, logs: &[TimedLog]) -> Option<PastMatch> {
    let mut history = History::default();
    logs.iter().for_each(|log| history.apply(log));
    history.matches.remove(&id)
}

/// Tries again for a few seconds while the node lacks logs, or the block that it was asked about.
fn patiently<T>(mut attempt: impl FnMut() -> Result<T>) -> Result<T> {
    for pause in PAUSES_MS {
        match attempt() {
            Err(Error::MissingLogs(_)) => {}
            Err(Error::Chain(ChainError::Refused { request, .. })) if request == "eth_call" => {}
            answered => return answered,
        }
        thread::sleep(Duration::from_millis(pause));
    }
    attempt()
}
