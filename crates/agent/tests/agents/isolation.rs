//! A broken match, or a slow game, harms nothing beside it.

use std::{
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use alloy_primitives::Address;
use turngrid_agent::{
    Agent, Journal, Policy, Result,
    strategy::{self, Choice, Context, Effort, Strategy},
    tick_all,
};
use turngrid_bindings::{Clocks, ConnectFour, ITurnGame::*};
use turngrid_client::{MatchJson, NextStep, chain::Chain};
use turngrid_domain::Turn;
use turngrid_tests::{Moody, Ponderous};

use crate::club::{Club, actions, address, key};

/// The first moves after which `Moody` fails, and the function that then reverts or never ends.
const MOODS: [(u8, &str); 4] = [(0, "legalMovesOf"), (1, "legalMovesOf"), (2, "cellsOf"), (3, "cellsOf")];
const HARMLESS: u8 = 9;

#[test]
fn rules_that_fail_in_one_match_are_named_and_cost_no_other_its_move_claim_or_reflection() {
    for (first, function) in MOODS {
        let club = Club::new().beside(&Moody::ARTIFACT);
        let [broken, sound] = [first, HARMLESS].map(|first| club.play([1, 2], &[first]));
        let report = club.agent(2, "first").tick(&Policy::default());
        assert_eq!(actions(&report), [format!("move {sound}"), format!("conclude {sound}")]);
        let [error] = &report.errors[..] else { panic!("{report:#?}") };
        assert!(error.subject.match_id == Some(broken) && error.message.contains(function), "{error:?}");

        let inbox = club.game.inbox(address(2), 20).unwrap();
        let listed = MatchJson::named(&inbox[0].1, None, &mut club.game.rules().unwrap()).unwrap();
        assert!(inbox[0].0 == NextStep::Move && listed.summary.contains(function), "{listed:?}");

        club.chain.pass_time(Clocks::default().turn + 1);
        assert_eq!(club.tick(1, &Policy::default())[0], format!("claim_timeout {broken}"));
        let later = club.play([1, 2], &[HARMLESS]);
        assert!(club.tick(2, &Policy::default()).contains(&format!("conclude {later}")));
    }
}

#[test]
fn every_built_in_strategy_stops_at_its_gas_and_at_its_time() {
    let club = Club::new().beside(&Ponderous::ARTIFACT);
    let view = club.game.read_match(club.play([1, 2], &[])).unwrap();
    let turn = Turn { legal_moves: club.game.rules().unwrap().legal_moves(&view).unwrap(), state: view.clone() };
    let gas_of = |name, budget| {
        let game = &club.game;
        let rules = &mut club.game.rules().unwrap();
        let effort = &mut Effort::default();
        let warnings = &mut Vec::new();
        let me = address(1);
        let opponent = Address::ZERO;
        let seat = Seat::A;
        let time_left = Duration::MAX;
        let before = rules.work();
        let mut context = Context {
            game,
            rules,
            me,
            opponent,
            seat,
            hand: None,
            line: None,
            planned: None,
            secret: Default::default(),
            time_left,
            budget,
            effort,
            warnings,
            season: None,
        };
        let choice = strategy::named(name, 0).unwrap().choose(&mut context, &turn).unwrap();
        assert!(turn.legal_moves.contains(&choice.chosen));
        rules.work() - before
    };
    // Two turns ahead in full would be 8 billion.
    assert!((800_000_000..810_000_000).contains(&gas_of("adaptive", Duration::MAX)));
    for name in strategy::NAMES {
        assert!(gas_of(name, Duration::ZERO) < 10_000_000, "{name}");
    }
}

/// Thinks until a whole match has been played in another game, whose other player it is.
struct Slow(Arc<Club>);

impl Strategy for Slow {
    fn choose(&mut self, _: &mut Context, turn: &Turn) -> Result<Choice> {
        let started = Instant::now();
        while self.0.game.view(1)?.status == Status::Active && started.elapsed() < Duration::from_secs(60) {
            self.0.tick(2, &Policy::default());
            thread::sleep(Duration::from_millis(20));
        }
        Ok(turn.legal_moves[0].into())
    }
}

#[test]
fn a_quick_game_is_played_on_while_a_slow_one_thinks() {
    let quick = Arc::new(Club::with_clocks(Clocks { turn: 2, ..Clocks::default() }));
    let slow = quick.beside(&ConnectFour::ARTIFACT);
    let journal = Journal::default();
    quick.play([1, 2], &[0, 3]);
    slow.play([1, 2], &[]);
    let thinker = Agent::new(&slow.game, key(1), Box::new(Slow(quick.clone()))).unwrap();
    let mut agents = [thinker, quick.agent(1, "first")].map(|agent| agent.reporting_to(&journal));
    tick_all(&mut agents.each_mut(), &Policy::default());

    let report = journal.take();
    let in_quick = |action: &&turngrid_agent::Action| action.subject.contract == quick.game.address;
    assert_eq!(report.actions.iter().take_while(in_quick).count(), 4, "{report:#?}");
    assert_eq!(quick.game.view(1).unwrap().status, Status::Settled);
}
