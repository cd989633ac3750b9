use std::{env, fs};

use alloy_primitives::{Address, B256, U256};
use serde_json::{Value, json};
use turngrid_bindings::{DealtRules::Step, IDealer::Phase, ITurnGame::Seat};

use super::{DealEvent, DealLog, ForeignSecret, Message, SeatSecrets};

const CHAIN_ID: u64 = 8453;
const GAME: Address = Address::repeat_byte(0x5a);
const ID: u64 = 7;
const KEYS: [B256; 2] = [B256::repeat_byte(1), B256::repeat_byte(2)];
const DIE: [u8; 6] = [1, 2, 3, 4, 5, 6];
/// Every kind of step, and a roll after each kind. The seat is the one that the rules say moves first.
const SCRIPT: [(Step, Seat); 9] = [
    (Step::Roll, Seat::A),
    (Step::Roll, Seat::A),
    (Step::Move, Seat::B),
    (Step::Roll, Seat::A),
    (Step::Both, Seat::A),
    (Step::Roll, Seat::A),
    (Step::Both, Seat::B),
    (Step::Show, Seat::A),
    (Step::Roll, Seat::A),
];

fn secrets() -> [SeatSecrets; 2] {
    [Seat::A, Seat::B].map(|seat| SeatSecrets::new(&KEYS[seat as usize], CHAIN_ID, GAME, ID, seat))
}

/// Plays the script. Returns its events, and a test vector for each message.
fn play() -> (Vec<DealEvent>, Vec<Value>) {
    let secrets = secrets();
    let mut log = DealLog::new(ID);
    let mut all_events = Vec::new();
    let mut vectors = Vec::new();
    for (step, seat_to_move) in SCRIPT {
        loop {
            let deal = log.state(step, seat_to_move);
            let due = deal.due.unwrap();
            let events = if let Some(roll) = log.next_roll(&DIE).filter(|_| step == Step::Roll) {
                vec![DealEvent::Rolled(roll)]
            } else if let Some(hands) = log.next_show() {
                vec![DealEvent::HandsShown(hands)]
            } else {
                let player = &secrets[due.seat as usize];
                let chosen = 40 + vectors.len() as u8;
                let message = player.next_message(&deal).unwrap();
                let message = message.unwrap_or_else(|| player.move_message(&deal, chosen).unwrap());
                vectors.push(json!({
                    "seat": due.seat as u8,
                    "phase": format!("{:?}", due.phase),
                    "roll_link": deal.roll_links[due.seat as usize].to_string(),
                    "hand_link": deal.hand_links[due.seat as usize].to_string(),
                    "word": deal.word,
                    "seal": deal.seal.to_string(),
                    "hand": player.hand(&deal, 0).unwrap().map(|hand| hand.random.to_string()),
                    "message": describe(message.clone(), chosen),
                }));
                DealEvent::of_message(due.seat, message)
            };
            events.iter().for_each(|event| log.apply(event.clone()));
            all_events.extend_from_slice(&events);
            let ends_step =
                matches!(events.last(), Some(DealEvent::Rolled(_) | DealEvent::HandsShown(_) | DealEvent::Moved(..)));
            if ends_step && log.is_between_steps() {
                break;
            }
        }
    }
    (all_events, vectors)
}

fn describe(message: Message, chosen: u8) -> Value {
    match message {
        Message::Commit { roll_head, hand_head } => {
            json!({ "roll_head": roll_head.to_string(), "hand_head": hand_head.to_string() })
        }
        Message::Reveal(link) | Message::ShowHand(link) => json!({ "link": link.to_string() }),
        Message::Seal(sealed) => json!({ "move": chosen, "sealed_move": sealed.to_string() }),
        Message::Answer(made, link) | Message::Open(made, link) => json!({ "move": made, "link": link.to_string() }),
        Message::Move(made) => json!({ "move": made }),
        Message::Hide(_) | Message::Deck(_) | Message::Audit => unreachable!("the script has no such step"),
    }
}

