//! What a strategy is given: the game, its rules, the time limits, and the history with the opponent.

use std::{sync::Arc, time::Duration};

use alloy_primitives::{Address, B256};
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{Error as ClientError, Game, PlannedTurn, history::PastMatch, memory::Rivalry};
use turngrid_domain::{Hand, Match};
use turngrid_rules::{Line, RulesRunner};

use super::{Accounting, Effort, SeasonContext};
use crate::Result;

/// Everything that a strategy can use to decide.
pub struct Context<'a> {
    /// The game, for reading what the contract remembers.
    pub game: &'a Game,
    /// The game's rules, for looking ahead.
    pub rules: &'a mut RulesRunner,
    /// The agent's account.
    pub me: Address,
    /// The opponent, or zero in an offer to anyone.
    pub opponent: Address,
    /// The agent's seat.
    pub seat: Seat,
    /// The agent's hidden hand, in a game that deals hands. Nothing here reveals the opponent's hand or a sealed move.
    pub hand: Option<Hand>,
    /// The match's turns up to the move that the strategy is asked for, in a game with hidden moves or a deck. It has the
    /// agent's own secrets, and the opponent's only once they have been shown.
    pub line: Option<Line>,
    /// The moves that the strategy has already chosen in this turn, if it has chosen any. The turn that the strategy is
    /// given includes them, but they are not on chain until the turn is complete.
    pub planned: Option<PlannedTurn>,
    /// A value that only this account knows, and that never changes. Habits that are derived from it cannot be computed
    /// by an opponent.
    pub secret: B256,
    /// The time until the turn's deadline, when the strategy is asked for a move.
    pub time_left: Duration,
    /// How long the strategy may think without endangering this match or the agent's other matches.
    pub budget: Duration,
    /// The totals to which the strategy adds its requests, tokens and cost.
    pub effort: &'a mut Effort,
    /// The problems that the strategy had to work around. The agent reports them as warnings.
    pub warnings: &'a mut Vec<String>,
    /// The season that the match belongs to, if the match is played in an arena.
    pub season: Option<Arc<SeasonContext>>,
}

impl Context<'_> {
    /// Returns the record against the opponent, each player's notes, and the pair's latest matches with their moves.
    ///
    /// # Errors
    ///
    /// Fails if the chain cannot be read.
    pub fn recall(&self) -> Result<Rivalry> {
        Ok(self.with_earlier(Rivalry::recall(self.game, self.me, self.opponent)?))
    }

    /// Returns the agent's latest hypothesis about the opponent.
    ///
    /// # Errors
    ///
    /// Fails if the chain cannot be read.
    pub fn hypothesis(&self) -> Result<Option<String>> {
        let [own, _] = self.with_earlier(Rivalry::read(self.game, self.me, self.opponent, 0)?).sides;
        Ok(own.hypothesis)
    }

    /// Reads a match's logs, and checks that they have every turn of `state` but the planned moves.
    pub(crate) fn logs_of(&self, state: &Match) -> Result<PastMatch> {
        let on_chain = self.planned.as_ref().map_or(state, PlannedTurn::start);
        let played = self.game.past_match(state.id)?;
        if played.moves.len() != usize::from(on_chain.total_turns) {
            return Err(ClientError::Reorganised(state.id).into());
        }
        Ok(played)
    }

    /// Where a request to an engine or a model is counted and paid for. Outside an arena there is no budget.
    pub(crate) fn accounting(&mut self) -> Accounting<'_> {
        let spending = self.season.as_ref().map(|season| season.spending.clone()).unwrap_or_default();
        Accounting { effort: self.effort, warnings: self.warnings, spending }
    }

    /// The number that seeds a match's random choices: its place in the season in an arena, and otherwise its id.
    pub(crate) fn number_of(&self, state: &Match) -> u64 {
        self.season.as_ref().map_or(state.id, |season| season.number)
    }

    /// The id by which the player knows a match.
    pub(crate) fn id_of(&self, state: &Match) -> u64 {
        self.season.as_ref().filter(|it| it.earlier.is_some()).map_or(state.id, |it| it.number)
    }

    fn with_earlier(&self, mut rivalry: Rivalry) -> Rivalry {
        if let Some(earlier) = self.season.as_ref().and_then(|season| season.earlier.clone()) {
            rivalry.encounters.iter_mut().for_each(|present| present.state.id = self.id_of(&present.state));
            rivalry.add_earlier(earlier);
        }
        rivalry
    }
}
