//! Reads a betting round from the names of the moves and from the counters.

use std::ops::Range;

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Line, Move, Position, RulesRunner, Step};

/// Only this many moves at each end of the list are named, since a no-limit game has dozens of raises between them.
const NAMED_AT_EACH_END: usize = 2;

/// The kinds of move. A check is a call of nothing, and a bet is the first raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Fold,
    Call,
    Raise,
}

impl Action {
    pub const ALL: [Self; 3] = [Self::Fold, Self::Call, Self::Raise];
}

/// The moves of a position, by kind.
pub struct Options {
    pub seat: Seat,
    pub fold: Option<Move>,
    pub call: Move,
    /// From the smallest to the largest.
    pub raises: Vec<Move>,
}

impl Options {
    pub fn at(rules: &mut RulesRunner, position: &Position) -> Option<Self> {
        let (seat, mut moves) = rules.turn(position).ok()?;
        let mut fold = None;
        let mut call = None;
        for (index, &chosen) in moves.iter().enumerate() {
            if index < NAMED_AT_EACH_END || index + NAMED_AT_EACH_END >= moves.len() {
                match rules.move_name(position, chosen).to_ascii_lowercase().split(' ').next() {
                    Some("fold") => fold = Some(chosen),
                    Some("check" | "call") => call = Some(chosen),
                    _ => {}
                }
            }
        }
        moves.retain(|chosen| ![fold, call].contains(&Some(*chosen)));
        Some(Self { seat, fold, call: call?, raises: moves })
    }
}

/// A position in which a seat is to bet.
pub struct Betting {
    pub position: Position,
    pub seat: Seat,
    /// `None` where a check is free.
    pub fold: Option<Move>,
    pub call: Move,
    /// From the smallest to the largest.
    pub raises: Vec<Move>,
    pub pot: f64,
    pub to_call: f64,
}

impl Betting {
    pub fn at(rules: &mut RulesRunner, position: &Position) -> Option<Self> {
        if rules.step(position).ok()? != Step::Move {
            return None;
        }
        let Options { seat, fold, call, raises } = Options::at(rules, position)?;
        let pot = pot_of(rules, position)?;
        let to_call = pot_after(rules, position, call)? - pot;
        let fold = fold.filter(|_| to_call > 0.0);
        let is_poker = to_call == 0.0 || (fold.is_some() && to_call < pot);
        is_poker.then(|| Self { position: position.clone(), seat, fold, call, raises, pot, to_call })
    }

    /// What the mover has put in the pot, and loses by folding.
    pub fn stake(&self) -> f64 {
        (self.pot - self.to_call) / 2.0
    }

    /// What each seat has put in the pot after a call.
    pub fn called_stake(&self) -> f64 {
        (self.pot + self.to_call) / 2.0
    }

    /// The smallest raise that adds this share of the called pot, or else the largest raise.
    pub fn raise_by(&self, rules: &mut RulesRunner, share: f64) -> Option<Move> {
        let wanted = (self.pot + self.to_call) * (1.0 + share);
        let is_too_small = |raise: &Move| pot_after(rules, &self.position, *raise).is_some_and(|pot| pot < wanted);
        let (largest, others) = self.raises.split_last()?;
        Some(*others.get(others.partition_point(is_too_small)).unwrap_or(largest))
    }

    pub fn action_of(&self, chosen: Move) -> Action {
        match chosen {
            _ if chosen == self.call => Action::Call,
            _ if self.raises.contains(&chosen) => Action::Raise,
            _ => Action::Fold,
        }
    }
}

/// A move that a seat made in a betting round.
pub struct Bet {
    pub turn: usize,
    pub betting: Betting,
    pub action: Action,
}

/// The bets among some turns of a line, or `None` if a seat made any other kind of move.
pub fn bets_in(rules: &mut RulesRunner, line: &Line, turns: Range<usize>) -> Option<Vec<Bet>> {
    let mut bets = Vec::new();
    for turn in turns {
        let position = &line.positions()[turn];
        match rules.step(position).ok()? {
            Step::Deal | Step::Flip | Step::Roll => {}
            _ => {
                let betting = Betting::at(rules, position)?;
                bets.push(Bet { turn, action: betting.action_of(line.moves()[turn]), betting });
            }
        }
    }
    Some(bets)
}

pub fn pot_of(rules: &mut RulesRunner, position: &Position) -> Option<f64> {
    rules.counters(position).iter().find(|it| it.name.eq_ignore_ascii_case("pot")).map(|it| it.value as f64)
}

/// The chips that A has won from B, in a finished or unfinished position.
pub fn lead_of(rules: &mut RulesRunner, position: &Position) -> Option<f64> {
    let counters = rules.counters(position);
    let score_of = |seat| {
        let score = counters.iter().find(|it| it.owner == Some(seat) && it.name.eq_ignore_ascii_case("score"))?;
        Some(score.value as f64)
    };
    Some((score_of(Seat::A)? - score_of(Seat::B)?) / 2.0)
}

fn pot_after(rules: &mut RulesRunner, position: &Position, chosen: Move) -> Option<f64> {
    let (next, Outcome::Ongoing) = rules.apply(position, chosen).ok()? else { return None };
    pot_of(rules, &next)
}
