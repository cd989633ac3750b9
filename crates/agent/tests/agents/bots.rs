//! The built-in bots in games with cards and hidden moves.

use std::collections::BTreeSet;

use turngrid_agent::{Agent, Policy, strategy};
use turngrid_bindings::{Battleship, Holdem};
use turngrid_client::{Write, memory::Rivalry};
use turngrid_domain::{Match, Reason, Status};
use turngrid_rules::Line;
use turngrid_tests::Gauntlet;

use crate::club::{Club, address, key};

/// Every tick gets a new bot with the same seed, as from a crontab line with `--seed`.
fn tick(club: &Club, member: usize, bot: &str) {
    let mut agent = Agent::new(&club.game, key(member), strategy::named(bot, 1).unwrap()).unwrap();
    assert_eq!(agent.tick(&Policy::default()).errors, [], "{bot}");
}

fn start(club: &Club, members: [usize; 2]) -> u64 {
    club.accept(members[1], club.offer(members[0], address(members[1])))
}

fn play_until(club: &Club, id: u64, players: [(usize, &str); 2], is_done: impl Fn(&Match) -> bool) -> Match {
    for (member, bot) in players.into_iter().cycle().take(2000) {
        let state = club.game.read_match(id).unwrap();
        if is_done(&state) {
            return state;
        }
        tick(club, member, bot);
    }
    panic!("the match is stuck");
}

fn is_settled(state: &Match) -> bool {
    state.status == Status::Settled
}

fn line_of(club: &Club, id: u64) -> Line {
    club.game.past_match(id).unwrap().replay(&mut club.game.rules().unwrap()).unwrap()
}

/// The fleet that a bot places as A, in a match that is given up at once.
fn next_fleet(club: &Club, member: usize, bot: &str) -> Vec<u8> {
    let id = start(club, [member, 9]);
    let players = [(member, bot), (9, "first")];
    play_until(club, id, players, |state| state.total_turns >= 10);
    club.game.write(&key(9), &Write::Resign { id }).unwrap();
    play_until(club, id, players, is_settled);
    line_of(club, id).closing_hands().unwrap()[0].hidden.clone()
}

#[test]
fn every_bot_passes_the_audit_of_every_kind_of_step_from_both_seats() {
    let club = Club::new().beside(&Gauntlet::ARTIFACT);
    for bot in ["random", "first", "search:1", "steady", "adaptive", "forgetful"] {
        let state = play_until(&club, start(&club, [1, 2]), [(1, bot), (2, bot)], is_settled);
        assert_eq!((state.reason, state.winner), (Reason::Win, Some(address(1))), "{bot}");
    }
}

#[test]
fn a_known_seed_gives_away_no_fleet() {
    for bot in ["random", "search:1", "adaptive"] {
        // Each chain has the same addresses and match ids.
        let [first, second] = [(); 2].map(|()| Club::new().beside(&Battleship::ARTIFACT));
        let fleets = [next_fleet(&first, 1, bot), next_fleet(&first, 1, bot), next_fleet(&second, 2, bot)];
        assert_eq!(BTreeSet::from(fleets).len(), 3, "{bot}");
    }
}

#[test]
fn steady_has_a_few_fleets_of_its_own() {
    let club = Club::new().beside(&Battleship::ARTIFACT);
    let fleets: BTreeSet<_> = (0..12).map(|_| next_fleet(&club, 1, "steady")).collect();
    assert!((2..=4).contains(&fleets.len()), "{fleets:?}");
    assert!(!fleets.contains(&next_fleet(&club, 2, "steady")));
}

#[test]
fn adaptive_sinks_a_fleet_that_it_has_seen_with_few_misses() {
    let club = Club::new().beside(&Battleship::ARTIFACT);
    // `first` places the same fleet every time. A resignation reveals it.
    next_fleet(&club, 1, "adaptive");
    let state = play_until(&club, start(&club, [1, 9]), [(1, "adaptive"), (9, "first")], is_settled);
    assert_eq!(state.winner, Some(address(1)));
    // The fleets take ten turns, and each exchange of shots takes four. A fleet has 17 cells.
    let shots = (state.total_turns - 10).div_ceil(4);
    assert!(shots <= 22, "{shots}");
}

#[test]
fn adaptive_notes_how_its_rival_bets_and_forgetful_notes_nothing() {
    let club = Club::new().beside(&Holdem::ARTIFACT);
    let note_of = |member, bot| {
        play_until(&club, start(&club, [member, 9]), [(member, bot), (9, "steady")], is_settled);
        tick(&club, member, bot);
        let [own, _] = Rivalry::read(&club.game, address(member), address(9), 0).unwrap().sides;
        own.hypothesis
    };
    let note = note_of(1, "adaptive").unwrap();
    assert!(note.starts_with("This rival b"), "{note}");
    assert_eq!(note_of(2, "forgetful"), None);
}
