//! What a `Table` does for the author of a test: it fixes cards, follows hands, and sends false messages.

use alloy_primitives::U256;
use turngrid_bindings::{
    Battleship, Holdem,
    ITurnGame::{Reason, Seat, resignCall},
};
use turngrid_harness::{DeckMessage, Message, Table};

use crate::started;

const FOLD: u8 = 255;

fn cards(table: &mut Table, id: U256) -> [Vec<u8>; 2] {
    [Seat::A, Seat::B].map(|seat| table.hand_of(id, seat).cards)
}

#[test]
fn a_fixed_deck_lasts_one_round_and_passes_the_audit() {
    let (mut table, _, id) = started(&Holdem::ARTIFACT);
    for top in [[51, 50, 0], [7, 51, 20]] {
        table.fix_deck(id, &top);
        table.deal(id);
        let [of_a, of_b] = cards(&mut table, id);
        assert_eq!((&of_a[..], of_b[0]), (&top[..2], top[2]));
        table.play(id, [FOLD]);
        assert!(cards(&mut table, id).iter().all(Vec::is_empty), "the show starts a new round");
    }
}

#[test]
fn each_match_has_its_own_hands_and_a_snapshot_restores_them() {
    let (mut table, [alice, bob], id) = started(&Battleship::ARTIFACT);
    let other = table.start(alice, bob);
    table.hide(other, &[40]);
    table.hide(id, &[0]);
    let snapshot = table.evm.snapshot();
    for second_ship in [10, 20] {
        table.evm.restore(snapshot);
        table.hide(id, &[second_ship]);
        assert_eq!(table.hand_of(id, Seat::A).hidden, [0, second_ship]);
    }
    assert_eq!(table.hand_of(other, Seat::A).hidden, [40]);

    // This time, nobody reads the round between the restoring and the other move.
    table.evm.restore(snapshot);
    let (player, call) = table.choice(id, 30);
    table.hide(id, &[10]);
    assert_eq!(table.hand_of(id, Seat::A).hidden, [0, 10]);
    table.evm.restore(snapshot);
    table.send_data(player, call.into()).unwrap();
    assert_eq!(table.hand_of(id, Seat::A).hidden, [0, 30]);
}

#[test]
fn a_false_deck_message_loses_at_the_audit() {
    let (mut table, [alice, bob], id) = started(&Holdem::ARTIFACT);
    let honest = loop {
        if let Some((Seat::A, Message::Deck(message))) = table.due_message(id) {
            break message;
        }
        assert!(table.deal_step(id));
    };
    let mut bytes = honest.bytes.to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    table.send_message(id, Seat::A, Message::Deck(DeckMessage { bytes: bytes.into(), ..honest })).unwrap();

    table.send(bob, resignCall { id });
    table.deal(id);
    let ended = table.view(id);
    assert_eq!((ended.playerA, ended.winner, ended.reason), (alice, bob, Reason::Cheating));
}
