//! In an arena, a player with nothing usable to say about a match still plays it.

use turngrid_bindings::ITurnGame::MatchView;
use turngrid_client::Secrets;

use crate::{
    Error, Result,
    strategy::{Choice, Context, Decision, Reflection, Strategy},
};

/// A strategy that is silent where its opening or reflection fails by its own fault, or holds a secret.
pub struct OptionalNotes {
    pub strategy: Box<dyn Strategy>,
    pub secrets: Secrets,
}

impl OptionalNotes {
    fn check<'t>(&self, texts: impl IntoIterator<Item = &'t Option<String>>) -> Result<()> {
        Ok(texts.into_iter().flatten().try_for_each(|text| self.secrets.check(text))?)
    }
}

impl Strategy for OptionalNotes {
    fn choose(&mut self, context: &mut Context, game: &MatchView) -> Result<Choice> {
        self.strategy.choose(context, game)
    }

    fn decide(&mut self, context: &mut Context, game: &MatchView) -> Result<Decision> {
        self.strategy.decide(context, game)
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        let said = self.strategy.opening(context).and_then(|opening| self.check([&opening]).map(|()| opening));
        or_silent(said, "an opening", context)
    }

    fn reflect(&mut self, context: &mut Context, game: &MatchView) -> Result<Reflection> {
        let said = self.strategy.reflect(context, game);
        let said = said.and_then(|said| self.check([&said.retrospective, &said.hypothesis]).map(|()| said));
        or_silent(said, "a reflection", context)
    }
}

fn or_silent<T: Default>(said: Result<T>, what: &str, context: &mut Context) -> Result<T> {
    let cause = match &said {
        Err(Error::NoAnswer(failure)) if failure.is_players_own() => failure.to_string(),
        Err(Error::Client(error @ turngrid_client::Error::SecretInNote(_))) => error.to_string(),
        _ => return said,
    };
    context.warnings.push(format!("{cause}; it goes without {what}"));
    Ok(T::default())
}
