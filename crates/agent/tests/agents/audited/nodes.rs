//! Nodes that leave logs out or change them, reorganisations, and the logs that are kept on disk.

use std::{
    fs, mem,
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
};

use turngrid_bindings::{Battleship, Holdem, IAuditedDealer::DeckMessage, sol_types::SolEvent};
use turngrid_client::{Note, Write, chain::Chain};
use turngrid_domain::Reason;
use turngrid_evm::TimedLog;
use turngrid_tests::Gauntlet;

use super::*;

fn is_deck_message(entry: &TimedLog) -> bool {
    entry.log.topics()[0] == DeckMessage::SIGNATURE_HASH
}

/// Has the node give one faulty answer, and true ones after it.
fn spoil_next_logs(club: &Club, spoil: impl FnOnce(&mut Vec<TimedLog>) + Send + 'static) {
    let spoil = Mutex::new(Some(spoil));
    club.chain.editing_logs(move |logs| spoil.lock().unwrap().take().into_iter().for_each(|spoil| spoil(logs)));
}

/// Counts the logs that the node serves from now on.
fn count_logs(club: &Club) -> Arc<Mutex<usize>> {
    let count = Arc::new(Mutex::new(0));
    let counter = count.clone();
    club.chain.editing_logs(move |logs| *counter.lock().unwrap() += logs.len());
    count
}

fn saved_logs(club: &Club) -> Vec<PathBuf> {
    let folder = club.chain.state_folder().unwrap().join("match-logs-v1");
    fs::read_dir(folder).unwrap().map(|file| file.unwrap().path()).collect()
}

#[test]
fn no_single_log_can_be_left_out_unnoticed() {
    let leave_each_out = |is_reached: fn(&Club) -> bool| {
        let club = started(&Gauntlet::ARTIFACT);
        while !is_reached(&club) {
            // Unlike a tick, this stops before a reflection, and before the hand that follows the last move.
            let mut agent = Agent::new(&club.game, key(member_due(&club)), Box::new(Lowest)).unwrap();
            agent.respond(&state(&club)).unwrap();
        }
        let count = count_logs(&club);
        let whole = club.game.past_match(1).unwrap();
        let count = *count.lock().unwrap();
        assert!(count > 8);
        for place in 0..count {
            spoil_next_logs(&club, move |logs| drop(logs.remove(place)));
            assert_eq!(club.game.past_match(1).unwrap(), whole, "log {place} of {count}");
        }
    };
    let stages: [fn(&Club) -> bool; 3] = [
        // B's first deck message waits for A's answer, and counts as no turn yet.
        |club| phase(club) == Phase::Deal && member_due(club) == A,
        |club| club.game.past_match(1).unwrap().ending().is_some(),
        |club| state(club).status == Status::Settled,
    ];
    thread::scope(|scope| stages.map(|stage| scope.spawn(move || leave_each_out(stage))).map(drop));
}

#[test]
fn no_card_is_read_from_a_message_that_the_contract_does_not_vouch_for() {
    let club = started(&Holdem::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 5);
    let hand = view_of(&club.game, B).hand.unwrap();
    spoil_next_logs(&club, |logs| {
        let answer = logs.iter_mut().rfind(|entry| is_deck_message(entry)).unwrap();
        let mut event = DeckMessage::decode_log_data(&answer.log.data).unwrap();
        event.message = event.message.iter().enumerate().map(|(at, byte)| byte ^ u8::from(at >= 64)).collect();
        answer.log.data = event.encode_log_data();
    });
    assert_eq!(view_of(&club.restarted_with_empty_disk(), B).hand, Some(hand));
}

#[test]
fn behind_a_node_that_never_serves_the_cards_an_agent_neither_moves_nor_resigns() {
    let club = started(&Holdem::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 5);
    club.chain.editing_logs(|logs| logs.retain(|entry| !is_deck_message(entry)));
    let report = tick_with(&club.restarted_with_empty_disk(), B, Lowest);
    assert!(report.actions.is_empty() && report.errors[0].message.contains("logs"), "{report:#?}");

    club.chain.editing_logs(|_| {});
    assert_eq!(tick(&club), "move deal");
}

