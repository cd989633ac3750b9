//! Agents in games with dice, sealed moves and hands.

use turngrid_agent::{
    Agent, Policy, Result,
    strategy::{Choice, Context, Strategy},
};
use turngrid_bindings::{Artifact, Backgammon, Clocks, Goofspiel, ITurnGame::*, LiarsDice};
use turngrid_client::{DealOutcome, Error, Note, Write, chain::Chain};
use turngrid_domain::Turn;
use turngrid_rules::Mover;

use crate::club::{Club, key};

fn started(game: &'static Artifact) -> Club {
    let club = Club::new().beside(game);
    club.play([1, 2], &[]);
    club
}

/// What each of the next ticks does, if the player who is due takes it.
fn ticks(club: &Club, count: usize) -> Vec<String> {
    let tick = |_| {
        let view = club.game.view(1).unwrap();
        let member = if view.currentTurn == view.playerA { 1 } else { 2 };
        club.tick(member, &Policy::default()).join(" ").replace(" 1", "")
    };
    (0..count).map(tick).collect()
}

#[test]
fn a_round_of_goofspiel_takes_one_tick_of_each_player() {
    let club = started(&Goofspiel::ARTIFACT);
    assert_eq!(ticks(&club, 5), ["commit", "commit reveal", "reveal", "move", "move"]);
    assert_eq!(ticks(&club, 22), ["open move", "move"].repeat(11));
    assert_eq!(ticks(&club, 1), ["open conclude"]);
}

#[test]
fn a_turn_of_backgammon_takes_one_tick() {
    let club = started(&Backgammon::ARTIFACT);
    ticks(&club, 4);
    for tick in ticks(&club, 6) {
        assert!(tick.starts_with("reveal move") && tick.ends_with("move reveal"), "{tick}");
    }
}

#[test]
fn a_secret_waits_until_the_opponents_step_is_safe_or_the_clock_is_short_and_backgammon_not_for_its_own() {
    let club = started(&Backgammon::ARTIFACT);
    ticks(&club, 4);
    let make_all_safe_so_far = || {
        *club.chain.safe_time.lock().unwrap() = Some(club.now());
        club.chain.pass_time(60);
    };
    make_all_safe_so_far();
    assert!(ticks(&club, 1)[0].ends_with("move reveal"));
    assert_eq!(ticks(&club, 1), [""]);

    make_all_safe_so_far();
    assert!(ticks(&club, 1)[0].ends_with("move reveal"));
    club.chain.pass_time(Clocks::default().turn * 3 / 4 - 1);
    assert_eq!(ticks(&club, 1), [""]);
    club.chain.pass_time(2);
    assert!(ticks(&club, 1)[0].starts_with("reveal"));
}

/// Tags each move with all that it knows.
struct Talkative;

impl Strategy for Talkative {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        let chosen = turn.legal_moves[turn.legal_moves.len() - 1];
        Ok(Choice { chosen, tag: Some(format!("I play {chosen}, holding {:?}.", context.hand)) })
    }
}

#[test]
fn no_tag_goes_with_a_sealed_move_or_a_hidden_hand() {
    for (game, keeps_tags) in
        [(&Goofspiel::ARTIFACT, false), (&LiarsDice::ARTIFACT, false), (&Backgammon::ARTIFACT, true)]
    {
        let club = started(game);
        for member in [1, 2].repeat(5) {
            let report = Agent::new(&club.game, key(member), Box::new(Talkative)).unwrap().tick(&Policy::default());
            assert_eq!(report.errors, []);
        }
        let played = club.game.past_match(1).unwrap();
        assert!(played.moves.iter().any(|made| made.by != Mover::Chance));
        assert_eq!(!played.tags.is_empty(), keeps_tags, "{}", game.name);
    }
}

#[test]
fn a_move_that_could_never_be_opened_or_is_not_due_is_not_sealed() {
    let club = started(&Goofspiel::ARTIFACT);
    ticks(&club, 3);
    let view = club.game.read_match(1).unwrap();
    let block = club.chain.head().unwrap().block;
    let seal = |member, chosen| {
        club.game
            .write(&key(member), Write::Move { id: 1, chosen, turn: view.total_turns, tag: Note::Silent }.on(&view))
    };
    assert!(matches!(seal(2, 14), Err(Error::NotALegalMove(14))));
    assert!(seal(1, 1).is_err_and(|error| error.is_outdated()));
    assert_eq!(club.chain.head().unwrap().block, block);
    seal(2, 13).unwrap();
}

#[test]
fn the_hand_that_a_player_is_dealt_is_the_one_that_it_shows() {
    let club = started(&LiarsDice::ARTIFACT);
    ticks(&club, 2);
    let DealOutcome::Choice(turn) = club.game.deal(&key(1), &club.game.read_match(1).unwrap(), &mut |_, _| {}).unwrap()
    else {
        panic!("A opens the bidding");
    };
    let mut rules = club.game.rules().unwrap();
    let hands = [turn.hand.clone().unwrap(), club.game.hand(&key(2), &mut rules, 1).unwrap().unwrap()];
    let bid = rules.find_turn(turn.state.position.clone(), Seat::A, "10x6").unwrap().unwrap();
    club.game.write_turn(&key(1), &turn.state, &bid, Note::Silent).unwrap();

    assert_eq!(ticks(&club, 1), ["move show_hand"]);
    assert_eq!(club.game.hand(&key(2), &mut rules, 1).unwrap(), Some(hands[1].clone()));
    ticks(&club, 1);
    assert_eq!(club.game.past_match(1).unwrap().shown_rounds().last().unwrap().hands(0), hands);
    assert_ne!(club.game.hand(&key(2), &mut rules, 1).unwrap(), Some(hands[1].clone()));
}
