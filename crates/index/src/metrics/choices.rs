//! How varied the moves are.

use alloy_primitives::{aliases::U192, map::HashMap};
use turngrid_chain::Result;
use turngrid_rules::Rules;

use crate::history::PastMatch;

pub(super) struct Choices {
    pub unique_boards: u64,
    pub entropy: Option<f64>,
}

struct Position {
    board: U192,
    /// Whether some move led here.
    reached: bool,
    branches: Vec<Branch>,
}

struct Branch {
    chosen: u8,
    times: u32,
    leads_to: u32,
}

/// The entropy is the sum of n·H over the sum of n·log2(min(n, legal moves)), for positions in which n moves were made
/// with Shannon entropy H. So a position seen once, or with one legal move, counts for nothing either way.
pub(super) fn measure<'a>(matches: impl Iterator<Item = &'a PastMatch>, rules: &mut Rules) -> Result<Choices> {
    let positions = explore(matches, rules)?;
    let (mut bits, mut possible_bits) = (0.0, 0.0);
    for position in &positions {
        let visits: f64 = position.branches.iter().map(|branch| f64::from(branch.times)).sum();
        if visits > 1.0 {
            let surprise = |branch: &Branch| f64::from(branch.times) * (visits / f64::from(branch.times)).log2();
            bits += position.branches.iter().map(surprise).sum::<f64>();
            possible_bits += visits * visits.min(rules.turn(position.board)?.1.len() as f64).log2();
        }
    }
    let unique_boards = positions.iter().filter(|position| position.reached).count() as u64;
    Ok(Choices { unique_boards, entropy: (possible_bits > 0.0).then(|| bits / possible_bits) })
}

/// Asks the rules about each distinct move once.
fn explore<'a>(matches: impl Iterator<Item = &'a PastMatch>, rules: &mut Rules) -> Result<Vec<Position>> {
    let mut positions = vec![Position { board: rules.initial, reached: false, branches: Vec::new() }];
    let mut index = HashMap::<U192, u32>::from_iter([(rules.initial, 0)]);
    for game in matches {
        let mut here = 0;
        for made in &game.moves {
            if let Some(known) = positions[here].branches.iter_mut().find(|branch| branch.chosen == made.chosen) {
                known.times += 1;
                here = known.leads_to as usize;
                continue;
            }
            let board = match rules.apply(positions[here].board, made.chosen) {
                Ok((board, _)) => board,
                // The listing lets a match inherit the marks of a phantom one, so its logs can hold impossible moves.
                Err(error) if error.is_from_contract() => break,
                Err(error) => return Err(error),
            };
            let leads_to = *index.entry(board).or_insert_with(|| {
                positions.push(Position { board, reached: false, branches: Vec::new() });
                positions.len() as u32 - 1
            });
            // Most positions of a large game have one branch, and room for four would triple the memory.
            positions[here].branches.reserve_exact(1);
            positions[here].branches.push(Branch { chosen: made.chosen, times: 1, leads_to });
            here = leads_to as usize;
            positions[here].reached = true;
        }
    }
    Ok(positions)
}
