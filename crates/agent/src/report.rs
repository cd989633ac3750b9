//! What an agent did, and what it could not.

use std::{
    mem,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use alloy_primitives::{Address, B256};
use parking_lot::{Mutex, MutexGuard};
use serde::Serialize;

use crate::strategy::Effort;

/// A kind of action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ActionKind {
    /// Made a move.
    Move,
    /// Committed to its secrets for a dealt match.
    Commit,
    /// Revealed its share of the randomness for a roll.
    Reveal,
    /// Opened its sealed move.
    Open,
    /// Showed its hand.
    ShowHand,
    /// Sent its part of the cards that were due.
    Deal,
    /// Continued an audit.
    Audit,
    /// Offered a draw, or accepted one.
    Draw,
    /// Gave a match up.
    Resign,
    /// Settled a match whose clock had run out.
    ClaimTimeout,
    /// Reflected on a match.
    Conclude,
    /// Accepted a challenge or a rematch.
    Accept,
    /// Declined a challenge from an opponent who has reached the limit on matches.
    Decline,
    /// Took an offer from the lobby.
    Join,
    /// Put an offer in the lobby, or challenged an account of its allow list.
    Offer,
    /// Took its own offer back.
    Withdraw,
    /// Asked for a rematch.
    Rematch,
}

/// What an entry is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Subject {
    /// The game's name.
    pub game: String,
    /// The game's address.
    pub contract: Address,
    /// The match, if it concerns one. For a rematch that was offered, the new one.
    pub match_id: Option<u64>,
    /// The other player, if there is one.
    pub opponent: Option<Address>,
}

/// Something that an agent did.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Action {
    /// What the agent did.
    pub kind: ActionKind,
    /// Where, and with whom.
    #[serde(flatten)]
    pub subject: Subject,
    /// The move, if it was one.
    #[serde(flatten)]
    pub played: Option<MoveMade>,
    /// `won`, `lost` or `drawn`, if this ended the match or reflected on it.
    pub result: Option<&'static str>,
    /// The hash of the transaction. The embedded chain has no hashes.
    pub tx_hash: Option<B256>,
    /// The gas used, including the gas of any notes that were published. If several moves share a transaction, the first
    /// has all of its gas.
    pub gas_used: u64,
}

/// A move that was made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct MoveMade {
    /// The move's number, unless the move is sealed or hidden. A reader of the log must not learn such a move early.
    pub r#move: Option<u8>,
    /// The move's name, "sealed" or "hidden".
    pub move_name: String,
    /// Whether the fallback bot chose the move.
    pub stand_in: bool,
}

impl MoveMade {
    pub(crate) fn sealed(stand_in: bool) -> Self {
        Self { r#move: None, move_name: "sealed".into(), stand_in }
    }

    pub(crate) fn hidden(stand_in: bool) -> Self {
        Self { r#move: None, move_name: "hidden".into(), stand_in }
    }
}

/// Something that went wrong, or a reason for doing nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Remark {
    /// Where, and with whom.
    #[serde(flatten)]
    pub subject: Subject,
    /// The cause.
    pub message: String,
}

/// One part of a report.
#[derive(Clone, Debug)]
pub enum JournalEntry {
    /// Something that the agent did.
    Action(Action),
    /// A problem that the agent worked around.
    Warning(Remark),
    /// Something that failed.
    Error(Remark),
    /// A reason for doing nothing in a game.
    Idle(Remark),
}

/// What an agent did, and what it could not.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TickReport {
    /// The agent's actions, in order.
    pub actions: Vec<Action>,
    /// The problems that the agent worked around, such as a race that it lost.
    pub warnings: Vec<Remark>,
    /// What failed. The next tick tries again.
    pub errors: Vec<Remark>,
    /// The reason for each game in which the agent had nothing to do.
    pub idle: Vec<Remark>,
    /// The total gas of the actions.
    pub gas_used: u64,
    /// The requests to the agent's engine or model, and their cost.
    pub effort: Effort,
}

type Listener<'a> = dyn Fn(&JournalEntry) + Send + Sync + 'a;

/// Collects the entries of a report. Agents that share a key must share a journal, because the journal also stops them
/// all from sending when a transaction may be stuck.
#[derive(Clone, Default)]
pub struct Journal<'a> {
    report: Arc<Mutex<TickReport>>,
    halted: Arc<AtomicBool>,
    listener: Option<Arc<Listener<'a>>>,
}

impl<'a> Journal<'a> {
    /// Creates a journal that calls `listener` with each entry at once, so that even a process that is killed has
    /// reported what it did.
    pub fn new(listener: impl Fn(&JournalEntry) + Send + Sync + 'a) -> Self {
        Self { listener: Some(Arc::new(listener)), ..Self::default() }
    }

    /// Returns the report so far and starts a new one, in which sending is allowed again.
    pub fn take(&self) -> TickReport {
        self.halted.store(false, Ordering::SeqCst);
        mem::take(&mut self.report())
    }

    /// Adds an entry.
    pub fn add(&self, entry: JournalEntry) {
        let mut report = self.report();
        self.listener.iter().for_each(|listener| listener(&entry));
        match entry {
            JournalEntry::Action(action) => {
                report.gas_used += action.gas_used;
                report.actions.push(action);
            }
            JournalEntry::Warning(remark) => report.warnings.push(remark),
            JournalEntry::Error(remark) => report.errors.push(remark),
            JournalEntry::Idle(remark) => report.idle.push(remark),
        }
    }

    pub(crate) fn count(&self, effort: Effort) {
        self.report().effort += effort;
    }

    pub(crate) fn has_actions_in(&self, contract: Address) -> bool {
        self.report().actions.iter().any(|action| action.subject.contract == contract)
    }

    pub(crate) fn has_errors_in(&self, contract: Address) -> bool {
        self.report().errors.iter().any(|error| error.subject.contract == contract)
    }

    pub(crate) fn halt(&self) {
        self.halted.store(true, Ordering::SeqCst);
    }

    pub(crate) fn is_halted(&self) -> bool {
        self.halted.load(Ordering::SeqCst)
    }

    fn report(&self) -> MutexGuard<'_, TickReport> {
        self.report.lock()
    }
}
