//! Reads a move, or a turn of several moves, as people and models write it.
//!
//! A text is read wherever it fits exactly one move or turn. The reader knows a game only by the names and aliases of
//! its legal moves, so it serves authors' games and games that are already deployed. It tries these in order, and stops
//! at the first that fits:
//!
//! 1. Names, aliases and numbers exactly as the game gives them.
//! 2. One move, [loosely](loose) spelled: `Nb1c3`, `c4f7+`.
//! 3. The [paths] of pieces: `24/13`, `13/7*/6`, `8/5(2)`.
//! 4. A [sequence] of loosely spelled moves: `d1-d7/g7`.

mod algebraic;
mod annotations;
mod loose;
mod paths;
mod search;
mod sequence;
mod tree;

pub(crate) use algebraic::abbreviations;
pub(crate) use annotations::skip_annotation;
use search::Search;
pub use tree::{SeatTurn, TurnTree};
use turngrid_bindings::ITurnGame::Seat;

use crate::{Error, Hand, Move, Position, Result, RulesRunner, list_moves};

/// A longer text is read only if it is spelled exactly.
const LOOSE_TEXT_LIMIT: usize = 256;

/// Whether a move may be given by its number. A player who was shown only names cannot have meant a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// A number that is no move's name means the move with that number.
    Accepted,
    /// Only names and aliases count.
    Refused,
}

/// Why a text is not a move or a turn. Except for `Rules`, `Display` gives the rest of a sentence that starts with the
/// text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Misread {
    /// The text fits no legal move.
    #[error("is not one of the legal moves{}: {}", describe_place(*after), list_moves(legal))]
    Illegal {
        /// The part of the text that could not be read.
        rest: String,
        /// How many moves of the turn come before that part.
        after: usize,
        /// The names of the moves that are legal there.
        legal: Vec<String>,
    },
    /// The text goes on after the end of the turn.
    #[error("has more moves than this turn has")]
    TooManyMoves,
    /// The text fits several moves or turns with different results. Each is given by the names of its moves.
    #[error("could mean {}", .0.join(" or "))]
    Ambiguous(Vec<String>),
    /// A call to the rules failed.
    #[error(transparent)]
    Rules(#[from] Error),
}

fn describe_place(after: usize) -> String {
    if after == 0 { String::new() } else { format!(" after the first {after}") }
}

/// Reads one or more moves that follow the moves already `made` in a turn. Returns all the turn's moves so far.
///
/// # Errors
///
/// Fails unless the text fits exactly one sequence of legal moves. Sequences that lead to the same position count as
/// one.
pub fn read_moves(tree: &mut dyn TurnTree, made: &[Move], text: &str, numbers: Numbers) -> Result<Vec<Move>, Misread> {
    let misread = match read_exactly(tree, made, text, numbers) {
        Err(misread @ (Misread::Illegal { .. } | Misread::TooManyMoves)) if text.len() <= LOOSE_TEXT_LIMIT => misread,
        result => return result,
    };
    let mut readings = distinct_results(read_loosely(tree, made, text)?, tree)?;
    match readings.len() {
        0 => Err(misread),
        1 => Ok(readings.remove(0)),
        _ => {
            let candidates = readings.iter().map(|moves| name_moves(tree, moves, made.len()));
            Err(Misread::Ambiguous(candidates.collect::<Result<_>>()?))
        }
    }
}

fn read_exactly(tree: &mut dyn TurnTree, made: &[Move], text: &str, numbers: Numbers) -> Result<Vec<Move>, Misread> {
    let mut moves = made.to_vec();
    let mut rest = text.trim();
    loop {
        let spellings = tree.spellings_after(&moves)?.ok_or(Misread::TooManyMoves)?;
        let found = match numbers {
            Numbers::Accepted => spellings.split_or_number(rest),
            Numbers::Refused => spellings.split(rest),
        };
        let Some((chosen, later)) = found else {
            let legal = spellings.names.into_iter().map(|(_, name)| name).collect();
            return Err(Misread::Illegal { rest: rest.into(), after: moves.len(), legal });
        };
        moves.push(chosen);
        if later.is_empty() {
            return Ok(moves);
        }
        rest = later;
    }
}

