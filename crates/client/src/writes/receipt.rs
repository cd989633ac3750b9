//! What came of a write.

use std::mem;

use alloy_primitives::U256;
use turngrid_bindings::{
    IAuditedDealer::MoveHidden,
    ITurnGame::{GameCreated, GameJoined, MovePlayed, RematchOffered},
};

use crate::{Error, Result, chain::Mined};

/// A write that was mined.
#[derive(Debug)]
pub struct WriteReceipt {
    /// Its transaction. If a turn took several, this is the last one that was mined.
    pub mined: Mined,
    /// The turn's transactions before that one.
    pub earlier: Vec<Mined>,
    /// The match that it offered or started.
    pub match_id: Option<u64>,
    /// The gas of its transactions and of those that published its texts.
    pub gas_used: u64,
    /// Why a move's tag is on the chain as a hash alone.
    pub unpublished: Option<Error>,
    /// Why the rest of a turn's moves were not made, although the match goes on.
    pub unfinished: Option<Error>,
}

impl WriteReceipt {
    /// `gas_for_notes` is that of the texts which were published before the write.
    pub(super) fn new(mined: Mined, gas_for_notes: u64) -> Self {
        Self {
            match_id: offered_or_joined(&mined).ok().map(|id| id.saturating_to()),
            gas_used: gas_for_notes + mined.gas_used,
            mined,
            earlier: Vec::new(),
            unpublished: None,
            unfinished: None,
        }
    }

    /// Adds a further transaction of the same turn.
    pub(super) fn add(&mut self, mined: Mined) {
        self.gas_used += mined.gas_used;
        self.earlier.push(mem::replace(&mut self.mined, mined));
    }

    /// The write's transactions in order, without those that published its texts.
    pub fn transactions(&self) -> impl Iterator<Item = &Mined> + Clone {
        self.earlier.iter().chain([&self.mined])
    }

    /// How many moves were played or hidden. A sealed move is not played until it is opened.
    pub fn moves_made(&self) -> usize {
        self.transactions().map(moves_made_in).sum()
    }
}

/// How many moves a transaction played or hid.
pub fn moves_made_in(mined: &Mined) -> usize {
    mined.events::<MovePlayed>().count() + mined.events::<MoveHidden>().count()
}

/// The match that a transaction offered or started.
pub fn offered_or_joined(mined: &Mined) -> Result<U256> {
    let created = mined.event::<GameCreated>().map(|event| event.gameId);
    let joined = || mined.event::<GameJoined>().map(|event| event.gameId);
    // A game that is no TurnGame logs only this.
    let rematch = || mined.event::<RematchOffered>().map(|event| event.rematchId);
    created.or_else(joined).or_else(rematch).ok_or(Error::NoMatchLogged)
}
