//! Search in a game with dice, sealed moves or hands. It is given only what its seat may know.
//!
//! Rolls are averaged, moves that are made at once are solved as a matrix game, and a show is averaged over hands that
//! the opponent might hold.

mod estimate;
mod matrix;

use std::time::Duration;

use alloy_primitives::{U256, aliases::U192, map::HashMap};
use estimate::Estimator;
use rand::{
    RngExt,
    seq::{IndexedRandom, SliceRandom},
};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Position, RulesRunner, Step};

use crate::{
    Error, Result,
    budget::{GAS, SearchBudget},
    outcome::{Reached, sign, value_for_a},
    random::random_hand,
};

/// With chance, one more turn of depth seldom fits in any budget, so a move's gas is divided by this.
const GAS_DIVISOR: u64 = 4;
/// The weight of a random hand, compared with a weight of one for each hand that the opponent has shown before.
const PRIOR_HANDS: usize = 3;
/// The last pass of iterative deepening. Cheap rules would allow more passes, but a small game gains little from them.
const MAX_EFFORT: u8 = 6;
/// How many hands of the opponent's each show is averaged over.
const SAMPLED_HANDS: usize = 64;
/// The longest line that is searched. Depth alone is no limit, since one turn may have any number of moves.
const MAX_STEPS: usize = 64;

/// All that a seat knows of a match.
#[derive(Clone)]
pub struct Knowledge {
    /// The public position.
    pub position: Position,
    /// The seat that is to choose.
    pub seat: Seat,
    /// The seat's own hand, in a game that deals hands.
    pub hand: Option<U256>,
}

/// What each of a seat's moves is worth to it, from -1 to 1.
pub struct Payoffs {
    /// The seat's legal moves.
    pub moves: Vec<u8>,
    /// A row for each move, with a column for each that the other seat may make at the same time, or else only one.
    pub rows: Vec<Vec<f64>>,
}

/// Chooses a move by iterative deepening, for as long as the gas lasts.
///
/// # Errors
///
/// Fails if a call to the rules fails, or if the position has no legal move.
pub fn best(rules: &mut RulesRunner, known: Knowledge, gas: u64, time: Duration, rng: &mut ChaCha8Rng) -> Result<u8> {
    let Payoffs { moves, rows } = payoffs(rules, known.clone(), &[], gas / GAS_DIVISOR, MAX_EFFORT, time, rng)?;
    let is_at_once = rules.step(&known.position)? == Step::Both;
    let merits = if is_at_once { matrix::mix(&rows) } else { rows.concat() };
    let mut options: Vec<(u8, f64)> = moves.into_iter().zip(merits).collect();
    options.shuffle(rng);
    // A predictable sealed move could be beaten, so the move is drawn randomly from the mixed strategy.
    let chosen = match is_at_once {
        true => options.choose_weighted(rng, |(_, share)| *share).ok(),
        false => options.iter().max_by(|a, b| a.1.total_cmp(&b.1)),
    };
    chosen.map(|(chosen, _)| *chosen).ok_or(Error::NoMove)
}

/// Values each move with the shallowest useful search. In a game with hands, the search includes the replies, since a
/// reply may force a show. `suspected` lists the hands that the opponent has held in similar positions.
///
/// # Errors
///
/// Fails if a call to the rules fails, or if the position has no legal move.
pub fn shallow_payoffs(
    rules: &mut RulesRunner,
    known: Knowledge,
    suspected: &[U256],
    time: Duration,
    rng: &mut ChaCha8Rng,
) -> Result<Payoffs> {
    let effort = if rules.has_hands() { 2 } else { 0 };
    payoffs(rules, known, suspected, GAS / GAS_DIVISOR, effort, time, rng)
}

