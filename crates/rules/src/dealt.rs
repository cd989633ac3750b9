//! What rules with dice, sealed moves or hidden hands add.

use alloy_primitives::U256;
use turngrid_bindings::{
    DealtRules::{applyShowCall, handNameCall, stepOfCall},
    ITurnGame::{Outcome, Seat},
    dealing, limits,
};

use crate::{
    Position, Result, RulesRunner, Step,
    labels::{TEXT_LIMIT, is_label},
};

/// Who made a move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mover {
    /// A player.
    Seat(Seat),
    /// Nobody: it was rolled.
    Chance,
}

impl RulesRunner {
    /// Whether the rules inherit `DealtRules`.
    pub fn is_dealt(&self) -> bool {
        self.is_dealt
    }

    /// Whether each seat holds a hidden hand. Such rules name it in every position.
    pub fn has_hands(&self) -> bool {
        self.has_hands
    }

    /// The turn at which the referee draws a match. Rolls count as turns.
    pub fn turn_limit(&self) -> usize {
        (if self.is_dealt { dealing::TURN_LIMIT } else { limits::TURN_LIMIT }).into()
    }

    /// What happens next in an unfinished position. In a game with no dealer, it is always a move.
    pub fn step(&mut self, position: Position) -> Result<Step> {
        if self.is_dealt { self.ask(stepOfCall::from((position.board(),))) } else { Ok(Step::Move) }
    }

    /// Who makes the next move of an unfinished position, unless it is a show.
    pub fn mover(&mut self, position: Position) -> Result<Mover> {
        Ok(if self.step(position)? == Step::Roll { Mover::Chance } else { Mover::Seat(self.seat(position)?) })
    }

    /// What a seat sees of its hand.
    pub fn hand_name(&mut self, position: Position, seat: Seat, hand: U256) -> Option<String> {
        // Each interface has its own copy of the enum.
        let seat = (seat as u8).try_into().ok()?;
        self.ask(handNameCall::from((position.board(), seat, hand))).ok().filter(|name| is_label(name, TEXT_LIMIT))
    }

    /// The position after A's and B's hands are shown, and whether that ends the match.
    pub fn apply_show(&mut self, position: Position, [a, b]: [U256; 2]) -> Result<(Position, Outcome)> {
        let (next, outcome) = self.ask(applyShowCall::from((position.board(), a, b)))?.into();
        Ok((next.into(), Outcome::try_from(outcome as u8).unwrap_or(Outcome::__Invalid)))
    }

    /// Where a seat's moves are listed and named. For the second of two seats that move at once, that is after some
    /// move of the first, which nobody has made: show it to nobody.
    pub fn position_for(&mut self, position: Position, seat: Seat) -> Result<Position> {
        if self.step(position)? != Step::Both {
            return Ok(position);
        }
        match self.turn(position)? {
            (first, moves) if first != seat && !moves.is_empty() => Ok(self.apply(position, moves[0])?.0),
            _ => Ok(position),
        }
    }

    pub(crate) fn read_dealing(&mut self) {
        self.is_dealt = self.ask(stepOfCall::from((self.initial.board(),))).is_ok();
        self.has_hands = self.is_dealt && self.hand_name(self.initial, Seat::A, U256::ONE).is_some();
    }
}
