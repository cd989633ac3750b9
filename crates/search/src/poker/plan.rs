//! Finds the best response to a style, by expectimax over the rest of the betting round.
//!
//! The opponent's hand is known only by its rank among all hands. A *range* gives a weight to each rank, and each of
//! the opponent's moves splits the range as its style says. After the round, the hand is taken to be checked down.

use std::array;

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Move, RulesRunner, Step};

use super::{
    betting::{Action, Bet, Betting},
    outlook::Outlook,
    strength::Strength,
    style::{Spot, Style, USUAL_RAISE},
};

const RANKS: usize = 25;
/// The raises that the seat considers for its next move, and for later moves, as shares of the pot.
const FIRST_SIZES: [f64; 4] = [0.0, USUAL_RAISE, 2.0, f64::INFINITY];
const LATER_SIZES: [f64; 2] = [USUAL_RAISE, f64::INFINITY];
/// From this many moves ahead, nobody raises.
const MAX_DEPTH: usize = 4;
/// New face-up cards change the ranks, so this share of a range is spread evenly again.
const REDRAW: f64 = 0.35;
/// Over how much of the ranks the chance of winning falls away, at the showdown and with every card yet to come.
const WIDTH_AT_SHOWDOWN: f64 = 0.03;
const WIDTH_AT_START: f64 = 0.65;

type Range = [f64; RANKS];

pub struct Planner<'a> {
    rules: &'a mut RulesRunner,
    seat: Seat,
    rival: Style,
    outlook: Outlook,
    /// The seat's chance of winning a showdown against each rank.
    equities: [f64; RANKS],
}

/// How a line of the search got to a position.
#[derive(Clone, Copy)]
struct Progress {
    range: Range,
    own_raises: usize,
    depth: usize,
}

impl<'a> Planner<'a> {
    pub fn new(rules: &'a mut RulesRunner, seat: Seat, rival: Style, outlook: Outlook, strength: Strength) -> Self {
        Self { rules, seat, rival, outlook, equities: equities_by_rank(strength) }
    }

    /// `bets` are those of the hand so far, and `turn` is the number of the turn to choose.
    pub fn best(&mut self, betting: &Betting, bets: &[Bet], turn: usize) -> Option<Move> {
        let progress = self.read_bets(bets, turn);
        self.best_move(betting, progress).map(|(chosen, _)| chosen)
    }

    fn read_bets(&self, bets: &[Bet], turn: usize) -> Progress {
        let mut progress = Progress { range: [1.0; RANKS], own_raises: 0, depth: 0 };
        let next_turns = bets.iter().skip(1).map(|bet| bet.turn).chain([turn]);
        for (bet, next_turn) in bets.iter().zip(next_turns) {
            if bet.betting.seat == self.seat {
                progress.own_raises += usize::from(bet.action == Action::Raise);
            } else {
                progress.range = self.split(&bet.betting, progress)[bet.action as usize];
            }
            let were_cards_dealt = next_turn > bet.turn + 1;
            if were_cards_dealt {
                let mean = weight_of(&progress.range) / RANKS as f64;
                progress.range = progress.range.map(|weight| (1.0 - REDRAW) * weight + REDRAW * mean);
            }
        }
        progress
    }

    // Each value below is the seat's chance of winning the match, times the weight of the range.

    fn best_move(&mut self, betting: &Betting, progress: Progress) -> Option<(Move, f64)> {
        let mut best = (betting.call, self.after_call(betting, progress)?);
        let mut consider = |chosen, value: f64| {
            // Where only rounding differs, the earlier and cheaper move stays.
            if value > best.1 * (1.0 + 1e-9) {
                best = (chosen, value);
            }
        };
        if let Some(fold) = betting.fold {
            consider(fold, weight_of(&progress.range) * self.chance_after(-betting.stake()));
        }
        let sizes: &[f64] = match progress.depth {
            0 => &FIRST_SIZES,
            MAX_DEPTH.. => &[],
            _ => &LATER_SIZES,
        };
        let mut raises: Vec<Move> = sizes.iter().filter_map(|size| betting.raise_by(self.rules, *size)).collect();
        raises.dedup();
        for raise in raises {
            let raised = Progress { own_raises: progress.own_raises + 1, ..progress };
            consider(raise, self.after_move(betting, raise, raised)?);
        }
        Some(best)
    }

