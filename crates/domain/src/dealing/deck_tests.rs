use std::{env, fs};

use alloy_primitives::{Address, B256, Bytes};
use serde_json::{Value, json};
use turngrid_bindings::{
    DealtRules::Step,
    IDealer::Phase,
    ITurnGame::{Outcome, Reason, Seat},
};

use super::{DealEvent, DealLog, DealState, Ending, HandError, Message, RoundKey, SeatSecrets};
use crate::{Hand, Place};

const CHAIN_ID: u64 = 8453;
const GAME: Address = Address::repeat_byte(0x5a);
const ID: u64 = 7;
const KEYS: [B256; 2] = [B256::repeat_byte(1), B256::repeat_byte(2)];
const DECK_SIZE: u8 = 52;
const TO_A: Place = Place::Hand(Seat::A);
const TO_B: Place = Place::Hand(Seat::B);
/// Every kind of run: to both seats, to A alone, face up, and mixed.
const RUNS: [&[Place]; 4] = [&[TO_A, TO_B, TO_A, TO_B], &[TO_A], &[Place::Table; 3], &[TO_B, Place::Table, TO_A]];
const HIDDEN: [&[u8]; 2] = [&[0, 255, 17], &[17]];

/// Two honest players after their opening, and all the events that they have caused.
struct Players {
    secrets: [SeatSecrets; 2],
    log: DealLog,
    events: Vec<DealEvent>,
}

impl Players {
    fn new() -> Self {
        let secrets = [Seat::A, Seat::B].map(|seat| SeatSecrets::new(&KEYS[seat as usize], CHAIN_ID, GAME, ID, seat));
        let mut players = Self { secrets, log: DealLog::new(ID), events: Vec::new() };
        players.send_links(Step::Deal, 4);
        players
    }

    fn after_a_round() -> Self {
        let mut players = Self::new();
        for seat in [Seat::A, Seat::B] {
            let message = players.secrets[seat as usize].hide_message(&players.state(), HIDDEN[seat as usize]);
            players.send(seat, message.unwrap());
        }
        RUNS.iter().for_each(|places| players.deal(places));
        players
    }

    fn state(&self) -> DealState {
        self.log.state(Step::Deal, Seat::A)
    }

    fn apply(&mut self, event: DealEvent) {
        self.log.apply(event.clone());
        self.events.push(event);
    }

    fn send(&mut self, seat: Seat, message: Message) {
        DealEvent::of_message(seat, message).into_iter().for_each(|event| self.apply(event));
    }

    fn send_links(&mut self, step: Step, count: usize) {
        for _ in 0..count {
            let deal = self.log.state(step, Seat::A);
            let seat = deal.due.unwrap().seat;
            self.send(seat, self.secrets[seat as usize].next_message(&deal).unwrap().unwrap());
        }
    }

    fn deal(&mut self, places: &[Place]) {
        loop {
            let seat = self.state().due.unwrap().seat;
            self.send(seat, self.secrets[seat as usize].deck_message(&self.state(), places, DECK_SIZE).unwrap());
            if self.log.is_between_steps() {
                return;
            }
        }
    }

    fn hands(&self) -> [Hand; 2] {
        self.secrets.each_ref().map(|secrets| secrets.hand(&self.state(), DECK_SIZE).unwrap().unwrap())
    }

    fn keys(&self) -> [RoundKey; 2] {
        self.secrets.each_ref().map(|secrets| secrets.round_key(&self.state()).unwrap())
    }

    /// The start of the dealer's record of the deck.
    fn record(&self) -> Vec<u8> {
        [Seat::A, Seat::B].map(|seat| self.log.round().running_hash(seat).to_be_bytes_vec()).concat()
    }
}

fn log_of<'a>(events: impl IntoIterator<Item = &'a DealEvent>) -> DealLog {
    let mut log = DealLog::new(ID);
    events.into_iter().for_each(|event| log.apply(event.clone()));
    log
}

#[test]
fn each_player_reads_its_own_cards_of_the_deck_that_both_keys_give() {
    let players = Players::after_a_round();
    let deck = RoundKey::deck(players.keys(), DECK_SIZE);
    let at = |indexes: &[usize]| Vec::from_iter(indexes.iter().map(|index| deck[*index]));

    let [a, b] = players.hands();
    assert_eq!([a.cards, b.cards], [at(&[0, 2, 4, 10]), at(&[1, 3, 8])]);
    assert_eq!(Vec::from_iter(players.log.round().table()), at(&[5, 6, 7, 9]));
    assert_eq!([a.hidden, b.hidden], HIDDEN);
    assert!(players.log.is_consistent());
}