#[test]
fn a_shot_that_replaces_another_gets_its_own_answer() {
    let club = started(&Battleship::ARTIFACT);
    tick_until(&club, |state| state.total_turns == 10);
    let before = club.chain.inner.evm().snapshot();
    // B's fleet begins in the first corner, and leaves the last one empty.
    for (target, answer) in [(0, "hit"), (99, "miss")] {
        club.chain.inner.evm().restore(before);
        let shot = Write::Move { id: 1, chosen: target, turn: 10, tag: Note::Silent };
        let other_machine = Game::open(club.chain.inner.clone(), club.game.address, None).unwrap();
        other_machine.write(&key(A), &shot).unwrap();
        // The new chain is longer, so that B's process takes its own logs for the start of the match.
        for number in 0..target / 10 {
            club.game.write(&key(3), &Write::Name(format!("block {number}"))).unwrap();
        }

        let report = tick_with(&club.game, B, Lowest);
        assert_eq!(report.actions[0].played.as_ref().unwrap().move_name, answer, "{report:#?}");
    }
    club.game.write(&key(A), &Write::Resign { id: 1 }).unwrap();
    assert_eq!(play_to_the_end(&club).reason, Reason::Resignation);
}

#[test]
fn after_a_reorganisation_at_any_tick_the_match_still_passes_its_audits() {
    let club = started(&Gauntlet::ARTIFACT);
    while state(&club).status == Status::Active {
        let before = club.chain.inner.evm().snapshot();
        tick(&club);
        tick(&club);
        club.chain.inner.evm().restore(before);
        club.chain.pass_time(1);
        tick(&club);
    }
    assert_eq!((state(&club).winner, state(&club).reason), (Some(address(A)), Reason::Win));
}

#[test]
fn a_new_process_reads_no_more_logs_late_in_a_match_than_early() {
    let club = started(&Battleship::ARTIFACT);
    let count = count_logs(&club);
    let mut logs_read_at = |turn: u16| {
        while state(&club).total_turns < turn {
            *count.lock().unwrap() = 0;
            kinds(&tick_with(&club.restarted(), member_due(&club), Lowest));
        }
        mem::take(&mut *count.lock().unwrap())
    };
    // The opponent's shot and the player's answer. The two players share one folder.
    assert_eq!([20, 60].map(&mut logs_read_at), [2, 2]);

    assert_eq!(saved_logs(&club).len(), 1);
    club.game.write(&key(A), &Write::Resign { id: 1 }).unwrap();
    play_to_the_end(&club);
    view_of(&club.game, A);
    assert_eq!(saved_logs(&club).len(), 0);
}

#[test]
fn saved_logs_that_are_damaged_are_read_again_from_the_node() {
    let club = started(&Holdem::ARTIFACT);
    tick_until(&club, |state| state.total_turns >= 25);
    let truth = view_of(&club.restarted(), A);
    let file = saved_logs(&club).remove(0);
    let saved = fs::read_to_string(&file).unwrap();

    // The first hand's bets are gone from the contract's records, so only the position shows that they were others.
    let mut other_bets: serde_json::Value = serde_json::from_str(&saved).unwrap();
    let is_move = |entry: &&mut serde_json::Value| {
        entry["topics"][0] == turngrid_bindings::ITurnGame::MovePlayed::SIGNATURE_HASH.to_string()
    };
    for bet in other_bets["logs"].as_array_mut().unwrap().iter_mut().filter(is_move).skip(2).take(2) {
        bet["data"] = format!("0x{:064x}", 10).into();
    }
    assert_ne!(other_bets, serde_json::from_str::<serde_json::Value>(&saved).unwrap());

    for damaged in [String::new(), saved[..saved.len() / 2].to_owned(), other_bets.to_string()] {
        fs::write(&file, damaged).unwrap();
        let seen = view_of(&club.restarted(), A);
        assert_eq!((&seen.state, &seen.hand), (&truth.state, &truth.hand));
    }
}
