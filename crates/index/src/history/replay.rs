//! From a match's logs to its line of play.

use alloy_primitives::Bytes;
use turngrid_rules::{Error, Line, Result, RulesRunner};

use super::{LoggedMove, PastMatch, TurnKind};

impl PastMatch {
    /// Its line of play, as everyone may see it: a hidden move or a dealt card is visible only once its hand has been
    /// revealed and audited. It fails if a roll is not the one that the revealed links give.
    pub fn replay(&self, rules: &mut RulesRunner) -> Result<Line> {
        self.replay_after(Line::start(rules), rules)
    }

    /// Like [`replay`](Self::replay), but the rules are not asked again about an earlier replay of this match, unless a
    /// reorganisation has changed its turns.
    pub fn replay_after(&self, earlier: Line, rules: &mut RulesRunner) -> Result<Line> {
        let deck_size = rules.deck_size();
        let known = if self.begins_with(&earlier) { earlier } else { Line::start(rules) };
        let known_turns = known.moves().len();
        let new_shows = self.shown_rounds()[known.shows().len()..].iter().map(|round| round.hands(deck_size));
        let mut line = known.continued(rules, self.moves[known_turns..].iter().map(|made| made.chosen), new_shows)?;
        self.check_rolls(&line, known_turns, rules)?;
        if let Some(hands) = self.closing_hands(deck_size) {
            line.close(hands);
        }
        Ok(line)
    }

    fn begins_with(&self, line: &Line) -> bool {
        let shows_passed = self.show_turns().partition_point(|turn| *turn < line.moves().len());
        let is_same_turn = |(made, chosen): (&LoggedMove, &u8)| made.kind.is_secret() || made.chosen == *chosen;
        line.closing_hands().is_none()
            && line.moves().len() <= self.moves.len()
            && self.moves.iter().zip(line.moves()).all(is_same_turn)
            && (shows_passed..=self.shown_rounds().len()).contains(&line.shows().len())
            && self.shown_rounds().iter().zip(line.shows()).all(|(round, show)| round.has_secrets_of(&show.hands))
    }

    fn check_rolls(&self, line: &Line, first_turn: usize, rules: &mut RulesRunner) -> Result<()> {
        let Some(log) = self.deal_log() else { return Ok(()) };
        let rolls = self.moves.iter().enumerate().filter(|(_, made)| made.kind == TurnKind::Roll);
        for (index, (turn, rolled)) in rolls.enumerate().filter(|(_, (turn, _))| *turn >= first_turn) {
            if log.expected_roll(index, &rules.turn(&line.positions()[turn])?.1) != Some(rolled.chosen) {
                let why = format!("the roll that is logged at turn {turn} is not the one that the revealed links give");
                let cause = turngrid_evm::Error::NotRun(why);
                return Err(Error { function: "applyMove", calldata: Bytes::new(), cause, invalid_state: None });
            }
        }
        Ok(())
    }
}
