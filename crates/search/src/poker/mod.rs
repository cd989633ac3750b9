//! Betting in a poker game, where reading the opponent matters more than looking ahead.
//!
//! No game's rules are written here. Any rules count as poker in a position where:
//!
//! - a move is named `check` or `call`, and `fold` goes with `call`. Both are among the first two or the last two legal
//!   moves, and the other moves are raises, in increasing order;
//! - `countersOf` has a `Pot` that includes every bet, and a `Score` for each seat that changes only at a show.
//!
//! The functions here return `None` anywhere else, or if the rules fail, and the general search then takes over.

mod betting;
mod evidence;
mod outlook;
mod plan;
mod strength;
mod style;

use std::time::Duration;

use betting::{Action, Betting, bets_in};
use outlook::{Outlook, Standing};
use plan::Planner;
use rand::{RngExt, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use strength::Strength;
pub use style::Style;
use style::{Spot, USUAL_RAISE};
use turngrid_rules::{Move, RulesRunner};

use crate::{
    budget::SearchBudget,
    hidden::{Knowledge, Memory, View},
};

/// The gas with which a player who follows a style estimates the strength of its hand.
const STYLE_GAS: u64 = 10_000_000;
/// Such a player's raises differ from the usual size by up to this share of the pot, whatever its hand.
const SIZE_SPREAD: f64 = 0.25;

/// The move of a player who has this style, or `None` if the position is not a betting round of poker.
pub fn play_in_style(
    rules: &mut RulesRunner,
    view: View,
    style: Style,
    time: Duration,
    rng: &mut ChaCha8Rng,
) -> Option<Move> {
    let betting = betting_for(rules, view)?;
    let known = Knowledge::of(rules, view).ok()?;
    let outlook = Outlook::of(rules, &known)?;
    let bets = bets_in(rules, view.line, view.round())?;
    let raises_faced = bets.iter().filter(|bet| bet.betting.seat != view.seat && bet.action == Action::Raise).count();
    let spot = Spot::new(&betting, &outlook, raises_faced);

    let strength = Strength::estimate(rules, &known, SearchBudget::new(rules, STYLE_GAS, time), rng)?;
    let chances = style.chances(&spot, strength.rank());
    match Action::ALL.choose_weighted(rng, |action| chances[*action as usize]).ok()? {
        Action::Fold => betting.fold,
        Action::Call => Some(betting.call),
        Action::Raise => betting.raise_by(rules, USUAL_RAISE + rng.random_range(-SIZE_SPREAD..SIZE_SPREAD)),
    }
}

/// The style that best explains an opponent's bets in the hands that it has shown. It is `None` if there is no such
/// bet, as in a game that is not poker.
pub fn style_of(rules: &mut RulesRunner, memories: &[Memory], time: Duration) -> Option<Style> {
    evidence::gather(rules, memories, SearchBudget::new(rules, u64::MAX, time)).map(|it| it.likeliest_style())
}

/// The move that does best against the style which the opponent has shown, in this match and in `memories`.
pub(crate) fn best_response(
    rules: &mut RulesRunner,
    view: View,
    known: &Knowledge,
    memories: &[Memory],
    gas: u64,
    budget: SearchBudget,
    rng: &mut ChaCha8Rng,
) -> Option<Move> {
    let betting = betting_for(rules, view)?;
    let outlook = Outlook::of(rules, known)?;
    if outlook.standing(&betting) == Standing::Safe {
        return Some(betting.fold.unwrap_or(betting.call));
    }
    let strength = Strength::estimate(rules, known, budget.with_gas(rules, gas), rng)?;
    let present = Memory { line: view.line, rival: known.rival() };
    let rival = evidence::gather(rules, &[&[present], memories].concat(), budget).unwrap_or_default().likeliest_style();
    let bets = bets_in(rules, view.line, view.round())?;
    Planner::new(rules, view.seat, rival, outlook, strength).best(&betting, &bets, view.line.moves().len())
}

/// The seat's betting round, unless its hand rules out some of the legal moves.
fn betting_for(rules: &mut RulesRunner, view: View) -> Option<Betting> {
    let betting = Betting::at(rules, view.line.end()).filter(|betting| betting.seat == view.seat)?;
    (view.moves(rules).ok()?.len() == rules.turn(view.line.end()).ok()?.1.len()).then_some(betting)
}

#[cfg(test)]
mod tests;
