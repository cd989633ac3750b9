//! The `search` strategy.

use turngrid_domain::{Match, Turn};
use turngrid_search::{SeenPositions, choose, dealt, gas_at};

use super::{Choice, Context, Strategy, hidden, rng_from};
use crate::Result;

#[derive(Clone)]
pub struct Search {
    pub seed: u64,
    pub level: u8,
}

impl Strategy for Search {
    fn fork(&self) -> Option<Box<dyn Strategy + Send>> {
        Some(Box::new(self.clone()))
    }

    fn choose(&mut self, context: &mut Context, turn: &Turn) -> Result<Choice> {
        if context.rules.is_audited() {
            return hidden::searched_move(context, &turn.state, self.level, self.seed).map(Choice::from);
        }
        let gas = gas_at(self.level);
        let rng = &mut rng_from((self.seed, context.number_of(&turn.state), turn.state.total_turns));
        if context.rules.is_dealt() {
            let known = knowledge(context, &turn.state);
            return Ok(dealt::best(context.rules, known, gas, context.budget, rng)?.into());
        }
        let mut seen = SeenPositions::default();
        // A match can be played without its logs, and a clock is running.
        if !context.rules.repetition_key(&turn.state.position).is_zero()
            && let Ok(played) = context.game.past_match(turn.state.id)
        {
            let mut moves = played.line();
            moves.extend(context.planned.iter().flat_map(|planned| planned.moves()));
            seen = SeenPositions::after(context.rules, &moves)?;
        }
        Ok(choose(context.rules, &seen, &turn.state.position, gas, context.budget, rng)?.into())
    }
}

/// What the player may know of a match with dice, sealed moves or hands.
pub fn knowledge(context: &Context, state: &Match) -> dealt::Knowledge {
    let hand = context.hand.as_ref().map(|hand| hand.random);
    dealt::Knowledge { position: state.position.clone(), seat: context.seat, hand }
}