#[test]
fn a_show_makes_the_hands_public_and_starts_an_empty_round() {
    let mut players = Players::after_a_round();
    let held = players.hands();
    players.send_links(Step::Show, 2);
    players.apply(DealEvent::AuditPaused);
    assert_eq!(players.state().phase(), Phase::Audit);
    assert_eq!(players.hands(), held);
    assert!(players.log.is_consistent() && players.log.shown_rounds().is_empty());

    players.apply(DealEvent::HandsShown(players.log.next_show().unwrap()));
    let [shown] = players.log.shown_rounds() else { panic!("there was one show") };
    assert_eq!(shown.hands(DECK_SIZE), held);
    assert!(shown.has_secrets_of(&held));
    let [a, b] = held;
    assert!(!shown.has_secrets_of(&[a.clone(), Hand { hidden: vec![18], ..b.clone() }]));
    assert!(!shown.has_secrets_of(&[Hand { random: !a.random, ..a }, b]));
    assert!(players.hands().iter().all(|hand| hand.cards.is_empty() && hand.hidden.is_empty()));
}

#[test]
fn only_a_closing_audit_without_a_fault_gives_the_last_hands() {
    for (reason, are_public) in [(Reason::Resignation, true), (Reason::Cheating, false)] {
        let mut players = Players::after_a_round();
        let held = players.hands();
        players.apply(DealEvent::Ending(Seat::B, Ending { outcome: Outcome::AWins, reason: Reason::Resignation }));
        assert_eq!(players.state().due.map(|due| (due.seat, due.phase)), Some((Seat::B, Phase::Show)));
        players.send_links(Step::Move, 2);
        players.apply(DealEvent::Finished(reason));
        assert_eq!(players.log.closing_hands(DECK_SIZE), are_public.then_some(held));
        assert!(players.log.is_consistent());
    }
}

#[test]
fn a_round_with_any_deck_message_left_out_is_not_the_dealers() {
    let players = Players::after_a_round();
    assert!(players.log.round().matches(&players.record()));
    for left_out in players.events.iter().filter(|event| matches!(event, DealEvent::Deck(..))) {
        let log = log_of(players.events.iter().filter(|event| *event != left_out));
        assert!(!log.round().matches(&players.record()), "{left_out:?}");
    }
}

#[test]
fn a_card_that_is_dealt_twice_is_impossible() {
    let mut players = Players::new();
    players.deal(&[TO_B]);
    let held = players.hands()[1].cards[0];
    players.send(Seat::B, players.secrets[1].deck_message(&players.state(), &[Place::Table], DECK_SIZE).unwrap());
    players.send(Seat::A, Message::Deck(super::DeckMessage { places: vec![Place::Table], bytes: [held].into() }));
    assert_eq!(players.secrets[1].hand(&players.state(), DECK_SIZE), Err(HandError::ImpossibleCard));
}

#[test]
fn b_can_open_only_the_entry_that_it_asked_for() {
    let [a, b] = Players::new().keys();
    let order = a.shuffle(DECK_SIZE);
    let answer = a.answer(3, &b.request(3, 20), &order).unwrap();
    let opens = |entry: &u8| b.open(3, *entry, &answer) == Some(order[usize::from(*entry)]);
    assert_eq!(Vec::from_iter((0..DECK_SIZE).filter(opens)), [20]);
    assert_eq!(a.answer(3, &[0; 64], &order), None);
}

/// `UPDATE_EXPECT=1` writes the file again.
#[test]
fn the_shared_test_vectors_are_current() {
    let players = Players::after_a_round();
    let message = |event: &DealEvent| match event {
        DealEvent::Deck(seat, message, cards) => Some(json!({
            "seat": *seat as u8,
            "places": Bytes::from_iter(message.places.iter().map(|place| place.to_byte())),
            "cards": Bytes::copy_from_slice(cards),
            "message": message.bytes,
        })),
        _ => None,
    };
    let seat = |seat: usize| {
        let key = players.keys()[seat];
        let hand = &players.hands()[seat];
        json!({
            "link": key.link.to_string(),
            "shuffle": key.shuffle(DECK_SIZE),
            "seals": Vec::from_iter(players.log.round().seals[seat].iter().map(u64::to_string)),
            "hand": { "random": hand.random.to_string(), "cards": hand.cards, "hidden": hand.hidden },
        })
    };
    let vectors = json!({
        "deck_size": DECK_SIZE,
        "word": players.state().word,
        "seats": [seat(0), seat(1)],
        "messages": Vec::from_iter(players.events.iter().filter_map(message)),
        "hashes": Bytes::from(players.record()),
    });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors/deck.json");
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(path, format!("{vectors:#}\n")).unwrap();
    }
    assert_eq!(serde_json::from_str::<Value>(&fs::read_to_string(path).unwrap()).unwrap(), vectors);
}
