//! Sends an agent's transactions, and reports each one in the journal.

use std::{
    collections::BTreeSet,
    mem,
    sync::{Arc, OnceLock},
    time::Duration,
};

use alloy_primitives::{Address, B256};
use turngrid_bindings::{
    IAuditedDealer::{IAuditedDealerErrors, MoveHidden},
    IDealer::{IDealerErrors, Phase},
    ITurnGame::{GameFinished, ITurnGameErrors as Refusal, MovePlayed},
    limits::NOTE_LIMIT,
};
use turngrid_client::{
    DealOutcome, Error as ClientError, Game, GuardedWrite, Key, Note, Secrets, Write, WriteReceipt,
    chain::Mined,
    dealing::is_resignation,
    moves_made_in,
    observation::{result_for, result_word},
};
use turngrid_domain::Match;

use crate::{
    Action, ActionKind, Error, Journal, JournalEntry, MoveMade, Remark, Result, Subject, turn_planner::PostponedAnswers,
};

const NO_STEP_LEFT: &str = "the opponent's steps leave no possible step, so the agent resigned: \
    if the opponent cheated, the closing audit gives the agent the match";

#[derive(Clone)]
pub(crate) struct Submitter<'a> {
    pub game: &'a Game,
    pub game_name: String,
    pub address: Address,
    pub key: Key,
    /// [`Context::secret`](crate::strategy::Context::secret), which is too slow to derive for each move.
    pub strategy_secret: B256,
    pub secrets: Secrets,
    pub journal: Journal<'a>,
    pub turn_clock: OnceLock<Duration>,
    pub postponed: Arc<PostponedAnswers>,
}

/// A write that is ready to be sent, with the details to report once it is mined.
pub(crate) struct PlannedWrite {
    pub write: GuardedWrite,
    pub kind: ActionKind,
    pub subject: Subject,
    /// The moves, if the write is a turn.
    pub played: Vec<MoveMade>,
    /// Whether the agent may have more to send in this match before its opponent acts.
    pub may_be_due_again: bool,
    pub result: Option<&'static str>,
}

impl PlannedWrite {
    /// A write that is not a turn of moves.
    pub fn new(write: GuardedWrite, kind: ActionKind, subject: Subject) -> Self {
        Self { write, kind, subject, played: Vec::new(), may_be_due_again: false, result: None }
    }
}