fn payoffs(
    rules: &mut RulesRunner,
    known: Knowledge,
    suspected: &[U256],
    gas: u64,
    most_effort: u8,
    time: Duration,
    rng: &mut ChaCha8Rng,
) -> Result<Payoffs> {
    let own_position = rules.position_for(&known.position, known.seat)?;
    let moves = rules.turn(&own_position)?.1;
    if moves.len() == 1 {
        return Ok(Payoffs { moves, rows: vec![vec![0.0]] });
    }
    // Even the lowest level looks at each move.
    let first_look = SearchBudget::new(rules, gas.max(GAS / GAS_DIVISOR), time);
    let (first, table) = choices(rules, &known.position)?;
    let estimator = Estimator::new(rules, first_look, rng.random())?;
    let deals = (0..SAMPLED_HANDS).map(|_| known.possible_hands(suspected, rng)).collect();
    let budget = first_look.with_gas(rules, gas);
    let mut search = Expectimax { rules, estimator, deals, budget, values: HashMap::default(), met_horizon: false };

    let mut values: Vec<Vec<f64>> = table.iter().map(|row| vec![0.0; row.len()]).collect();
    let share = gas / table.iter().flatten().count() as u64;
    for effort in 0..=most_effort {
        let depth = search.estimator.set_effort(effort);
        search.values = HashMap::default();
        search.met_horizon = false;
        let deeper = map_table(&table, |reached| {
            // Beyond the seat's own turn, each choice gets an equal share of the gas, so that a depth which is too
            // expensive fails early.
            search.budget = match effort {
                0 => first_look,
                1 => budget,
                _ => budget.with_gas(search.rules, share),
            };
            search.after_choice(first, reached, depth, 0)
        })?;
        let Some(deeper) = deeper else { break };
        values = deeper;
        if !search.met_horizon || budget.is_spent(search.rules) {
            break;
        }
    }

    // From here on, the rows are the searching seat's moves.
    if known.seat != first {
        values = (0..moves.len()).map(|column| values.iter().map(|row| row[column]).collect()).collect();
    }
    Ok(Payoffs { moves, rows: for_seat(known.seat, values) })
}

impl Knowledge {
    /// A's hand and B's, as they might be.
    fn possible_hands(&self, suspected: &[U256], rng: &mut ChaCha8Rng) -> [U256; 2] {
        let theirs = suspected.get(rng.random_range(0..suspected.len() + PRIOR_HANDS)).copied();
        [Seat::A, Seat::B]
            .map(|seat| if seat == self.seat { self.hand } else { theirs }.unwrap_or_else(|| random_hand(rng)))
    }
}

struct Expectimax<'a> {
    rules: &'a mut RulesRunner,
    estimator: Estimator,
    /// The sampled hands. Every line uses the same sample, so that luck in the sample favours no move.
    deals: Vec<[U256; 2]>,
    budget: SearchBudget,
    /// By `Position::board` and depth, since a state can have 2 KB.
    values: HashMap<(U192, u8), f64>,
    met_horizon: bool,
}

