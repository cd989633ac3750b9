//! At every step of a match, the player who is due tries every kind of false message. Every way of going on follows.

use std::collections::BTreeSet;

use alloy_primitives::{U256, keccak256};
use alloy_sol_types::{SolCall, SolValue};
use proptest::{prelude::*, test_runner::RngSeed};
use turngrid_bindings::{ITurnGame::offerDrawCall, dealing::TURN_LIMIT};
use turngrid_domain::{
    Phase, Place, Reason, Seat,
    dealing::{DeckMessage, Message, RoundKey},
    other_seat,
};
use turngrid_tests::Gauntlet;

use super::duel::{Duel, ID};

/// The slot of the mapping of matches, and the lowest bit of a match's count of turns.
const MATCH_STATES_SLOT: u64 = 7;
const TURNS_SHIFT: usize = 40;

/// What happens some steps after a message, whether that message was false or not. `Sender` is its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sequel {
    PlayOn,
    OpponentResigns,
    SenderResigns,
    SenderResignsTwice,
    SenderStalls,
    AgreedDraw,
    TurnLimit,
}

const SEQUELS: [Sequel; 7] = [
    Sequel::PlayOn,
    Sequel::OpponentResigns,
    Sequel::SenderResigns,
    Sequel::SenderResignsTwice,
    Sequel::SenderStalls,
    Sequel::AgreedDraw,
    Sequel::TurnLimit,
];

/// The false messages that the player who is due could send instead of `honest`, each with the name of its kind.
fn lies(duel: &mut Duel, honest: &Message) -> Vec<(&'static str, Message)> {
    let bit = duel.pick(64);
    match honest.clone() {
        Message::Commit { roll_head, hand_head } => {
            vec![("commitment", Message::Commit { roll_head, hand_head: !hand_head })]
        }
        Message::Reveal(link) => vec![("link", Message::Reveal(!link))],
        Message::ShowHand(link) => vec![("hand link", Message::ShowHand(!link))],
        Message::Seal(sealed) => vec![("seal", Message::Seal(sealed ^ (1 << bit)))],
        Message::Answer(chosen, link) => vec![("link", Message::Answer(chosen, !link))],
        Message::Open(chosen, link) => vec![("opening", Message::Open(chosen ^ 1, link))],
        Message::Move(_) => Vec::from_iter(forbidden_move(duel).map(|lie| ("move", lie))),
        Message::Hide(seals) => {
            let mut lies = vec![("hidden seal", Message::Hide(vec![seals[0] ^ (1 << bit)]))];
            lies.push(("illegal hidden move", message_for(duel, 200)));
            lies.extend(forbidden_move(duel).map(|lie| ("hidden move", lie)));
            lies
        }
        Message::Deck(message) => false_deck_messages(duel, &message),
        Message::Audit => Vec::new(),
    }
}

fn forbidden_move(duel: &mut Duel) -> Option<Message> {
    let forbidden = duel.allowed_and_forbidden_moves().1;
    let chosen = *forbidden.get(duel.pick(forbidden.len().max(1)))?;
    Some(message_for(duel, chosen))
}

fn message_for(duel: &mut Duel, chosen: u8) -> Message {
    let deal = duel.deal();
    duel.secrets(deal.due.unwrap().seat).move_message(&deal, chosen).ok().unwrap()
}