fn read_loosely(tree: &mut dyn TurnTree, made: &[Move], text: &str) -> Result<Vec<Vec<Move>>> {
    let text = annotations::strip(text);
    let mut search = Search::new(tree);
    let Some(first) = search.options_after(made)? else { return Ok(Vec::new()) };
    let mut readings: Vec<_> = first.fitting(text).into_iter().map(|chosen| [made, &[chosen]].concat()).collect();
    if readings.is_empty() {
        readings = paths::read(&mut search, made, text)?;
    }
    if readings.is_empty() {
        readings = sequence::read(&mut search, made, text)?;
    }
    // A search that was cut short may have missed a second reading.
    Ok(if search.was_cut_short() { Vec::new() } else { readings })
}

/// Keeps the first of the readings that lead to each position.
fn distinct_results(readings: Vec<Vec<Move>>, tree: &mut dyn TurnTree) -> Result<Vec<Vec<Move>>> {
    let mut results = Vec::new();
    let mut distinct = Vec::new();
    for moves in readings {
        let result = tree.position_after(&moves)?;
        if !results.contains(&result) {
            results.push(result);
            distinct.push(moves);
        }
    }
    Ok(distinct)
}

fn name_moves(tree: &mut dyn TurnTree, moves: &[Move], first: usize) -> Result<String> {
    let mut names = Vec::new();
    for index in first..moves.len() {
        let legal = tree.spellings_after(&moves[..index])?.unwrap_or_default().names;
        names.extend(legal.into_iter().find(|(chosen, _)| *chosen == moves[index]).map(|(_, name)| name));
    }
    Ok(names.join(" "))
}

impl RulesRunner {
    /// Reads one or more consecutive moves of a seat, as [`read_moves`] does. Each is paired with the position in which
    /// it is made.
    ///
    /// # Errors
    ///
    /// Fails unless the text fits exactly one move or turn, or if a call to the rules fails.
    pub fn read_turn(&mut self, position: &Position, seat: Seat, text: &str) -> Result<Vec<(Position, Move)>, Misread> {
        self.read_turn_holding(position, seat, None, text)
    }

    /// Like [`read_turn`](Self::read_turn), among the moves that the seat's hand allows.
    ///
    /// # Errors
    ///
    /// Fails unless the text fits exactly one move or turn, or if a call to the rules fails.
    pub fn read_turn_holding(
        &mut self,
        position: &Position,
        seat: Seat,
        hand: Option<&Hand>,
        text: &str,
    ) -> Result<Vec<(Position, Move)>, Misread> {
        let moves = read_moves(&mut SeatTurn::new(self, position, seat).holding(hand), &[], text, Numbers::Accepted)?;
        let mut steps: Vec<(Position, Move)> = Vec::new();
        for chosen in moves {
            let before = match steps.last() {
                Some((earlier, previous)) => self.apply_turn(earlier, *previous)?.0,
                None => position.clone(),
            };
            steps.push((before, chosen));
        }
        Ok(steps)
    }

    /// Like [`read_turn`](Self::read_turn), but returns `None` for a text that fits no turn, or several.
    ///
    /// # Errors
    ///
    /// Fails if a call to the rules reverts, runs out of gas or returns data of another type.
    pub fn find_turn(&mut self, position: Position, seat: Seat, text: &str) -> Result<Option<Vec<(Position, Move)>>> {
        match self.read_turn(&position, seat, text) {
            Ok(steps) => Ok(Some(steps)),
            Err(Misread::Rules(error)) => Err(error),
            Err(_) => Ok(None),
        }
    }

    /// The one legal move that a text means.
    ///
    /// # Errors
    ///
    /// Fails if the rules cannot list the position's legal moves. A text that means no move, or may mean several, gives
    /// `Ok(None)`.
    pub fn find_move(&mut self, position: &Position, text: &str) -> Result<Option<Move>> {
        // Aliases can cost ten times as much as names.
        let (seat, moves) = self.turn(position)?;
        if let Some(index) = self.move_names(position)?.iter().position(|name| name == text) {
            return Ok(Some(moves[index]));
        }
        Ok(match self.find_turn(position.clone(), seat, text)?.as_deref() {
            Some([(_, chosen)]) => Some(*chosen),
            _ => None,
        })
    }
}
