//! Infers an opponent's style from its bets and the cards that it showed, by Bayes' rule over a grid of styles.

use std::{
    collections::HashMap,
    ops::Range,
    sync::{Arc, LazyLock},
    time::Duration,
};

use alloy_primitives::B256;
use parking_lot::Mutex;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Seat;
use turngrid_rules::{Hand, Move, Position, RulesRunner};

use super::{
    betting::{Action, bets_in},
    outlook::Outlook,
    strength::Strength,
    style::{Spot, Style},
};
use crate::{
    budget::SearchBudget,
    hidden::{Knowledge, Memory, View, rounds_of},
};

/// The gas for estimating how strong the opponent's hand was at one bet.
const STRENGTH_GAS: u64 = 4_000_000;
/// Only the latest hands count, which bounds the work in a game with long matches.
const MAX_HANDS: usize = 150;
/// The evidence of a hand takes 8 KB.
const HANDS_KEPT: usize = 2000;

/// The values that each number of a style may have, each with its prior weight.
const BLUFFS: [(f64, f64); 6] = [(0.02, 2.0), (0.12, 2.0), (0.25, 2.0), (0.4, 2.0), (0.55, 1.0), (0.85, 1.0)];
const FOLDS: [(f64, f64); 7] = [(0.02, 1.0), (0.2, 2.0), (0.33, 2.0), (0.46, 2.0), (0.6, 2.0), (0.73, 1.0), (0.9, 1.0)];
const VALUE_BETS: [(f64, f64); 4] = [(0.02, 1.0), (0.2, 2.0), (0.35, 2.0), (0.5, 2.0)];
const CARELESSNESS: [(f64, f64); 3] = [(0.03, 5.0), (0.3, 2.0), (1.0, 3.0)];
const MINDS_SCORE: [(f64, f64); 2] = [(0.0, 1.0), (1.0, 1.0)];

/// Every combination of those values, with its prior weight.
static STYLES: LazyLock<Vec<(Style, f64)>> = LazyLock::new(|| {
    let mut styles = Vec::new();
    for (bluffs, a) in BLUFFS {
        for (folds, b) in FOLDS {
            for (value_bets, c) in VALUE_BETS {
                for (carelessness, d) in CARELESSNESS {
                    for (minds_score, e) in MINDS_SCORE {
                        styles
                            .push((Style { bluffs, folds, value_bets, carelessness, minds_score }, a * b * c * d * e));
                    }
                }
            }
        }
    }
    styles
});

/// Every move reads the same past hands again, and a season makes new strategies for each match, so the whole process
/// shares the results. They depend only on the key, so the cache never changes a move.
static WEIGHED: LazyLock<Mutex<HashMap<ShownHand, Option<Arc<Evidence>>>>> = LazyLock::new(Mutex::default);

#[derive(PartialEq, Eq, Hash)]
struct ShownHand {
    /// Two variants of a game can have the same positions, and rank their hands differently.
    code_hash: B256,
    start: Position,
    end: Position,
    moves: Vec<Move>,
    is_seat_a: bool,
    hand: Hand,
}

/// For each of [`STYLES`], the logarithm of the chance that it would have made the opponent's bets.
pub struct Evidence(Vec<f64>);

impl Default for Evidence {
    fn default() -> Self {
        Self(vec![0.0; STYLES.len()])
    }
}

impl Evidence {
    /// The mean of the posterior distribution.
    pub fn likeliest_style(&self) -> Style {
        let most = self.0.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<f64> =
            self.0.iter().zip(&*STYLES).map(|(log, (_, prior))| prior * (log - most).exp()).collect();
        let total: f64 = weights.iter().sum();
        let mean = |number: fn(&Style) -> f64| {
            STYLES.iter().zip(&weights).map(|((style, _), weight)| number(style) * weight).sum::<f64>() / total
        };
        Style {
            bluffs: mean(|it| it.bluffs),
            folds: mean(|it| it.folds),
            value_bets: mean(|it| it.value_bets),
            carelessness: mean(|it| it.carelessness),
            minds_score: mean(|it| it.minds_score),
        }
    }

    fn add_bet(&mut self, spot: &Spot, strength: Strength, action: Action) {
        let ranks = strength.plausible_ranks();
        for (log, (style, _)) in self.0.iter_mut().zip(&*STYLES) {
            let chances: f64 = ranks.iter().map(|rank| style.chances(spot, *rank)[action as usize]).sum();
            // No style folds where a check is free, but some rules allow that.
            *log += (chances / ranks.len() as f64).max(1e-6).ln();
        }
    }
}

/// The evidence of the hands that were shown, or `None` if the opponent made no bet in them.
pub fn gather(rules: &mut RulesRunner, memories: &[Memory], budget: SearchBudget) -> Option<Evidence> {
    let hands = memories.iter().flat_map(|memory| {
        let rounds: Vec<_> = rounds_of(memory.line).zip(memory.line.shows()).collect();
        rounds.into_iter().rev().map(move |(turns, show)| (memory, turns, show))
    });
    let mut total: Option<Evidence> = None;
    for (&Memory { line, rival }, turns, show) in hands.take(MAX_HANDS) {
        let hand = &show.hands[rival as usize];
        let key = ShownHand {
            code_hash: rules.code_hash(),
            start: line.positions()[turns.start].clone(),
            end: show.position.clone(),
            moves: line.moves()[turns.clone()].to_vec(),
            is_seat_a: rival == Seat::A,
            hand: hand.clone(),
        };
        let mut evidence = WEIGHED.lock().get(&key).cloned();
        if evidence.is_none() && !budget.is_late() {
            let weighed = weigh(rules, View { line, seat: rival, hand }, turns).map(Arc::new);
            keep(key, weighed.clone());
            evidence = Some(weighed);
        }
        if let Some(evidence) = evidence.flatten() {
            total.get_or_insert_default().0.iter_mut().zip(&evidence.0).for_each(|(sum, log)| *sum += log);
        }
    }
    total
}

fn keep(key: ShownHand, evidence: Option<Arc<Evidence>>) {
    let mut weighed = WEIGHED.lock();
    if weighed.len() >= HANDS_KEPT {
        weighed.clear();
    }
    weighed.insert(key, evidence);
}

/// The evidence of one hand, which `view` sees from the opponent's side.
fn weigh(rules: &mut RulesRunner, view: View, turns: Range<usize>) -> Option<Evidence> {
    let rng = &mut ChaCha8Rng::seed_from_u64(0);
    let mut evidence: Option<Evidence> = None;
    let mut outlook = None;
    let mut raises_faced = 0;
    for bet in bets_in(rules, view.line, turns.clone())? {
        if bet.betting.seat != view.seat {
            raises_faced += usize::from(bet.action == Action::Raise);
            continue;
        }
        let known = Knowledge::after(rules, view, turns.start..bet.turn).ok()?;
        outlook = outlook.or_else(|| Outlook::of(rules, &known));
        let spot = Spot::new(&bet.betting, &outlook?, raises_faced);
        let strength = Strength::estimate(rules, &known, SearchBudget::new(rules, STRENGTH_GAS, Duration::MAX), rng)?;
        evidence.get_or_insert_default().add_bet(&spot, strength, bet.action);
    }
    evidence
}
