//! Notices a node or a gateway that claims step after step, in order to collect a player's links.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use turngrid_bindings::{IDealer::Phase, ITurnGame::Seat};
use turngrid_rules::Mover;

use crate::history::PastMatch;

/// The most steps that can be due one after another while the opponent does nothing.
const STEPS_WITHOUT_OPPONENT: usize = 2;
/// Each pair of links needs an opponent who acts between a receipt and the very next read.
const MOST_LINKS: usize = 16;
/// Forced moves, cards and calls of an audit can follow each other for long. After this many, other matches get a turn.
const LONGEST_SEQUENCE: usize = 64;

/// The steps that a player has sent in a match, one straight after another.
pub(super) struct StepSequence {
    /// The match's count of moves and rolls before the first.
    first_turn: usize,
    steps: usize,
    /// The steps that commit to a link, use one or reveal one.
    links: usize,
    moves: usize,
}

impl StepSequence {
    pub fn starting_at(turn: u16) -> Self {
        Self { first_turn: turn.into(), steps: 0, links: 0, moves: 0 }
    }

    pub fn add(&mut self, phase: Phase) {
        self.steps += 1;
        self.links += usize::from(!matches!(phase, Phase::Move | Phase::Hide | Phase::Deal | Phase::Audit));
        self.moves += usize::from(matches!(phase, Phase::Move | Phase::Hide | Phase::Answer | Phase::Open));
    }

    pub fn is_long(&self) -> bool {
        self.steps >= LONGEST_SEQUENCE
    }

    /// Whether a further step needs the evidence of the logs, in which each link and roll can be checked.
    pub fn needs_logs(&self) -> bool {
        self.steps >= STEPS_WITHOUT_OPPONENT
    }

    /// Whether a further step can really be due. It cannot if the logs have moves that the player did not make.
    pub fn is_plausible(&self, played: Option<&PastMatch>, seat: Seat) -> bool {
        let since = played.iter().flat_map(|played| played.moves.iter().skip(self.first_turn));
        let own_moves = since.filter(|made| made.by == Mover::Seat(seat)).count();
        self.links < MOST_LINKS && own_moves <= self.moves
    }
}

/// The matches in which a sequence was stopped, and when. Without this, a caller's own loop would start the next at once.
#[derive(Default)]
pub(super) struct StoppedSequences(Mutex<HashMap<u64, Instant>>);

impl StoppedSequences {
    pub fn add(&self, id: u64) {
        self.0.lock().insert(id, Instant::now());
    }

    pub fn has_recent(&self, id: u64, within: Duration) -> bool {
        self.0.lock().get(&id).is_some_and(|stopped| stopped.elapsed() < within)
    }
}
