//! The logs of the harness's stateful fuzz runs, folded and compared with the contract.

use proptest::{
    strategy::{Strategy, ValueTree},
    test_runner::TestRunner,
};
use turngrid_bindings::{ITurnGame::*, TurnGrid};
use turngrid_domain::Match;
use turngrid_harness::{Campaign, ContractRules, Milestone::*, Seating, Table, actions};
use turngrid_rules::RulesRunner;

use super::*;

const RUNS: usize = 24;

#[test]
fn the_history_of_a_fuzz_run_is_what_the_contract_holds() {
    let game = &TurnGrid::ARTIFACT;
    let mut campaign = Campaign::new(game, ContractRules::of(game), Seating::Direct);
    let mut rules = RulesRunner::new(game.runtime_code.into()).unwrap();
    let mut runner = TestRunner::deterministic();
    for _ in 0..RUNS {
        campaign.replay(&actions(100).new_tree(&mut runner).unwrap().current()).unwrap();
        let table = campaign.table();
        let mut history = History { now: table.evm.time(), ..History::default() };
        let logs = table.evm.logs().iter().filter(|entry| entry.log.address == table.address);
        logs.for_each(|entry| history.apply(entry));

        assert_eq!(history.clocks, Some(Clocks::default()));
        let count: u64 = table.read(matchCountCall).to();
        assert!(history.matches.keys().copied().eq(1..=count), "{}", table.story());
        for id in 1..=count {
            check_match(&history, id, table, &mut rules);
        }
        check_accounts(&history, table);
    }
    campaign.coverage().require(&[Win, Timeout, Resignation, AgreedDraw, Cancellation, Rematch]).unwrap();
}

fn check_match(history: &History, number: u64, table: &mut Table, rules: &mut RulesRunner) {
    let game = &history.matches[&number];
    let id = U256::from(number);
    let line = game.replay(rules).unwrap();
    for (made, position) in game.moves.iter().zip(line.positions()) {
        assert_eq!(made.by, rules.mover(position).unwrap(), "{}", table.story());
    }
    let state = game.state(number, line.end(), rules, Clocks::default(), history.now).unwrap();
    let view = table.read(getMatchCall { id });
    assert_eq!(state, Match::from_abi(&view, false), "{}", table.story());
    assert_eq!(rules.legal_moves(&state).unwrap(), view.legalMoves, "{}", table.story());

    let offerer = game.draw_offered_by.filter(|_| history.is_running(game)).unwrap_or_default();
    assert_eq!(offerer, table.read(drawOfferedByCall { id }), "{}", table.story());
    for player in game.players {
        let said = game.said_by(player);
        let stored = table.read(matchReflectionsCall { id, player });
        let stored = (stored.openingStrategyHash, stored.retrospectiveHash);
        assert_eq!((said.opening, said.retrospective), stored, "{}", table.story());
    }
}

fn check_accounts(history: &History, table: &mut Table) {
    for (pair, matches) in history.by_pair() {
        for [a, b] in [pair, [pair[1], pair[0]]] {
            let record = table.read(rivalriesCall { a, b });
            let settled = matches.iter().filter(|game| game.status == Status::Settled);
            let results = [Some(a), Some(b), None].map(|who| settled.clone().filter(|game| game.winner == who).count());
            assert_eq!(results, [record.wins, record.losses, record.draws].map(|count| count as usize));
            assert_eq!(matches.len(), record.encounters as usize);
            let hypothesis = matches.iter().map(|game| game.said_by(a).hypothesis).rfind(|hash| !hash.is_zero());
            assert_eq!(hypothesis.unwrap_or_default(), record.lastHypothesisHash, "{}", table.story());
        }
    }
    for account in table.accounts(["alice", "bob", "carol", "dave"]) {
        let name = Some(table.read(nameOfCall { account })).filter(|name| !name.is_empty());
        let stored = Profile { name, doctrine: table.read(currentDoctrineCall { player: account }) };
        assert_eq!(history.profiles.get(&account).cloned().unwrap_or_default(), stored, "{}", table.story());
    }
}
