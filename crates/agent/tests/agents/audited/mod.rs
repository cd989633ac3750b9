//! Agents in games with hidden moves or a deck, whose referee is an `AuditedDealer`.

mod cheats;
mod nodes;
mod playing;
mod secrets;

use alloy_primitives::U256;
use turngrid_agent::{
    Agent, Policy, Result, TickReport,
    strategy::{Choice, Context, Strategy},
};
use turngrid_bindings::{Artifact, IDealer::dealOfCall};
use turngrid_client::{Game, SeatView};
use turngrid_domain::{Match, Phase, Status, Turn};

use crate::club::{Club, actions, address, key};

/// The members who sit in A and B.
const A: usize = 1;
const B: usize = 2;
/// No match here needs as many ticks.
const MOST_TICKS: usize = 500;

/// Plays the lowest move that it is offered, which checks or calls at hold'em.
struct Lowest;

impl Strategy for Lowest {
    fn choose(&mut self, _: &mut Context, turn: &Turn) -> Result<Choice> {
        Ok(turn.legal_moves.iter().copied().min().unwrap().into())
    }
}

fn opponent_of(member: usize) -> usize {
    A + B - member
}

/// A club with one match, which has just been accepted.
fn started(game: &'static Artifact) -> Club {
    let club = Club::new().beside(game);
    club.play([A, B], &[]);
    club
}

fn state(club: &Club) -> Match {
    club.game.read_match(1).unwrap()
}

fn phase(club: &Club) -> Phase {
    club.game.read(dealOfCall { id: U256::ONE }).unwrap().phase
}

fn member_due(club: &Club) -> usize {
    if state(club).due_player() == Some(address(B)) { B } else { A }
}

fn view_of(game: &Game, member: usize) -> SeatView {
    game.seat_view(&key(member), &mut game.rules().unwrap(), 1).unwrap()
}

fn tick_with(game: &Game, member: usize, strategy: impl Strategy + 'static) -> TickReport {
    Agent::new(game, key(member), Box::new(strategy)).unwrap().tick(&Policy::default())
}

/// The kinds of a report's actions, in one line.
#[track_caller]
fn kinds(report: &TickReport) -> String {
    assert_eq!(report.errors, []);
    actions(report).join(" ").replace(" 1", "")
}

/// Gives the player who is due a tick, and returns what it did.
#[track_caller]
fn tick(club: &Club) -> String {
    kinds(&tick_with(&club.game, member_due(club), Lowest))
}

#[track_caller]
fn tick_until(club: &Club, is_reached: impl Fn(&Match) -> bool) {
    for _ in 0..MOST_TICKS {
        if is_reached(&state(club)) {
            return;
        }
        tick(club);
    }
    panic!("the match got no further than {:?}", state(club));
}

#[track_caller]
fn play_to_the_end(club: &Club) -> Match {
    tick_until(club, |state| state.status == Status::Settled);
    state(club)
}
