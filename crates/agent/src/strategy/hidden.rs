//! How the bots play a game with hidden moves or a deck.

use alloy_primitives::Address;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use turngrid_client::{Error as ClientError, memory::Rivalry};
use turngrid_domain::{Hand, Match, Move};
use turngrid_rules::{Line, Step};
use turngrid_search::{
    gas_at,
    hidden::{self, Memory, View},
    poker::{self, Style},
};

use super::{Context, Reflection, rng_from};
use crate::Result;

/// The level at which `adaptive` and `forgetful` search.
const ADAPTIVE_LEVEL: u8 = 3;
/// The level at which `steady` searches, where it has no bet to make.
const STEADY_LEVEL: u8 = 2;
/// How many ways of making its hidden moves `steady` has. With only one, a rival that had seen it could not lose.
const FAVOURITES: u8 = 4;

/// The random numbers for one move. They depend on the account's secret, so a rival who guesses the seed learns nothing,
/// and on the hand's random word, so they do not come again in another match, game or deployment.
pub fn rng_for(context: &Context, state: &Match, seed: u64) -> ChaCha8Rng {
    let word = context.hand.as_ref().map(|hand| hand.random).unwrap_or_default();
    rng_from((context.secret, word, seed, context.number_of(state), state.total_turns))
}

/// The move of `search`, which remembers no earlier match.
pub fn searched_move(context: &mut Context, state: &Match, level: u8, seed: u64) -> Result<Move> {
    let rng = &mut rng_for(context, state, seed);
    best(context, state, &[], level, rng)
}

/// The move of `steady`. It bets in its account's style, and makes its hidden moves in one of a few favourite ways.
pub fn habitual_move(context: &mut Context, state: &Match) -> Result<Move> {
    let mut rng = rng_for(context, state, 0);
    let (line, hand) = line_and_hand(context, state)?;
    if context.rules.step(&state.position)? == Step::Hide {
        let favourite = rng_from((context.secret, hand.random)).random_range(0..FAVOURITES);
        rng = rng_from((context.secret, u16::from(favourite), hand.hidden.len() as u64));
    }
    let view = View { line: &line, seat: context.seat, hand: &hand };
    let style = Style::sound(&mut rng_from((context.secret, "style")));
    match poker::play_in_style(context.rules, view, style, context.budget, &mut rng) {
        Some(bet) => Ok(bet),
        None => best(context, state, &[], STEADY_LEVEL, &mut rng),
    }
}

/// The move of `adaptive` or, with no memory, of `forgetful`.
pub fn best_answer(context: &mut Context, state: &Match, remembers: bool, seed: u64) -> Result<Move> {
    let rivalry = remembers.then(|| context.recall()).transpose()?;
    let memories = rivalry.as_ref().map(|rivalry| memories_of(rivalry, context.opponent)).unwrap_or_default();
    let rng = &mut rng_for(context, state, seed);
    best(context, state, &memories, ADAPTIVE_LEVEL, rng)
}

/// Publishes how the opponent bets, for people to read. `adaptive` itself reads the matches again, and not this note.
pub fn reflect(context: &mut Context) -> Result<Reflection> {
    let rivalry = context.recall()?;
    let style = poker::style_of(context.rules, &memories_of(&rivalry, context.opponent), context.budget);
    Ok(Reflection { retrospective: None, hypothesis: style.map(describe) })
}

/// The shares are rounded to tens, so that the text seldom changes. Only a new text costs storage.
fn describe(style: Style) -> String {
    let percent = |share: f64| (10.0 * share).round() * 10.0;
    if style.carelessness > 0.5 {
        return "This rival bets with little regard to its cards.".into();
    }
    format!(
        "This rival bluffs with about {}% of its weak hands, and folds about {}% of its hands to a bet of the pot.",
        percent(style.bluffs),
        percent(style.folds)
    )
}

fn best(context: &mut Context, state: &Match, memories: &[Memory], level: u8, rng: &mut ChaCha8Rng) -> Result<Move> {
    let (line, hand) = line_and_hand(context, state)?;
    let view = View { line: &line, seat: context.seat, hand: &hand };
    Ok(hidden::best(context.rules, view, memories, gas_at(level), context.budget, rng)?)
}

fn line_and_hand(context: &Context, state: &Match) -> Result<(Line, Hand)> {
    Ok(context.line.clone().zip(context.hand.clone()).ok_or(ClientError::NoMoveDue(state.id))?)
}

fn memories_of(rivalry: &Rivalry, opponent: Address) -> Vec<Memory<'_>> {
    let played = rivalry.encounters.iter();
    played
        .filter_map(|it| Some(Memory { line: &it.replay.as_ref()?.line, rival: it.state.seat_of(opponent) }))
        .collect()
}
