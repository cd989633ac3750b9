//! How varied the moves are.

use alloy_primitives::{aliases::U192, map::HashMap};
use turngrid_rules::{Position, RulesRunner};

use crate::history::{PastMatch, TurnKind};

pub(super) struct Choices {
    pub unique_boards: u64,
    pub entropy: Option<f64>,
}

struct Node {
    /// Kept only once the position has come up twice. Most come up once, and a state may have 2,048 bytes.
    position: Option<Position>,
    /// Whether some move led here.
    reached: bool,
    branches: Vec<Branch>,
}

/// The positions that have come up, and the moves that were made in them.
#[derive(Default)]
struct Graph {
    nodes: Vec<Node>,
    by_board: HashMap<U192, u32>,
}

struct Branch {
    chosen: u8,
    times: u32,
    leads_to: u32,
}

/// The entropy is the sum of n·H over the sum of n·log2(min(n, legal moves)), for positions in which n moves were made
/// with Shannon entropy H. So a position seen once, or with one legal move, counts for nothing either way.
pub(super) fn measure<'a>(matches: impl Iterator<Item = &'a PastMatch>, rules: &mut RulesRunner) -> Choices {
    let mut graph = Graph::default();
    matches.for_each(|game| graph.add_match(game, rules));
    let mut bits = 0.0;
    let mut possible_bits = 0.0;
    for node in &graph.nodes {
        let visits: f64 = node.branches.iter().map(|branch| f64::from(branch.times)).sum();
        let Some(position) = node.position.as_ref().filter(|_| visits > 1.0) else { continue };
        // A position whose moves the rules cannot list is left out, so that it does not stop the metrics of the rest.
        let Ok((_, legal_moves)) = rules.turn(position) else { continue };
        let surprise = |branch: &Branch| f64::from(branch.times) * (visits / f64::from(branch.times)).log2();
        bits += node.branches.iter().map(surprise).sum::<f64>();
        possible_bits += visits * visits.min(legal_moves.len().max(node.branches.len()) as f64).log2();
    }
    let unique_boards = graph.nodes.iter().filter(|node| node.reached).count() as u64;
    Choices { unique_boards, entropy: (possible_bits > 0.0).then(|| bits / possible_bits) }
}

impl Graph {
    /// Adds a match's open moves, as far as the rules can replay them. The rules are asked about each distinct move at most
    /// twice.
    fn add_match(&mut self, game: &PastMatch, rules: &mut RulesRunner) {
        let Ok(dealt) = rules.is_dealt().then(|| game.replay(rules)).transpose() else { return };
        let mut position = rules.initial();
        let mut here = self.visit(&position);
        for (turn, made) in game.moves.iter().enumerate().filter(|(_, made)| made.kind == TurnKind::Open) {
            // Rolls, secrets and shows have moved it on from where the last choice led.
            if let Some(line) = dealt.as_ref().filter(|line| line.positions()[turn] != position) {
                position = line.positions()[turn].clone();
                here = self.visit(&position);
            }
            let Some(followed) = self.follow(here, &position, made.chosen, rules) else { return };
            (here, position) = followed;
        }
    }

    /// Counts a move that was made at a node, and returns the node and the position that it leads to.
    fn follow(&mut self, from: usize, at: &Position, chosen: u8, rules: &mut RulesRunner) -> Option<(usize, Position)> {
        let known = self.nodes[from].branches.iter_mut().find(|branch| branch.chosen == chosen).map(|branch| {
            branch.times += 1;
            branch.leads_to as usize
        });
        if let Some(to) = known
            && let Some(position) = &self.nodes[to].position
        {
            return Some((to, position.clone()));
        }
        // The listing lets a match inherit the marks of a phantom one, so its logs can hold impossible moves.
        let (position, _) = rules.apply(at, chosen).ok()?;
        let to = self.visit(&position);
        if known.is_none() {
            // Most positions of a large game have one branch, and room for four would triple the memory.
            self.nodes[from].branches.reserve_exact(1);
            self.nodes[from].branches.push(Branch { chosen, times: 1, leads_to: to as u32 });
            self.nodes[to].reached = true;
        }
        Some((to, position))
    }

    /// The index of a position's node.
    fn visit(&mut self, position: &Position) -> usize {
        let index = *self.by_board.entry(position.board()).or_insert(self.nodes.len() as u32) as usize;
        match self.nodes.get_mut(index) {
            Some(seen) => seen.position = Some(position.clone()),
            None => self.nodes.push(Node { position: None, reached: false, branches: Vec::new() }),
        }
        index
    }
}
