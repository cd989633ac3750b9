//! What a relay, a lying server, a reorganisation or a log could learn of a player's secrets.

use std::sync::{Arc, Mutex};

use alloy_primitives::U256;
use serde_json::json;
use turngrid_agent::{
    Agent, Error as AgentError, Policy, Result, TickReport,
    strategy::{self, Choice, Context, Strategy},
};
use turngrid_bindings::{
    Artifact, Backgammon, Clocks, Goofspiel,
    IDealer::{Phase, dealOfCall},
    ITurnGame::*,
    LiarsDice,
};
use turngrid_client::{
    DealOutcome, Error, Game, Note, Write,
    chain::{self, Chain},
    dealing::UnsafeStep,
    keys,
};
use turngrid_domain::{Match, Turn};
use turngrid_tests::{EndlessRolls, Showing};

use crate::club::{Club, actions, key};

const HANG_LIMIT: usize = 200;

fn started(game: &'static Artifact) -> Club {
    let club = Club::new().beside(game);
    club.play([1, 2], &[]);
    club
}

fn member_due(game: &Game) -> usize {
    let view = game.view(1).unwrap();
    if view.currentTurn == view.playerA { 1 } else { 2 }
}

fn phase(game: &Game) -> Phase {
    game.read(dealOfCall { id: U256::ONE }).unwrap().phase
}

fn deal(game: &Game, member: usize) -> DealOutcome {
    game.deal(&key(member), &game.read_match(1).unwrap(), &mut |_, _| {}).unwrap()
}

/// Makes the first legal move of whoever is due.
fn make_a_move(game: &Game) {
    let view = game.view(1).unwrap();
    let state = game.read_match(1).unwrap();
    game.write_turn(&key(member_due(game)), &state, &[(state.position.clone(), view.legalMoves[0])], Note::Silent)
        .unwrap();
}

/// Plays a match up to its first choice in a phase, and returns who is to make it.
fn reach(club: &Club, wanted: Phase) -> usize {
    loop {
        let member = member_due(&club.game);
        if let DealOutcome::Choice(_) = deal(&club.game, member) {
            if phase(&club.game) == wanted {
                return member;
            }
            make_a_move(&club.game);
        }
    }
}

fn random_tick(game: &Game, member: usize, seed: u64) -> TickReport {
    Agent::new(game, key(member), strategy::named("random", seed).unwrap()).unwrap().tick(&Policy::default())
}

