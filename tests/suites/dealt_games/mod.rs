//! The rules of the games that have dice, sealed moves, cards or hidden moves, with the rolls and the hands given.

mod audited_gas;
mod backgammon;
mod battleship;
mod goofspiel;
mod holdem;
mod liars_dice;
mod poker_hands;

use alloy_primitives::{U256, keccak256};
use alloy_sol_types::SolValue;
use turngrid_bindings::{
    Artifact,
    ITurnGame::{Outcome, Seat},
};
use turngrid_harness::Table;
use turngrid_rules::{Hand, Line, Position, RulesRunner};

/// A match with no referee. Rolls are played by name, as moves are.
struct Match {
    rules: RulesRunner,
    position: Position,
    outcome: Outcome,
}

impl Match {
    fn new(game: &'static Artifact) -> Self {
        // The code comes from a table, which is where a mutant takes its place.
        let table = Table::new(game);
        let rules = RulesRunner::new(table.evm.account(table.rules).code).unwrap();
        Self { position: rules.initial(), rules, outcome: Outcome::Ongoing }
    }

    /// The match after a line as `Line::read` takes it, which may have cards, hidden moves and shows.
    #[track_caller]
    fn after(game: &'static Artifact, text: &str) -> (Self, Line) {
        let mut rules = Self::new(game).rules;
        let (line, outcome) = Line::read(&mut rules, &[text]).unwrap();
        (Self { rules, position: line.end().clone(), outcome }, line)
    }

    /// Plays names with commas between them.
    #[track_caller]
    fn play(&mut self, line: &str) -> &mut Self {
        for name in line.split(',') {
            assert_eq!(self.outcome, Outcome::Ongoing, "the match ended before {name}");
            let found = self.rules.find_move(&self.position, name).unwrap();
            let Some(chosen) = found else { panic!("{name} is not one of {}", self.legal()) };
            (self.position, self.outcome) = self.rules.apply(&self.position, chosen).unwrap();
        }
        self
    }

    /// The names of the legal moves. Every other move must be refused.
    #[track_caller]
    fn legal(&mut self) -> String {
        let mut listed = self.rules.turn(&self.position).unwrap().1;
        listed.sort();
        let accepted: Vec<u8> = (0..=u8::MAX).filter(|any| self.rules.apply(&self.position, *any).is_ok()).collect();
        assert_eq!(accepted, listed);
        listed.iter().map(|chosen| self.rules.move_name(&self.position, *chosen)).collect::<Vec<_>>().join(" ")
    }

    fn status(&mut self) -> String {
        self.rules.status_text(&self.position).unwrap()
    }

    /// What `eventText` says to a spectator of each turn of a line.
    fn events(&mut self, line: &Line) -> Vec<String> {
        (0..line.moves().len()).filter_map(|turn| line.event_text(&mut self.rules, turn)).collect()
    }

    fn drawn(&mut self) -> String {
        let cells = self.rules.cells(&self.position).unwrap();
        self.draw(&cells)
    }

    /// The board as a seat sees it at the end of a line.
    fn drawn_for(&mut self, line: &Line, seat: Seat) -> String {
        let cells = self.rules.cells_for(&self.position, seat, &hand_of(line, seat)).unwrap();
        self.draw(&cells)
    }

    /// Without the margin that all its lines share, which `expect!` drops too.
    fn draw(&self, cells: &[u8]) -> String {
        let drawn = self.rules.draw(cells);
        let indents = drawn.lines().filter(|line| !line.is_empty()).map(|line| line.len() - line.trim_start().len());
        let margin = indents.min().unwrap_or(0);
        drawn.lines().map(|line| line.get(margin..).unwrap_or_default()).collect::<Vec<_>>().join("\n")
    }
}

fn hand_of(line: &Line, seat: Seat) -> Hand {
    line.hand(seat, U256::ZERO).expect("the line lists every secret")
}

/// A random word that depends only on its two arguments.
fn random_word(seed: u64, draw: u64) -> U256 {
    keccak256((seed, draw).abi_encode()).into()
}

fn pick(items: &[u8], random: U256) -> u8 {
    items[(random % U256::from(items.len())).to::<usize>()]
}
