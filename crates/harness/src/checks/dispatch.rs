//! Runs a [`Check`] by calling the function that implements it.

use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Position, Step};

use super::{
    checker::Checker,
    flaw::{Check, CheckError, Flaw},
    hidden::Options,
    subject::Subject,
};
use crate::secrets::Secrets;

impl Checker {
    /// Creates a checker, and runs [`Check::Declarations`].
    pub fn with_declarations(subject: &Subject) -> Result<Self, Flaw> {
        let mut checker = Self::of(subject)?;
        checker.check(Check::Declarations, &checker.rules.initial()).map(|()| checker)
    }

    /// Runs a check as at the start of a round, where nobody holds a card or a hidden move.
    pub fn check(&mut self, check: Check, position: &Position) -> Result<(), Flaw> {
        self.check_with(check, position, &Secrets::default())
    }

    pub fn check_with(&mut self, check: Check, position: &Position, secrets: &Secrets) -> Result<(), Flaw> {
        let checked = match check {
            Check::Declarations => self.declarations(),
            Check::Consistency => self.consistency(position),
            Check::Turn => self.mover_and_moves(position).map(drop),
            Check::Options => {
                self.mover_and_moves(position).and_then(|_| self.honest_options(position, secrets)).map(drop)
            }
            Check::Secret => self.secret_step(position),
            Check::Run => self.even_run(position, secrets),
            Check::Answer => self.one_answer(position, secrets),
            Check::DeclaredHands => self.undeclared_moves_for(position),
            Check::Guesses => self.guesses(position, secrets),
            Check::Readable => self.readable(position),
            Check::Events => self.events(position),
            Check::RepetitionKey => self.key(position).map(drop).map_err(CheckError::Flaw),
            Check::Move(chosen) => self.any_move(position, chosen),
            Check::Cells => self.cells(position),
            Check::Names => self.names(position),
            Check::Aliases => self.aliases(position),
            Check::Evaluation => self.evaluation(position),
            Check::Texts => self.texts(position),
            Check::Show(words) => self.show(position, &secrets.hands_with(words)),
            Check::Hands => self.hands(position, secrets),
            Check::LastHands => self.hands_as_seen(check, position, &secrets.hands),
            Check::Hand(word) => self.hand_names(check, position, &secrets.hands_with([word, word])),
            Check::ShowFollowsNames => self.show_follows_names(position, secrets),
            Check::SecondNames => self.second_names(position),
            Check::Ending | Check::AuditGas | Check::SecretsFollowNames | Check::IdleSecrets | Check::Agreement => {
                unreachable!("{check:?} is about a whole line")
            }
        };
        checked.map_err(|stop| self.flaw(check, stop))
    }

    /// Runs [`Check::Turn`], and returns the position's step, the seat to move and the legal moves.
    pub fn turn(&mut self, position: &Position) -> Result<(Step, Seat, Vec<u8>), Flaw> {
        let turn = self.mover_and_moves(position);
        turn.map_err(|stop| self.flaw(Check::Turn, stop))
    }

    /// Runs [`Check::Options`] in a position that has passed [`Check::Turn`], and returns what can come next.
    pub fn options(&mut self, position: &Position, secrets: &Secrets) -> Result<Options, Flaw> {
        let options = self.honest_options(position, secrets);
        options.map_err(|stop| self.flaw(Check::Options, stop))
    }
}
