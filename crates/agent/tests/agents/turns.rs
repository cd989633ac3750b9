//! A turn of several moves is sent in one transaction.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use serde_json::json;
use turngrid_agent::{
    Agent, Error, Policy, Result, STAND_IN_TAG, TickReport,
    strategy::{Choice, Context, Decision, Strategy},
};
use turngrid_bindings::{Artifact, Backgammon, Clocks};
use turngrid_client::{chain::Chain, transcript::Transcript};
use turngrid_domain::{Reason, Status, Turn};
use turngrid_rules::Mover;
use turngrid_tests::TwoMovesATurn;

use crate::club::{Club, key};

/// A match between members 1 and 2, and the names of the functions that are called in it from now on.
struct WatchedMatch {
    club: Club,
    calls: Arc<Mutex<Vec<String>>>,
}

impl WatchedMatch {
    fn of(game: &'static Artifact) -> Self {
        let club = Club::new().beside(game);
        club.play([1, 2], &[]);
        let calls = Arc::<Mutex<Vec<String>>>::default();
        let log = calls.clone();
        club.chain.after_sending(move |call| log.lock().unwrap().push(call.function.split('(').next().unwrap().into()));
        Self { club, calls }
    }

    fn take_calls(&self) -> Vec<String> {
        std::mem::take(&mut self.calls.lock().unwrap())
    }

    /// A tick of member 1, whose strategy gives these answers in order, and must be asked for no more.
    fn tick_with(&self, answers: Vec<Result<Decision>>) -> TickReport {
        let strategy = Box::new(Scripted(answers.into_iter()));
        Agent::new(&self.club.game, key(1), strategy).unwrap().tick(&Policy::default())
    }

    fn transcript(&self) -> Transcript {
        Transcript::read(&self.club.game, &mut self.club.game.rules().unwrap(), 1).unwrap()
    }
}

struct Scripted(std::vec::IntoIter<Result<Decision>>);

impl Strategy for Scripted {
    fn choose(&mut self, _: &mut Context, _: &Turn) -> Result<Choice> {
        unreachable!("`decide` is overridden")
    }

    fn decide(&mut self, _: &mut Context, _: &Turn) -> Result<Decision> {
        self.0.next().expect("the strategy is asked once for each move")
    }
}

fn one_move() -> Result<Decision> {
    Ok(Decision::Move(0.into()))
}

fn failure() -> Result<Decision> {
    Err(Error::Strategy("it is down".into()))
}

#[test]
fn a_turn_is_one_transaction_whether_its_moves_are_given_together_or_one_at_a_time() {
    let together = Ok(Decision::Moves(vec![0.into(), 0.into()]));
    let past_the_turn = Ok(Decision::Moves(vec![0.into(), 0.into(), 0.into()]));
    for answers in [vec![together], vec![one_move(), one_move()], vec![past_the_turn]] {
        let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
        let report = watched.tick_with(answers);
        assert_eq!(watched.take_calls(), ["submitTurnAt"]);
        assert_eq!(watched.club.game.read_match(1).unwrap().total_turns, 2);

        let [first, second] = &report.actions[..] else { panic!("each move is an action: {report:?}") };
        assert!(first.played.is_some() && second.played.is_some());
        assert_eq!((first.gas_used, second.gas_used), (report.gas_used, 0));
    }
}

#[test]
fn the_tags_of_a_turn_are_published_as_one() {
    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    let tagged = |text: &str| Ok(Decision::Move(Choice { chosen: 0, tag: Some(text.into()) }));
    watched.tick_with(vec![tagged("First."), tagged("Second.")]);
    assert_eq!(watched.take_calls(), ["submitTurnAt", "publishNote"]);
    assert_eq!(watched.transcript().tags[0].text.as_deref(), Some("First.\nSecond."));
}

#[test]
fn a_resignation_or_a_draw_in_mid_turn_follows_the_earlier_moves() {
    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    watched.tick_with(vec![one_move(), Ok(Decision::Resign)]);
    assert_eq!(watched.take_calls()[..2], ["submitMoveAt", "resignAt"]);
    assert_eq!(watched.club.game.read_match(1).unwrap().reason, Reason::Resignation);

    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    watched.tick_with(vec![one_move(), Ok(Decision::OfferDraw(0.into()))]);
    assert_eq!(watched.take_calls(), ["submitMoveAt", "offerDrawAt", "submitMoveAt"]);

    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    watched.tick_with(vec![Ok(Decision::OfferDraw(0.into())), one_move()]);
    assert_eq!(watched.take_calls(), ["offerDrawAt", "submitTurnAt"]);
}

#[test]
fn a_failure_in_mid_turn_keeps_the_earlier_moves_and_is_reported_once() {
    let illegal = Ok(Decision::Move(9.into()));
    for (second, message) in [(failure(), "it is down"), (illegal, "not a legal move")] {
        let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
        let report = watched.tick_with(vec![one_move(), second]);
        assert_eq!(watched.take_calls(), ["submitMoveAt"]);
        assert!(matches!(&report.errors[..], [only] if only.message.contains(message)), "{report:?}");
    }
}

#[test]
fn the_fallback_bot_plays_its_whole_turn() {
    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    watched.club.chain.pass_time(Clocks::default().turn * 7 / 8);
    let report = watched.tick_with(vec![failure()]);
    assert_eq!(watched.take_calls(), ["submitTurnAt", "publishNote"]);
    assert_eq!(report.actions.iter().filter(|action| action.played.as_ref().unwrap().stand_in).count(), 2);
    assert_eq!(watched.transcript().tags[0].text.as_deref(), Some(STAND_IN_TAG));
}

#[test]
fn a_player_that_is_short_of_time_sends_the_move_that_it_has() {
    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    let state = watched.club.game.read_match(1).unwrap();
    watched.club.agent(1, "first").make_move(&state, Duration::ZERO, Duration::MAX).unwrap();
    assert_eq!(watched.take_calls(), ["submitMoveAt"]);
}

#[test]
fn each_turn_of_a_game_of_backgammon_is_one_transaction() {
    let watched = WatchedMatch::of(&Backgammon::ARTIFACT);
    let game = &watched.club.game;
    let mut agents = [1, 2].map(|member| watched.club.agent(member, "first"));
    loop {
        let state = game.read_match(1).unwrap();
        let Some(seat) = state.due_seat() else { break };
        agents[seat as usize].make_move(&state, Duration::MAX, Duration::MAX).unwrap();
    }
    assert_eq!(game.read_match(1).unwrap().status, Status::Settled);

    let calls = watched.take_calls();
    let turn_calls = calls.iter().filter(|name| name.starts_with("submit")).count();
    let movers: Vec<_> = game.past_match(1).unwrap().moves.iter().map(|made| made.by).collect();
    let turns: Vec<_> = movers.chunk_by(|one, next| one == next).filter(|run| run[0] != Mover::Chance).collect();
    assert_eq!(turn_calls, turns.len());
}

#[test]
fn a_transcript_agrees_with_itself_if_a_turn_lands_between_its_reads() {
    let watched = WatchedMatch::of(&TwoMovesATurn::ARTIFACT);
    let game = &watched.club.game;
    let before = game.read_match(1).unwrap();
    watched.tick_with(vec![one_move(), one_move()]);

    let raced = Transcript::of(game, &mut game.rules().unwrap(), &before, &game.past_match(1).unwrap()).unwrap();
    assert_eq!(raced.played.total_turns, 2);
    assert_eq!(json!(raced), json!(watched.transcript()));
}
