//! Several moves of one seat, with nothing between them.

use turngrid_bindings::ITurnGame::{Outcome, Seat};

use crate::{Position, Result, RulesRunner, Step};

impl RulesRunner {
    /// The moves that a text gives for a seat's turn, each after the position in which it is made: one, or several in a
    /// row. It is `None` unless all are legal, and the turn is still the seat's for each.
    pub fn find_turn(&mut self, mut position: Position, seat: Seat, text: &str) -> Result<Option<Vec<(Position, u8)>>> {
        let own = self.position_for(position, seat)?;
        if let Some(chosen) = self.find_move(own, text)? {
            return Ok(Some(vec![(position, chosen)]));
        }
        let (mut moves, mut outcome, mut rest) = (Vec::new(), Outcome::Ongoing, text.trim());
        while !rest.is_empty() {
            if outcome != Outcome::Ongoing || self.step(position)? != Step::Move || self.seat(position)? != seat {
                return Ok(None);
            }
            let Some((chosen, later)) = self.spellings(position)?.split_or_number(rest) else { return Ok(None) };
            rest = later;
            moves.push((position, chosen));
            (position, outcome) = self.apply(position, chosen)?;
        }
        Ok(Some(moves).filter(|moves| !moves.is_empty()))
    }
}
