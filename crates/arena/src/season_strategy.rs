//! Wraps a player's strategy for one match of a season. The first moves may be random, and a player that gives no
//! usable opening or reflection still plays the match.

use std::sync::{
    Arc,
    atomic::{AtomicU16, Ordering},
};

use alloy_primitives::B256;
use rand::seq::SliceRandom;
use turngrid_agent::{
    Error, Result,
    strategy::{Choice, Context, Decision, Reflection, SeasonContext, Strategy, rng_from},
};
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_client::Secrets;
use turngrid_domain::{Match, Turn};
use turngrid_rules::Step;

use crate::stop::StopSignal;

pub struct SeasonStrategy {
    pub strategy: Box<dyn Strategy>,
    pub secrets: Secrets,
    /// The season as the player sees it: first while playing, and then while reflecting.
    pub season_contexts: [Arc<SeasonContext>; 2],
    /// What the random opening is derived from.
    pub opening: B256,
    /// What this match's dice are derived from.
    pub dice: B256,
    /// Replaces [`Context::secret`], so that a season of bots can be repeated.
    pub bot_secret: B256,
    /// How many random moves have been made, by both seats together.
    pub random_moves_made: Arc<AtomicU16>,
    pub stop: StopSignal,
}

impl SeasonStrategy {
    fn check<'t>(&self, texts: impl IntoIterator<Item = &'t Option<String>>) -> Result<()> {
        Ok(texts.into_iter().flatten().try_for_each(|text| self.secrets.check(text))?)
    }

    /// Picks a random move, and prefers one that does not end the match.
    fn random_move(&self, context: &mut Context, turn: &Turn) -> Result<u8> {
        let mut moves = turn.legal_moves.clone();
        let position = turn.state.position.clone();
        let is_unseen = matches!(context.rules.step(&position)?, Step::Both | Step::Hide);
        // An engine knows the opening from its other matches. From that order it could work out a move that it does not
        // see, or which moves a hand allows.
        let seed = if is_unseen || context.rules.is_audited() { self.dice } else { self.opening };
        moves.shuffle(&mut rng_from((seed, self.random_moves_made.fetch_add(1, Ordering::Relaxed))));
        let goes_on = |it: &&u8| is_unseen || matches!(context.rules.apply(&position, **it), Ok((_, Outcome::Ongoing)));
        moves.iter().find(goes_on).or(moves.first()).copied().ok_or(Error::NoMove)
    }
}

impl Strategy for SeasonStrategy {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        self.strategy.choose(context, turn)
    }

    fn decide(&mut self, context: &mut Context, turn: &Turn) -> Result<Decision> {
        // A season that is stopping pays for no more answers, even in the middle of a turn.
        if context.planned.is_some() {
            self.stop.check().map_err(|cause| Error::Interrupted(cause.to_string()))?;
        }
        if self.random_moves_made.load(Ordering::Relaxed) < self.season_contexts[0].random_moves {
            return Ok(Decision::Move(self.random_move(context, turn)?.into()));
        }
        context.season = Some(self.season_contexts[0].clone());
        context.secret = self.bot_secret;
        self.strategy.decide(context, turn)
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        context.season = Some(self.season_contexts[0].clone());
        let notes = self.strategy.opening(context).and_then(|opening| self.check([&opening]).map(|()| opening));
        or_without_notes(notes, "an opening", context)
    }

    fn reflect(&mut self, context: &mut Context, state: &Match) -> Result<Reflection> {
        context.season = Some(self.season_contexts[1].clone());
        let notes = self.strategy.reflect(context, state);
        let notes = notes.and_then(|notes| self.check([&notes.retrospective, &notes.hypothesis]).map(|()| notes));
        or_without_notes(notes, "a reflection", context)
    }
}

fn or_without_notes<T: Default>(notes: Result<T>, what: &str, context: &mut Context) -> Result<T> {
    let cause = match &notes {
        Err(Error::NoAnswer(failure)) if failure.is_players_own() => failure.to_string(),
        Err(Error::Client(error @ turngrid_client::Error::SecretInNote(_))) => error.to_string(),
        _ => return notes,
    };
    context.warnings.push(format!("{cause}; it goes without {what}"));
    Ok(T::default())
}
