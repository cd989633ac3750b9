use alloy_primitives::Address;
use turngrid_bindings::{
    IDealer::Phase,
    ITurnGame::{Reason, Seat, Status},
};

use crate::position::{Move, Position};

/// A match at one moment. An offer is a match that has not been accepted yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Match {
    /// Its id in its game's contract, from 1.
    pub id: u64,
    /// The player in seat A.
    pub player_a: Address,
    /// The player in seat B, or `None` in an offer that anyone may accept.
    pub player_b: Option<Address>,
    /// Who made the offer: A, or either player of a rematch.
    pub creator: Address,
    /// Whether it is on offer, active, settled or cancelled.
    pub status: Status,
    /// What must happen next.
    pub waiting_for: WaitingFor,
    /// The last second for the next step or for accepting the offer, unless the match has ended or is being audited.
    pub deadline: Option<u64>,
    /// The present position.
    pub position: Position,
    /// How many moves have been made, rolls included.
    pub total_turns: u16,
    /// Who won, if anyone has.
    pub winner: Option<Address>,
    /// Why it was settled.
    pub reason: Reason,
    /// Whether A and B have published their reflections.
    pub concluded: [bool; 2],
    /// The match that this one is the rematch of.
    pub rematch_of: Option<u64>,
    /// The latest rematch that was offered for this match.
    pub rematch_id: Option<u64>,
}

/// What must happen next in a match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WaitingFor {
    /// Somebody must accept the offer.
    Acceptance,
    /// This seat must choose a move. The move may be hidden or sealed, or answer a sealed one.
    Move(Seat),
    /// This seat must commit to a secret, reveal one or deal cards. That needs its key, and no decision.
    Secret(Seat),
    /// Anyone may continue the audit of the hands that were revealed. No clock runs.
    Audit,
    /// This seat has run out of time, and the match stays active until somebody claims the timeout.
    TimeoutClaim(Seat),
    /// Nothing: the match is settled or cancelled, or the offer has expired.
    Nothing,
}

/// A match in which a player must choose a move, with the moves to choose from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// The match.
    pub state: Match,
    /// The player's legal moves.
    pub legal_moves: Vec<Move>,
}

/// The opponent's seat.
pub fn other_seat(seat: Seat) -> Seat {
    if seat == Seat::A { Seat::B } else { Seat::A }
}

impl WaitingFor {
    /// What an active match with time on its clock is waiting for, when `seat` is due in `phase`.
    pub fn in_phase(phase: Phase, seat: Seat) -> Self {
        match phase {
            Phase::Move | Phase::Seal | Phase::Answer | Phase::Hide => Self::Move(seat),
            Phase::Audit => Self::Audit,
            _ => Self::Secret(seat),
        }
    }
}

impl Match {
    /// The accounts of A and B. B is the zero address in an offer to anyone.
    pub fn players(&self) -> [Address; 2] {
        [self.player_a, self.player_b.unwrap_or_default()]
    }

    /// The account in a seat.
    pub fn player(&self, seat: Seat) -> Address {
        self.players()[usize::from(seat != Seat::A)]
    }

    /// Whether an account has a seat in this match.
    pub fn has_player(&self, account: Address) -> bool {
        self.player_a == account || self.player_b == Some(account)
    }

    /// The seat of one of the players, or of whoever would accept the offer.
    pub fn seat_of(&self, player: Address) -> Seat {
        if self.player_a == player { Seat::A } else { Seat::B }
    }

    /// The opponent of one of the players. It is the zero address in an offer to anyone.
    pub fn opponent_of(&self, player: Address) -> Address {
        self.player(other_seat(self.seat_of(player)))
    }

    /// The seat whose clock is running or has run out, in an active match.
    pub fn due_seat(&self) -> Option<Seat> {
        match self.waiting_for {
            WaitingFor::Move(seat) | WaitingFor::Secret(seat) | WaitingFor::TimeoutClaim(seat) => Some(seat),
            WaitingFor::Acceptance | WaitingFor::Audit | WaitingFor::Nothing => None,
        }
    }

    /// The account in [that seat](Self::due_seat).
    pub fn due_player(&self) -> Option<Address> {
        self.due_seat().map(|seat| self.player(seat))
    }

    /// Says whether the player who is due in a dealt game owes a move or a secret, once the phase is known.
    pub fn set_phase(&mut self, phase: Phase) {
        if let WaitingFor::Move(seat) | WaitingFor::Secret(seat) = self.waiting_for {
            self.waiting_for = WaitingFor::in_phase(phase, seat);
        }
    }

    /// Whether a player must choose a move now.
    pub fn awaits_move(&self) -> bool {
        matches!(self.waiting_for, WaitingFor::Move(_))
    }

    /// Whether the deadline has passed, and nobody has acted on that yet.
    pub fn is_expired(&self) -> bool {
        match self.waiting_for {
            WaitingFor::TimeoutClaim(_) => true,
            WaitingFor::Nothing => self.status == Status::Open,
            _ => false,
        }
    }

    /// The seconds from `now` until the deadline, or zero if there is none or it has passed.
    pub fn seconds_left(&self, now: u64) -> u64 {
        self.deadline.unwrap_or(0).saturating_sub(now)
    }
}
