//! Plays each move out in one sampled world, to estimate the move's value.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Move, RulesRunner, Step};

use super::{
    Knowledge, World,
    positions::{Actor, KnownPositions},
    probe::Probe,
    tree::{InformationSet, Path, Tree},
};
use crate::{
    Result,
    budget::SearchBudget,
    outcome::{Reached, evaluation, sign, value_for_a},
};

/// A playout stops after this many steps, whatever else happens.
const MAX_STEPS: usize = 500;
/// With more moves than this, the gas goes to more worlds, and not to looking past the move's own result.
const MANY_MOVES: usize = 16;
/// How many further choices a playout makes, if the rules' evaluation follows the play within a round.
const CHOICES_AHEAD: usize = 6;
/// Each choice on the way shrinks a result by this factor, which makes an early win better than a late one.
const DISCOUNT: f64 = 0.98;

pub struct Playouts<'a> {
    pub rules: &'a mut RulesRunner,
    known: &'a Knowledge,
    tree: Tree,
    /// The evaluation before the move.
    baseline: f64,
    /// The usual size of a change in the evaluation, which is taken for half of a win. Zero if there is no evaluation.
    scale: f64,
    /// How many choices follow the move. With no limit, a playout stops at a show, or with no evaluation at the end.
    horizon: usize,
    positions: KnownPositions,
}

impl<'a> Playouts<'a> {
    pub fn new(rules: &'a mut RulesRunner, known: &'a Knowledge, moves: usize, budget: SearchBudget) -> Self {
        let baseline = evaluation(rules, &known.position);
        let Probe { scale, changes_within_round, positions } = Probe::of(rules, budget);
        let horizon = match changes_within_round {
            true if moves > MANY_MOVES => 0,
            true => CHOICES_AHEAD,
            false => usize::MAX,
        };
        Self { rules, known, tree: Tree::default(), baseline, scale, horizon, positions }
    }

    /// The value of each move to the searching seat, from -1 to 1. The list ends early if the budget runs out. A move has
    /// no value if the rules fail, as they may on the impossible samples that follow a cheat.
    ///
    /// Every move meets the same world, the same luck and the same tree, so that only the moves differ.
    pub fn values(&mut self, moves: &[Move], world: &World, budget: SearchBudget, luck: u64) -> Vec<Option<f64>> {
        let luck = ChaCha8Rng::seed_from_u64(luck);
        let mut results = Vec::new();
        for &chosen in moves {
            if budget.is_spent(self.rules) {
                break;
            }
            results.push(self.play_out(chosen, world.clone(), &mut luck.clone()).ok());
        }
        let mut learn = |(path, value_for_a)| {
            self.tree.learn(path, value_for_a);
            sign(self.known.seat) * value_for_a
        };
        results.into_iter().map(|result| result.map(&mut learn)).collect()
    }

    /// The choices of one playout, and its value from A's side.
    fn play_out(&mut self, first: Move, mut world: World, rng: &mut ChaCha8Rng) -> Result<(Path, f64)> {
        let mut first = Some(first);
        let mut path = Path::default();
        let mut reached = (self.known.position.clone(), Outcome::Ongoing);
        let mut choices = 0;
        // The second seat of a sealed round chooses without seeing the first seat's move.
        let mut before_seal = None;
        for _ in 0..MAX_STEPS {
            let position = reached.0.clone();
            let seen = before_seal.take();
            let mut is_round_over = false;
            reached = match self.positions.actor(self.rules, &position)? {
                Actor::Dealer(step) => {
                    is_round_over = step == Step::Show;
                    world.deal(self.rules, &position, step, rng)?
                }
                Actor::Player { seat, step, is_forced } => {
                    let chosen = if let Some(chosen) = first.take_if(|_| seat == self.known.seat) {
                        chosen
                    } else {
                        let is_free = !is_forced && first.is_none() && seen.is_none();
                        if is_free && choices >= self.horizon {
                            break;
                        }
                        choices += usize::from(is_free);
                        let hand = &world.hands[seat as usize];
                        match self.rules.moves_for(&position, hand)?[..] {
                            [only] => only,
                            ref moves => {
                                let set = InformationSet::new(seen.as_ref().unwrap_or(&position), seat, hand);
                                self.tree.choose(set, moves, &mut path, rng)?
                            }
                        }
                    };
                    before_seal = (step == Step::Both).then(|| position.clone());
                    self.positions.play(self.rules, &mut world, &position, seat, step, chosen)?
                }
            };
            if reached.1 != Outcome::Ongoing || (is_round_over && self.scale > 0.0) {
                break;
            }
        }
        Ok((path, self.judge(&reached) * DISCOUNT.powf(choices as f64)))
    }

    /// The value of the position at which a playout stopped, from A's side.
    fn judge(&mut self, (position, outcome): &Reached) -> f64 {
        if *outcome != Outcome::Ongoing || self.scale == 0.0 {
            return value_for_a(*outcome);
        }
        let gain = self.positions.evaluation(self.rules, position) - self.baseline;
        gain / (gain.abs() + self.scale)
    }
}
