//! A strategy under the arena's rules: one that keeps failing forfeits, and nothing ever stands in for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc::Sender};

use turngrid_bindings::ITurnGame::MatchView;
use turngrid_client::Secrets;

use super::News;
use crate::{
    Error, Result,
    strategy::{Choice, Context, Decision, Effort, Failure, Reflection, Strategy},
};

/// How often a player is asked for a move while it gives no answer at all.
const ATTEMPTS: usize = 3;

/// How a player has behaved, over all its matches.
#[derive(Clone, Default)]
pub struct Conduct(Arc<Mutex<Totals>>);

#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub effort: Effort,
    pub forfeits: u32,
}

impl Conduct {
    pub fn totals(&self) -> MutexGuard<'_, Totals> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Contestant {
    pub name: String,
    pub strategy: Box<dyn Strategy>,
    pub secrets: Secrets,
    pub conduct: Conduct,
    pub news: Sender<News>,
}

impl Contestant {
    fn tell(&self, message: String) {
        let message = if self.secrets.check(&message).is_ok() { message } else { "its words held a secret".into() };
        self.news.send(News::Trouble { name: self.name.clone(), message }).ok();
    }

    /// A player with nothing usable to say about a match still plays it.
    fn or_silent<T: Default>(&self, said: Result<T>, what: &str) -> Result<T> {
        match said {
            Err(error @ (Error::NoAnswer(_) | Error::Client(turngrid_client::Error::SecretInNote(_)))) => {
                self.tell(format!("{error}; it goes without {what}"));
                Ok(T::default())
            }
            other => other,
        }
    }

    fn check<'t>(&self, texts: impl IntoIterator<Item = &'t Option<String>>) -> Result<()> {
        Ok(texts.into_iter().flatten().try_for_each(|text| self.secrets.check(text))?)
    }
}

impl Strategy for Contestant {
    fn choose(&mut self, context: &mut Context, game: &MatchView) -> Result<Choice> {
        self.strategy.choose(context, game)
    }

    fn decide(&mut self, context: &mut Context, game: &MatchView) -> Result<Decision> {
        let mut attempts = 0;
        let failure = loop {
            attempts += 1;
            match self.strategy.decide(context, game) {
                Err(Error::NoAnswer(failure @ Failure::BadAnswers(_))) => break failure,
                Err(Error::NoAnswer(failure)) if attempts == ATTEMPTS => break failure,
                Err(Error::NoAnswer(_)) => {}
                decided => return decided,
            }
        };
        self.tell(format!("{failure}; it forfeits match {}", game.matchId));
        self.conduct.totals().forfeits += 1;
        Ok(Decision::Resign)
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        let said = self.strategy.opening(context).and_then(|opening| self.check([&opening]).map(|()| opening));
        self.or_silent(said, "an opening")
    }

    fn reflect(&mut self, context: &mut Context, game: &MatchView) -> Result<Reflection> {
        let said = self.strategy.reflect(context, game);
        let said = said.and_then(|said| self.check([&said.retrospective, &said.hypothesis]).map(|()| said));
        self.or_silent(said, "a reflection")
    }
}
