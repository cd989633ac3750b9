//! The calls that only games with dice, sealed moves or hidden hands have.

use turngrid_bindings::{
    ITurnGame::{Outcome, Seat},
    dealing, limits,
};

use crate::{
    Hand, Position, Result, RulesRunner, Step, calls,
    labels::{TEXT_LIMIT, is_label},
};

/// Who made a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// A player.
    Seat(Seat),
    /// Chance: the move was a roll or a card.
    Chance,
}

/// The steps that a `StateRules` game declares besides ordinary moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Whether the game has `Step.Roll`.
    pub rolls: bool,
    /// Whether the game has `Step.Both`.
    pub sealed_moves: bool,
    /// Whether the game has any of `Step.Show`, `Step.Hide`, `Step.Deal` and `Step.Flip`.
    pub hands: bool,
}

impl RulesRunner {
    /// What the rules' `features` returns, or `None` for packed rules, which have no such function.
    pub fn features(&self) -> Option<Features> {
        self.features
    }

    /// Whether the game needs a dealer: the rules inherit `DealtRules`, or declare any of the [`Features`].
    pub fn is_dealt(&self) -> bool {
        self.is_dealt
    }

    /// Whether each seat holds a hidden hand. Such rules name it in every position.
    pub fn has_hands(&self) -> bool {
        self.has_hands
    }

    /// The turn at which the referee draws a match. Rolls, cards and hidden moves count as turns.
    pub fn turn_limit(&self) -> usize {
        (if self.is_dealt { dealing::TURN_LIMIT } else { limits::TURN_LIMIT }).into()
    }

    /// Returns who makes the next move of an unfinished position. The result has no meaning at a show.
    ///
    /// # Errors
    ///
    /// Fails if `stepOf` or `seatToMove` fails.
    pub fn mover(&mut self, position: &Position) -> Result<Mover> {
        Ok(match self.step(position)? {
            Step::Roll | Step::Deal | Step::Flip => Mover::Chance,
            _ => Mover::Seat(self.seat(position)?),
        })
    }

    /// Returns a hand as its player sees it, or `None` if the rules give it no valid name.
    pub fn hand_name(&mut self, position: &Position, seat: Seat, hand: &Hand) -> Option<String> {
        self.call(&calls::hand_name(position, seat, hand)).ok().filter(|name| is_label(name, TEXT_LIMIT))
    }

    /// Returns the cells as a seat sees them while it holds a hand, or the public cells if the rules give no others.
    ///
    /// # Errors
    ///
    /// Fails if `cellsOf` fails.
    pub fn cells_for(&mut self, position: &Position, seat: Seat, hand: &Hand) -> Result<Vec<u8>> {
        let count = usize::from(self.columns) * usize::from(self.rows);
        let own = self.call(&calls::cells_for(position, seat, hand)).ok().filter(|cells| cells.len() == count);
        own.map_or_else(|| self.cells(position), Ok)
    }

    /// Returns the cells with both seats' secret pieces, for hands that have become public.
    ///
    /// # Errors
    ///
    /// Fails if `cellsOf` fails.
    pub fn cells_for_both(&mut self, position: &Position, [a, b]: &[Hand; 2]) -> Result<Vec<u8>> {
        let public = self.cells(position)?;
        let seen = self.cells_for(position, Seat::A, a)?.into_iter().zip(self.cells_for(position, Seat::B, b)?);
        Ok(seen.zip(public).map(|((by_a, by_b), public)| if by_b == public { by_a } else { by_b }).collect())
    }

    /// One sentence on what the show of A's and B's hands does, if the rules have one.
    pub fn show_text(&mut self, position: &Position, hands: &[Hand; 2]) -> Option<String> {
        self.call(&calls::show_text(position, hands)).ok().filter(|text| is_label(text, TEXT_LIMIT))
    }

    /// The position after A's and B's hands are shown, and whether that ends the match.
    ///
    /// # Errors
    ///
    /// Fails if `applyShow` fails, for example because no show is due.
    pub fn apply_show(&mut self, position: &Position, hands: &[Hand; 2]) -> Result<(Position, Outcome)> {
        self.call(&calls::apply_show(position, hands))
    }
}