/// Values are from A's side: 1 for a win and -1 for a loss. `None` means that the budget is spent.
impl Expectimax<'_> {
    /// A turn of several moves counts as one towards the depth.
    fn after_choice(&mut self, mover: Seat, reached: Reached, depth: u8, steps: usize) -> Result<Option<f64>> {
        let (next, outcome) = &reached;
        let goes_on = *outcome == Outcome::Ongoing && depth > 0 && moves_again(self.rules, next, mover)?;
        self.value(reached, if goes_on { depth } else { depth.saturating_sub(1) }, steps + 1)
    }

    fn value(&mut self, (position, outcome): Reached, depth: u8, steps: usize) -> Result<Option<f64>> {
        if outcome != Outcome::Ongoing {
            // More depth left means sooner, which makes a win better and a loss worse.
            return Ok(Some(value_for_a(outcome) * (1.0 + f64::from(depth) / 1000.0)));
        }
        let key = (position.board(), depth);
        if let Some(known) = self.values.get(&key) {
            return Ok(Some(*known));
        }
        if self.budget.is_spent(self.rules) {
            return Ok(None);
        }
        let value = match self.rules.step(&position)? {
            Step::Show => self.at_show(&position)?,
            _ if depth == 0 || steps >= MAX_STEPS => {
                self.met_horizon = true;
                self.estimator.judge(self.rules, &position, Some(&self.deals), self.budget)?
            }
            Step::Roll => self.at_roll(&position, depth, steps)?,
            _ => {
                let (first, table) = choices(self.rules, &position)?;
                let values = map_table(&table, |reached| self.after_choice(first, reached, depth, steps))?;
                values.map(|values| sign(first) * matrix::value(&for_seat(first, values)))
            }
        };
        self.values.extend(value.map(|value| (key, value)));
        Ok(value)
    }

    fn at_roll(&mut self, position: &Position, depth: u8, steps: usize) -> Result<Option<f64>> {
        let rolls = self.rules.turn(position)?.1;
        let mut sum = 0.0;
        for &roll in &rolls {
            let (next, outcome) = self.rules.apply(position, roll)?;
            let is_turn_lost = outcome == Outcome::Ongoing && self.rules.step(&next)? == Step::Roll;
            let Some(value) = self.value((next, outcome), depth - u8::from(is_turn_lost), steps + 1)? else {
                return Ok(None);
            };
            sum += value;
        }
        Ok(Some(sum / rolls.len().max(1) as f64))
    }

    /// The search ends with a show, since nothing is known of the hands that are dealt next.
    fn at_show(&mut self, position: &Position) -> Result<Option<f64>> {
        let mut sum = 0.0;
        let mut judged = HashMap::<Position, _>::default();
        for hands in &self.deals {
            let value = match self.rules.apply_show(position, &(*hands).map(Into::into))? {
                _ if self.budget.is_spent(self.rules) => None,
                (next, Outcome::Ongoing) => match judged.get(&next) {
                    Some(known) => *known,
                    None => *judged.entry(next.clone()).or_insert(self.estimator.judge(
                        self.rules,
                        &next,
                        None,
                        self.budget,
                    )?),
                },
                (_, outcome) => Some(value_for_a(outcome)),
            };
            let Some(value) = value else { return Ok(None) };
            sum += value;
        }
        Ok(Some(sum / self.deals.len() as f64))
    }
}

/// Whether a seat that has just moved is to move again in an unfinished position, with no roll or show in between.
fn moves_again(rules: &mut RulesRunner, position: &Position, seat: Seat) -> Result<bool> {
    Ok(rules.step(position)? == Step::Move && rules.seat(position)? == seat)
}

/// Who chooses first, and where the choices lead: a row for each of its moves, and a column for each move that the
/// other seat makes at the same time. An ordinary move has one column.
fn choices(rules: &mut RulesRunner, position: &Position) -> Result<(Seat, Vec<Vec<Reached>>)> {
    let is_at_once = rules.step(position)? == Step::Both;
    let (first, moves) = rules.turn(position)?;
    let row = |chosen| {
        let (next, outcome) = rules.apply(position, chosen)?;
        if !is_at_once {
            return Ok(vec![(next, outcome)]);
        }
        rules.turn(&next)?.1.into_iter().map(|second| Ok(rules.apply(&next, second)?)).collect()
    };
    let table: Vec<Vec<Reached>> = moves.into_iter().map(row).collect::<Result<_>>()?;
    let width = table.first().map_or(0, Vec::len);
    if width == 0 || table.iter().any(|row| row.len() != width) { Err(Error::NoMove) } else { Ok((first, table)) }
}

fn map_table(
    table: &[Vec<Reached>],
    mut value: impl FnMut(Reached) -> Result<Option<f64>>,
) -> Result<Option<Vec<Vec<f64>>>> {
    table.iter().map(|row| row.iter().map(|reached| value(reached.clone())).collect::<Result<Option<_>>>()).collect()
}

fn for_seat(seat: Seat, mut values: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    values.iter_mut().flatten().for_each(|value| *value *= sign(seat));
    values
}

#[cfg(test)]
mod tests;
