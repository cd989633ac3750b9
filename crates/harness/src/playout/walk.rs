//! A match in progress on the rules alone, as a tester who sees every secret plays it.

use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Line, Move, Position, Result, RulesRunner};

use crate::{
    checks::{Finding, Flaw},
    secrets::Secrets,
};

#[derive(Clone)]
pub(crate) struct Walk {
    pub line: Line,
    /// The secrets at the line's end.
    pub secrets: Secrets,
    pub outcome: Outcome,
}

impl Walk {
    pub fn start(rules: &RulesRunner, secrets: Secrets) -> Self {
        Self { line: Line::start(rules), secrets, outcome: Outcome::Ongoing }
    }

    pub fn position(&self) -> Position {
        self.line.end().clone()
    }

    /// Whether the referee would let the match go on.
    pub fn goes_on(&self, rules: &RulesRunner) -> bool {
        self.outcome == Outcome::Ongoing && self.line.moves().len() < rules.turn_limit()
    }

    /// Whether the last step was a show. Rules that then call for another show would never stop.
    pub fn has_just_shown(&self) -> bool {
        self.line.shows().last().is_some_and(|show| show.turn == self.line.moves().len())
    }

    /// Makes a move, a hidden move or a roll, or draws a card.
    pub fn play(&mut self, rules: &mut RulesRunner, chosen: Move) -> Result<()> {
        let position = self.position();
        self.outcome = self.line.play_openly(rules, chosen)?;
        self.secrets.follow(rules, &position, chosen)
    }

    /// Shows the hands, and starts the next round.
    pub fn show(&mut self, rules: &mut RulesRunner, next_round: Secrets) -> Result<()> {
        self.outcome = self.line.show(rules, self.secrets.hands.clone())?;
        self.secrets = next_round;
        Ok(())
    }

    /// Places a flaw at the end of the walk.
    pub fn finding(self, flaw: Flaw) -> Box<Finding> {
        Box::new(Finding { flaw, line: self.line, outcome: self.outcome, words: self.secrets.words() })
    }
}
