//! The referee and its memory in plain Rust. It keeps a list of matches, and derives every index from that list.

mod calls;

use std::collections::HashMap;

use alloy_primitives::{Address, B256, U256, aliases::U192};
use turngrid_bindings::{Clocks, ITurnGame::*};

use crate::Position;
pub(crate) use calls::Stop;

/// What `GameFinished` calls a reason.
pub(crate) fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::Win => "Win",
        Reason::Draw => "Draw",
        Reason::Timeout => "Timeout",
        Reason::Resignation => "Resignation",
        _ => "",
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Match {
    pub id: U256,
    pub players: [Address; 2],
    pub creator: Address,
    pub named: bool,
    pub status: Status,
    pub deadline: u64,
    pub position: Position,
    pub turns: u16,
    /// The `repetitionKey` of every position so far.
    pub keys: Vec<U192>,
    pub draw_offered_by: Option<Address>,
    /// Whether the players settled it as a draw themselves.
    pub agreed: bool,
    pub winner: Address,
    pub reason: Reason,
    /// When it started or, later, was settled.
    pub played_at: u64,
    pub openings: [B256; 2],
    /// Each seat's retrospective and hypothesis.
    pub conclusions: [Option<(B256, B256)>; 2],
    pub rematch_of: U256,
    pub rematch_id: U256,
}

impl Match {
    pub fn seat_of(&self, account: Address) -> Option<usize> {
        self.players.iter().position(|player| *player == account)
    }

    pub fn mover(&self) -> Address {
        self.players[self.position.to_move as usize]
    }

    pub fn other_than(&self, player: Address) -> Address {
        self.players[usize::from(self.players[0] == player)]
    }
}

pub(crate) struct Model {
    pub clocks: Clocks,
    pub now: u64,
    pub matches: Vec<Match>,
    /// Ids in the order in which their matches started.
    pub started: Vec<U256>,
    pub doctrines: HashMap<Address, B256>,
    pub notes: HashMap<B256, String>,
    pub names: HashMap<Address, String>,
}

impl Model {
    pub fn new(clocks: Clocks, now: u64) -> Self {
        let (matches, started, doctrines, notes, names) = Default::default();
        Self { clocks, now, matches, started, doctrines, notes, names }
    }

    pub fn get(&self, id: U256) -> Option<&Match> {
        self.matches.iter().find(|game| game.id == id)
    }

    pub fn is_offered(&self, game: &Match) -> bool {
        game.status == Status::Open && self.now <= game.deadline
    }

    pub fn can_move(&self, game: &Match) -> bool {
        game.status == Status::Active && self.now <= game.deadline
    }

    pub fn live_for(&self, account: Address) -> impl Iterator<Item = &Match> {
        self.matches.iter().filter(move |game| match game.status {
            Status::Active => game.seat_of(account).is_some(),
            _ => self.is_offered(game) && game.creator == account,
        })
    }

    /// Newest first. The zero address stands for the lobby.
    pub fn offers_to(&self, account: Address) -> impl Iterator<Item = &Match> {
        self.matches.iter().rev().filter(move |game| self.is_offered(game) && game.other_than(game.creator) == account)
    }

    pub fn pending_challenge(&self, from: Address, to: Address) -> U256 {
        let mut offers = self.offers_to(to);
        offers
            .find(|game| game.named && game.creator == from && game.rematch_of == 0)
            .map_or(U256::ZERO, |game| game.id)
    }

    /// Latest start first.
    pub fn history_of(&self, account: Address) -> impl Iterator<Item = &Match> {
        self.started.iter().rev().filter_map(|id| self.get(*id)).filter(move |game| game.seat_of(account).is_some())
    }

    pub fn log_of(&self, a: Address, b: Address) -> impl Iterator<Item = &Match> {
        self.history_of(a).filter(move |game| game.other_than(a) == b)
    }

    pub fn rivalry(&self, a: Address, b: Address) -> RivalryState {
        let count = |wanted: &dyn Fn(&Match) -> bool| self.log_of(a, b).filter(|game| wanted(game)).count() as u32;
        let hypotheses = self.log_of(a, b).filter_map(|game| Some((game.id, game.conclusions[game.seat_of(a)?]?.1)));
        RivalryState {
            encounters: count(&|_| true),
            wins: count(&|game| game.winner == a),
            losses: count(&|game| game.winner == b),
            draws: count(&|game| game.reason == Reason::Draw),
            lastHypothesisHash: hypotheses.filter(|(_, hash)| !hash.is_zero()).max().unwrap_or_default().1,
            lastPlayedAt: self.log_of(a, b).map(|game| game.played_at).max().unwrap_or(0),
        }
    }

    pub fn view(&self, game: &Match) -> MatchView {
        let timed = matches!(game.status, Status::Open | Status::Active);
        MatchView {
            matchId: game.id,
            playerA: game.players[0],
            playerB: game.players[1],
            currentTurn: if game.status == Status::Active { game.mover() } else { Address::ZERO },
            deadline: U256::from(if timed { game.deadline } else { 0 }),
            status: game.status,
            board: game.position.board.unwrap_or_default(),
            creator: game.creator,
            winner: game.winner,
            reason: game.reason,
            totalTurns: game.turns,
            expired: timed && self.now > game.deadline,
            concludedA: game.conclusions[0].is_some(),
            concludedB: game.conclusions[1].is_some(),
            rematchOf: game.rematch_of,
            rematchId: game.rematch_id,
            cells: game.position.cells.clone(),
            legalMoves: if self.can_move(game) { game.position.moves.clone() } else { Vec::new() },
        }
    }
}
