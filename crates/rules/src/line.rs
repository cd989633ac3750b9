use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::{Outcome, Seat};

use crate::{Mover, Position, Result, RulesRunner, Step};

/// A line of play: moves from the start of a match, and the positions that they lead through. In a dealt game the
/// rolls are among the moves, and shows come between them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    moves: Vec<u8>,
    /// One more than the moves.
    positions: Vec<Position>,
    shows: Vec<Show>,
}

/// Two hands that were shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Show {
    /// How many moves came before it.
    pub turn: usize,
    /// The position that called for it, in which the hands have their names.
    pub position: Position,
    /// A's and B's.
    pub hands: [U256; 2],
}

impl Show {
    /// What A and B held. A hand that the rules do not name is its number.
    pub fn names(&self, rules: &mut RulesRunner) -> [String; 2] {
        let [a, b] = self.hands;
        [(Seat::A, a), (Seat::B, b)]
            .map(|(seat, hand)| rules.hand_name(self.position, seat, hand).unwrap_or_else(|| format!("{hand:#x}")))
    }
}

impl Line {
    /// The line with no moves.
    pub fn start(rules: &RulesRunner) -> Self {
        Self { moves: Vec::new(), positions: vec![rules.initial], shows: Vec::new() }
    }

    /// Plays `moves` from the start.
    pub fn replay(rules: &mut RulesRunner, moves: impl IntoIterator<Item = u8>) -> Result<Self> {
        Self::replay_dealt(rules, moves, [])
    }

    /// Plays `moves` from the start, and shows the next pair of hands wherever the rules call for one.
    pub fn replay_dealt(
        rules: &mut RulesRunner,
        moves: impl IntoIterator<Item = u8>,
        shows: impl IntoIterator<Item = [U256; 2]>,
    ) -> Result<Self> {
        let (mut line, mut moves, mut shows) = (Self::start(rules), moves.into_iter(), shows.into_iter().peekable());
        let mut outcome = Outcome::Ongoing;
        loop {
            let is_due = shows.peek().is_some() && outcome == Outcome::Ongoing && rules.step(line.end())? == Step::Show;
            outcome = if let Some(hands) = shows.next_if(|_| is_due) {
                line.show(rules, hands)?
            } else if let Some(chosen) = moves.next() {
                line.play(rules, chosen)?
            } else {
                return Ok(line);
            };
        }
    }

    /// A line that was worked out before, from each move and the position after it. It asks nothing of the rules.
    pub fn recall(rules: &RulesRunner, steps: impl IntoIterator<Item = (u8, Position)>) -> Self {
        let (moves, after): (_, Vec<_>) = steps.into_iter().unzip();
        Self { moves, positions: [vec![rules.initial], after].concat(), shows: Vec::new() }
    }

    /// Adds a move, and says whether it ends the match. One that the rules refuse changes nothing.
    pub fn play(&mut self, rules: &mut RulesRunner, chosen: u8) -> Result<Outcome> {
        let (next, outcome) = rules.apply(self.end(), chosen)?;
        self.moves.push(chosen);
        self.positions.push(next);
        Ok(outcome)
    }

    /// Shows A's and B's hands, and says whether that ends the match.
    pub fn show(&mut self, rules: &mut RulesRunner, hands: [U256; 2]) -> Result<Outcome> {
        let (turn, position) = (self.moves.len(), self.end());
        let (next, outcome) = rules.apply_show(position, hands)?;
        self.shows.push(Show { turn, position, hands });
        self.positions[turn] = next;
        Ok(outcome)
    }

    /// The moves' numbers.
    pub fn moves(&self) -> &[u8] {
        &self.moves
    }

    /// The shows, in order.
    pub fn shows(&self) -> &[Show] {
        &self.shows
    }

    /// The position in which each move was made, and the last one.
    pub fn positions(&self) -> &[Position] {
        &self.positions
    }

    /// Those, with each position in which hands were shown in its place among them.
    pub fn all_positions(&self) -> Vec<Position> {
        let mut all = self.positions.clone();
        self.shows.iter().rev().for_each(|show| all.insert(show.turn, show.position));
        all
    }

    /// The line that ends in the one of [`all_positions`](Self::all_positions) that has this index.
    pub fn up_to(&self, index: usize) -> Self {
        let shown = self.shows.iter().zip(0..).take_while(|(show, earlier)| show.turn + earlier < index).count();
        let length = index - shown;
        let mut positions = self.positions[..=length].to_vec();
        if let Some(due) = self.shows.get(shown).filter(|show| show.turn == length) {
            positions[length] = due.position;
        }
        Self { moves: self.moves[..length].to_vec(), positions, shows: self.shows[..shown].to_vec() }
    }

    /// The position after the last move, and after any show that followed it.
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

    /// The moves as records write them, such as in SAN.
    pub fn record(&self, rules: &mut RulesRunner) -> Vec<String> {
        self.steps().map(|(position, chosen)| rules.record_name(position, chosen)).collect()
    }

    /// What the rules say of its last move or show.
    pub fn outcome(&self, rules: &mut RulesRunner) -> Result<Outcome> {
        Ok(match (self.shows.last().filter(|show| show.turn == self.moves.len()), self.steps().last()) {
            (Some(show), _) => rules.apply_show(show.position, show.hands)?.1,
            (None, Some((position, chosen))) => rules.apply(position, chosen)?.1,
            (None, None) => Outcome::Ongoing,
        })
    }

    /// How a match that was drawn at its end came to be, unless it is the rules that drew it.
    pub fn cause_of_draw(&self, rules: &mut RulesRunner) -> Result<Option<&'static str>> {
        if self.outcome(rules)? != Outcome::Ongoing {
            return Ok(None);
        }
        let key = rules.repetition_key(self.end());
        let repeats =
            self.positions.iter().filter(|position| !key.is_zero() && rules.repetition_key(**position) == key);
        Ok(Some(match repeats.count() {
            3.. => "Drawn by repetition.",
            _ if self.moves.len() >= rules.turn_limit() => "Drawn at the limit on moves.",
            _ => "Drawn by agreement.",
        }))
    }

    /// Who made each move.
    pub fn movers(&self, rules: &mut RulesRunner) -> Result<Vec<Mover>> {
        self.steps().map(|(position, _)| rules.mover(position)).collect()
    }
}
