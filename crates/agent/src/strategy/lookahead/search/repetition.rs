//! The referee draws a match by repetition, and the rules alone do not tell.

use alloy_primitives::{aliases::U192, map::HashSet};
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::Rules;

use crate::Result;

/// The repetition keys of the positions that a match has been through.
#[derive(Default)]
pub struct Seen(HashSet<U192>);

impl Seen {
    /// After `moves`, played from the start.
    pub fn after(rules: &mut Rules, moves: &[u8]) -> Result<Self> {
        let mut board = rules.initial;
        let mut keys = HashSet::from_iter([rules.repetition_key(board)]);
        for &chosen in moves {
            board = rules.apply(board, chosen)?.0;
            keys.insert(rules.repetition_key(board));
        }
        keys.remove(&U192::ZERO);
        Ok(Self(keys))
    }

    /// [`Rules::apply`], where a return to a position counts as a draw. One return is enough: what led back once
    /// would lead back again.
    pub fn apply(&self, rules: &mut Rules, board: U192, chosen: u8) -> Result<(U192, Outcome)> {
        let (next, outcome) = rules.apply(board, chosen)?;
        let returns = outcome == Outcome::Ongoing && !self.0.is_empty() && self.0.contains(&rules.repetition_key(next));
        Ok((next, if returns { Outcome::Draw } else { outcome }))
    }
}