fn is_consistent(events: &[DealEvent]) -> bool {
    let mut log = DealLog::new(ID);
    events.iter().for_each(|event| log.apply(event.clone()));
    log.is_consistent()
}

#[test]
fn the_players_take_their_steps_in_the_order_of_the_protocol() {
    let (events, vectors) = play();
    let step = |vector: &Value| {
        format!("{}{}", ["A", "B"][usize::from(vector["seat"] == 1)], vector["phase"].as_str().unwrap())
    };
    let expected = "ACommit BCommit BReveal AReveal AReveal BReveal BMove BReveal AReveal \
                    BSeal AAnswer BOpen ASeal BAnswer AOpen AShow BShow BReveal AReveal";
    assert_eq!(Vec::from_iter(vectors.iter().map(step)).join(" "), expected);
    assert_eq!(events.iter().filter(|event| matches!(event, DealEvent::Rolled(_))).count(), 5);
    assert!(is_consistent(&events));
}

#[test]
fn the_hands_that_are_shown_are_those_that_the_players_held() {
    let (events, vectors) = play();
    let held = vectors.iter().filter(|vector| vector["phase"] == "Show").map(|vector| vector["hand"].as_str().unwrap());
    let held: Vec<U256> = held.map(|hand| hand.parse().unwrap()).collect();
    assert!(events.contains(&DealEvent::HandsShown([held[0], held[1]])));
}

#[test]
fn a_changed_link_seal_or_hand_is_noticed() {
    let (events, _) = play();
    for (index, event) in events.iter().enumerate() {
        let changed = match *event {
            DealEvent::Committed(seat, [rolls, hands]) => DealEvent::Committed(seat, [hands, rolls]),
            DealEvent::Revealed(seat, link) => DealEvent::Revealed(seat, !link),
            DealEvent::HandRevealed(seat, link) => DealEvent::HandRevealed(seat, !link),
            DealEvent::Sealed(seat, sealed) => DealEvent::Sealed(seat, sealed ^ 1),
            DealEvent::HandsShown([a, b]) => DealEvent::HandsShown([b, a]),
            _ => continue,
        };
        assert!(!is_consistent(&[&events[..index], &[changed], &events[index + 1..]].concat()), "{event:?}");
    }
}

#[test]
fn one_pair_of_links_makes_only_one_roll() {
    let (events, _) = play();
    let first_roll = events.iter().position(|event| matches!(event, DealEvent::Rolled(_))).unwrap();
    assert!(!is_consistent(&[&events[..=first_roll], &events[first_roll..=first_roll]].concat()));
}

#[test]
fn a_player_sends_nothing_out_of_turn_and_nothing_for_another_programs_commitment() {
    let [a, b] = secrets();
    let mut log = DealLog::new(ID);
    assert!(b.next_message(&log.state(Step::Move, Seat::A)) == Ok(None));

    let Ok(Some(commit)) = a.next_message(&log.state(Step::Move, Seat::A)) else { panic!("A commits first") };
    for seat in [Seat::A, Seat::B] {
        DealEvent::of_message(seat, commit.clone()).into_iter().for_each(|event| log.apply(event));
    }
    let deal = log.state(Step::Move, Seat::A);
    assert_eq!(deal.phase(), Phase::Reveal);
    assert!(b.next_message(&deal) == Err(ForeignSecret));
}

/// `UPDATE_EXPECT=1` writes the file again.
#[test]
fn the_shared_test_vectors_are_current() {
    let vectors = json!({ "chain_id": CHAIN_ID, "game": GAME, "id": ID, "keys": KEYS, "steps": play().1 });
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/vectors/dealing.json");
    if env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(path, format!("{vectors:#}\n")).unwrap();
    }
    assert_eq!(serde_json::from_str::<Value>(&fs::read_to_string(path).unwrap()).unwrap(), vectors);
}
