//! The moves, rolls and cards of some matches, with what the rules say about each.

use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{Line, Move, Position, RulesRunner, Step};

use super::report::{Warning, WarningKind};
use crate::{
    next_actor::describe_moves,
    secrets::{Secrets, words_of_round},
};

/// Matches are added to a sample until it has two, and has used this much gas.
const SAMPLE_GAS: u64 = 40_000_000;
const FEWEST_MATCHES: usize = 2;
/// A claim that something always or never happens needs this many cases.
pub(super) const FEWEST_CASES: usize = 20;
/// Naming moves is expensive, so a search that needs their names looks at this many decisions.
pub(super) const NAMED_DECISIONS: usize = 300;

pub(super) struct Sample<'a> {
    pub matches: Vec<Vec<Decision<'a>>>,
}

/// Who makes a decision.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Decider {
    /// Chance, by a roll.
    Chance,
    /// The deck, by a card that is turned face up.
    FaceUp,
    /// The deck, by a card that is dealt face down.
    FaceDown,
    /// A seat, by a hidden move.
    Hidden(Seat),
    /// A seat, by an ordinary move.
    Open(Seat),
    /// A seat, by one of the two moves of a sealed round.
    Sealed(Seat),
}

impl Decider {
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Chance | Self::FaceUp | Self::FaceDown => None,
            Self::Hidden(seat) | Self::Open(seat) | Self::Sealed(seat) => Some(seat),
        }
    }
}

/// One move, roll or card of a match.
pub(super) struct Decision<'a> {
    pub line: &'a Line,
    /// How many moves came before it.
    pub turn: usize,
    pub position: &'a Position,
    pub decider: Decider,
    pub moves: Vec<Move>,
    /// What could come in honest play: the moves that the hand allows, the rolls, or the cards in the deck.
    pub allowed: Vec<Move>,
    pub secrets: Secrets,
    pub chosen: Move,
    /// The position that it led to, before any show.
    pub next: Position,
    pub outcome: Outcome,
}

impl<'a> Sample<'a> {
    pub fn of(rules: &mut RulesRunner, lines: &'a [Line]) -> Self {
        let gas_limit = rules.work() + SAMPLE_GAS;
        let mut matches = Vec::new();
        for line in lines {
            if matches.len() >= FEWEST_MATCHES && rules.work() > gas_limit {
                break;
            }
            matches.push(Self::decisions_of(rules, line).expect("the line was played before"));
        }
        Self { matches }
    }

    pub fn decisions(&self) -> impl Iterator<Item = &Decision<'a>> {
        self.matches.iter().flatten()
    }

    pub fn rolls(&self) -> impl Iterator<Item = &Decision<'a>> {
        self.decisions().filter(|decision| decision.decider == Decider::Chance)
    }

    pub fn open_moves(&self) -> impl Iterator<Item = &Decision<'a>> {
        self.decisions().filter(|decision| decision.is_open())
    }

    fn decisions_of(rules: &mut RulesRunner, line: &'a Line) -> turngrid_rules::Result<Vec<Decision<'a>>> {
        let mut found = Vec::new();
        let mut previous_step = Step::Move;
        let mut secrets = Secrets::default();
        let mut round = None;
        for (turn, (position, chosen)) in line.steps().take(rules.turn_limit()).enumerate() {
            let shows = line.shows().partition_point(|show| show.turn <= turn);
            if round.replace(shows) != Some(shows) {
                secrets = Secrets::new(words_of_round(line, shows).unwrap_or_default());
            }
            let step = rules.step(position)?;
            let (seat, moves) = rules.turn(position)?;
            let decider = match step {
                Step::Roll => Decider::Chance,
                Step::Flip => Decider::FaceUp,
                Step::Deal => Decider::FaceDown,
                Step::Hide => Decider::Hidden(seat),
                _ if step == Step::Both || previous_step == Step::Both => Decider::Sealed(seat),
                _ => Decider::Open(seat),
            };
            // A line keeps no random words for its last round, and other words may not allow its moves.
            let allowed = secrets.options(rules, position).unwrap_or_default();
            let (next, outcome) = rules.apply_turn(position, chosen)?;
            let before = secrets.clone();
            secrets.follow(rules, position, chosen)?;
            found.push(Decision {
                line,
                turn,
                position,
                decider,
                moves,
                allowed,
                secrets: before,
                chosen,
                next,
                outcome,
            });
            previous_step = step;
        }
        Ok(found)
    }
}

impl Decision<'_> {
    pub fn has_choice(&self) -> bool {
        self.moves.len() > 1
    }

    /// Whether it is a player's move that everyone sees, at once or when both seats have chosen.
    pub fn is_open(&self) -> bool {
        matches!(self.decider, Decider::Open(_) | Decider::Sealed(_))
    }

    /// Whether the mover's hand forbids some of the legal moves.
    pub fn is_narrowed(&self) -> bool {
        self.allowed.len() < self.moves.len()
    }

    /// The moves and shows that lead to this decision.
    pub fn line_before(&self) -> Line {
        let shows = self.line.shows().iter().filter(|show| show.turn <= self.turn).count();
        self.line.up_to(self.turn + shows)
    }

    /// A warning about this decision, with the moves that lead to it.
    pub fn warning(&self, rules: &mut RulesRunner, kind: WarningKind, message: String) -> Warning {
        Warning { kind, message, line: Some(self.line_before().text(rules)) }
    }

    /// The names of the first few legal moves.
    pub fn describe_moves(&self, rules: &mut RulesRunner) -> String {
        describe_moves(rules, self.position, &self.moves)
    }
}

/// Whether the cells, the counters, `statusText` and `positionName` of two positions are the same.
pub(super) fn look_alike(rules: &mut RulesRunner, one: &Position, other: &Position) -> bool {
    rules.status_text(one) == rules.status_text(other)
        && rules.cells(one).ok() == rules.cells(other).ok()
        && rules.position_name(one) == rules.position_name(other)
        && rules.counters(one) == rules.counters(other)
}
