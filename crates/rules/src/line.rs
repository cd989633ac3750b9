use turngrid_bindings::ITurnGame::Outcome;

use crate::{Error, Position, Result, RulesRunner};

/// What stands between the moves of a line that is written down.
const SEPARATORS: [char; 5] = [' ', ',', '\t', '\r', '\n'];

/// Why texts are no line of play. Moves are counted from 1.
#[allow(missing_docs, reason = "the messages say it")]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("move {number}, {text:?}, is not one of {}", legal.join(" "))]
    Illegal { number: usize, text: String, legal: Vec<String> },
    #[error("move {number}, {text:?}, comes after the end of the match")]
    AfterTheEnd { number: usize, text: String },
    #[error(transparent)]
    Rules(#[from] Error),
}

/// A line of play: moves from the start of a match, and the positions that they lead through.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    moves: Vec<u8>,
    /// One more than the moves.
    positions: Vec<Position>,
}

impl Line {
    /// The line with no moves.
    pub fn start(rules: &RulesRunner) -> Self {
        Self { moves: Vec::new(), positions: vec![rules.initial] }
    }

    /// Plays `moves` from the start.
    pub fn replay(rules: &mut RulesRunner, moves: impl IntoIterator<Item = u8>) -> Result<Self> {
        let mut line = Self::start(rules);
        moves.into_iter().try_for_each(|chosen| line.play(rules, chosen).map(drop))?;
        Ok(line)
    }

    /// Plays moves from the start as people write them, one or several to a text, and says whether they end the match.
    pub fn read(rules: &mut RulesRunner, texts: &[impl AsRef<str>]) -> Result<(Self, Outcome), ReadError> {
        let (mut line, mut outcome) = (Self::start(rules), Outcome::Ongoing);
        for mut rest in texts.iter().map(|text| text.as_ref().trim_matches(SEPARATORS)) {
            while !rest.is_empty() {
                let (first, others) = rest.split_once(SEPARATORS).unwrap_or((rest, ""));
                let (number, text) = (line.moves.len() + 1, first.to_owned());
                if outcome != Outcome::Ongoing {
                    return Err(ReadError::AfterTheEnd { number, text });
                }
                let spellings = rules.spellings(line.end())?;
                // A name may hold a space or a comma, so a text is a list only if it is no name.
                let whole = spellings.find_or_number(rest).map(|chosen| (chosen, ""));
                let Some((chosen, others)) = whole.or_else(|| Some((spellings.find_or_number(first)?, others))) else {
                    let legal = spellings.names.into_iter().map(|(_, name)| name).collect();
                    return Err(ReadError::Illegal { number, text, legal });
                };
                outcome = line.play(rules, chosen)?;
                rest = others.trim_start_matches(SEPARATORS);
            }
        }
        Ok((line, outcome))
    }

    /// A line that was worked out before, from each move and the position after it. It asks nothing of the rules.
    pub fn recall(rules: &RulesRunner, steps: impl IntoIterator<Item = (u8, Position)>) -> Self {
        let (moves, after): (_, Vec<_>) = steps.into_iter().unzip();
        Self { moves, positions: [vec![rules.initial], after].concat() }
    }

    /// Adds a move, and says whether it ends the match. One that the rules refuse changes nothing.
    pub fn play(&mut self, rules: &mut RulesRunner, chosen: u8) -> Result<Outcome> {
        let (next, outcome) = rules.apply(self.end(), chosen)?;
        self.moves.push(chosen);
        self.positions.push(next);
        Ok(outcome)
    }

    /// The line of its first `length` moves, which it must have.
    pub fn prefix(&self, length: usize) -> Self {
        Self { moves: self.moves[..length].to_vec(), positions: self.positions[..=length].to_vec() }
    }

    /// The moves' numbers.
    pub fn moves(&self) -> &[u8] {
        &self.moves
    }

    /// The position before each move, and the last one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// The position after the last move.
    pub fn end(&self) -> Position {
        self.positions[self.moves.len()]
    }

    /// Each move, after the position in which it was made.
    pub fn steps(&self) -> impl Iterator<Item = (Position, u8)> {
        self.positions.iter().copied().zip(self.moves.iter().copied())
    }

    /// The moves' names.
    pub fn names(&self, rules: &mut RulesRunner) -> Vec<String> {
        rules.names_of(self.steps())
    }

    /// The moves with spaces between them, to be [`read`](Self::read). One that its name would not find is a number.
    pub fn text(&self, rules: &mut RulesRunner) -> String {
        let names = self.names(rules);
        let word = |((position, chosen), name): ((Position, u8), String)| {
            let is_found = !name.contains(SEPARATORS) && rules.find_move(position, &name) == Ok(Some(chosen));
            if is_found { name } else { chosen.to_string() }
        };
        self.steps().zip(names).map(word).collect::<Vec<_>>().join(" ")
    }
}
