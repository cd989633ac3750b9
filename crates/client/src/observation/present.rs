//! The observation itself: the game, and where a match stands.

use alloy_primitives::Address;
use serde::Serialize;
use serde_json::Value;
use turngrid_domain::{Hand, Match, Seat};
use turngrid_rules::{Piece, RulesRunner};

use super::{
    past::Past,
    position::{MatchDetails, ObservedMatch},
    words::seat_letter,
};
use crate::{Game, GameContract, NextStep, Result, memory::Rivalry};

const PROTOCOL_VERSION: u32 = 1;

/// One player's view of a match, or of a match to come. It is version 1 of the engine protocol.
#[derive(Clone, Debug, Serialize)]
pub struct Observation {
    /// The protocol's version.
    pub version: u32,
    /// What is asked of the player.
    pub request: Request,
    /// The game's address.
    pub contract: Address,
    /// The game.
    pub game: About,
    /// The width of the board.
    pub columns: u8,
    /// The height of the board.
    pub rows: u8,
    /// The player.
    pub you: Address,
    /// `A`, who moves first, or `B`.
    pub seat: &'static str,
    /// What people call that seat, such as `X` or `White`.
    pub seat_name: String,
    /// The other player, unless the offer is to anyone.
    pub opponent: Option<Address>,
    /// The match, unless the request is for an opening.
    #[serde(flatten)]
    pub position: Option<ObservedMatch>,
    /// What the contract remembers of the pair, where it was read.
    #[serde(flatten)]
    pub past: Option<Past>,
    /// The seconds in which an engine or a model must answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub think_time_s: Option<u64>,
    /// What was wrong with the last answer to this same request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous_error: Option<String>,
}

/// What is asked of a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// A plan for a match to come.
    Opening,
    /// A move.
    Move,
    /// Its thoughts on a settled match.
    Reflection,
    /// Nothing for now. An engine is never sent this.
    Wait,
}

/// A game in its own words.
#[derive(Clone, Debug, Serialize)]
pub struct About {
    /// Its name.
    pub name: String,
    /// One sentence on what it is.
    pub purpose: String,
    /// Its rules and notation, if it gives them.
    pub how_to_play: Option<String>,
    /// The symbol of each cell value. 0 is empty.
    pub legend: Vec<String>,
    /// The shape and the owner of each value from 1.
    #[serde(skip)]
    pub(super) pieces: Vec<Piece>,
    /// Whether the players hold hands that the opponent cannot see.
    #[serde(skip)]
    pub has_hands: bool,
    /// Whether A is sure to move first. In a dealt game a roll may decide that, or both may move at once.
    #[serde(skip)]
    pub(super) a_moves_first: bool,
}

impl Observation {
    /// Before a match, with no memory. `opponent` is zero in an offer to anyone.
    pub fn opening(
        game: About,
        contract: Address,
        rules: &RulesRunner,
        you: Address,
        opponent: Address,
        seat: Seat,
    ) -> Self {
        Self {
            version: PROTOCOL_VERSION,
            request: Request::Opening,
            contract,
            game,
            columns: rules.columns,
            rows: rules.rows,
            you,
            seat: seat_letter(seat),
            seat_name: rules.seat_name(seat).to_owned(),
            opponent: Some(opponent).filter(|opponent| !opponent.is_zero()),
            position: None,
            past: None,
            think_time_s: None,
            previous_error: None,
        }
    }

    /// A match as `you` see it, with no memory. It asks nothing of a chain.
    pub fn of_match(
        game: About,
        contract: Address,
        rules: &mut RulesRunner,
        state: &Match,
        you: Address,
        details: MatchDetails,
    ) -> Result<Self> {
        let opponent = state.opponent_of(you);
        let seat = state.seat_of(you);
        let position = ObservedMatch::new(rules, state, you, details)?;
        let has_choice = !position.legal_moves.is_empty();
        let request = match NextStep::of(state, you) {
            NextStep::Move if has_choice => Request::Move,
            NextStep::Reflect => Request::Reflection,
            _ => Request::Wait,
        };
        let before = Self::opening(game, contract, rules, you, opponent, seat);
        Ok(Self { request, position: Some(position), ..before })
    }

    /// Reads a match as `you` see it, with the memory of the opponent.
    pub fn read(game: &Game, rules: &mut RulesRunner, state: &Match, you: Address, hand: Option<Hand>) -> Result<Self> {
        let about = About::read(game, rules)?;
        let details = MatchDetails::read(game, rules, state, hand)?;
        let past = Past::new(&Rivalry::recall(game, you, state.opponent_of(you))?, Some((game.address, state)));
        Ok(Self { past: Some(past), ..Self::of_match(about, game.address, rules, state, you, details)? })
    }
}

impl About {
    /// From a manifest's name and purpose.
    pub fn new(name: &str, purpose: &str, rules: &mut RulesRunner) -> Self {
        Self {
            name: name.to_owned(),
            purpose: purpose.to_owned(),
            how_to_play: rules.how_to_play(),
            legend: rules.legend().to_vec(),
            pieces: rules.diagram().style.pieces.clone(),
            has_hands: rules.has_hands(),
            a_moves_first: !rules.is_dealt(),
        }
    }

    /// From the game's own manifest.
    pub fn read(game: &GameContract, rules: &mut RulesRunner) -> Result<Self> {
        let manifest: Value = serde_json::from_str(game.app_info()?).unwrap_or_default();
        let field = |name| manifest[name].as_str().unwrap_or_default();
        Ok(Self::new(field("name"), field("purpose"), rules))
    }
}
