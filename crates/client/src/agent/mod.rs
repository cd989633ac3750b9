//! An account with a strategy. It keeps nothing between steps: the chain is its memory.

mod matchmaking;
mod report;
mod tick;

use std::time::Duration;

use alloy_primitives::{Address, B256, U256};
pub use matchmaking::Policy;
pub use report::{Action, Kind, Problem, Report};
use turngrid_bindings::{ITurnGame::*, limits::NOTE_LIMIT};

use crate::{
    Error, Game, Key, Note, Result, Rules, Write, Written, offered_or_joined, opponent_of, seat_of,
    strategy::{self, Choice, Context, Reflection, Strategy},
};

/// A player. Each method takes one action, and adds it to the report.
pub struct Agent<'a> {
    /// The account that the game sees.
    pub address: Address,
    /// What it has done so far.
    pub report: Report,
    game: &'a Game,
    key: Key,
    rules: Rules,
    strategy: Box<dyn Strategy>,
}

impl<'a> Agent<'a> {
    /// An agent that signs with `key`.
    pub fn new(game: &'a Game, key: Key, strategy: Box<dyn Strategy>) -> Result<Self> {
        let (address, rules) = (game.chain.actor(key.address())?, game.rules()?);
        Ok(Self { address, report: Report::default(), game, key, rules, strategy })
    }

    /// Offers a match to anyone, and returns its id.
    pub fn offer(&mut self) -> Result<U256> {
        let opening = self.opening(None, Address::ZERO, Seat::A)?;
        let mined =
            self.game.send(&self.key, issueChallengeCall { opponent: Address::ZERO, openingStrategyHash: opening })?;
        Ok(self.report.did(Kind::Offer, offered_or_joined(&mined)?, None))
    }

    /// Accepts an offer.
    pub fn accept(&mut self, offer: &MatchView) -> Result<()> {
        let id = offer.matchId;
        let opening = self.opening(Some(id), offer.creator, seat_of(offer, self.address))?;
        self.game.send(&self.key, acceptChallengeCall { id, openingStrategyHash: opening })?;
        self.report.did(if offer.playerB.is_zero() { Kind::Join } else { Kind::Accept }, id, None);
        Ok(())
    }

    /// Offers a settled match's rematch or, if the opponent has offered it, starts it. Returns its id.
    pub fn rematch(&mut self, settled: &MatchView) -> Result<U256> {
        let (id, opponent) = (settled.matchId, opponent_of(settled, self.address));
        let opening = self.opening(Some(id), opponent, seat_of(settled, opponent))?;
        let mined = self.game.send(&self.key, rematchCall { id, openingStrategyHash: opening })?;
        Ok(self.report.did(Kind::Rematch, offered_or_joined(&mined)?, None))
    }

    /// Moves, within `budget` of thought. A strategy that fails, or answers illegally, is stood in for. Returns whether
    /// the move earned another turn.
    pub fn make_move(&mut self, view: &MatchView, time_left: Duration, budget: Duration) -> Result<bool> {
        let decided = self.decide(view, time_left, budget)?;
        let written = self.game.write(&self.key, &decided)?;
        self.moved(view, &decided, written)
    }

    fn decide(&mut self, view: &MatchView, time_left: Duration, budget: Duration) -> Result<Write> {
        let (id, seat) = (view.matchId, seat_of(view, self.address));
        let (strategy, context) = self.brain(opponent_of(view, self.address), seat);
        let choice = strategy.choose(&mut Context { time_left, budget, ..context }, view).and_then(|choice| {
            let illegal = Error::Strategy(format!("the strategy chose {}, which is not a legal move", choice.chosen));
            if view.legalMoves.contains(&choice.chosen) { Ok(choice) } else { Err(illegal) }
        });
        let Choice { chosen, tag } = match choice {
            Ok(choice) => choice,
            Err(error) => {
                let sound = strategy::best_moves(&mut self.rules, view.board, strategy::TACTICAL_DEPTH)?;
                let fallback = *sound.first().ok_or_else(strategy::no_move)?;
                self.report.warn(Some(id), format!("{error}; falling back to move {fallback}"));
                fallback.into()
            }
        };

        let tag = self.fitted(Some(id), tag).map_or(Note::Silent, Note::Text);
        Ok(Write::Move { id: id.saturating_to(), chosen, turn: view.totalTurns, tag })
    }

    fn moved(&mut self, view: &MatchView, decided: &Write, written: Written) -> Result<bool> {
        let &Write::Move { chosen, .. } = decided else { return Ok(false) };
        let (id, seat) = (view.matchId, seat_of(view, self.address));
        self.report.did(Kind::Move, id, Some(chosen));
        self.report.note(Some(id), written.unpublished.map_or(Ok(()), Err));

        let (next, outcome) = self.rules.apply(view.board, chosen)?;
        Ok(outcome == Outcome::Ongoing && self.rules.turn(next)?.0 == seat)
    }

    /// Reflects on a settled match.
    pub fn conclude(&mut self, view: &MatchView) -> Result<()> {
        let id = view.matchId;
        let (strategy, mut context) = self.brain(opponent_of(view, self.address), seat_of(view, self.address));
        let reflection = strategy.reflect(&mut context, view);
        let Reflection { retrospective, hypothesis } =
            self.or_silent(Some(id), reflection, "concluding without notes")?;
        let (retrospective, hypothesis) = (self.publish(Some(id), retrospective)?, self.publish(Some(id), hypothesis)?);
        self.game.send(&self.key, concludeCall { id, retrospectiveHash: retrospective, hypothesisHash: hypothesis })?;
        self.report.did(Kind::Conclude, id, None);
        Ok(())
    }

    fn opening(&mut self, id: Option<U256>, opponent: Address, seat: Seat) -> Result<B256> {
        let (strategy, mut context) = self.brain(opponent, seat);
        let opening = strategy.opening(&mut context);
        let opening = self.or_silent(id, opening, "committing to no opening")?;
        self.publish(id, opening)
    }

    fn brain(&mut self, opponent: Address, seat: Seat) -> (&mut dyn Strategy, Context<'_>) {
        let (game, rules, me) = (self.game, &mut self.rules, self.address);
        (
            &mut *self.strategy,
            Context { game, rules, me, opponent, seat, time_left: Duration::MAX, budget: Duration::MAX },
        )
    }

    /// A strategy with nothing to say must not hold play up. A chain that failed it is worth another try later.
    fn or_silent<T: Default>(&mut self, id: Option<U256>, said: Result<T>, instead: &str) -> Result<T> {
        said.or_else(|error| match error {
            Error::Strategy(why) => {
                self.report.warn(id, format!("{why}; {instead}"));
                Ok(T::default())
            }
            other => Err(other),
        })
    }

    fn publish(&mut self, id: Option<U256>, text: Option<String>) -> Result<B256> {
        self.fitted(id, text).map_or(Ok(B256::ZERO), |text| self.game.publish(&self.key, &text))
    }

    fn fitted(&mut self, id: Option<U256>, text: Option<String>) -> Option<String> {
        let mut text = text.filter(|text| !text.is_empty())?;
        if text.len() > NOTE_LIMIT {
            let rest = text.split_off(text.floor_char_boundary(NOTE_LIMIT));
            self.report.warn(id, format!("a note holds {NOTE_LIMIT} bytes, so this end of one was left off: {rest}"));
        }
        Some(text)
    }
}