impl Submitter<'_> {
    /// The subject of a journal entry that concerns no match. `opponent` is zero if there is no opponent.
    pub fn subject(&self, opponent: Address) -> Subject {
        let opponent = Some(opponent).filter(|opponent| !opponent.is_zero());
        Subject { game: self.game_name.clone(), contract: self.game.address, match_id: None, opponent }
    }

    pub fn subject_of(&self, state: &Match) -> Subject {
        let opponent = if state.creator == self.address { state.opponent_of(self.address) } else { state.creator };
        Subject { match_id: Some(state.id), ..self.subject(opponent) }
    }

    pub fn plan_write(&self, kind: ActionKind, state: &Match, write: Write) -> PlannedWrite {
        let result = result_for(state, self.address).filter(|_| kind == ActionKind::Conclude);
        // The player who ends a match is the first to reveal its hand for the closing audit.
        let may_be_due_again = self.game.is_audited() && matches!(kind, ActionKind::Resign | ActionKind::Draw);
        PlannedWrite { result, may_be_due_again, ..PlannedWrite::new(write.on(state), kind, self.subject_of(state)) }
    }

    pub fn turn_clock(&self) -> Result<Duration> {
        if let Some(known) = self.turn_clock.get() {
            return Ok(*known);
        }
        let seconds = self.game.clocks().ok_or(ClientError::NotAGame(self.game.address))?.turn;
        Ok(*self.turn_clock.get_or_init(|| Duration::from_secs(seconds)))
    }

    /// Turns a strategy's text into a note. Text that contains a secret is refused, and text that is too long is
    /// truncated.
    pub fn note(&self, subject: &Subject, text: Option<String>) -> Result<Note> {
        let mut text = text.unwrap_or_default();
        self.secrets.check(&text)?;
        if text.len() > NOTE_LIMIT {
            let rest = text.split_off(text.floor_char_boundary(NOTE_LIMIT));
            let message = format!("a note holds {NOTE_LIMIT} bytes, so this end of one was left off: {rest}");
            self.warn(subject.clone(), message);
        }
        Ok(Note::text(&text)?)
    }

    /// Sends the steps of a match that need no decision, and returns what remains to be done.
    pub fn deal(&self, state: &Match) -> Result<DealOutcome> {
        if self.journal.is_halted() {
            return Err(Error::Halted);
        }
        let due = self.game.deal(&self.key, state, &mut |phase, mined| {
            let kind = match phase {
                _ if is_resignation(&mined) => ActionKind::Resign,
                Phase::Commit => ActionKind::Commit,
                Phase::Deal => ActionKind::Deal,
                Phase::Audit => ActionKind::Audit,
                Phase::Open => ActionKind::Open,
                Phase::Show => ActionKind::ShowHand,
                Phase::Reveal => ActionKind::Reveal,
                _ => ActionKind::Move,
            };
            let played = (kind == ActionKind::Move).then(|| self.move_without_choice(state, &mined));
            self.journal
                .add(JournalEntry::Action(Action { played, ..self.action(kind, self.subject_of(state), &mined) }));
            if kind == ActionKind::Resign {
                self.warn(self.subject_of(state), NO_STEP_LEFT.into());
            }
            if phase == Phase::Commit {
                // The commitment is made, and the next read reports a chain that has stopped answering.
                let warnings = self.game.dealing_warnings(&self.key).unwrap_or_default();
                warnings.into_iter().for_each(|warning| self.warn(self.subject_of(state), warning));
            }
        });
        due.map_err(Error::from).inspect_err(|error| self.halt_if(error))
    }

    /// Describes a move that was forced, or that an earlier attempt chose, from the transaction that made the move.
    fn move_without_choice(&self, state: &Match, mined: &Mined) -> MoveMade {
        if mined.event::<MoveHidden>().is_some() {
            return MoveMade::hidden(false);
        }
        let Some(MovePlayed { cell: chosen, .. }) = mined.event() else { return MoveMade::sealed(false) };
        let move_name = self.name_of_last_move(state, chosen).unwrap_or_else(|| chosen.to_string());
        MoveMade { r#move: Some(chosen), move_name, stand_in: false }
    }

    /// Under an audit, cards and other forced moves may have changed the position since `state` was read.
    fn name_of_last_move(&self, state: &Match, chosen: u8) -> Option<String> {
        let mut rules = self.game.rules().ok()?;
        if !rules.is_audited() {
            return Some(rules.move_name(&state.position, chosen));
        }
        let (played, line) = self.game.replayed_match(&mut rules, state.id).ok()?;
        let turn = played.moves.iter().rposition(|made| played.maker_of(made) == Some(self.address))?;
        (played.moves[turn].chosen == chosen).then(|| rules.move_name(&line.positions()[turn], chosen))
    }

    /// Sends one write, and returns its match's id. With `known`, the write is sent only if the account has no other
    /// live matches.
    pub fn submit(&self, step: PlannedWrite, known: Option<&BTreeSet<u64>>) -> Result<u64> {
        if self.journal.is_halted() {
            return Err(Error::Halted);
        }
        let written = match known {
            Some(known) => self.game.enter(&self.key, &step.write, known),
            None => self.game.write(&self.key, step.write.clone()),
        };
        self.record(step, written.map_err(Error::from))
    }

    /// Sends independent writes in one batch, and returns which of them succeeded. Failures are reported.
    pub fn submit_all(&self, steps: Vec<PlannedWrite>) -> Vec<bool> {
        let writes: Vec<GuardedWrite> = steps.iter().map(|step| step.write.clone()).collect();
        let results: Vec<_> = if self.journal.is_halted() || writes.is_empty() {
            writes.iter().map(|_| Err(Error::Halted)).collect()
        } else {
            self.game.write_all(&self.key, &writes).into_iter().map(|written| Ok(written?)).collect()
        };
        let report =
            |(step, written): (PlannedWrite, _)| self.ok_or_report(step.subject.clone(), self.record(step, written));
        steps.into_iter().zip(results).map(|taken| report(taken).is_some()).collect()
    }

    /// Reports why the agent has nothing to do.
    pub fn report_idle(&self, reason: &str) {
        self.journal
            .add(JournalEntry::Idle(Remark { subject: self.subject(Address::ZERO), message: reason.to_owned() }));
    }

    pub fn warn(&self, subject: Subject, message: String) {
        self.journal.add(JournalEntry::Warning(Remark { subject, message }));
    }

    /// Returns the value, or reports the error, so that one failure does not stop the rest of the tick.
    pub fn ok_or_report<T>(&self, subject: Subject, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.fail(subject, error, "")).ok()
    }

    /// Reports an error, followed by its consequence.
    pub fn fail(&self, subject: Subject, error: &Error, consequence: &str) {
        let message = format!("{error}{consequence}");
        // The error may quote an answer from an engine or a model, which could contain a secret.
        let message = match self.secrets.check(&message) {
            Err(ClientError::SecretInNote(name)) if !matches!(error, Error::Client(_)) => {
                format!("the strategy failed, with words that hold {name}{consequence}")
            }
            _ => message,
        };
        self.journal.add(match is_lost_race(error) {
            true => JournalEntry::Warning(Remark { subject, message: format!("the chain moved on: {message}") }),
            false => JournalEntry::Error(Remark { subject, message }),
        });
    }

    fn record(&self, mut step: PlannedWrite, written: Result<WriteReceipt>) -> Result<u64> {
        let receipt = written.inspect_err(|error| self.halt_if(error))?;
        step.subject.match_id = receipt.match_id.or(step.subject.match_id);
        for action in self.actions(&step, &receipt) {
            self.journal.add(JournalEntry::Action(action));
        }
        if let Some(error) = receipt.unpublished.map(Error::from) {
            self.halt_if(&error);
            self.fail(step.subject.clone(), &error, "; so the move's tag is a hash alone");
        }
        if let Some(error) = receipt.unfinished.map(Error::from) {
            self.halt_if(&error);
            return Err(error);
        }
        step.subject.match_id.ok_or(ClientError::NoMatchLogged.into())
    }

    /// The actions of a write that was mined. Each move of a turn is an action. The moves of one transaction share its
    /// hash, the first of them has its gas, and the last has the match's result.
    fn actions(&self, step: &PlannedWrite, receipt: &WriteReceipt) -> Vec<Action> {
        let mut gas_of_notes = receipt.gas_used - receipt.transactions().map(|mined| mined.gas_used).sum::<u64>();
        let mut played = step.played.iter().cloned();
        let mut actions = Vec::new();
        for mined in receipt.transactions() {
            let whole = self.action(step.kind, step.subject.clone(), mined);
            let mut gas_used = mined.gas_used + mem::take(&mut gas_of_notes);
            // A sealed move, like any write that is no turn, logs no move.
            let count = moves_made_in(mined).max(1);
            for number in 1..=count {
                let result = whole.result.or(step.result).filter(|_| number == count);
                actions.push(Action {
                    played: played.next(),
                    result,
                    gas_used: mem::take(&mut gas_used),
                    ..whole.clone()
                });
            }
        }
        actions
    }

    fn action(&self, kind: ActionKind, subject: Subject, mined: &Mined) -> Action {
        let result = mined.event::<GameFinished>().map(|end| result_word(end.winner, self.address));
        Action { kind, subject, played: None, result, tx_hash: mined.hash, gas_used: mined.gas_used }
    }

    fn halt_if(&self, error: &Error) {
        if matches!(error, Error::Client(error) if error.is_unsettled()) {
            self.journal.halt();
        }
    }
}

