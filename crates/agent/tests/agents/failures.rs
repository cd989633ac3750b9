//! What an agent does when its strategy or its chain fails, and what it must not lose.

use alloy_primitives::{Address, keccak256};
use turngrid_agent::{
    Agent, Error, Journal, Policy, Result, STAND_IN_TAG, TickReport,
    strategy::{Choice, Context, Reflection, Strategy},
    tick_all,
};
use turngrid_bindings::{Clocks, ConnectFour, ITurnGame::*};
use turngrid_client::{
    chain::{self, Chain},
    memory::Rivalry,
};
use turngrid_domain::{Match, Turn};

use crate::club::{A_WINS, Club, HOUR, actions, address, key, usual};

const B_WINS: [u8; 6] = [0, 3, 1, 4, 8, 5];

struct Broken;

impl Strategy for Broken {
    fn choose(&mut self, _: &mut Context, _: &Turn) -> Result<Choice> {
        Err(Error::Strategy("broken".into()))
    }
}

fn outage() -> chain::Error {
    chain::Error::Unreachable { server: "the node".into(), cause: "it is down".into() }
}

#[track_caller]
fn assert_only_failed(report: TickReport, cause: &str) {
    assert!(report.actions.is_empty() && report.errors[0].message.contains(cause), "{report:#?}");
}

#[test]
fn the_fallback_bot_moves_only_in_the_last_quarter_or_the_last_fifteen_minutes_and_says_so_on_chain() {
    for (clock, last_chance) in [(12 * HOUR, 3 * HOUR), (HOUR / 2, HOUR / 4)] {
        let club = Club::with_clocks(Clocks { turn: clock, ..Clocks::default() });
        let id = club.play([1, 2], &A_WINS[..4]);
        let mut agent = Agent::new(&club.game, key(1), Box::new(Broken)).unwrap();
        club.chain.pass_time(clock - last_chance - 60);
        assert_only_failed(agent.tick(&Policy::default()), "broken; the move waits");

        club.chain.pass_time(61);
        let report = agent.tick(&Policy::default());
        assert!(report.actions[0].played.as_ref().unwrap().stand_in && report.errors.len() == 1, "{report:#?}");
        assert_eq!(club.game.past_match(id).unwrap().tag_of(4), keccak256(STAND_IN_TAG));
        assert_eq!(club.game.read(notesCall { noteHash: keccak256(STAND_IN_TAG) }).unwrap(), STAND_IN_TAG);
    }
}

/// Fails with the seconds that it was given.
struct Timed;

impl Strategy for Timed {
    fn choose(&mut self, context: &mut Context, _: &Turn) -> Result<Choice> {
        Err(Error::Strategy(format!("{} s", context.budget.as_secs())))
    }

    fn opening(&mut self, context: &mut Context) -> Result<Option<String>> {
        Err(Error::Strategy(format!("an opening in {} s", context.budget.as_secs())))
    }

    fn reflect(&mut self, context: &mut Context, _: &Match) -> Result<Reflection> {
        Err(Error::Strategy(format!("a reflection in {} s", context.budget.as_secs())))
    }
}

#[test]
fn an_opening_or_a_reflection_gets_half_of_the_turn_clock() {
    let club = Club::with_clocks(Clocks { turn: 90, ..Clocks::default() });
    club.play([1, 2], &A_WINS);
    let report = Agent::new(&club.game, key(1), Box::new(Timed)).unwrap().tick(&usual());
    for expected in ["a reflection in 45 s", "an opening in 45 s"] {
        assert!(report.errors.iter().any(|error| error.message.contains(expected)), "{report:#?}");
    }
}

#[test]
fn after_one_failed_read_the_move_and_the_reflection_wait_for_the_next_tick() {
    let club = Club::new();
    let id = club.play([1, 2], &[]);
    let mut agent = club.agent(1, "adaptive");
    club.chain.fail_once("rivalries", outage());
    assert_only_failed(agent.tick(&Policy::default()), "the move waits");

    club.moves(id, [1, 2], &A_WINS);
    club.chain.fail_once("rivalries", outage());
    assert_only_failed(agent.tick(&Policy::default()), "the reflection waits");
    assert_eq!(actions(&agent.tick(&Policy::default())), ["conclude 1"]);
    assert!(book(&club).contains("won as A: 0 3 1 4 2"));
}

#[test]
fn a_transaction_that_may_be_stuck_ends_the_sending_in_every_game() {
    let grid = Club::new();
    let four = grid.beside(&ConnectFour::ARTIFACT);
    let journal = Journal::default();
    grid.play([1, 2], &A_WINS);
    let mut agents = [&grid, &four].map(|club| club.agent(1, "first").reporting_to(&journal));
    grid.chain.fail_once("conclude", chain::Error::Unsettled { hash: None, cause: "it is in the mempool".into() });
    tick_all(&mut agents.each_mut(), &usual());
    assert_only_failed(journal.take(), "it is in the mempool");

    tick_all(&mut agents.each_mut(), &usual());
    assert_eq!(actions(&journal.take()), ["conclude 1", "rematch 2", "offer 3", "offer 1"]);
}

fn book(club: &Club) -> String {
    Rivalry::read(&club.game, address(1), address(2), 0).unwrap().sides[0].hypothesis.clone().unwrap()
}

#[test]
fn adaptive_loses_nothing_when_two_matches_end_out_of_order() {
    let club = Club::new();
    let slow = club.play([2, 1], &[]);
    let mut agent = club.agent(1, "adaptive");
    club.play([1, 2], &A_WINS);
    agent.tick(&Policy::default());
    club.moves(slow, [2, 1], &B_WINS);
    agent.tick(&Policy::default());
    assert!(book(&club).ends_with("won as B: 0 3 1 4 8 5\nwon as A: 0 3 1 4 2"), "{}", book(&club));
}

#[test]
fn adaptive_loses_nothing_when_an_old_offer_is_accepted_late() {
    let club = Club::new();
    let old = club.offer(2, Address::ZERO);
    let mut agent = club.agent(1, "adaptive");
    club.play([1, 2], &B_WINS);
    assert_eq!(actions(&agent.tick(&Policy::default())), ["conclude 2"]);
    club.moves(club.accept(1, old), [2, 1], &B_WINS);
    assert_eq!(actions(&agent.tick(&Policy::default())), ["conclude 1"]);
    assert!(book(&club).ends_with("won as B: 0 3 1 4 8 5\nfailed as A: 0 3 1 4 8 5"), "{}", book(&club));
}
