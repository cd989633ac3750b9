//! The model's state. It stores only a list of matches, and derives every index and record from that list.

use std::collections::HashMap;

use alloy_primitives::{Address, B256, U256, aliases::U192};
use turngrid_bindings::{Clocks, ITurnGame::*};

use super::deal::ModelDeal;
use crate::ModelPosition;

const RECENT_MATCHES: usize = 50;

/// Returns the string that the `GameFinished` event uses for a reason.
pub(crate) fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::Win => "Win",
        Reason::Draw => "Draw",
        Reason::Timeout => "Timeout",
        Reason::Resignation => "Resignation",
        Reason::Cheating => "Cheating",
        _ => "",
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ModelConclusion {
    pub retrospective: B256,
    pub hypothesis: B256,
    /// How many conclusions, in any match, came before this one.
    pub number: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct ModelMatch {
    pub id: U256,
    pub players: [Address; 2],
    pub creator: Address,
    pub named: bool,
    pub status: Status,
    pub deadline: u64,
    pub position: ModelPosition,
    pub turns: u16,
    /// In a dealt game, once the match has started.
    pub deal: Option<ModelDeal>,
    /// The `repetitionKey` of every position so far.
    pub keys: Vec<U192>,
    pub draw_offered_by: Option<Address>,
    /// Whether the players settled it as a draw themselves.
    pub agreed: bool,
    pub winner: Address,
    pub reason: Reason,
    /// When the match started or, once it has ended, when it was settled.
    pub played_at: u64,
    pub started_at: u64,
    pub changed_at: u64,
    pub openings: [B256; 2],
    pub conclusions: [Option<ModelConclusion>; 2],
    pub rematch_of: U256,
    pub rematch_id: U256,
}

impl ModelMatch {
    pub fn seat_of(&self, account: Address) -> Option<usize> {
        self.players.iter().position(|player| *player == account)
    }

    pub fn mover(&self) -> Address {
        self.players[self.deal.as_ref().map_or(self.position.to_move as usize, |deal| deal.due)]
    }

    /// The moves that its mover has to choose from.
    pub fn choices(&self) -> &[u8] {
        self.deal.as_ref().map_or(&self.position.moves, |deal| &deal.choices)
    }

    /// The outcome in which `winner` wins. The zero address stands for a draw.
    pub fn outcome_for(&self, winner: Address) -> Outcome {
        self.seat_of(winner).map_or(Outcome::Draw, |seat| [Outcome::AWins, Outcome::BWins][seat])
    }

    /// The winner and the reason, if the match has been left to a closing audit.
    pub fn ending(&self) -> Option<(Address, Reason)> {
        self.deal.as_ref()?.round.ending
    }

    pub fn other_than(&self, player: Address) -> Address {
        self.players[usize::from(self.players[0] == player)]
    }
}

/// What the contract did in a call, where the model cannot predict it and any answer is right.
#[derive(Clone, Copy, Default)]
pub(crate) struct Observed {
    /// Whether an audit paused.
    pub has_paused: bool,
    /// How many cards a deck message was for.
    pub run_length: Option<usize>,
}

pub(crate) struct RefereeModel {
    pub clocks: Clocks,
    pub is_dealt: bool,
    pub is_audited: bool,
    pub observed: Observed,
    pub now: u64,
    pub matches: Vec<ModelMatch>,
    /// Ids in the order in which their matches started.
    pub started: Vec<U256>,
    pub doctrines: HashMap<Address, B256>,
    pub notes: HashMap<B256, String>,
    pub names: HashMap<Address, String>,
    /// The contract's packed board for the match of the next guarded call. It is used with a `RulesModel` that has no
    /// packed form.
    pub packed_board: U192,
}

impl RefereeModel {
    pub fn new(clocks: Clocks, is_dealt: bool, is_audited: bool, now: u64) -> Self {
        Self {
            clocks,
            is_dealt,
            is_audited,
            observed: Observed::default(),
            now,
            matches: Vec::new(),
            started: Vec::new(),
            doctrines: HashMap::new(),
            notes: HashMap::new(),
            names: HashMap::new(),
            packed_board: U192::ZERO,
        }
    }

    pub fn get(&self, id: U256) -> Option<&ModelMatch> {
        self.matches.iter().find(|state| state.id == id)
    }

    pub fn is_offered(&self, state: &ModelMatch) -> bool {
        state.status == Status::Open && self.now <= state.deadline
    }

    pub fn can_move(&self, state: &ModelMatch) -> bool {
        state.status == Status::Active && self.now <= state.deadline
    }

    pub fn live_for(&self, account: Address) -> impl Iterator<Item = &ModelMatch> {
        self.matches.iter().filter(move |state| match state.status {
            Status::Active => state.seat_of(account).is_some(),
            _ => self.is_offered(state) && state.creator == account,
        })
    }

    /// Newest first. The zero address stands for the lobby.
    pub fn offers_to(&self, account: Address) -> impl DoubleEndedIterator<Item = &ModelMatch> {
        self.matches
            .iter()
            .rev()
            .filter(move |state| self.is_offered(state) && state.other_than(state.creator) == account)
    }

    pub fn to_move_for(&self, account: Address) -> impl Iterator<Item = &ModelMatch> {
        self.live_for(account).filter(move |state| self.can_move(state) && state.mover() == account)
    }

    /// Oldest first.
    pub fn rival_offers_to(&self, account: Address) -> impl Iterator<Item = &ModelMatch> {
        let recent = move || self.history_of(account).take(RECENT_MATCHES);
        self.offers_to(account).rev().filter(move |offer| match offer.rematch_of.is_zero() {
            true => recent().any(|state| state.other_than(account) == offer.creator),
            false => recent().any(|state| state.id == offer.rematch_of),
        })
    }

    pub fn pending_challenge(&self, from: Address, to: Address) -> U256 {
        let mut offers = self.offers_to(to);
        offers
            .find(|state| state.named && state.creator == from && state.rematch_of == 0)
            .map_or(U256::ZERO, |state| state.id)
    }

    /// Latest start first.
    pub fn history_of(&self, account: Address) -> impl Iterator<Item = &ModelMatch> {
        self.started.iter().rev().filter_map(|id| self.get(*id)).filter(move |state| state.seat_of(account).is_some())
    }

    pub fn log_of(&self, a: Address, b: Address) -> impl Iterator<Item = &ModelMatch> {
        self.history_of(a).filter(move |state| state.other_than(a) == b)
    }

    pub fn rivalry(&self, a: Address, b: Address) -> RivalryState {
        let count =
            |wanted: &dyn Fn(&ModelMatch) -> bool| self.log_of(a, b).filter(|state| wanted(state)).count() as u32;
        let conclusions = self.log_of(a, b).filter_map(|state| state.conclusions[state.seat_of(a)?]);
        let latest = conclusions.filter(|it| !it.hypothesis.is_zero()).max_by_key(|it| it.number);
        RivalryState {
            encounters: count(&|_| true),
            wins: count(&|state| state.winner == a),
            losses: count(&|state| state.winner == b),
            draws: count(&|state| state.reason == Reason::Draw),
            lastHypothesisHash: latest.unwrap_or_default().hypothesis,
            lastPlayedAt: self.log_of(a, b).map(|state| state.played_at).max().unwrap_or(0),
        }
    }

    pub fn view(&self, state: &ModelMatch) -> MatchView {
        let timed = matches!(state.status, Status::Open | Status::Active);
        MatchView {
            matchId: state.id,
            playerA: state.players[0],
            playerB: state.players[1],
            currentTurn: if state.status == Status::Active { state.mover() } else { Address::ZERO },
            deadline: U256::from(if timed { state.deadline } else { 0 }),
            status: state.status,
            board: state.position.board_value().unwrap_or_default(),
            creator: state.creator,
            winner: state.winner,
            reason: state.reason,
            totalTurns: state.turns,
            expired: timed && self.now > state.deadline,
            concludedA: state.conclusions[0].is_some(),
            concludedB: state.conclusions[1].is_some(),
            rematchOf: state.rematch_of,
            rematchId: state.rematch_id,
            cells: state.position.cells.clone(),
            legalMoves: if self.can_move(state) { state.choices().to_vec() } else { Vec::new() },
        }
    }
}