#[test]
fn a_relay_that_refuses_a_move_six_times_is_sent_the_same_one_by_every_later_process() {
    let cases = [
        (&Goofspiel::ARTIFACT, Phase::Answer, "answerSeal("),
        (&Goofspiel::ARTIFACT, Phase::Seal, "seal("),
        (&LiarsDice::ARTIFACT, Phase::Move, "submitMoveAt("),
    ];
    for (game, wanted, function) in cases {
        let club = started(game);
        let member = reach(&club, wanted);
        let seen = club.chain.refuse("");
        for seed in 0..6 {
            assert_eq!(random_tick(&club.restarted(), member, seed).errors.len(), 1);
        }
        let seen = seen.lock().unwrap().clone();
        assert_eq!(seen.len(), 6);
        assert!(seen.iter().all(|call| call.function.starts_with(function) && call.data == seen[0].data), "{function}");

        let refused = seen[0].data.clone();
        club.chain.before_sending(move |call| {
            assert!(!call.function.starts_with(function) || call.data == refused);
            Ok(())
        });
        let report = random_tick(&club.restarted(), member, 7);
        assert_eq!(actions(&report)[0], "move 1");
        assert_eq!(report.actions[0].played.as_ref().unwrap().r#move.is_none(), wanted == Phase::Seal);
    }
}

#[test]
fn a_person_can_only_repeat_a_move_that_was_refused_and_an_illegal_one_binds_nobody() {
    for (game, wanted) in [(&Goofspiel::ARTIFACT, Phase::Answer), (&LiarsDice::ARTIFACT, Phase::Move)] {
        let club = started(game);
        let member = reach(&club, wanted);
        let view = club.game.view(1).unwrap();
        let send = |chosen| {
            let write = Write::Move { id: 1, chosen, turn: view.totalTurns, tag: Note::Silent };
            club.restarted().write(&key(member), write.on(&Match::from_abi(&view, true)))
        };
        send(255).unwrap_err();
        let seen = club.chain.refuse("");
        assert!(matches!(send(view.legalMoves[0]), Err(Error::Chain(chain::Error::Refused { .. }))));
        assert!(matches!(send(view.legalMoves[1]), Err(Error::OtherMoveSent(1))));
        assert_eq!(seen.lock().unwrap().len(), 1);
        club.chain.before_sending(|_| Ok(()));
        send(view.legalMoves[0]).unwrap();
    }
}

#[test]
fn a_move_with_nothing_hidden_may_be_chosen_again() {
    let club = started(&Backgammon::ARTIFACT);
    let member = reach(&club, Phase::Move);
    club.chain.refuse("");
    assert_eq!(random_tick(&club.game, member, 0).errors.len(), 1);
    assert!(matches!(deal(&club.game, member), DealOutcome::Choice(_)));
}

fn offer_draw(club: &Club, member: usize) {
    let view = club.game.view(1).unwrap();
    club.game
        .write(&key(member), Write::OfferDraw { id: 1, turn: view.totalTurns }.on(&Match::from_abi(&view, true)))
        .unwrap();
}

/// Whether the secret that is due waits for the player's own move, and is sent once that is safe.
fn waits_for_own_move(club: &Club, member: usize) -> bool {
    assert!(matches!(phase(&club.game), Phase::Reveal | Phase::Show));
    let DealOutcome::NotYetSafe(wait) = deal(&club.game, member) else {
        assert_ne!(member_due(&club.game), member);
        return false;
    };
    assert_eq!((wait.step, wait.estimate.as_secs()), (UnsafeStep::OwnMove, 60));
    assert!(member_due(&club.game) == member && !wait.is_over(&*club.chain).unwrap());
    club.make_safe();
    assert!(wait.is_over(&*club.chain).unwrap());
    deal(&club.game, member);
    assert_ne!(member_due(&club.game), member);
    true
}

#[test]
fn a_hand_waits_until_the_players_own_liar_is_safe() {
    // Without the offer, the player could still bid in place of a `liar` that was undone, with its hand known.
    for offers_draw in [true, false] {
        let club = started(&LiarsDice::ARTIFACT);
        reach(&club, Phase::Move);
        make_a_move(&club.game);
        let member = member_due(&club.game);
        if offers_draw {
            offer_draw(&club, member);
        }
        club.make_safe();
        let view = club.game.view(1).unwrap();
        let liar = club.game.rules().unwrap().find_turn(view.board.into(), Seat::B, "liar").unwrap().unwrap();
        club.game.write_turn(&key(member), &Match::from_abi(&view, true), &liar, Note::Silent).unwrap();
        assert!(waits_for_own_move(&club, member));
    }
}

#[test]
fn a_secret_that_follows_any_move_waits_for_that_move_only_while_the_player_offers_a_draw() {
    for (game, earlier_moves) in [(&Backgammon::ARTIFACT, 0), (&Showing::ARTIFACT, 1)] {
        for offers_draw in [true, false] {
            let club = started(game);
            reach(&club, Phase::Move);
            (0..earlier_moves).for_each(|_| make_a_move(&club.game));
            let member = member_due(&club.game);
            if offers_draw {
                offer_draw(&club, member);
            }
            club.make_safe();
            while phase(&club.game) == Phase::Move {
                make_a_move(&club.game);
            }
            assert_eq!(waits_for_own_move(&club, member), offers_draw, "{}", game.name);
        }
    }
}

#[test]
fn a_tick_says_what_a_secret_waits_for_and_for_how_long() {
    let club = started(&Backgammon::ARTIFACT);
    club.make_safe();
    club.chain.pass_time(9 * 60);
    club.tick(1, &Policy::default());
    let warnings = random_tick(&club.game, 2, 0).warnings;
    let expected =
        "a secret waits about 10m, until the opponent's last step is safely mined and can no longer be undone";
    assert_eq!(Vec::from_iter(warnings.iter().map(|warning| &*warning.message)), [expected]);
}

/// Has the server take every step but the victim's secrets at once, as one could that makes up the whole match.
/// Returns the count of the victim's links that it has been sent.
fn act_out_the_match(club: &Club, victim: usize) -> Arc<Mutex<usize>> {
    let links = Arc::new(Mutex::new(0));
    let count = links.clone();
    let game = Game::open(club.chain.inner.clone(), club.game.address, None).unwrap();
    club.chain.after_sending(move |call| {
        *count.lock().unwrap() += usize::from(call.function.starts_with("reveal("));
        while *count.lock().unwrap() < HANG_LIMIT && game.view(1).unwrap().status == Status::Active {
            match member_due(&game) {
                _ if phase(&game) == Phase::Move => make_a_move(&game),
                member if member == victim => break,
                member => drop(deal(&game, member)),
            }
        }
    });
    links
}

#[test]
fn a_server_that_claims_step_after_step_is_sent_no_more_links() {
    // In backgammon it has to make up the victim's own moves too, which is noticed sooner: after the opening
    // roll, or after the next roll if the server's side moves first.
    for (game, expected) in [(&Backgammon::ARTIFACT, 1..=2), (&EndlessRolls::ARTIFACT, 15..=15)] {
        let club = started(game);
        let links = act_out_the_match(&club, 1);
        for _ in 0..3 {
            let errors = random_tick(&club.game, 1, 0).errors;
            assert!(errors[0].message.contains("claims step after step in match 1"), "{errors:?}");
            assert!(expected.contains(&*links.lock().unwrap()), "{}: {links:?}", game.name);
        }
    }
}

struct Broken;

impl Strategy for Broken {
    fn choose(&mut self, _: &mut Context, _: &Turn) -> Result<Choice> {
        Err(AgentError::NoMove)
    }
}

#[test]
fn the_fallback_bot_seals_and_answers_at_random() {
    let club = started(&Goofspiel::ARTIFACT);
    reach(&club, Phase::Seal);
    while club.game.view(1).unwrap().status == Status::Active {
        club.chain.pass_time(Clocks::default().turn * 4 / 5);
        Agent::new(&club.game, key(member_due(&club.game)), Box::new(Broken)).unwrap().tick(&Policy::default());
    }
    let played = club.game.past_match(1).unwrap();
    for player in played.players {
        let own = played.moves.iter().filter(|made| played.maker_of(made) == Some(player));
        let bids = Vec::from_iter(own.map(|made| made.chosen));
        // Twelve random bids rise by chance once in 479 million matches.
        assert!(bids.len() == 12 && !bids.is_sorted(), "{bids:?}");
    }
}

/// Gives its move away in a tag that is too long for a note.
struct Talkative;

impl Strategy for Talkative {
    fn choose(&mut self, _: &mut Context, _: &Turn) -> Result<Choice> {
        Ok(Choice { chosen: 11, tag: Some(format!("{} So I bid eleven.", "Hmm.".repeat(300))) })
    }
}

#[test]
fn a_report_has_no_sealed_move_but_has_the_answer_to_one() {
    let club = started(&Goofspiel::ARTIFACT);
    reach(&club, Phase::Seal);
    let tick = || {
        let agent = Agent::new(&club.game, key(member_due(&club.game)), Box::new(Talkative));
        let report = json!(agent.unwrap().tick(&Policy::default()));
        assert_eq!(report["warnings"], json!([]));
        [report["actions"][0]["move"].clone(), report["actions"][0]["move_name"].clone()]
    };
    assert_eq!(tick(), [json!(null), json!("sealed")]);
    assert_eq!(tick()[0], 11);
}

#[test]
fn a_commit_warns_of_a_public_key_a_short_clock_and_a_folder_that_cannot_be_written() {
    let warnings_of = |key: keys::Key, time_to_safe: u64, has_folder: bool| {
        let club = Club::new().beside(&Goofspiel::ARTIFACT);
        club.game.send(&key, createMatchCall).unwrap();
        club.accept(2, 1);
        *club.chain.safe_time.lock().unwrap() = Some(club.now() - time_to_safe);
        if !has_folder {
            std::fs::write(club.chain.state_folder().unwrap(), "a file").unwrap();
        }
        let report = Agent::new(&club.game, key, Box::new(Broken)).unwrap().tick(&Policy::default());
        assert_eq!(actions(&report), ["commit 1"]);
        Vec::from_iter(report.warnings.into_iter().map(|warning| warning.message)).join("\n")
    };
    let longest_wait = Clocks::default().turn * 3 / 4;
    assert_eq!(warnings_of(key(1), longest_wait, true), "");
    assert!(warnings_of(keys::development(), 0, true).contains("is a public development key"));
    let short = "takes about 9h 1m to become safe on this chain, but a turn timeout of 12h lets a secret wait only 9h";
    assert!(warnings_of(key(1), longest_wait + 60, true).contains(short));
    assert!(warnings_of(key(1), 0, false).contains("set XDG_STATE_HOME"));
}
