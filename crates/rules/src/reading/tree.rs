//! The choices that one seat has in one turn.

use alloy_primitives::map::HashMap;
use turngrid_bindings::ITurnGame::{Outcome, Seat};

use crate::{Hand, Move, Position, Result, RulesRunner, Spellings, Step};

/// What [`read_moves`](super::read_moves) needs to know of a turn.
pub trait TurnTree {
    /// The legal moves after the turn's first `moves`, or `None` if those moves end the turn.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules fails.
    fn spellings_after(&mut self, moves: &[Move]) -> Result<Option<Spellings>>;

    /// The position after the turn's first `moves`.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules fails.
    fn position_after(&mut self, moves: &[Move]) -> Result<Position>;
}

/// A seat's turn in a game: its ordinary moves in a row, or its hidden moves in a row. A sealed move is a whole turn,
/// and a turn ends before a move that is [forced](RulesRunner::is_forced).
pub struct SeatTurn<'a> {
    rules: &'a mut RulesRunner,
    start: &'a Position,
    seat: Seat,
    hand: Option<&'a Hand>,
    /// By position, and by the hidden moves that led there, which the position does not show.
    spellings: HashMap<(Position, Vec<Move>), Spellings>,
}

impl<'a> SeatTurn<'a> {
    /// The turn that `seat` begins in the position `start`.
    pub fn new(rules: &'a mut RulesRunner, start: &'a Position, seat: Seat) -> Self {
        Self { rules, start, seat, hand: None, spellings: HashMap::default() }
    }

    /// The same turn with only the moves that a hand allows. `hand` is the seat's at the start of the turn.
    pub fn holding(self, hand: Option<&'a Hand>) -> Self {
        Self { hand: hand.filter(|_| self.rules.is_audited()), ..self }
    }

    /// Whether the seat is to move again after the turn's first `moves`, of which there is at least one.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules fails, as it does for an illegal move.
    pub fn goes_on_after(&mut self, moves: &[Move]) -> Result<bool> {
        let step = self.rules.step(self.start)?;
        if !matches!(step, Step::Move | Step::Hide) || self.rules.seat(self.start)? != self.seat {
            return Ok(false);
        }
        let (position, outcome) = self.play(moves)?;
        Ok(outcome == Outcome::Ongoing
            && self.rules.step(&position)? == step
            && self.rules.seat(&position)? == self.seat
            && !self.rules.is_forced(&position))
    }

    fn play(&mut self, moves: &[Move]) -> Result<(Position, Outcome)> {
        let mut reached = (self.rules.position_for(self.start, self.seat)?, Outcome::Ongoing);
        for chosen in moves {
            reached = self.rules.apply_turn(&reached.0, *chosen)?;
        }
        Ok(reached)
    }

    fn spellings_for_hand(&mut self, position: &Position, hidden: &[Move]) -> Result<Spellings> {
        let mut spellings = self.rules.spellings(position)?;
        if let Some(hand) = self.hand {
            let hand = Hand { hidden: [&hand.hidden, hidden].concat(), ..hand.clone() };
            let allowed = self.rules.moves_for(position, &hand)?;
            spellings.names.retain(|(chosen, _)| allowed.contains(chosen));
            spellings.aliases.retain(|(chosen, _)| allowed.contains(chosen));
        }
        Ok(spellings)
    }
}

impl TurnTree for SeatTurn<'_> {
    fn spellings_after(&mut self, moves: &[Move]) -> Result<Option<Spellings>> {
        if !moves.is_empty() && !self.goes_on_after(moves)? {
            return Ok(None);
        }
        let changes_hand = self.hand.is_some() && self.rules.step(self.start)? == Step::Hide;
        let hidden = if changes_hand { moves } else { &[] };
        let key = (self.position_after(moves)?, hidden.to_vec());
        if let Some(known) = self.spellings.get(&key) {
            return Ok(Some(known.clone()));
        }
        let spellings = self.spellings_for_hand(&key.0, hidden)?;
        self.spellings.insert(key, spellings.clone());
        Ok(Some(spellings))
    }

    fn position_after(&mut self, moves: &[Move]) -> Result<Position> {
        Ok(self.play(moves)?.0)
    }
}
