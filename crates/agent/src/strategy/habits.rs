//! Habits are preferences for certain moves after a certain roll. In a dealt game, `steady` has habits, and `adaptive`
//! learns its opponent's habits from past matches.

use alloy_primitives::{U256, keccak256};
use alloy_sol_types::SolValue;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_client::{history::PastMatch, memory::Replay};
use turngrid_domain::Match;
use turngrid_rules::{Mover, RulesRunner, Step};
use turngrid_search::dealt::{self, Payoffs};

use super::{Context, rng_from, search::knowledge};
use crate::{Error, Result};

/// A habit chooses among this many of the best moves. `LEEWAY` is how much worse than the best they may be, as a
/// fraction of the gap between the best move and the worst.
const CHOICES: usize = 3;
const LEEWAY: f64 = 0.1;
/// The prior for a move that has never been seen: how often it was made, and how often it was legal.
const UNSEEN: [f64; 2] = [0.05, 0.6];

/// A past match, and the opponent's seat in it.
type RememberedMatch<'a> = (&'a Replay, Seat);

/// Chooses one of the good moves. An account always prefers the same moves after the same roll.
pub fn habitual_move(context: &mut Context, state: &Match) -> Result<u8> {
    let secret = context.secret;
    let roll = last_roll(&context.logs_of(state)?).map_or(0, |roll| u16::from(roll) + 1);
    let Payoffs { moves, rows } =
        shallow_payoffs(context, state, &[], &mut rng_from((secret, state.position.board())))?;
    let mut ranked: Vec<_> = moves.into_iter().zip(rows.iter().map(|row| row.iter().sum::<f64>())).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    let (_, best) = *ranked.first().ok_or(Error::NoMove)?;
    let (_, worst) = *ranked.last().ok_or(Error::NoMove)?;
    let good = ranked.into_iter().take(CHOICES).filter(|(_, worth)| best - worth <= LEEWAY * (best - worst));
    good.map(|(chosen, _)| chosen)
        .min_by_key(|chosen| keccak256((secret, roll, u16::from(*chosen)).abi_encode()))
        .ok_or(Error::NoMove)
}

/// The best response to the opponent's past play or, with no memory, to anything that the opponent might do.
pub fn best_answer(context: &mut Context, state: &Match, remembers: bool, rng: &mut ChaCha8Rng) -> Result<u8> {
    let position = state.position.clone();
    let opponent = context.opponent;
    let theirs = state.seat_of(opponent);
    let is_at_once = context.rules.step(&position)? == Step::Both;
    let mut suspected = Vec::new();
    let mut chances = Vec::new();
    if remembers && (is_at_once || context.rules.has_hands()) {
        let present = context.logs_of(state)?;
        let encounters = context.recall()?.encounters;
        let past = encounters.iter().filter_map(|it| Some((it.replay.as_deref()?, it.state.seat_of(opponent))));
        let past: Vec<RememberedMatch> = past.collect();
        if context.rules.has_hands() {
            let round = &present.moves[present.replay(context.rules)?.round_start()..];
            let their_moves = round.iter().filter(|made| made.by == Mover::Seat(theirs)).map(|made| made.chosen);
            suspected = hands_behind(&Vec::from_iter(their_moves), &past);
        }
        if is_at_once {
            let where_they_choose = context.rules.position_for(&position, theirs)?;
            let options = context.rules.turn(&where_they_choose)?.1;
            chances = preferences(context.rules, &options, last_roll(&present), &past);
        }
    }
    let Payoffs { moves, rows } = shallow_payoffs(context, state, &suspected, rng)?;
    let expected =
        |row: &Vec<f64>| row.iter().zip(0..).map(|(it, column)| it * chances.get(column).unwrap_or(&1.0)).sum();
    let mut options: Vec<(u8, f64)> = moves.into_iter().zip(rows.iter().map(expected)).collect();
    options.shuffle(rng);
    options.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(chosen, _)| chosen).ok_or(Error::NoMove)
}

fn last_roll(played: &PastMatch) -> Option<u8> {
    played.moves.iter().rfind(|made| made.by == Mover::Chance).map(|roll| roll.chosen)
}

/// A weight for each option: how often the opponent has taken it after this roll, when it could.
fn preferences(rules: &mut RulesRunner, options: &[u8], roll: Option<u8>, past: &[RememberedMatch]) -> Vec<f64> {
    let mut counts = vec![UNSEEN; options.len()];
    for (replay, seat) in past {
        let mut latest_roll = None;
        for ((position, chosen), mover) in replay.line.steps().zip(&replay.movers) {
            if *mover == Mover::Chance {
                latest_roll = Some(chosen);
            } else if *mover == Mover::Seat(*seat) && latest_roll == roll {
                // An earlier deployment may have had other rules.
                let legal = rules.turn(position).map(|(_, legal)| legal).unwrap_or_default();
                for (option, [made, offered]) in options.iter().zip(&mut counts).filter(|(it, _)| legal.contains(it)) {
                    *made += f64::from(*option == chosen);
                    *offered += 1.0;
                }
            }
        }
    }
    counts.into_iter().map(|[made, offered]| (made / offered).powi(2)).collect()
}

/// The hands that the opponent has shown after making these moves, each once for each move.
fn hands_behind(moves: &[u8], past: &[RememberedMatch]) -> Vec<U256> {
    let mut hands = Vec::new();
    for (replay, seat) in past {
        let mut round_start = 0;
        for show in replay.line.shows() {
            let own_turns = (round_start..show.turn).filter(|turn| replay.movers[*turn] == Mover::Seat(*seat));
            let shared = own_turns.filter(|turn| moves.contains(&replay.line.moves()[*turn]));
            hands.extend(shared.map(|_| show.hands[*seat as usize].random));
            round_start = show.turn;
        }
    }
    hands
}

fn shallow_payoffs(context: &mut Context, state: &Match, suspected: &[U256], rng: &mut ChaCha8Rng) -> Result<Payoffs> {
    let known = knowledge(context, state);
    Ok(dealt::shallow_payoffs(context.rules, known, suspected, context.budget, rng)?)
}
