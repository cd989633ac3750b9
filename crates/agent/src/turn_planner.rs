//! Asks a strategy for all the moves of a turn, so that the turn is sent in one transaction.

use std::{
    collections::HashMap,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use rand::seq::IndexedRandom;
use turngrid_client::{Error as ClientError, Note, PlannedTurn, SeatView, Write};
use turngrid_domain::{Match, Move, Outcome, Position, Seat, Step, WaitingFor};
use turngrid_rules::RulesRunner;

use crate::{
    ActionKind, Error, MoveMade, Result,
    decider::Decider,
    strategy::{self, Choice, Decision},
    submitter::{PlannedWrite, Submitter},
};

/// The on-chain tag of every turn that the fallback bot plays.
pub const STAND_IN_TAG: &str = "Stand-in: the player's own strategy gave no move in time.";

/// What a strategy answered in the middle of a turn, if that was no move: a resignation, a draw or a failure. The
/// earlier moves are sent first, and the answer takes effect once the match has reached the position that it is for.
#[derive(Default)]
pub(crate) struct PostponedAnswers(Mutex<HashMap<u64, PostponedAnswer>>);

struct PostponedAnswer {
    turn: u16,
    position: Position,
    answer: Result<Decision>,
}

impl PostponedAnswers {
    fn put(&self, state: &Match, answer: Result<Decision>) {
        let postponed = PostponedAnswer { turn: state.total_turns, position: state.position.clone(), answer };
        self.0.lock().insert(state.id, postponed);
    }

    fn take(&self, state: &Match) -> Option<Result<Decision>> {
        let postponed = self.0.lock().remove(&state.id)?;
        (postponed.turn == state.total_turns && postponed.position == state.position).then_some(postponed.answer)
    }
}

/// The time for one turn. The clock on chain restarts only when moves are sent.
#[derive(Clone, Copy)]
struct TurnClock {
    started: Instant,
    time_left: Duration,
    budget: Duration,
}

impl TurnClock {
    fn time_left(self) -> Duration {
        self.time_left.saturating_sub(self.started.elapsed())
    }

    fn budget(self) -> Duration {
        self.budget.saturating_sub(self.started.elapsed())
    }

    /// A slow player sends the moves that it has, so that its next answer has a whole clock again.
    fn allows_another_move(self) -> bool {
        self.started.elapsed() < self.budget.min(self.time_left) / 4
    }
}

impl Decider {
    /// The writes that make up a turn, in order.
    pub fn turn(
        &mut self,
        submitter: &Submitter,
        seen: &SeatView,
        time_left: Duration,
        budget: Duration,
    ) -> Result<Vec<PlannedWrite>> {
        let state = &seen.state;
        let id = state.id;
        let clock = TurnClock { started: Instant::now(), time_left, budget };
        let mut planned = PlannedTurn::of(submitter.game, seen);
        let draw = || submitter.plan_write(ActionKind::Draw, state, Write::OfferDraw { id, turn: state.total_turns });

        let first_decision = match submitter.postponed.take(state) {
            Some(answer) => answer?,
            None => self.ask_for_move(submitter, &planned, clock)?,
        };
        let mut writes = Vec::new();
        let choices = match first_decision {
            Decision::Move(choice) => vec![choice],
            Decision::Moves(choices) => choices,
            Decision::OfferDraw(choice) => {
                writes.push(draw());
                vec![choice]
            }
            Decision::AcceptDraw => return Ok(vec![draw()]),
            Decision::Resign => return Ok(vec![submitter.plan_write(ActionKind::Resign, state, Write::Resign { id })]),
        };

        match self.complete_turn(submitter, &mut planned, choices, clock).transpose() {
            Some(Err(error)) if planned.moves().is_empty() => return Err(error),
            Some(answer) => submitter.postponed.put(planned.state(), answer),
            None => {}
        }
        let tag = self.tag_of(submitter, &planned);
        writes.push(self.turn_write(submitter, &planned, tag, false)?);
        Ok(writes)
    }

    /// The fallback bot's turn, which takes a win or blocks a loss, and is tagged as not the strategy's own. If both
    /// players move at once, or if moves can be hidden, the move is random, since an opponent who could predict the
    /// move could beat it.
    pub fn fallback_turn(&mut self, submitter: &Submitter, seen: &SeatView, budget: Duration) -> Result<PlannedWrite> {
        let clock = TurnClock { started: Instant::now(), time_left: budget, budget };
        let rules = self.rules(submitter)?;
        // The fallback bot needs no cells, so it can move even where the rules cannot draw the board.
        let seat = seen.state.seat_of(submitter.address);
        let mut seen = seen.clone();
        seen.state.waiting_for = WaitingFor::Move(seat);
        let is_random = rules.is_audited() || rules.step(&seen.state.position)? == Step::Both;
        let mut planned = PlannedTurn::of(submitter.game, &seen);
        loop {
            let sound = if rules.is_audited() {
                best_moves_for_hand(planned.seen(), seat, rules)?
            } else {
                strategy::best_moves(rules, planned.state(), strategy::TACTICAL_DEPTH, clock.budget())?
            };
            let chosen = if is_random { sound.choose(&mut rand::rng()) } else { sound.first() };
            planned.add(rules, *chosen.ok_or(Error::NoMove)?)?;
            if planned.is_ready() || !clock.allows_another_move() {
                return self.turn_write(submitter, &planned, Note::text(STAND_IN_TAG)?, true);
            }
        }
    }

    /// Adds the first choices to a turn, and asks for more until the turn is ready. Returns the strategy's decision if
    /// it does something other than move.
    fn complete_turn(
        &mut self,
        submitter: &Submitter,
        planned: &mut PlannedTurn,
        mut choices: Vec<Choice>,
        clock: TurnClock,
    ) -> Result<Option<Decision>> {
        loop {
            add_choices(planned, self.rules(submitter)?, choices)?;
            if planned.is_ready() || !clock.allows_another_move() {
                return Ok(None);
            }
            choices = match self.ask_for_move(submitter, planned, clock)? {
                Decision::Move(choice) => vec![choice],
                Decision::Moves(choices) => choices,
                other => return Ok(Some(other)),
            };
        }
    }

    fn ask_for_move(&mut self, submitter: &Submitter, planned: &PlannedTurn, clock: TurnClock) -> Result<Decision> {
        let me = submitter.address;
        let state = planned.state();
        let rules = self.rules(submitter)?;
        // No strategy is asked about a position that the rules cannot draw.
        rules.cells(&state.position)?;
        let turn = planned.seen().turn(rules)?;
        self.consult(submitter, state.opponent_of(me), state.seat_of(me), clock.budget(), |strategy, context| {
            context.time_left = clock.time_left();
            context.hand = planned.seen().hand.clone();
            context.line = planned.seen().line.clone();
            context.planned = Some(planned.clone()).filter(|planned| !planned.moves().is_empty());
            strategy.decide(context, &turn)
        })
    }

    /// Whether what a strategy says of its move could give away a hand or a sealed move. If the rules cannot tell, it could.
    pub fn has_secrets(&mut self, submitter: &Submitter, state: &Match) -> bool {
        let Ok(rules) = self.rules(submitter) else { return true };
        rules.has_hands() || matches!(rules.step(&state.position), Ok(Step::Both) | Err(_))
    }

    fn tag_of(&mut self, submitter: &Submitter, planned: &PlannedTurn) -> Note {
        let state = planned.start();
        // Such a move is sent without its tag, and a warning about the tag would quote it in the log.
        if self.has_secrets(submitter, state) {
            return Note::Silent;
        }
        let tag = submitter.note(&submitter.subject_of(state), planned.tag());
        let tag = tag.inspect_err(|error| submitter.fail(submitter.subject_of(state), error, "; the move has no tag"));
        tag.unwrap_or_default()
    }

    fn turn_write(
        &mut self,
        submitter: &Submitter,
        planned: &PlannedTurn,
        tag: Note,
        stand_in: bool,
    ) -> Result<PlannedWrite> {
        let rules = self.rules(submitter)?;
        Ok(PlannedWrite {
            write: planned.write(tag),
            kind: ActionKind::Move,
            subject: submitter.subject_of(planned.start()),
            played: describe_moves(planned, rules, submitter, stand_in)?,
            may_be_due_again: planned.goes_on() || rules.is_dealt(),
            result: None,
        })
    }
}

/// The moves that a hand allows and that do best at once: a win if there is one, and no loss that can be avoided.
fn best_moves_for_hand(seen: &SeatView, seat: Seat, rules: &mut RulesRunner) -> Result<Vec<Move>> {
    let position = rules.position_for(&seen.state.position, seat)?;
    let win = if seat == Seat::A { Outcome::AWins } else { Outcome::BWins };
    let mut valued = Vec::new();
    for chosen in seen.legal_moves(rules)? {
        let Ok((_, outcome)) = rules.apply_turn(&position, chosen) else { continue };
        let value = match outcome {
            Outcome::Ongoing | Outcome::Draw => 0,
            _ if outcome == win => 1,
            _ => -1,
        };
        valued.push((chosen, value));
    }
    let best = valued.iter().map(|(_, value)| *value).max();
    Ok(valued.into_iter().filter(|(_, value)| Some(*value) == best).map(|(chosen, _)| chosen).collect())
}

/// Adds choices up to the end of the turn.
fn add_choices(planned: &mut PlannedTurn, rules: &mut RulesRunner, choices: Vec<Choice>) -> Result<()> {
    if choices.is_empty() {
        return Err(Error::NoMove);
    }
    let earlier_moves = planned.moves().len();
    let added = planned.add_all(rules, choices.iter().map(|choice| choice.chosen));
    for choice in choices.into_iter().take(planned.moves().len() - earlier_moves) {
        planned.add_tag(choice.tag.unwrap_or_default());
    }
    added.map_err(|error| match error {
        ClientError::NotALegalMove(chosen) => Error::IllegalMove(chosen),
        other => other.into(),
    })
}

/// A turn's moves as the journal reports them.
fn describe_moves(
    planned: &PlannedTurn,
    rules: &mut RulesRunner,
    submitter: &Submitter,
    stand_in: bool,
) -> Result<Vec<MoveMade>> {
    let start = &planned.start().position;
    let seat = planned.start().seat_of(submitter.address);
    if rules.step(start)? == Step::Both && rules.seat(start)? != seat {
        return Ok(vec![MoveMade::sealed(stand_in)]);
    }
    if rules.step(start)? == Step::Hide {
        return Ok(vec![MoveMade::hidden(stand_in); planned.moves().len()]);
    }
    let named = planned.moves().iter().zip(planned.move_names(rules));
    Ok(named.map(|(chosen, move_name)| MoveMade { r#move: Some(*chosen), move_name, stand_in }).collect())
}