/// For each card of the message, the ways of changing the sender's bytes for that card.
fn false_deck_messages(duel: &mut Duel, honest: &DeckMessage) -> Vec<(&'static str, Message)> {
    let deal = duel.deal();
    let seat = duel.due_seat();
    let deck_size = duel.rules.deck_size();
    let key: RoundKey = duel.secrets(seat).round_key(&deal).ok().unwrap();
    let mut changes: Vec<(&str, usize, Vec<u8>)> = Vec::new();
    let mut offset = 0;
    for (k, place) in (deal.round.dealt.len()..).zip(&honest.places) {
        let mut another = |byte: u8| (byte + 1 + duel.pick(usize::from(deck_size) - 1) as u8) % deck_size;
        match (seat, *place) {
            (Seat::A, Place::Hand(Seat::A)) => {}
            (Seat::A, Place::Hand(_)) => {
                let entry = offset + 64 + usize::from(another(0));
                changes.push(("entry", entry, vec![honest.bytes[entry] ^ another(0)]));
                changes.push(("point of an answer", offset, key.request(k, 1)));
                changes.push(("point off the curve", offset, vec![!honest.bytes[offset]]));
                offset += 64 + usize::from(deck_size);
            }
            (_, Place::Hand(Seat::B)) => {
                changes.push(("request", offset, key.request(k, another(key.shuffle(deck_size)[k]))));
                changes.push(("point off the curve", offset, vec![0; 64]));
                offset += 64;
            }
            _ => {
                let kind = if seat == Seat::A { "flipped card" } else { "index" };
                changes.push((kind, offset, vec![another(honest.bytes[offset])]));
                changes.push(("number out of range", offset, vec![deck_size]));
                offset += 1;
            }
        }
    }
    changes.push(("length", offset, vec![0]));

    let changed = |(kind, at, bytes): (&'static str, usize, Vec<u8>)| {
        let after = honest.bytes.get(at + bytes.len()..).unwrap_or_default();
        let bytes = [&honest.bytes[..at], &bytes, after].concat().into();
        (kind, Message::Deck(DeckMessage { places: honest.places.clone(), bytes }))
    };
    changes.into_iter().map(changed).collect()
}

/// Takes one step as a client would. An honest player with no possible step resigns, and a cheat with none stalls.
fn step_or_give_up(duel: &mut Duel, cheat: Option<Seat>) {
    let seat = duel.due_seat();
    if duel.honest_message().is_some_and(|message| duel.send(message).is_ok()) {
        return;
    }
    assert!(cheat.is_some(), "honest players always have a step");
    if cheat == Some(seat) { duel.claim_after_the_deadline() } else { duel.resign(seat) }.unwrap();
}

/// Returns whether the sequel could happen. Otherwise the match has gone on to its end.
fn start_sequel(duel: &mut Duel, sequel: Sequel, sender: Seat, cheat: Option<Seat>) -> bool {
    loop {
        if duel.is_over() {
            return false;
        }
        let deal = duel.deal();
        let is_possible = match sequel {
            Sequel::PlayOn => true,
            Sequel::SenderStalls => duel.due_seat() == sender && deal.phase() != Phase::Audit,
            Sequel::AgreedDraw => deal.allows_draw(),
            Sequel::TurnLimit => duel.log.is_between_steps(),
            _ => deal.ending.is_none(),
        };
        if is_possible {
            break;
        }
        step_or_give_up(duel, cheat);
    }
    match sequel {
        Sequel::PlayOn => {}
        Sequel::OpponentResigns => drop(duel.resign(other_seat(sender)).unwrap()),
        Sequel::SenderResigns | Sequel::SenderResignsTwice => {
            duel.resign(sender).unwrap();
            if sequel == Sequel::SenderResignsTwice && !duel.is_over() {
                duel.resign(sender).unwrap();
                assert!(duel.is_over());
            }
        }
        Sequel::SenderStalls => drop(duel.claim_after_the_deadline().unwrap()),
        Sequel::AgreedDraw => {
            let offer = offerDrawCall { id: ID, turn: duel.state().total_turns }.abi_encode();
            for seat in [sender, other_seat(sender)] {
                duel.send_data(duel.player(seat), offer.clone()).unwrap();
            }
        }
        Sequel::TurnLimit => skip_to_the_last_turn(duel),
    }
    true
}

fn skip_to_the_last_turn(duel: &mut Duel) {
    let slot: U256 = keccak256((ID, MATCH_STATES_SLOT).abi_encode()).into();
    let skipped = U256::from(TURN_LIMIT - 1 - duel.state().total_turns) << TURNS_SHIFT;
    let game = duel.table.address;
    duel.table.evm.set_storage(game, slot, duel.table.evm.storage(game, slot) + skipped);
    assert_eq!(duel.state().total_turns, TURN_LIMIT - 1);
}

