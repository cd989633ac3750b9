//! Where a match stands, as one of its players sees it.

use alloy_primitives::{Address, Bytes};
use serde::Serialize;
use turngrid_domain::{Card, Hand, Match, Move, Phase, Seat, Status, WaitingFor, dealing::Ending};
use turngrid_rules::{Line, RulesRunner, Step};

use super::{
    events::{Bookmark, narrate},
    history::{Actors, History},
    words::{CounterJson, EndingJson, Shown},
};
use crate::{Error, Game, Result, SeatView, memory::Replay, reason_name};

/// The most sentences in `events`.
const MOST_EVENTS: usize = 20;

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
    /// The moves that the player to move can make now. The player's own hand narrows them.
    pub legal_moves: Vec<u8>,
    /// Their names, in the same order.
    pub legal_move_names: Vec<String>,
    /// The same as records write them, such as in SAN, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal_move_notation: Option<Vec<String>>,
    /// The moves made so far, with the rolls and cards among them. A move that is still sealed is left out, and a hidden
    /// move or a card that the player may not see is `None`.
    pub moves: Vec<Option<Move>>,
    /// Their names.
    pub history: Vec<Option<String>>,
    /// The same as records write them, if that differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub history_notation: Option<Vec<Option<String>>>,
    /// Who took each of those turns, in a game with dice or secrets.
    #[serde(flatten)]
    pub actors: Option<Actors>,
    /// The same turns, for a prompt.
    #[serde(skip)]
    pub turns: History,
    /// The rules' own sentences on what has happened since the player last chose a move.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub events: Vec<String>,
    /// How many of the players' first moves an arena chose randomly.
    #[serde(skip_serializing_if = "is_zero")]
    pub random_moves: u16,
    /// The hands that have been shown.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shows: Vec<Shown>,
    /// The last hands, if a closing audit has revealed them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_show: Option<Shown>,
    /// What the grid does not show, if the rules say.
    pub status_text: Option<String>,
    /// The rules' numbers, such as the pot and the scores.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub counters: Vec<CounterJson>,
    /// The position in the game's usual notation, if it has one.
    pub position_name: Option<String>,
    /// What the player sees of its hand, in a game that has hands.
    pub hand: Option<String>,
    /// The cards that have been dealt to the player since the last show.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cards: Vec<Card>,
    /// The player's hidden moves since the last show.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hidden_moves: Vec<Move>,
    /// Whether the opponent chooses its move at the same time.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_simultaneous: bool,
    /// Whether the move that is due stays hidden until the next show.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_hidden: bool,
    /// The seconds until the deadline.
    pub time_left_s: u64,
    /// Whether a draw can be offered with this move.
    pub can_offer_draw: bool,
    /// Whether the opponent's offer of a draw stands.
    pub draw_offered: bool,
    /// The result, while it waits for the closing audit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ending: Option<EndingJson>,
    /// Who won.
    pub winner: Option<Address>,
    /// `None`, `Win`, `Resignation`, `Timeout`, `Draw` or `Cheating`.
    pub reason: &'static str,
}

/// What an observation needs besides the [`Match`].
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
    /// How the match ends, if it has come to a closing audit.
    pub ending: Option<Ending>,
}

