//! A dealer's logs, folded and held against the contract.

use alloy_primitives::U256;
use serde_json::json;
use turngrid_bindings::{Artifact, Backgammon, Clocks, IDealer::*, ITurnGame::*, sol_types::SolEvent};
use turngrid_client::{
    MatchJson,
    history::{History, PastMatch},
    metrics::Metrics,
};
use turngrid_domain::Match;
use turngrid_evm::TimedLog;
use turngrid_harness::Table;
use turngrid_rules::{Mover, RulesRunner};
use turngrid_tests::{Medley, Rolling, Sealing, Showing};

fn fold<'a>(logs: impl IntoIterator<Item = &'a TimedLog>) -> History {
    let mut history = History::default();
    logs.into_iter().for_each(|log| history.apply(log));
    history
}

fn rules_of(game: &'static Artifact) -> RulesRunner {
    RulesRunner::new(game.runtime_code.into()).unwrap()
}

/// Plays match 1 for as long as `goes_on`, which is asked before each transaction and after the last.
fn play(game: &'static Artifact, mut goes_on: impl FnMut(&mut Table, &PastMatch) -> bool) -> Table {
    let mut table = Table::new(game);
    let [alice, bob] = table.accounts(["alice", "bob"]);
    let id = table.start(alice, bob);
    loop {
        let played = fold(table.evm.logs()).matches.remove(&1).unwrap();
        let view = table.view(id);
        if !goes_on(&mut table, &played) || view.status != Status::Active {
            return table;
        }
        table.evm.wait(7);
        let (from, call) = table.due_step(id).unwrap_or_else(|| {
            let legal = &view.legalMoves;
            table.choice(id, legal[usize::from(view.totalTurns) % legal.len()])
        });
        table.send_data(from, call.into()).unwrap();
    }
}

#[test]
fn at_every_step_the_logs_give_what_the_dealer_holds() {
    for game in [&Medley::ARTIFACT, &Rolling::ARTIFACT, &Sealing::ARTIFACT, &Showing::ARTIFACT] {
        let mut rules = rules_of(game);
        let id = U256::ONE;
        play(game, |table, played| {
            let line = played.replay(&mut rules).unwrap();
            let end = line.end();
            let now = table.evm.time();
            let view = played.state(1, end, &mut rules, Clocks::default(), now).unwrap();
            assert_eq!(view, Match::from_abi(&table.view(id), true), "{}", table.story());
            assert_eq!(rules.legal_moves(&view).unwrap(), table.view(id).legalMoves, "{}", table.story());
            assert_eq!(
                played.deal_state(&mut rules, end).unwrap().to_abi(),
                table.read(dealOfCall { id }),
                "{}",
                table.story()
            );
            assert!(played.moves.iter().map(|made| made.by).eq(line.movers(&mut rules).unwrap()));
            assert!(played.is_consistent());
            true
        });
    }
}

#[test]
fn no_log_of_a_deal_can_be_lost_or_changed_unnoticed() {
    let mut table = play(&Medley::ARTIFACT, |_, _| true);
    let mut rules = rules_of(&Medley::ARTIFACT);
    let view = table.view(U256::ONE);
    let logs = table.evm.logs().to_vec();
    let mut passes = |logs: &[TimedLog]| {
        let played = fold(logs).matches.remove(&1).unwrap();
        played.covers(&Match::from_abi(&view, true)) && played.replay(&mut rules).is_ok()
    };
    assert!(passes(&logs));
    for event in [
        Committed::SIGNATURE_HASH,
        Revealed::SIGNATURE_HASH,
        Rolled::SIGNATURE_HASH,
        Sealed::SIGNATURE_HASH,
        HandRevealed::SIGNATURE_HASH,
        HandsShown::SIGNATURE_HASH,
    ] {
        let places: Vec<_> = (0..logs.len()).filter(|place| logs[*place].log.topics()[0] == event).collect();
        assert!(!places.is_empty());
        for place in places {
            let mut without = logs.clone();
            let mut changed = logs.clone();
            let mut data = without.remove(place).log.data.data.to_vec();
            data[31] ^= 1;
            changed[place].log.data.data = data.into();
            assert!(!passes(&without) && !passes(&changed), "log {place} of\n{}", table.story());
        }
    }
}

#[test]
fn rolls_are_nobodys_moves() {
    let game = &Rolling::ARTIFACT;
    // A roll, B's move, and a roll, which A's link completes.
    let mut early = play(game, |_, played| played.moves.len() < 3);
    let bob = early.view(U256::ONE).playerB;
    early.send(bob, resignCall { id: U256::ONE });
    let history = fold(early.evm.logs());
    assert!(!history.matches[&1].is_rated());
    let metrics = Metrics::compute(&history, &mut rules_of(game)).unwrap();
    assert_eq!((metrics.moves, metrics.unique_boards, metrics.median_latency_s), (1, 1, None));

    let game = &Backgammon::ARTIFACT;
    let history = fold(play(game, |_, played| played.moves.len() < 20).evm.logs());
    let played = &history.matches[&1];
    let metrics = Metrics::compute(&history, &mut rules_of(game)).unwrap();
    let rolls = played.moves.iter().filter(|made| made.by == Mover::Chance).count() as u64;
    assert!(rolls >= 4 && metrics.moves == 20 - rolls);
    // Two reveals and a move, seven seconds each.
    assert_eq!(metrics.median_latency_s, Some(21.0));
}

#[test]
fn a_match_in_json_names_its_movers_and_its_hands() {
    let mut table = play(&Medley::ARTIFACT, |_, _| true);
    let mut rules = rules_of(&Medley::ARTIFACT);
    let played = fold(table.evm.logs()).matches.remove(&1).unwrap();
    let line = played.replay(&mut rules).unwrap();
    let written =
        json!(MatchJson::named(&Match::from_abi(&table.view(U256::ONE), true), Some(&line), &mut rules).unwrap());
    for (made, mover) in played.moves.iter().zip(written["movers"].as_array().unwrap()) {
        assert_eq!(mover == "chance", made.by == Mover::Chance);
        assert_eq!(mover == "A", made.by == Mover::Seat(Seat::A));
    }
    assert_eq!(written["movers"].as_array().unwrap().len(), played.moves.len());
    let shows = written["shows"].as_array().unwrap();
    let first = line.shows()[0].clone();
    assert_eq!(shows.len(), played.shown_rounds().len());
    assert_eq!(
        shows[0][1],
        json!(rules.hand_name(&first.position, Seat::B, &played.shown_rounds()[0].hands(0)[1]).unwrap())
    );
}
