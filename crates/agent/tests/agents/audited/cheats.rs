//! The honest agent wins against a cheat, without ever having to detect one.

use turngrid_agent::ActionKind;
use turngrid_bindings::{
    Battleship, Clocks, Holdem, IAuditedDealer::dealCardsCall, ITurnGame::playMoveCall, sol_types::SolCall,
};
use turngrid_client::{Error, Note, Write, chain::Chain};
use turngrid_domain::Reason;
use turngrid_tests::Gauntlet;

use super::*;

/// The bytes of a point on the curve.
const POINT: usize = 64;

/// Plays on until the cheat's client wants to send a deck message, after `skipped` others. Returns that call, unsent.
fn intercept_deck_message(club: &Club, cheat: usize, skipped: usize) -> dealCardsCall {
    let mut sent = 0;
    for _ in 0..MOST_TICKS {
        let member = member_due(club);
        let refused = club.chain.refuse("dealCards(");
        tick_with(&club.game, member, Lowest);
        club.chain.before_sending(|_| Ok(()));
        let Some(call) = refused.lock().unwrap().pop() else { continue };
        let call = dealCardsCall::abi_decode(&call.data).unwrap();
        if member == cheat && sent == skipped {
            return call;
        }
        sent += usize::from(member == cheat);
        club.game.send(&key(member), call).unwrap();
    }
    panic!("the cheat sends only {sent} deck messages");
}

fn changed(call: &dealCardsCall, change: impl FnOnce(&mut [u8])) -> dealCardsCall {
    let mut message = call.message.to_vec();
    change(&mut message);
    dealCardsCall { message: message.into(), ..call.clone() }
}

/// A hand of hold'em in which A has cheated and called, and B is to move.
fn with_an_impossible_card_for_b() -> Club {
    let club = started(&Holdem::ARTIFACT);
    let honest = intercept_deck_message(&club, A, 0);
    // Whichever entry B opens in the answer to its first request, the card is 128 or more.
    let forged = changed(&honest, |message| message[POINT..POINT + 52].iter_mut().for_each(|entry| *entry ^= 0x80));
    club.game.send(&key(A), forged).unwrap();
    assert_eq!(tick(&club), "move");
    club
}

#[track_caller]
fn assert_cheat_loses(club: &Club, cheat: usize) {
    for _ in 0..MOST_TICKS {
        if state(club).status == Status::Settled {
            break;
        }
        let member = member_due(club);
        let report = tick_with(&club.game, member, Lowest);
        // The cheat's true index or card can repeat its false one, which the contract refuses.
        if member == cheat && !report.errors.is_empty() {
            club.game.write(&key(cheat), &Write::Resign { id: 1 }).unwrap();
        } else {
            assert_eq!(report.errors, []);
        }
    }
    let ended = state(club);
    assert_eq!((ended.winner, ended.reason), (Some(address(opponent_of(cheat))), Reason::Cheating));
    let played = club.game.past_match(1).unwrap();
    assert_eq!((played.reason, played.closing_hands(52)), (Reason::Cheating, None));
    played.replay(&mut club.game.rules().unwrap()).unwrap();
    for member in [A, B] {
        kinds(&tick_with(&club.game, member, Lowest));
    }
    assert_eq!(state(club).concluded, [true; 2]);
}

#[test]
fn any_false_deck_message_that_the_contract_accepts_loses() {
    for (cheat, messages) in [(A, 4), (B, 5)] {
        for skipped in 0..messages {
            let club = started(&Gauntlet::ARTIFACT);
            let honest = intercept_deck_message(&club, cheat, skipped);
            let is_accepted = (1..16).any(|bits| {
                let forged = changed(&honest, |message| *message.last_mut().unwrap() ^= bits);
                club.game.send(&key(cheat), forged).is_ok()
            });
            assert!(is_accepted, "message {skipped} of member {cheat}");
            assert_cheat_loses(&club, cheat);
        }
    }
}

#[test]
fn an_agent_that_is_dealt_an_impossible_card_resigns_says_why_and_wins_by_the_audit() {
    let club = with_an_impossible_card_for_b();
    assert_eq!(view_of(&club.game, B).hand, None);

    let report = tick_with(&club.game, B, Lowest);
    assert_eq!(kinds(&report), "resign show_hand");
    assert!(report.warnings[0].message.contains("no possible step"), "{report:#?}");
    assert_cheat_loses(&club, A);
}

#[test]
fn a_lie_about_a_shot_is_not_sent_by_the_client_and_loses_even_if_the_honest_agent_resigns() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 11);
    let seen = view_of(&club.game, B);
    let mut rules = club.game.rules().unwrap();
    let truth = seen.legal_moves(&mut rules).unwrap()[0];
    let lie = rules.legal_moves(&seen.state).unwrap().into_iter().find(|answer| *answer != truth).unwrap();

    let block = club.chain.head().unwrap().block;
    let write = Write::Move { id: 1, chosen: lie, turn: 11, tag: Note::Silent };
    assert!(matches!(club.game.write(&key(B), &write), Err(Error::NotAllowedByHand(1))));
    assert_eq!(club.chain.head().unwrap().block, block);

    club.game.send(&key(B), playMoveCall { id: U256::ONE, r#move: lie }).unwrap();
    club.game.write(&key(A), &Write::Resign { id: 1 }).unwrap();
    assert_cheat_loses(&club, B);
}

#[test]
fn a_cheat_who_will_not_reveal_after_the_honest_resignation_loses_on_time() {
    let club = with_an_impossible_card_for_b();
    assert_eq!(tick_with(&club.game, B, Lowest).actions[0].kind, ActionKind::Resign);

    assert_eq!(kinds(&tick_with(&club.game, B, Lowest)), "");
    club.chain.pass_time(Clocks::default().turn + 1);
    assert_eq!(kinds(&tick_with(&club.game, B, Lowest)), "claim_timeout conclude");
    assert_eq!((state(&club).winner, state(&club).reason), (Some(address(B)), Reason::Timeout));
}
