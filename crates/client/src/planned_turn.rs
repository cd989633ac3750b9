//! The moves of a turn that a player has chosen, and has not sent yet.

use alloy_primitives::Address;
use turngrid_domain::{Hand, Match, Move, Position};
use turngrid_rules::{Line, RulesRunner, SeatTurn};

use crate::{Error, Game, GameContract, GuardedWrite, Note, Result, SeatView, Write, observation::MatchDetails};

/// Collects a turn move by move, so that the whole turn can be sent in one transaction.
///
/// A turn is the moves that one player makes in a row, all open or all hidden, with no roll, card, sealed move,
/// forced move or show of hands between them.
#[derive(Clone, Debug)]
pub struct PlannedTurn {
    start: Match,
    seen: SeatView,
    moves: Vec<Move>,
    /// The position in which each move was chosen.
    positions: Vec<Position>,
    tags: Vec<String>,
    goes_on: bool,
    has_turn_writes: bool,
}

impl PlannedTurn {
    /// Begins a turn in a match that is waiting for a move, with no check against the player's hand. In a game with an
    /// audit, a move that the hand does not allow loses the match, so use [`of`](Self::of) if the hand is known.
    pub fn new(game: &GameContract, start: &Match) -> Self {
        Self::of(game, &SeatView::public(start.clone()))
    }

    /// Begins a turn that takes only the moves which the player's hand allows.
    pub fn of(game: &GameContract, seen: &SeatView) -> Self {
        Self {
            start: seen.state.clone(),
            seen: seen.clone(),
            moves: Vec::new(),
            positions: Vec::new(),
            tags: Vec::new(),
            goes_on: true,
            has_turn_writes: game.has_turn_writes(),
        }
    }

    /// The match as it is on chain.
    pub fn start(&self) -> &Match {
        &self.start
    }

    /// The match as it stands when the player chooses the next move. Once the turn is over, it is the match in which
    /// the last move was chosen.
    pub fn state(&self) -> &Match {
        &self.seen.state
    }

    /// That [`state`](Self::state) as the player sees it. Its hand and its line have the earlier moves of this turn.
    pub fn seen(&self) -> &SeatView {
        &self.seen
    }

    /// The moves so far.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The names of the moves so far. They are not those of a sealed move, which is named in another position.
    pub fn move_names(&self, rules: &mut RulesRunner) -> Vec<String> {
        self.positions.iter().zip(&self.moves).map(|(position, chosen)| rules.move_name(position, *chosen)).collect()
    }

    /// Whether the player has another move to make in this turn.
    pub fn goes_on(&self) -> bool {
        self.goes_on
    }

    /// Whether the moves should be sent now. A game from before `submitTurnAt` gains nothing by collecting them.
    pub fn is_ready(&self) -> bool {
        !self.moves.is_empty() && (!self.goes_on || !self.has_turn_writes)
    }

    /// Adds a move.
    ///
    /// # Errors
    ///
    /// Fails if the turn is over, if the move is not legal or the hand does not allow it, or if the rules cannot list the legal moves.
    pub fn add(&mut self, rules: &mut RulesRunner, chosen: Move) -> Result<()> {
        if !self.goes_on {
            return Err(Error::NotALegalMove(chosen));
        }
        self.seen.check_move(rules, chosen)?;
        self.moves.push(chosen);
        self.positions.push(self.state().position.clone());
        self.goes_on = self.continuation(rules, chosen).is_some();
        if self.goes_on {
            self.seen.play(rules, chosen)?;
        }
        Ok(())
    }

    /// Adds moves up to the end of the turn. The limit on a match's length can end a turn before its last move.
    ///
    /// # Errors
    ///
    /// Fails as [`add`](Self::add) does. The moves before the one that failed are kept.
    pub fn add_all(&mut self, rules: &mut RulesRunner, moves: impl IntoIterator<Item = Move>) -> Result<()> {
        for chosen in moves {
            self.add(rules, chosen)?;
            if !self.goes_on {
                break;
            }
        }
        Ok(())
    }

    /// The position in which the player would choose again after a legal move, or `None` if that move ends the turn.
    /// A move on which the rules fail ends the turn too, so that the contract reports the failure.
    pub fn continuation(&self, rules: &mut RulesRunner, chosen: Move) -> Option<Position> {
        let is_last_allowed = usize::from(self.state().total_turns) + 1 >= rules.turn_limit();
        let mut turn = SeatTurn::new(rules, &self.state().position, self.start.due_seat()?);
        if is_last_allowed || !turn.goes_on_after(&[chosen]).ok()? {
            return None;
        }
        let (next, _) = rules.apply_turn(&self.state().position, chosen).ok()?;
        rules.turn(&next).is_ok().then_some(next)
    }

    /// Adds a comment on a move.
    pub fn add_tag(&mut self, text: String) {
        if !text.is_empty() && !self.tags.contains(&text) {
            self.tags.push(text);
        }
    }

    /// All the comments as one text, since a transaction carries one tag.
    pub fn tag(&self) -> Option<String> {
        (!self.tags.is_empty()).then(|| self.tags.join("\n"))
    }

    /// The write that makes the moves.
    pub fn write(&self, tag: Note) -> GuardedWrite {
        Write::Turn { id: self.start.id, moves: self.moves.clone(), turn: self.start.total_turns, tag }.on(&self.start)
    }

    /// Adds the planned moves to the line that the match's logs give.
    ///
    /// # Errors
    ///
    /// Fails with [`Error::Reorganised`] if there are planned moves, and the line does not end where they begin.
    pub fn extend(&self, rules: &mut RulesRunner, line: &mut Line) -> Result<()> {
        let ends_at_start =
            line.moves().len() == usize::from(self.start.total_turns) && *line.end() == self.start.position;
        if !self.moves.is_empty() && !ends_at_start {
            return Err(Error::Reorganised(self.start.id));
        }
        for chosen in &self.moves {
            line.play_openly(rules, *chosen)?;
        }
        Ok(())
    }

    /// What an observation of [`state`](Self::state) needs, as if the planned moves were on chain. `hand` is the
    /// player's, and is needed only if the turn did not begin with a [view](Self::of) that has it.
    ///
    /// # Errors
    ///
    /// Fails if the chain cannot be read, or if the match has changed since the turn began.
    pub fn details(&self, game: &Game, rules: &mut RulesRunner, hand: Option<Hand>) -> Result<MatchDetails> {
        let mut details = MatchDetails::read(game, rules, &self.start, hand)?;
        self.extend(rules, &mut details.line)?;
        if let Some(hand) = self.seen.hand.clone() {
            details.hand = Some(hand);
        }
        // A move declines the opponent's offer of a draw.
        if !self.moves.is_empty() && details.draw_offered_by != self.start.due_player() {
            details.draw_offered_by = details.draw_offered_by.and(Some(Address::ZERO));
        }
        Ok(details)
    }
}