/// Plays a few steps, the sequel, and the rest of the match. Returns whether the sequel happened.
fn finish(duel: &mut Duel, sequel: Sequel, sender: Seat, cheat: Option<Seat>) -> bool {
    for _ in 0..duel.pick(4) {
        if !duel.is_over() {
            step_or_give_up(duel, cheat);
        }
    }
    let has_happened = start_sequel(duel, sequel, sender, cheat);
    while !duel.is_over() {
        step_or_give_up(duel, cheat);
    }
    has_happened
}

fn check_honest_sequels(duel: &mut Duel, sender: Seat) {
    let before = duel.moment();
    for sequel in SEQUELS {
        let opponent = Some(other_seat(sender));
        let expected = match Some(sequel).filter(|_| finish(duel, sequel, sender, None)) {
            None | Some(Sequel::PlayOn) => (Some(Seat::A), Reason::Win),
            Some(Sequel::OpponentResigns) => (Some(sender), Reason::Resignation),
            Some(Sequel::SenderResigns | Sequel::SenderResignsTwice) => (opponent, Reason::Resignation),
            Some(Sequel::SenderStalls) => (opponent, Reason::Timeout),
            // The script's last move wins, even on the last turn.
            Some(Sequel::TurnLimit) if duel.result().1 == Reason::Win => (Some(Seat::A), Reason::Win),
            Some(Sequel::AgreedDraw | Sequel::TurnLimit) => (None, Reason::Draw),
        };
        assert_eq!(duel.result(), expected, "{sequel:?}");
        duel.return_to(&before);
    }
}

/// Returns how the referee met the lie.
fn check_lie(duel: &mut Duel, kind: &str, lie: Message) -> BTreeSet<String> {
    let cheat = duel.due_seat();
    let before = duel.moment();
    if duel.send(lie).is_err() {
        return [format!("{cheat:?}'s {kind}: refused")].into();
    }
    // A commitment or a sealed move is checked only when it is opened, so a match that ends first is not audited for it.
    let sequels = if matches!(kind, "commitment" | "seal") { &SEQUELS[..1] } else { &SEQUELS[..] };
    let after = duel.moment();
    let mut verdicts = BTreeSet::new();
    for sequel in sequels {
        finish(duel, *sequel, cheat, Some(cheat));
        let (winner, reason) = duel.result();
        assert_eq!(winner, Some(other_seat(cheat)), "{cheat:?}'s {kind}, and then {sequel:?}");
        let is_unaudited_resignation = reason == Reason::Resignation && *sequel == Sequel::SenderResignsTwice;
        assert!(matches!(reason, Reason::Cheating | Reason::Timeout) || is_unaudited_resignation, "{reason:?}");
        verdicts.insert(format!("{cheat:?}'s {kind}: {reason:?}"));
        duel.return_to(&after);
    }
    duel.return_to(&before);
    verdicts
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_cheat_always_loses_and_an_honest_player_never_fails_an_audit(seed: u64) {
        let mut duel = Duel::new(&Gauntlet::ARTIFACT, seed);
        let mut verdicts = BTreeSet::new();
        while !duel.is_over() {
            let sender = duel.due_seat();
            let honest = duel.honest_message().unwrap();
            for (kind, lie) in lies(&mut duel, &honest) {
                verdicts.extend(check_lie(&mut duel, kind, lie));
            }
            duel.send(honest).unwrap();
            check_honest_sequels(&mut duel, sender);
        }

        let audited_of_both = ["hidden seal", "hidden move", "illegal hidden move", "move"];
        let audited = [("A", vec!["entry", "point of an answer", "flipped card"]), ("B", vec!["request", "index"])];
        for (seat, kinds) in audited {
            for kind in kinds.into_iter().chain(audited_of_both) {
                prop_assert!(verdicts.contains(&format!("{seat}'s {kind}: Cheating")), "{seat}'s {kind}: {verdicts:#?}");
            }
            for kind in ["link", "hand link", "point off the curve", "number out of range", "length"] {
                prop_assert!(verdicts.contains(&format!("{seat}'s {kind}: refused")), "{seat}'s {kind}: {verdicts:#?}");
            }
        }
    }
}