impl ObservedMatch {
    /// A match as the player `you` sees it. It has that player's secrets only if `details` has its hand.
    ///
    /// # Errors
    ///
    /// Fails if the rules fail, or if the line in `details` does not lead to the match's position.
    pub fn new(rules: &mut RulesRunner, state: &Match, you: Address, details: MatchDetails) -> Result<Self> {
        let MatchDetails { line, hand, now, draw_offered_by, ending } = details;
        let seat = state.seat_of(you);
        let opponent = state.opponent_of(you);
        let at = &state.position;
        let mut line = line_up_to(&line, state)?;
        // The hand may have been read after the match, and have more cards than the line has dealt.
        let hand = hand.map(|hand| {
            line.disclose(seat, &hand);
            line.hand(seat, hand.random).unwrap_or(hand)
        });

        let cells = match &hand {
            Some(hand) => rules.cells_for(at, seat, hand)?,
            None => rules.cells(at)?,
        };
        let movers_hand = hand.clone().filter(|_| state.waiting_for == WaitingFor::Move(seat));
        let legal_moves = SeatView { hand: movers_hand, ..SeatView::public(state.clone()) }.legal_moves(rules)?;
        let step = if legal_moves.is_empty() { None } else { Some(rules.step(at)?) };
        let named_at = match state.waiting_for {
            WaitingFor::Move(due) => rules.position_for(at, due)?,
            _ => at.clone(),
        };
        let legal_move_names: Vec<_> = legal_moves.iter().map(|chosen| rules.move_name(&named_at, *chosen)).collect();
        let legal_records: Vec<_> = legal_moves.iter().map(|chosen| rules.record_name(&named_at, *chosen)).collect();

        let replay = Replay::of(line, rules)?;
        let line = &replay.line;
        let turns = History::of(&replay, 0..line.moves().len());
        let history = turns.names();
        let moves = line.visible_moves();
        let records: Vec<_> = line.record(rules).into_iter().zip(&moves).map(|(name, it)| it.and(Some(name))).collect();
        let shows = line.shows().iter().zip(&replay.hands);
        Ok(Self {
            match_id: state.id,
            turn: state.total_turns,
            summary: rules.summary(state),
            board_text: rules.draw(&cells),
            board: cells,
            state: at.state().map(Bytes::copy_from_slice),
            legal_moves,
            legal_move_notation: Some(legal_records).filter(|records| *records != legal_move_names),
            legal_move_names,
            moves,
            history_notation: Some(records).filter(|records| *records != history),
            history,
            actors: rules.is_dealt().then(|| turns.actors()),
            turns,
            events: latest_events(line, rules, seat)?,
            random_moves: 0,
            shows: shows.map(|(show, hands)| Shown::to(seat, show.turn, hands.clone())).collect(),
            closing_show: replay.closing_hands.clone().map(|hands| Shown::to(seat, line.moves().len(), hands)),
            status_text: rules.status_of(state, line),
            counters: rules.counters(at).into_iter().map(CounterJson::from).collect(),
            position_name: rules.position_name(at),
            hand: hand.as_ref().and_then(|hand| rules.hand_name(at, seat, hand)),
            cards: hand.as_ref().map(|hand| hand.cards.clone()).unwrap_or_default(),
            hidden_moves: hand.map(|hand| hand.hidden).unwrap_or_default(),
            is_simultaneous: step == Some(Step::Both),
            is_hidden: step == Some(Step::Hide),
            time_left_s: state.seconds_left(now),
            can_offer_draw: draw_offered_by.is_some(),
            draw_offered: !opponent.is_zero() && draw_offered_by == Some(opponent),
            ending: ending.filter(|_| state.status == Status::Active).map(|ending| EndingJson::for_seat(seat, ending)),
            winner: state.winner,
            reason: reason_name(state.reason),
        })
    }
}

/// The start of a line, up to where a match stands.
fn line_up_to(line: &Line, state: &Match) -> Result<Line> {
    let turn = usize::from(state.total_turns);
    if turn > line.moves().len() {
        return Err(Error::Reorganised(state.id));
    }
    // A show is no turn, so the match may stand before or after a show that follows its last move.
    let fewest_shows = line.shows().partition_point(|show| show.turn < turn);
    let most_shows = line.shows().partition_point(|show| show.turn <= turn);
    let mut starts = (fewest_shows..=most_shows).map(|shows| line.up_to(turn + shows));
    starts.find(|start| *start.end() == state.position).ok_or(Error::Reorganised(state.id))
}

fn latest_events(line: &Line, rules: &mut RulesRunner, seat: Seat) -> Result<Vec<String>> {
    let since = Bookmark::after_last_choice(line, rules, seat)?;
    let sentences = narrate(line, rules, since)?.into_iter().filter(|sentence| sentence.is_from_rules);
    let mut events: Vec<_> = sentences.map(|sentence| sentence.text).collect();
    Ok(events.split_off(events.len().saturating_sub(MOST_EVENTS)))
}

fn is_zero(count: &u16) -> bool {
    *count == 0
}

impl MatchDetails {
    /// Reads it from the chain and the match's logs.
    pub fn read(game: &Game, rules: &mut RulesRunner, state: &Match, hand: Option<Hand>) -> Result<Self> {
        let is_new = state.total_turns == 0 && state.position == rules.initial();
        // A match that is audited can begin to end before its first move.
        let logged = (!is_new || rules.is_audited()).then(|| game.replayed_match(rules, state.id));
        let (logged, line) = logged.transpose()?.unzip();
        let line = line.unwrap_or_else(|| Line::start(rules));
        // The logs agree with the contract, so a move that they lack has been undone.
        if line.moves().len() < state.total_turns.into() {
            return Err(Error::Reorganised(state.id));
        }
        let is_answer = rules.step(&state.position).is_ok_and(|step| step == Step::Both)
            && game.reader().deal_state(state.id, state.due_seat())?.phase() == Phase::Answer;
        let ending = logged.and_then(|logged| logged.ending());
        let has_draws = game.edition().has_extras() && !is_answer && ending.is_none();
        let draw_offered_by =
            has_draws.then(|| game.reader().draw_offered_by(state.id)).transpose()?.map(Option::unwrap_or_default);
        Ok(Self { line, hand, now: game.chain.head()?.now, draw_offered_by, ending })
    }
}
