use turngrid_domain::{Hand, Match, Move, Outcome, Step, Turn, WaitingFor};
use turngrid_rules::{Line, RulesRunner};

use crate::{Error, Result};

/// A match as one of its players sees it. Only that player may see the hand and the line.
#[derive(Clone, Debug)]
pub struct SeatView {
    /// What everyone sees.
    pub state: Match,
    /// The player's hand, in a game that has hands, from the first deal until the match is settled.
    pub hand: Option<Hand>,
    /// The turns so far, with the player's own cards and hidden moves, if the referee is an `AuditedDealer`.
    pub line: Option<Line>,
}

impl SeatView {
    /// A match with none of a player's secrets.
    pub fn public(state: Match) -> Self {
        Self { state, hand: None, line: None }
    }

    /// The legal moves that the hand allows, in the rules' order. Ask only in the view of the player who is due.
    ///
    /// # Errors
    ///
    /// Fails if `legalMovesOf` or `movesFor` fails.
    pub fn legal_moves(&self, rules: &mut RulesRunner) -> turngrid_rules::Result<Vec<Move>> {
        let mut moves = rules.legal_moves(&self.state)?;
        if let (WaitingFor::Move(seat), Some(hand), true) = (self.state.waiting_for, &self.hand, rules.is_audited()) {
            let position = rules.position_for(&self.state.position, seat)?;
            let allowed = rules.moves_for(&position, hand)?;
            moves.retain(|chosen| allowed.contains(chosen));
        }
        Ok(moves)
    }

    /// The match together with those [moves](Self::legal_moves).
    ///
    /// # Errors
    ///
    /// Fails if `legalMovesOf` or `movesFor` fails.
    pub fn turn(&self, rules: &mut RulesRunner) -> turngrid_rules::Result<Turn> {
        Ok(Turn { legal_moves: self.legal_moves(rules)?, state: self.state.clone() })
    }

    /// Fails unless a move is legal, and the hand allows it.
    pub(crate) fn check_move(&self, rules: &mut RulesRunner, chosen: Move) -> Result<()> {
        if !rules.legal_moves(&self.state)?.contains(&chosen) {
            return Err(Error::NotALegalMove(chosen));
        }
        if !self.legal_moves(rules)?.contains(&chosen) {
            return Err(Error::NotAllowedByHand(self.state.id));
        }
        Ok(())
    }

    /// Makes the player's own move, open or hidden, in this view alone. Who is due stays as it was.
    pub(crate) fn play(&mut self, rules: &mut RulesRunner, chosen: Move) -> turngrid_rules::Result<Outcome> {
        let is_hidden = rules.step(&self.state.position)? == Step::Hide;
        let (position, outcome) = rules.apply_turn(&self.state.position, chosen)?;
        if let Some(line) = &mut self.line {
            line.play_openly(rules, chosen)?;
        }
        if let Some(hand) = self.hand.as_mut().filter(|_| is_hidden) {
            hand.hidden.push(chosen);
        }
        self.state.position = position;
        self.state.total_turns = self.state.total_turns.saturating_add(1);
        Ok(outcome)
    }
}
