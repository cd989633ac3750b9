//! What hold'em and Battleship cost through their referee. `UPDATE_EXPECT=1` refreshes the snapshots.

use alloy_primitives::{Address, U256};
use expect_test::expect_file;
use turngrid_bindings::{
    Artifact, Battleship, Holdem,
    IDealer::{Phase, dealOfCall},
    ITurnGame::{Reason, Status},
    limits::AUDIT_GAS_LIMIT,
};
use turngrid_harness::Table;

const CHECKED_HAND_GAS_LIMIT: u64 = 1_800_000;

/// A match, with the phase and the gas of each transaction since its opening.
struct MeteredMatch {
    table: Table,
    id: U256,
    sent: Vec<(Phase, u64)>,
}

impl MeteredMatch {
    fn opened(game: &'static Artifact) -> Self {
        let mut table = Table::new(game);
        let [alice, bob] = table.accounts(["alice", "bob"]);
        let id = table.start(alice, bob);
        while matches!(table.read(dealOfCall { id }).phase, Phase::Commit | Phase::Reveal) {
            table.deal_step(id);
        }
        Self { table, id, sent: Vec::new() }
    }

    fn phase(&mut self) -> Phase {
        self.table.read(dealOfCall { id: self.id }).phase
    }

    /// Sends the step that is due, or else the move that `choose` picks from those that the mover's hand allows.
    fn step(&mut self, choose: impl Fn(&[u8]) -> u8) {
        let (player, call) = self.table.due_step(self.id).unwrap_or_else(|| {
            let chosen = choose(&self.table.allowed_moves(self.id));
            self.table.choice(self.id, chosen)
        });
        self.send(player, call);
    }

    fn send(&mut self, player: Address, call: Vec<u8>) {
        let phase = self.phase();
        self.table.wait(60);
        let receipt = self.table.send_data(player, call.into()).unwrap();
        self.sent.push((phase, receipt.gas_used));
    }

    fn play_hand(&mut self, choose: impl Fn(&[u8]) -> u8) {
        self.sent.clear();
        while !matches!(self.phase(), Phase::Show) {
            self.step(&choose);
        }
        while matches!(self.phase(), Phase::Show | Phase::Audit) {
            self.step(&choose);
        }
    }

    fn total(&self) -> u64 {
        self.sent.iter().map(|(_, gas)| gas).sum()
    }

    fn assert_audit_calls_are_within_the_limit(&self) {
        let mut calls = self.sent.iter().filter(|(phase, _)| matches!(phase, Phase::Show | Phase::Audit));
        assert!(calls.all(|(_, gas)| *gas < AUDIT_GAS_LIMIT), "{:?}", self.sent);
    }

    fn report(&self, title: &str) -> String {
        let row = |name: &str, gas: Vec<u64>| {
            let most = gas.iter().max()?;
            Some(format!("  {name:<8}{:>6}{most:>10}{:>10}\n", gas.len(), gas.iter().sum::<u64>()))
        };
        let mut report = format!("{title}\n  phase    calls  costliest     total\n");
        for phase in [Phase::Hide, Phase::Deal, Phase::Move, Phase::Show, Phase::Audit] {
            let gas = self.sent.iter().filter(|sent| sent.0 == phase).map(|sent| sent.1);
            report.extend(row(&format!("{phase:?}"), gas.collect()));
        }
        report.extend(row("all", self.sent.iter().map(|sent| sent.1).collect()));
        report
    }
}

#[test]
fn a_hand_of_holdem_costs_what_is_committed() {
    let check_or_call = |moves: &[u8]| moves[0];
    let least_raise = |moves: &[u8]| moves.get(1).copied().filter(|chosen| *chosen != 255).unwrap_or(moves[0]);
    let fold = |moves: &[u8]| moves[moves.len() - 1];

    let mut game = MeteredMatch::opened(&Holdem::ARTIFACT);
    let mut report = String::new();
    for number in 1..=10 {
        game.play_hand(check_or_call);
        assert_eq!(game.sent.iter().filter(|(phase, _)| *phase == Phase::Move).count(), 8);
        assert!(game.total() <= CHECKED_HAND_GAS_LIMIT, "{}", game.report(&format!("Hand {number}")));
        if [1, 2, 10].contains(&number) {
            report += &game.report(&format!("Hand {number}, checked down to the showdown"));
        }
    }
    assert_eq!(game.table.view(game.id).status, Status::Settled);

    let mut game = MeteredMatch::opened(&Holdem::ARTIFACT);
    game.play_hand(fold);
    report += &game.report("Hand 1, folded at once");
    game.play_hand(least_raise);
    game.assert_audit_calls_are_within_the_limit();
    report += &game.report("Hand 2, with the least raises until both are all in");
    expect_file!["../../../snapshots/holdem.txt"].assert_eq(&report);
}

/// Both fleets cover the last cell, and both players fire at every cell in order.
#[test]
fn the_longest_match_of_battleship_costs_what_is_committed() {
    let mut game = MeteredMatch::opened(&Battleship::ARTIFACT);
    for _ in 0..2 {
        game.table.hide(game.id, &[95, 86, 77, 67, 58]);
    }
    while game.table.view(game.id).status == Status::Active {
        game.step(|moves| moves[0]);
    }
    let view = game.table.view(game.id);
    assert_eq!((view.reason, view.winner, view.totalTurns), (Reason::Win, view.playerA, 10 + 2 * 199));
    game.assert_audit_calls_are_within_the_limit();
    expect_file!["../../../snapshots/battleship.txt"].assert_eq(&game.report("199 shots, without the placing"));
}
