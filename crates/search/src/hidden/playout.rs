//! Plays a move out in one world, and says what came of it.

use std::hash::Hash;

use alloy_primitives::map::HashMap;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Move, Position, RulesRunner, Step};

use super::{
    Knowledge, World,
    tree::{InformationSet, Path, Tree},
};
use crate::{
    Result,
    budget::SearchBudget,
    outcome::{Reached, evaluation, sign, value_for_a},
    pick,
};

/// A playout stops after this many steps, whatever else happens.
const MAX_STEPS: usize = 500;
/// With more moves than this, the gas goes to more worlds, and not to looking past the move's own result.
const MANY_MOVES: usize = 16;
/// How many further choices a playout makes, if the rules' evaluation follows the play within a round.
const CHOICES_AHEAD: usize = 6;
/// How far a random line is followed to see how the rules' evaluation behaves, and how many changes are enough.
const PROBED_STEPS: usize = 200;
const PROBED_CHANGES: usize = 4;
/// Each choice on the way shrinks a result by this factor, which makes an early win better than a late one.
const DISCOUNT: f64 = 0.98;
/// The most entries in each table of results.
const MAX_KEPT: usize = 20_000;

/// Who acts in a position.
#[derive(Clone, Copy)]
enum Actor {
    Dealer(Step),
    Player { seat: Seat, step: Step, is_forced: bool },
}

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
    // The worlds share most public positions, and the runner's own cache would charge for their gas again.
    actors: HashMap<Position, Actor>,
    results: HashMap<(Position, Move), Reached>,
    evaluations: HashMap<Position, f64>,
}

impl<'a> Playouts<'a> {
    pub fn new(rules: &'a mut RulesRunner, known: &'a Knowledge, moves: usize, budget: SearchBudget) -> Self {
        let mut playouts = Self {
            baseline: evaluation(rules, &known.position),
            rules,
            known,
            tree: Tree::default(),
            scale: 0.0,
            horizon: usize::MAX,
            actors: HashMap::default(),
            results: HashMap::default(),
            evaluations: HashMap::default(),
        };
        let changes = playouts.probe(budget);
        playouts.scale = changes.iter().map(|change| change.size).sum::<f64>() / changes.len().max(1) as f64;
        if changes.iter().any(|change| change.is_within_round) {
            playouts.horizon = if moves > MANY_MOVES { 0 } else { CHOICES_AHEAD };
        }
        playouts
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
            reached = match self.actor(&position)? {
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
                    self.play(&mut world, &position, seat, step, chosen)?
                }
            };
            if reached.1 != Outcome::Ongoing || (is_round_over && self.scale > 0.0) {
                break;
            }
        }
        Ok((path, self.judge(&reached) * DISCOUNT.powf(choices as f64)))
    }

    /// From A's side.
    fn judge(&mut self, (position, outcome): &Reached) -> f64 {
        if *outcome != Outcome::Ongoing || self.scale == 0.0 {
            return value_for_a(*outcome);
        }
        let lead = self.evaluations.get(position).copied().unwrap_or_else(|| evaluation(self.rules, position));
        keep(&mut self.evaluations, position.clone(), lead);
        let gain = lead - self.baseline;
        gain / (gain.abs() + self.scale)
    }

    /// How the evaluation changes along a random line from the start of a match.
    fn probe(&mut self, budget: SearchBudget) -> Vec<Change> {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut changes = Vec::new();
        let mut position = self.rules.initial();
        let mut world = World::shuffled(self.rules, rng);
        let mut before = evaluation(self.rules, &position);
        for _ in 0..PROBED_STEPS {
            if changes.len() == PROBED_CHANGES || budget.is_late() {
                break;
            }
            let Ok((next, Outcome::Ongoing)) = self.random_step(&mut world, &position, rng) else { break };
            let after = evaluation(self.rules, &next);
            if after != before {
                let is_within_round = !self.is_show(&position) && !self.is_show(&next);
                changes.push(Change { size: (after - before).abs(), is_within_round });
            }
            position = next;
            before = after;
        }
        changes
    }

    fn random_step(&mut self, world: &mut World, position: &Position, rng: &mut ChaCha8Rng) -> Result<Reached> {
        match self.actor(position)? {
            Actor::Dealer(step) => world.deal(self.rules, position, step, rng),
            Actor::Player { seat, step, .. } => {
                let chosen = pick(&self.rules.moves_for(position, &world.hands[seat as usize])?, rng)?;
                self.play(world, position, seat, step, chosen)
            }
        }
    }

    fn play(
        &mut self,
        world: &mut World,
        position: &Position,
        seat: Seat,
        step: Step,
        chosen: Move,
    ) -> Result<Reached> {
        if step == Step::Hide {
            world.hands[seat as usize].hidden.push(chosen);
        }
        // Every hidden move leads to the same position.
        let key = (position.clone(), if step == Step::Hide { 0 } else { chosen });
        if let Some(reached) = self.results.get(&key) {
            return Ok(reached.clone());
        }
        let reached = match step {
            Step::Hide => (self.rules.apply_secret(position)?, Outcome::Ongoing),
            _ => self.rules.apply(position, chosen)?,
        };
        keep(&mut self.results, key, reached.clone());
        Ok(reached)
    }

    fn actor(&mut self, position: &Position) -> Result<Actor> {
        if let Some(actor) = self.actors.get(position) {
            return Ok(*actor);
        }
        let actor = match self.rules.step(position)? {
            step @ (Step::Move | Step::Both | Step::Hide) => {
                Actor::Player { seat: self.rules.seat(position)?, step, is_forced: self.rules.is_forced(position) }
            }
            step => Actor::Dealer(step),
        };
        keep(&mut self.actors, position.clone(), actor);
        Ok(actor)
    }

    fn is_show(&mut self, position: &Position) -> bool {
        matches!(self.actor(position), Ok(Actor::Dealer(Step::Show)))
    }
}

/// A step that changed the rules' evaluation.
struct Change {
    size: f64,
    /// Whether the step was neither a show nor the step before one.
    is_within_round: bool,
}

fn keep<K: Eq + Hash, V>(table: &mut HashMap<K, V>, key: K, value: V) {
    if table.len() < MAX_KEPT {
        table.insert(key, value);
    }
}
