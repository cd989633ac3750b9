//! Rules whose `movesDependOnHands` is false, so that the audit checks their cards and replays no move.

use turngrid_bindings::{Holdem, StateRules::UnauditedMove};
use turngrid_domain::{
    Phase, Reason,
    dealing::{DeckMessage, Message},
    other_seat,
};
use turngrid_tests::UncheckedHiding;

use super::{assert_reverts_with, duel::Duel};

#[test]
fn a_false_deck_message_loses_whether_a_show_or_a_resignation_follows() {
    let mut duel = Duel::new(&Holdem::ARTIFACT, 1);
    duel.play_until(Phase::Deal, false);
    let mut lies = 0;
    while duel.deal().phase() != Phase::Show {
        let sender = duel.due_seat();
        let Some(Message::Deck(honest)) = duel.honest_message() else {
            let check_or_call = duel.allowed_and_forbidden_moves().0[0];
            duel.send(Message::Move(check_or_call)).unwrap();
            continue;
        };
        let before = duel.moment();
        for opponent_resigns in [false, true] {
            send_a_lie(&mut duel, &honest);
            if opponent_resigns {
                duel.resign(other_seat(sender)).unwrap();
            }
            while !duel.is_over() {
                // A lie can leave the opponent with no step that the dealer takes.
                if duel.honest_message().is_none_or(|message| duel.send(message).is_err()) {
                    duel.resign(other_seat(sender)).unwrap();
                }
            }
            assert_eq!(duel.result(), (Some(other_seat(sender)), Reason::Cheating));
            duel.return_to(&before);
        }
        lies += 1;
        duel.send(Message::Deck(honest)).unwrap();
    }
    assert_eq!(lies, 8);
}

/// Changes one byte that is an index, a card or an encrypted entry, in the first way that the dealer takes.
fn send_a_lie(duel: &mut Duel, honest: &DeckMessage) {
    for place in [0, honest.bytes.len() - 1] {
        for change in 1..52 {
            let mut bytes = honest.bytes.to_vec();
            bytes[place] ^= change;
            if duel.send(Message::Deck(DeckMessage { places: honest.places.clone(), bytes: bytes.into() })).is_ok() {
                return;
            }
        }
    }
    panic!("the dealer took no false message");
}

#[test]
fn a_hidden_move_is_refused() {
    let mut duel = Duel::new(&UncheckedHiding::ARTIFACT, 1);
    duel.play_until(Phase::Hide, false);
    let message = duel.honest_message().unwrap();
    assert_reverts_with::<UnauditedMove>(duel.send(message));
}