pub(crate) fn is_outdated(error: &Error) -> bool {
    matches!(error, Error::Client(cause) if cause.is_outdated())
}

/// Whether a write failed only because another transaction changed the match first. That is a warning, not an error.
pub(crate) fn is_lost_race(error: &Error) -> bool {
    use Refusal::*;
    let Error::Client(cause) = error else { return false };
    let overtaken = matches!(
        cause.game_error(),
        Some(
            WrongStatus(_)
                | WrongTurn(_)
                | WrongBoard(_)
                | WrongCreator(_)
                | NotYourTurn(_)
                | AlreadyConcluded(_)
                | RematchStarted(_)
                | ChallengePending(_)
                | OwnOffer(_)
                | DeadlineNotPassed(_)
                | NotSettled(_)
                | UnknownMatch(_)
        )
    );
    let has_dealer_moved_on = matches!(cause, ClientError::Chain(error)
        if matches!(error.decoded(), Some(IDealerErrors::WrongPhase(_) | IDealerErrors::WrongLink(_)))
            || matches!(error.decoded(), Some(IAuditedDealerErrors::AlreadyEnding(_))));
    overtaken
        || has_dealer_moved_on
        || is_outdated(error)
        || matches!(
            cause,
            ClientError::Reorganised(_)
                | ClientError::NotYetSafe(_)
                | ClientError::OtherMoveSent(_)
                | ClientError::NoMoveDue(_)
                | ClientError::AlreadyEnding(_)
        )
}
