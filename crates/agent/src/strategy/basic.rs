//! The strategies that have no memory.

use alloy_primitives::keccak256;
use alloy_sol_types::SolValue;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use turngrid_domain::Turn;

use super::{Choice, Context, Strategy, TACTICAL_DEPTH, best_moves, habits, hidden, pick};
use crate::{Error, Result};

/// The lowest legal move.
pub struct First;

impl Strategy for First {
    fn choose(&mut self, _: &mut Context, turn: &Turn) -> Result<Choice> {
        turn.legal_moves.iter().min().map(|lowest| Choice::from(*lowest)).ok_or(Error::NoMove)
    }
}

/// Any legal move, each with the same probability.
pub struct Random {
    pub rng: ChaCha8Rng,
}

impl Strategy for Random {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        if context.rules.is_audited() {
            let rng = &mut hidden::rng_for(context, &turn.state, self.rng.random());
            return pick(&turn.legal_moves, rng).map(Choice::from);
        }
        pick(&turn.legal_moves, &mut self.rng).map(Choice::from)
    }
}

/// Competent and predictable: it takes a win and blocks a loss, and an account always answers a position the same way.
/// With cards or hidden moves, an account has habits too, but each single move is left to chance.
pub struct Steady;

impl Strategy for Steady {
    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        if context.rules.is_audited() {
            return hidden::habitual_move(context, &turn.state).map(Choice::from);
        }
        if context.rules.is_dealt() {
            return habits::habitual_move(context, &turn.state).map(Choice::from);
        }
        let sound = best_moves(context.rules, &turn.state, TACTICAL_DEPTH, context.budget)?;
        let habit = |chosen: &u8| keccak256((context.me, turn.state.position.board(), u16::from(*chosen)).abi_encode());
        sound.into_iter().min_by_key(habit).map(Choice::from).ok_or(Error::NoMove)
    }
}
