//! A match as every command and route writes it.

use std::borrow::Cow;

use alloy_primitives::{Address, U256};
use serde::{Deserialize, Serialize};
use turngrid_bindings::ITurnGame::{Reason, Seat, Status};
use turngrid_domain::{Hand, Match};
use turngrid_rules::{Line, Mover, RulesRunner, summary};

/// A match in JSON. What the contract gives as zero is null here.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MatchJson {
    /// Its id.
    pub id: u64,
    /// Who moves first.
    pub player_a: Address,
    /// Who moves second, unless anyone may.
    pub player_b: Option<Address>,
    /// Who made the offer.
    pub creator: Address,
    /// `Open`, `Active`, `Settled` or `Cancelled`.
    pub status: Cow<'static, str>,
    /// Where it stands, in a few words.
    pub summary: String,
    /// Who is to move.
    pub current_turn: Option<Address>,
    /// The last second for moving or accepting.
    pub deadline: Option<u64>,
    /// Whether the deadline has passed.
    pub expired: bool,
    /// Who won.
    pub winner: Option<Address>,
    /// `None`, `Win`, `Resignation`, `Timeout`, `Draw` or `Cheating`.
    pub reason: Cow<'static, str>,
    /// The moves made so far.
    pub total_turns: u16,
    /// The board, row by row from the top.
    pub cells: Vec<u8>,
    /// The moves that would succeed now.
    pub legal_moves: Vec<u8>,
    /// The match that this one is the rematch of.
    pub rematch_of: Option<u64>,
    /// The latest rematch offered.
    pub rematch_id: Option<u64>,
    /// Its moves, where the logs were read. A hidden move or a dealt card is null until its hand has been revealed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moves: Option<Vec<Option<u8>>>,
    /// The names of `legal_moves`, where the rules were asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legal_move_names: Option<Vec<String>>,
    /// The names of `moves`, where the rules were asked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub move_names: Option<Vec<String>>,
    /// `A`, `B` or `chance` for each of `moves`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub movers: Option<Vec<Cow<'static, str>>>,
    /// The names of A's and B's hands at each show, where the logs were read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows: Option<Vec<[String; 2]>>,
    /// The random words of those hands. With the cards and the hidden moves in `moves`, they give the whole hands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hands: Vec<[U256; 2]>,
    /// The names of A's and B's last hands, if a closing audit revealed them and the rules name them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_show: Option<[String; 2]>,
    /// The random words of the hands that a closing audit revealed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closing_hands: Option<[U256; 2]>,
    /// From an arena: whether the loser lost because it kept failing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forfeit: Option<bool>,
}

impl MatchJson {
    /// Whether each player made a move. The standings of a chain rate only such matches.
    pub fn have_both_moved(&self) -> bool {
        let Some(movers) = &self.movers else { return self.total_turns >= 2 };
        ["A", "B"].iter().all(|seat| movers.iter().any(|mover| mover == seat))
    }

    /// A match in its game's own words, with its moves if they were read. If the rules cannot show its position, its
    /// summary says so, and it has no cells.
    pub fn named(state: &Match, line: Option<&Line>, rules: &mut RulesRunner) -> turngrid_rules::Result<Self> {
        let mut summary = rules.summary(state);
        let shown = rules.cells(&state.position).and_then(|cells| Ok((cells, rules.legal_moves(state)?)));
        let (cells, legal_moves) = shown.unwrap_or_else(|error| {
            summary += &format!(", but {error}");
            Default::default()
        });
        let position = match state.due_seat().filter(|_| !legal_moves.is_empty()) {
            Some(seat) => rules.position_for(&state.position, seat)?,
            None => state.position.clone(),
        };
        let movers = line.map(|line| line.movers(rules)).transpose()?;
        let name = |chosen: &u8| rules.move_name(&position, *chosen);
        Ok(Self {
            summary,
            legal_move_names: Some(legal_moves.iter().map(name).collect()),
            cells,
            legal_moves,
            move_names: line.map(|line| line.names(rules)),
            moves: line.map(Line::visible_moves),
            movers: movers.map(|movers| movers.into_iter().map(|mover| mover_name(mover).into()).collect()),
            shows: line.map(|line| line.shows().iter().map(|show| show.names(rules)).collect()),
            hands: line.iter().flat_map(|line| line.shows()).map(|show| random_words(&show.hands)).collect(),
            closing_show: line.and_then(|line| line.closing_names(rules)),
            closing_hands: line.and_then(Line::closing_hands).map(random_words),
            ..Self::from(state)
        })
    }
}

/// Without the rules, it has no cells and no legal moves.
impl From<&Match> for MatchJson {
    fn from(state: &Match) -> Self {
        Self {
            id: state.id,
            player_a: state.player_a,
            player_b: state.player_b,
            creator: state.creator,
            status: status_name(state.status).into(),
            summary: summary(state),
            current_turn: state.due_player(),
            deadline: state.deadline,
            expired: state.is_expired(),
            winner: state.winner,
            reason: reason_name(state.reason).into(),
            total_turns: state.total_turns,
            cells: Vec::new(),
            legal_moves: Vec::new(),
            rematch_of: state.rematch_of,
            rematch_id: state.rematch_id,
            moves: None,
            legal_move_names: None,
            move_names: None,
            movers: None,
            shows: None,
            hands: Vec::new(),
            closing_show: None,
            closing_hands: None,
            forfeit: None,
        }
    }
}

fn random_words(hands: &[Hand; 2]) -> [U256; 2] {
    hands.each_ref().map(|hand| hand.random)
}

/// `A`, `B` or `chance`.
pub fn mover_name(mover: Mover) -> &'static str {
    match mover {
        Mover::Seat(Seat::A) => "A",
        Mover::Seat(_) => "B",
        Mover::Chance => "chance",
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Open => "Open",
        Status::Active => "Active",
        Status::Settled => "Settled",
        _ => "Cancelled",
    }
}

/// A reason, as JSON and `GameFinished` spell it.
pub fn reason_name(reason: Reason) -> &'static str {
    match reason {
        Reason::Win => "Win",
        Reason::Resignation => "Resignation",
        Reason::Timeout => "Timeout",
        Reason::Draw => "Draw",
        Reason::Cheating => "Cheating",
        _ => "None",
    }
}

/// The reason for a settlement that has this [name](reason_name).
pub fn reason_named(name: &str) -> Option<Reason> {
    let reasons = [Reason::Win, Reason::Draw, Reason::Timeout, Reason::Resignation, Reason::Cheating];
    reasons.into_iter().find(|reason| reason_name(*reason) == name)
}
