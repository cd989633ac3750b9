//! The observation itself: the game, and where a match stands.

use alloy_primitives::{Address, Bytes};
use serde::Serialize;
use serde_json::Value;
use turngrid_bindings::{IDealer::Phase, ITurnGame::Seat};
use turngrid_domain::{Hand, Match, WaitingFor};
use turngrid_rules::{Line, RulesRunner, Step};

use super::{
    past::Past,
    words::{Shown, seat_letter},
};
use crate::{Error, Game, GameContract, NextStep, Result, memory::Rivalry, mover_name, reason_name};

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
    /// Whose each value from 1 is.
    #[serde(skip)]
    pub(super) owners: Vec<Option<Seat>>,
    /// Whether A is sure to move first. In a dealt game a roll may decide that, or both may move at once.
    #[serde(skip)]
    pub(super) a_moves_first: bool,
}

/// Where a match stands.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ObservedMatch {
    /// Its id.
    pub match_id: u64,
    /// The number of moves made so far.
    pub turn: u16,
    /// Where it stands, in a few words.
    pub summary: String,
    /// The cells, row by row from the top.
    pub board: Vec<u8>,
    /// In a game that inherits `StateRules`, the state as its rules encode it: at most 2,048 bytes. No prompt has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state: Option<Bytes>,
    /// The board, drawn with its coordinates.
    pub board_text: String,
    /// The moves that the player to move can make now.
    pub legal_moves: Vec<u8>,
    /// Their names, in the same order.
    pub legal_move_names: Vec<String>,
    /// The same as records write them, such as in SAN, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal_move_notation: Option<Vec<String>>,
    /// The moves made so far, with the rolls among them. A move that is still sealed is not.
    pub moves: Vec<u8>,
    /// Their names.
    pub history: Vec<String>,
    /// `A`, `B` or `chance` for each of those.
    #[serde(skip)]
    pub movers: Vec<&'static str>,
    /// The same as records write them, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_notation: Option<Vec<String>>,
    /// How many of the players' first moves an arena chose randomly.
    #[serde(skip_serializing_if = "is_zero")]
    pub random_moves: u16,
    /// The hands that have been shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<Shown>,
    /// What the grid does not show, if the rules say.
    pub status_text: Option<String>,
    /// The position in the game's usual notation, if it has one.
    pub position_name: Option<String>,
    /// What the player sees of its hand, in a game that has hands.
    pub hand: Option<String>,
    /// Whether the opponent chooses its move at the same time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_simultaneous: bool,
    /// The seconds until the deadline.
    pub time_left_s: u64,
    /// Whether a draw can be offered with this move.
    pub can_offer_draw: bool,
    /// Whether the opponent's offer of a draw stands.
    pub draw_offered: bool,
    /// Who won.
    pub winner: Option<Address>,
    /// `None`, `Win`, `Resignation`, `Timeout` or `Draw`.
    pub reason: &'static str,
}

