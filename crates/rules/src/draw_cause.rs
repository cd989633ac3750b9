//! Why the referee drew a match that the rules had not ended. The chain records every draw in the same way.

use std::fmt;

use turngrid_bindings::ITurnGame::{Outcome, Reason};
use turngrid_domain::Match;

use crate::{Line, Result, RulesRunner, Step};

/// The referee's reason for a draw. `Display` gives a sentence for players.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DrawCause {
    /// The same position occurred three times.
    Repetition,
    /// The match reached the referee's limit on moves.
    TurnLimit,
    /// The players agreed on a draw.
    Agreement,
    /// The rules failed during the audit of a show, which leaves the referee no other way to end the match.
    RulesFailed,
}

impl DrawCause {
    fn sentence(self) -> &'static str {
        match self {
            Self::Repetition => "Drawn by repetition.",
            Self::TurnLimit => "Drawn at the limit on moves.",
            Self::Agreement => "Drawn by agreement.",
            Self::RulesFailed => "Drawn, because the game's rules failed when the hands were shown.",
        }
    }
}

impl fmt::Display for DrawCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.sentence())
    }
}

impl Line {
    /// Works out why a match that ended with this line was drawn. Returns `None` if the rules themselves ended it.
    ///
    /// # Errors
    ///
    /// Fails if the rules fail on the line's last move.
    pub fn draw_cause(&self, rules: &mut RulesRunner) -> Result<Option<DrawCause>> {
        if self.outcome(rules)? != Outcome::Ongoing {
            return Ok(None);
        }
        Ok(Some(match self.occurrences_of_the_end(rules) {
            3.. => DrawCause::Repetition,
            _ if self.moves().len() >= rules.turn_limit() => DrawCause::TurnLimit,
            // No draw can be agreed while a show is due.
            _ if rules.is_audited() && rules.step(self.end())? == Step::Show => DrawCause::RulesFailed,
            _ => DrawCause::Agreement,
        }))
    }

    /// How often the last position has occurred, or zero if the referee does not count it.
    fn occurrences_of_the_end(&self, rules: &mut RulesRunner) -> usize {
        let key = rules.repetition_key(self.end());
        if key.is_zero() {
            return 0;
        }
        self.positions().iter().filter(|position| rules.repetition_key(position) == key).count()
    }
}

impl RulesRunner {
    /// Returns why the referee drew the match at the end of `line`, or otherwise that position's
    /// [`status_text`](Self::status_text).
    pub fn status_of(&mut self, state: &Match, line: &Line) -> Option<String> {
        let is_drawn_here = state.reason == Reason::Draw && line.moves().len() == usize::from(state.total_turns);
        if is_drawn_here && let Ok(Some(cause)) = line.draw_cause(self) {
            return Some(cause.to_string());
        }
        self.status_text(line.end())
    }
}

#[cfg(test)]
mod tests {
    use turngrid_bindings::{Chess, TurnGrid};

    use super::*;

    #[test]
    fn a_draw_is_by_the_rules_by_repetition_or_by_agreement() {
        let mut chess = RulesRunner::new(Chess::ARTIFACT.runtime_code.into()).unwrap();
        for (times, expected) in [(1, DrawCause::Agreement), (2, DrawCause::Repetition)] {
            let (line, _) = Line::read(&mut chess, &["g1f3 g8f6 f3g1 f6g8"].repeat(times)).unwrap();
            assert_eq!(line.draw_cause(&mut chess), Ok(Some(expected)));
        }

        let mut tic_tac_toe = RulesRunner::new(TurnGrid::ARTIFACT.runtime_code.into()).unwrap();
        let full_board = Line::replay(&mut tic_tac_toe, [4, 0, 2, 6, 3, 5, 1, 7, 8]).unwrap();
        assert_eq!(full_board.draw_cause(&mut tic_tac_toe), Ok(None));
    }
}
