//! One match of random moves, played on the rules alone.

use std::collections::HashMap;

use alloy_primitives::{aliases::U192, keccak256};
use turngrid_bindings::{ITurnGame::Outcome, limits::TURN_LIMIT};

use crate::{Fault, questions::Questions};

/// Play that the referee cut short goes on to this turn, to tell a long game from one that cannot end.
const PATIENCE: usize = 20_000;

/// What is checked in each position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scrutiny {
    /// Only what playing needs.
    Moves,
    /// The cells and the names too.
    Everything,
}

pub(crate) struct Playout {
    /// As the referee would have them, so at most [`TURN_LIMIT`].
    pub moves: Vec<u8>,
    pub outcome: Outcome,
    /// Whether only the referee's limit ended it.
    pub cut_short: bool,
    /// The gas of its dearest `applyMove`.
    pub dearest_move: u64,
    /// The gas of its dearest `legalMovesOf`, and the turn at which it stood.
    pub dearest_list: (u64, usize),
}

pub(crate) fn play(rules: &mut Questions, seed: u32, scrutiny: Scrutiny) -> Result<Playout, Fault> {
    let mut playout =
        Playout { moves: Vec::new(), outcome: Outcome::Draw, cut_short: false, dearest_move: 0, dearest_list: (0, 0) };
    let mut times_reached: HashMap<U192, u8> = HashMap::new();
    let mut board = rules.initial;
    for turn in 0..PATIENCE {
        let key = rules.key(board)?;
        let times = times_reached.entry(key).or_default();
        *times += u8::from(!key.is_zero());
        if *times == 3 {
            return Ok(playout);
        }
        playout.cut_short = turn >= TURN_LIMIT.into();

        let started = rules.work();
        let moves = rules.moves(board)?;
        let listed = rules.work();
        let [a, b, ..] = keccak256([seed.to_be_bytes(), (turn as u32).to_be_bytes()].as_flattened()).0;
        let chosen = moves[usize::from(u16::from_be_bytes([a, b])) % moves.len()];
        let (next, outcome) = rules.apply(board, chosen)?;
        if !playout.cut_short {
            playout.moves.push(chosen);
            playout.dearest_move = playout.dearest_move.max(rules.work() - listed);
            playout.dearest_list = playout.dearest_list.max((listed - started, turn));
            if scrutiny == Scrutiny::Everything {
                rules.cells(board)?;
                rules.names(board, &moves)?;
            }
        }
        board = next;
        if outcome != Outcome::Ongoing {
            rules.cells(board)?;
            return Ok(Playout { outcome: if playout.cut_short { Outcome::Draw } else { outcome }, ..playout });
        }
    }
    let endless = format!(
        "play cannot end: after {PATIENCE} random moves, applyMove has given no outcome and no repetitionKey has drawn \
         the match. It stands"
    );
    Err(rules.at(board, Fault(endless)))
}