    fn rival_moves(&mut self, betting: &Betting, progress: Progress) -> Option<f64> {
        let [folds, mut calls, raises] = self.split(betting, progress);
        let mut value = weight_of(&folds) * self.chance_after(betting.stake());
        if betting.raises.is_empty() || progress.depth >= MAX_DEPTH {
            calls = array::from_fn(|rank| calls[rank] + raises[rank]);
        } else {
            // A careless raise has any size, so the middle size stands for all of them.
            let spot = Spot::new(betting, &self.outlook, progress.own_raises);
            let careless_share = self.rival.carelessness * spot.random_chances()[Action::Raise as usize];
            let careless = progress.range.map(|weight| weight * careless_share);
            let middle = betting.raises[betting.raises.len() / 2];
            let usual = betting.raise_by(self.rules, USUAL_RAISE)?;
            value += self.after_move(betting, middle, Progress { range: careless, ..progress })?;
            let meant = array::from_fn(|rank| (raises[rank] - careless[rank]).max(0.0));
            value += self.after_move(betting, usual, Progress { range: meant, ..progress })?;
        }
        Some(value + self.after_call(betting, Progress { range: calls, ..progress })?)
    }

    fn after_call(&mut self, betting: &Betting, progress: Progress) -> Option<f64> {
        let (next, _) = self.rules.apply(&betting.position, betting.call).ok()?;
        if progress.depth < MAX_DEPTH && self.rules.step(&next).ok()? == Step::Move {
            return self.after_move(betting, betting.call, progress);
        }
        let won = self.chance_after(betting.called_stake());
        let lost = self.chance_after(-betting.called_stake());
        Some(
            progress
                .range
                .iter()
                .zip(self.equities)
                .map(|(weight, equity)| weight * (lost + equity * (won - lost)))
                .sum(),
        )
    }

    fn after_move(&mut self, betting: &Betting, chosen: Move, progress: Progress) -> Option<f64> {
        let (next, Outcome::Ongoing) = self.rules.apply(&betting.position, chosen).ok()? else { return None };
        let next = Betting::at(self.rules, &next)?;
        let progress = Progress { depth: progress.depth + 1, ..progress };
        if next.seat == self.seat {
            self.best_move(&next, progress).map(|(_, value)| value)
        } else {
            self.rival_moves(&next, progress)
        }
    }

    /// The parts of a range with which the opponent takes each [`Action`].
    fn split(&self, betting: &Betting, progress: Progress) -> [Range; 3] {
        let spot = Spot::new(betting, &self.outlook, progress.own_raises);
        let chances: [_; RANKS] = array::from_fn(|index| self.rival.chances(&spot, rank_at(index)));
        Action::ALL.map(|action| array::from_fn(|index| progress.range[index] * chances[index][action as usize]))
    }

    fn chance_after(&self, won: f64) -> f64 {
        self.outlook.chance_after(self.seat, won, self.rival.weakness(), self.rival.minds_score)
    }
}

fn rank_at(index: usize) -> f64 {
    (index as f64 + 0.5) / RANKS as f64
}

fn weight_of(range: &Range) -> f64 {
    range.iter().sum()
}

/// A curve that falls as the opponent's rank rises, and whose mean is the hand's equity. It is found by bisection.
fn equities_by_rank(strength: Strength) -> [f64; RANKS] {
    let width = WIDTH_AT_SHOWDOWN + (WIDTH_AT_START - WIDTH_AT_SHOWDOWN) * strength.uncertainty;
    let curve = |middle: f64| array::from_fn(|index| 1.0 / (1.0 + ((rank_at(index) - middle) / width).exp()));
    let mut low = -10.0;
    let mut high = 10.0;
    for _ in 0..30 {
        let middle = f64::midpoint(low, high);
        if weight_of(&curve(middle)) / (RANKS as f64) < strength.equity {
            low = middle;
        } else {
            high = middle;
        }
    }
    curve(low)
}
