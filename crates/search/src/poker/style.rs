//! A way of betting, in a few numbers.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{
    betting::{Action, Betting},
    outlook::{Outlook, Standing},
};

/// A usual raise adds this share of the called pot.
pub const USUAL_RAISE: f64 = 0.75;
/// The odds of a fold grow with the bet's share of the pot, to this power.
const PRICE_EXPONENT: f64 = 0.4;
/// Each further raise of the opponent's in a hand multiplies the odds of a fold by this.
const RESPECT: f64 = 1.4;
/// The strongest hands never fold.
const MOST_FOLDED: f64 = 0.88;
/// A hand within this distance of a threshold is played in either way.
const BLUR: f64 = 0.1;
/// A bluff against a bet is this much rarer than a bluff that opens the betting.
const BLUFF_RAISES: f64 = 0.3;
/// A style whose bluffs, folds and value bets add up to less than this calls too much.
const SOUND_ACTIVITY: f64 = 0.5;

/// How a player bets. Each number is a share, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    /// How often the player bets a hand that is too weak to bet for value.
    pub bluffs: f64,
    /// The share of hands that the player folds to a bet of the size of the pot. It calls or raises with the others.
    pub folds: f64,
    /// Of the hands that the player goes on with, the share that it bets or raises for value, and does not just call.
    pub value_bets: f64,
    /// How often the player makes a random legal move.
    pub carelessness: f64,
    /// How surely the player folds to protect a lead that wins the match, and refuses a fold that loses the match.
    pub minds_score: f64,
}

/// What a style takes into account, besides the strength of the hand.
pub struct Spot {
    /// What the odds of a fold are multiplied by: one for a first bet of the size of the pot, and zero for no bet.
    pressure: f64,
    /// How many legal raises there are.
    raises: usize,
    standing: Standing,
}

impl Spot {
    /// `raises_faced` is how often the opponent has bet or raised in this hand.
    pub fn new(betting: &Betting, outlook: &Outlook, raises_faced: usize) -> Self {
        let price = if betting.fold.is_some() { betting.to_call / (betting.pot - betting.to_call) } else { 0.0 };
        let earlier_raises = raises_faced.saturating_sub(1) as f64;
        let pressure = price.powf(PRICE_EXPONENT) * RESPECT.powf(earlier_raises);
        Self { pressure, raises: betting.raises.len(), standing: outlook.standing(betting) }
    }

    /// The chance of each [`Action`] for a player who picks any legal move.
    pub fn random_chances(&self) -> [f64; 3] {
        let counts = [f64::from(self.pressure > 0.0), 1.0, self.raises as f64];
        counts.map(|count| count / counts.iter().sum::<f64>())
    }
}

impl Style {
    /// A random style among those that play soundly: from tight to loose, and from honest to full of bluffs.
    pub fn sound(rng: &mut ChaCha8Rng) -> Self {
        Self {
            bluffs: rng.random_range(0.0..0.6),
            folds: rng.random_range(0.15..0.75),
            value_bets: rng.random_range(0.2..0.5),
            carelessness: 0.0,
            minds_score: 1.0,
        }
    }

    /// How far patience alone beats this style, from 0 to 1. It beats random moves, and a player who only ever calls.
    pub(super) fn weakness(&self) -> f64 {
        let activity = self.bluffs + self.folds + self.value_bets;
        self.carelessness.max(1.0 - activity / SOUND_ACTIVITY)
    }

    /// The chance of each [`Action`], with a hand that is stronger than the share `rank` of all hands.
    pub(super) fn chances(&self, spot: &Spot, rank: f64) -> [f64; 3] {
        let usual = self.usual_chances(spot, rank);
        let [fold, call, raise] = usual;
        let by_score = match spot.standing {
            Standing::Safe if spot.pressure > 0.0 => [1.0, 0.0, 0.0],
            Standing::Safe => [0.0, 1.0, 0.0],
            Standing::Desperate => [0.0, fold + call, raise],
            Standing::Ordinary => usual,
        };
        blend(blend(usual, by_score, self.minds_score), spot.random_chances(), self.carelessness)
    }

    fn usual_chances(&self, spot: &Spot, rank: f64) -> [f64; 3] {
        let is_facing_bet = spot.pressure > 0.0;
        let folded = if is_facing_bet { self.share_folded(spot) } else { 0.0 };
        let is_playable = if is_facing_bet { chance_above(rank, folded) } else { 1.0 };
        if spot.raises == 0 {
            return [1.0 - is_playable, is_playable, 0.0];
        }
        let is_strong = chance_above(rank, 1.0 - self.value_bets * (1.0 - folded));
        let bluff = if is_facing_bet { BLUFF_RAISES * self.bluffs } else { self.bluffs };
        let raise = is_strong + (1.0 - is_strong) * bluff;
        [(1.0 - raise) * (1.0 - is_playable), (1.0 - raise) * is_playable, raise]
    }

    fn share_folded(&self, spot: &Spot) -> f64 {
        let weight = self.folds * spot.pressure;
        (weight / (weight + 1.0 - self.folds)).min(MOST_FOLDED)
    }
}

fn chance_above(rank: f64, threshold: f64) -> f64 {
    (0.5 + (rank - threshold) / (2.0 * BLUR)).clamp(0.0, 1.0)
}

fn blend(first: [f64; 3], second: [f64; 3], share_of_second: f64) -> [f64; 3] {
    Action::ALL.map(|it| (1.0 - share_of_second) * first[it as usize] + share_of_second * second[it as usize])
}
