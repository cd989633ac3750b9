use turngrid_bindings::ITurnGame::Outcome;

use crate::{Position, Result, RulesRunner};

/// A line of play: moves from the start of a match, and the positions that they lead through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    moves: Vec<u8>,
    /// One more than the moves.
    positions: Vec<Position>,
}

impl Line {
    /// The line with no moves.
    pub fn start(rules: &RulesRunner) -> Self {
        Self { moves: Vec::new(), positions: vec![rules.initial] }
    }

    /// Plays `moves` from the start.
    pub fn replay(rules: &mut RulesRunner, moves: impl IntoIterator<Item = u8>) -> Result<Self> {
        let mut line = Self::start(rules);
        moves.into_iter().try_for_each(|chosen| line.play(rules, chosen).map(drop))?;
        Ok(line)
    }

    /// A line that was worked out before, from each move and the position after it. It asks nothing of the rules.
    pub fn recall(rules: &RulesRunner, steps: impl IntoIterator<Item = (u8, Position)>) -> Self {
        let (moves, after): (_, Vec<_>) = steps.into_iter().unzip();
        Self { moves, positions: [vec![rules.initial], after].concat() }
    }

    /// Adds a move, and says whether it ends the match. One that the rules refuse changes nothing.
    pub fn play(&mut self, rules: &mut RulesRunner, chosen: u8) -> Result<Outcome> {
        let (next, outcome) = rules.apply(self.end(), chosen)?;
        self.moves.push(chosen);
        self.positions.push(next);
        Ok(outcome)
    }

    /// The moves' numbers.
    pub fn moves(&self) -> &[u8] {
        &self.moves
    }

    /// The position before each move, and the last one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The position after the last move.
    pub fn end(&self) -> Position {
        self.positions[self.moves.len()]
    }

    /// Each move, after the position in which it was made.
    pub fn steps(&self) -> impl Iterator<Item = (Position, u8)> {
        self.positions.iter().copied().zip(self.moves.iter().copied())
    }

    /// The moves' names.
    pub fn names(&self, rules: &mut RulesRunner) -> Vec<String> {
        self.steps().map(|(position, chosen)| rules.move_name(position, chosen)).collect()
    }
}
