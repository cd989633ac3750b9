//! The model's record of the commit-reveal protocol in one match.

use std::rc::Rc;

use alloy_primitives::{Address, B256};
use turngrid_bindings::{
    IDealer::{DealView, Phase},
    ITurnGame::{Reason, Status},
    dealing::Link,
};

use crate::ModelPosition;

/// What an audited dealer has been sent since the last show.
#[derive(Clone, Debug, Default)]
pub(crate) struct ModelRound {
    pub steps: Vec<RoundStep>,
    /// The places of the cards in B's latest deck message.
    pub requested: Vec<u8>,
    /// The winner and the reason, if the match waits for its closing audit.
    pub ending: Option<(Address, Reason)>,
}

/// A step that an audit replays. A choice comes with the position in which it was made.
#[derive(Clone, Debug)]
pub(crate) enum RoundStep {
    Move(Rc<ModelPosition>, u8),
    Hidden(Rc<ModelPosition>, u64),
    Roll,
    /// `face` is the card if it was turned face up.
    Card {
        place: u8,
        face: u8,
    },
}

impl ModelRound {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.requested.is_empty()
    }

    pub fn cards_dealt(&self) -> usize {
        self.steps.iter().filter(|step| matches!(step, RoundStep::Card { .. })).count()
    }
}

/// Where the dealing of a started match stands.
#[derive(Clone, Debug)]
pub(crate) struct ModelDeal {
    pub phase: Phase,
    pub is_second: bool,
    /// The seat that must act.
    pub due: usize,
    /// What that seat may move, seal or answer with.
    pub choices: Vec<u8>,
    /// The latest link of each hash chain, indexed by purpose and then by seat.
    pub links: [[Link; 2]; 2],
    pub word: B256,
    pub seal: u64,
    /// It stays empty unless the game is audited.
    pub round: ModelRound,
}

impl ModelDeal {
    pub fn new() -> Self {
        Self {
            phase: Phase::Commit,
            is_second: false,
            due: 0,
            choices: Vec::new(),
            links: [[Link::ZERO; 2]; 2],
            word: B256::ZERO,
            seal: 0,
            round: ModelRound::default(),
        }
    }

    pub fn allows_draws(&self) -> bool {
        matches!(self.phase, Phase::Move | Phase::Seal | Phase::Hide)
    }

    pub fn view(&self, status: Status) -> DealView {
        let is_active = status == Status::Active;
        let phase = if is_active { self.phase } else { Phase::Move };
        let is_second = is_active && self.is_second;
        let seal = if matches!(phase, Phase::Answer | Phase::Open) { self.seal } else { 0 };
        let [rolls, hands] = self.links;
        DealView { phase, isSecond: is_second, rollLinks: rolls, handLinks: hands, word: self.word, seal }
    }
}