/// What a `Match` does not tell.
#[derive(Clone, Debug)]
pub struct MatchDetails {
    /// The line so far. It may have been read after the view, and go further.
    pub line: Line,
    /// The player's own hand, for those who may know it.
    pub hand: Option<Hand>,
    /// The chain's time.
    pub now: u64,
    /// Whose offer of a draw stands, or zero. `None` if none can be made or accepted, as in the answer to a sealed move.
    pub draw_offered_by: Option<Address>,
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
        progress: MatchDetails,
    ) -> Result<Self> {
        let opponent = state.opponent_of(you);
        let seat = state.seat_of(you);
        let cells = rules.cells(&state.position)?;
        let legal_moves = rules.legal_moves(state)?;
        let MatchDetails { line, hand, now, draw_offered_by } = progress;
        let turn = usize::from(state.total_turns);
        let is_the_views = |line: &Line| line.moves().len() == turn && *line.end() == state.position;
        let reached = turn..=(turn + line.shows().len()).min(line.all_positions().len() - 1);
        let line = reached.map(|index| line.up_to(index)).find(is_the_views);
        let line = line.ok_or(Error::Reorganised(state.id))?;
        let at = line.end();
        let has_choice = !legal_moves.is_empty();
        let named_at = match state.waiting_for {
            WaitingFor::Move(due) => rules.position_for(at, due)?,
            _ => at.clone(),
        };
        let shows = line.shows().iter().map(|show| Shown::to(seat, show.turn, show.names(rules))).collect();
        let legal_move_names: Vec<_> = legal_moves.iter().map(|chosen| rules.move_name(&named_at, *chosen)).collect();
        let legal_records: Vec<_> = legal_moves.iter().map(|chosen| rules.record_name(&named_at, *chosen)).collect();
        let history = line.names(rules);
        let records = line.record(rules);
        let position = ObservedMatch {
            match_id: state.id,
            turn: state.total_turns,
            summary: rules.summary(state),
            board_text: rules.draw(&cells),
            board: cells,
            state: at.state().map(Bytes::copy_from_slice),
            legal_moves,
            legal_move_notation: Some(legal_records).filter(|records| *records != legal_move_names),
            legal_move_names,
            history_notation: Some(records).filter(|records| *records != history),
            history,
            movers: line.movers(rules)?.into_iter().map(mover_name).collect(),
            random_moves: 0,
            moves: line.moves().to_vec(),
            shows,
            status_text: rules.status_of(state, &line),
            position_name: rules.position_name(at),
            hand: hand.and_then(|hand| rules.hand_name(at, seat, &hand)),
            is_simultaneous: has_choice && rules.step(at)? == Step::Both,
            time_left_s: state.seconds_left(now),
            can_offer_draw: draw_offered_by.is_some(),
            draw_offered: !opponent.is_zero() && draw_offered_by == Some(opponent),
            winner: state.winner,
            reason: reason_name(state.reason),
        };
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
        let progress = MatchDetails::read(game, rules, state, hand)?;
        let past = Past::new(&Rivalry::recall(game, you, state.opponent_of(you))?, Some((game.address, state)));
        Ok(Self { past: Some(past), ..Self::of_match(about, game.address, rules, state, you, progress)? })
    }
}

fn is_zero(count: &u16) -> bool {
    *count == 0
}

impl About {
    /// From a manifest's name and purpose.
    pub fn new(name: &str, purpose: &str, rules: &mut RulesRunner) -> Self {
        let how_to_play = rules.how_to_play();
        let legend = rules.legend().to_vec();
        let owners = rules.diagram().style.pieces.iter().map(|piece| piece.owner).collect();
        let a_moves_first = !rules.is_dealt();
        Self { name: name.to_owned(), purpose: purpose.to_owned(), how_to_play, legend, owners, a_moves_first }
    }

    /// From the game's own manifest.
    pub fn read(game: &GameContract, rules: &mut RulesRunner) -> Result<Self> {
        let manifest: Value = serde_json::from_str(game.app_info()?).unwrap_or_default();
        let field = |name| manifest[name].as_str().unwrap_or_default();
        Ok(Self::new(field("name"), field("purpose"), rules))
    }
}

impl MatchDetails {
    /// Reads it from the chain and the match's logs.
    pub fn read(game: &Game, rules: &mut RulesRunner, state: &Match, hand: Option<Hand>) -> Result<Self> {
        let is_new = state.total_turns == 0 && state.position == rules.initial();
        let line = if is_new { Line::start(rules) } else { game.replayed_match(rules, state.id)?.1 };
        // The logs agree with the contract, so a move that they lack has been undone.
        if line.moves().len() < state.total_turns.into() {
            return Err(Error::Reorganised(state.id));
        }
        let is_answer = rules.step(&state.position).is_ok_and(|step| step == Step::Both)
            && game.reader().deal_state(state.id, state.due_seat())?.phase() == Phase::Answer;
        let has_draws = game.edition().has_extras() && !is_answer;
        let draw_offered_by =
            has_draws.then(|| game.reader().draw_offered_by(state.id)).transpose()?.map(Option::unwrap_or_default);
        Ok(Self { line, hand, now: game.chain.head()?.now, draw_offered_by })
    }
}
