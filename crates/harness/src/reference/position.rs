//! Compares what a reference says of one position with what the rules say.

use alloy_primitives::keccak256;
use serde::Deserialize;
use serde_json::Value;
use turngrid_bindings::ITurnGame::{Outcome, Seat};
use turngrid_rules::{
    Call, Counter, Position, RulesRunner, Step, calls,
    labels::TEXT_LIMIT,
    steps::{is_card, is_choice},
};

use super::excerpt;
use crate::{
    Fault,
    checks::{Check, Dialect, Flaw, literal},
    next_actor::{NextActor, describe_state},
    secrets::Secrets,
};

/// The most moves that a message lists for one side of a difference.
const MOVES_SHOWN: usize = 20;

/// What the reference says of one position.
#[derive(Deserialize)]
pub(super) struct ReportedPosition {
    seat: Option<ReportedActor>,
    moves: Option<Vec<Value>>,
    outcome: Option<ReportedOutcome>,
    cells: Option<Vec<u8>>,
    status: Option<String>,
    counters: Option<Vec<i64>>,
}

#[derive(Clone, Copy, Deserialize)]
enum ReportedActor {
    A,
    B,
    #[serde(rename = "chance")]
    Chance,
    #[serde(rename = "show")]
    Show,
}

#[derive(Clone, Copy, Deserialize)]
enum ReportedOutcome {
    A,
    B,
    #[serde(rename = "draw")]
    Draw,
}

impl ReportedPosition {
    pub fn is_drawn(&self) -> bool {
        matches!(self.outcome, Some(ReportedOutcome::Draw))
    }

    /// Whether it says more than who is to move.
    pub fn is_complete(&self) -> bool {
        self.outcome.is_some() || self.moves.is_some() || matches!(self.seat, Some(ReportedActor::Show))
    }

    /// Compares one position. A call to the rules that fails is not a difference, because other checks report it.
    pub fn differs(
        &self,
        rules: &mut RulesRunner,
        position: &Position,
        secrets: &Secrets,
        outcome: Outcome,
        needs_moves: bool,
    ) -> Result<Option<Flaw>, Fault> {
        let is_running = outcome == Outcome::Ongoing;
        let ours = (outcome, if is_running { NextActor::at(rules, position) } else { None });
        // The protocol has one word for rolls and cards.
        let means_a_card =
            ours.1 == Some(NextActor::Card) || (ours.1 != Some(NextActor::Roll) && rules.deck_size() != 0);
        let chance = if means_a_card { NextActor::Card } else { NextActor::Roll };
        let has_moves = self.moves.is_some() || !needs_moves;
        let theirs = match (self.outcome, self.seat) {
            (Some(ReportedOutcome::A), _) => (Outcome::AWins, None),
            (Some(ReportedOutcome::B), _) => (Outcome::BWins, None),
            (Some(ReportedOutcome::Draw), _) => (Outcome::Draw, None),
            (None, Some(ReportedActor::A)) if has_moves => (Outcome::Ongoing, Some(NextActor::Seat(Seat::A))),
            (None, Some(ReportedActor::B)) if has_moves => (Outcome::Ongoing, Some(NextActor::Seat(Seat::B))),
            (None, Some(ReportedActor::Chance)) if has_moves => (Outcome::Ongoing, Some(chance)),
            (None, Some(ReportedActor::Show)) => (Outcome::Ongoing, Some(NextActor::Show)),
            _ => return Err(Fault("the reference gave a position with no outcome, and no seat or no moves".into())),
        };
        if is_running && ours.1.is_none() {
            return Ok(None);
        }
        if ours != theirs {
            return Ok(Some(states_differ(rules, ours, theirs)));
        }
        let moves = self.moves.as_ref().filter(|_| is_running);
        Ok((moves.and_then(|theirs| moves_differ(rules, position, secrets, theirs)))
            .or_else(|| cells_differ(rules, position, self.cells.as_ref()?))
            .or_else(|| statuses_differ(rules, position, self.status.as_ref()?))
            .or_else(|| counters_differ(rules, position, self.counters.as_ref()?)))
    }
}

fn states_differ(
    rules: &RulesRunner,
    ours: (Outcome, Option<NextActor>),
    theirs: (Outcome, Option<NextActor>),
) -> Flaw {
    let [our_state, their_state] = [ours, theirs].map(|(outcome, due)| describe_state(rules, outcome, due));
    let mut assertion = format!("assert(outcome == Outcome.{:?});", theirs.0);
    match theirs.1 {
        Some(NextActor::Seat(seat)) => {
            if rules.is_audited() {
                assertion += "\nStep step = rules.stepOf(board);\n\
                              assert(step == Step.Move || step == Step.Both || step == Step.Hide);";
            } else if rules.is_dealt() {
                assertion += "\nassert(rules.stepOf(board) == Step.Move || rules.stepOf(board) == Step.Both);";
            }
            assertion += &format!("\nassert(rules.seatToMove(board) == Seat.{seat:?});");
        }
        Some(NextActor::Roll) => assertion += "\nassert(rules.stepOf(board) == Step.Roll);",
        Some(NextActor::Card) => {
            assertion += "\nStep step = rules.stepOf(board);\n\
                          assert(step == Step.Deal || step == Step.Flip || step == Step.Roll);";
        }
        Some(NextActor::Show) => assertion += "\nassert(rules.stepOf(board) == Step.Show);",
        None => {}
    }
    let problem = format!("the rules say that {our_state}, and the reference that {their_state}");
    Flaw::of_the_last_move(Check::Agreement, problem, assertion)
}

/// Compares the moves that the mover's hand allows, or the cards that are still in the deck.
fn moves_differ(rules: &mut RulesRunner, position: &Position, secrets: &Secrets, theirs: &[Value]) -> Option<Flaw> {
    let step = rules.step(position).ok()?;
    let ours = secrets.options(rules, position).ok()?;
    let by_name = theirs.iter().any(Value::is_string) && !is_card(step);
    let spellings = by_name.then(|| rules.spellings(position)).transpose().ok()?;
    let mut listed = [false; 256];
    let mut only_theirs = Vec::new();
    for given in theirs {
        let chosen = match given {
            // A deck may have several cards with one name.
            Value::String(text) if is_card(step) => {
                ours.iter().copied().find(|card| !listed[usize::from(*card)] && rules.card_name(*card) == *text)
            }
            Value::String(text) => spellings.as_ref()?.find(text),
            number => number.as_u64().and_then(|number| number.try_into().ok()),
        };
        match chosen.filter(|chosen| ours.contains(chosen)) {
            Some(chosen) => listed[usize::from(chosen)] = true,
            None => only_theirs.push(given.as_str().map_or_else(|| given.to_string(), str::to_owned)),
        }
    }
    let only_ours: Vec<u8> = ours.iter().copied().filter(|chosen| !listed[usize::from(*chosen)]).collect();
    if only_ours.is_empty() && only_theirs.is_empty() {
        return None;
    }
    let names: Vec<String> = only_ours.iter().map(|chosen| rules.move_name(position, *chosen)).collect();
    let sides = [("the rules allow", names), ("the reference allows", only_theirs)];
    let description = sides
        .iter()
        .filter(|(_, moves)| !moves.is_empty())
        .map(|(who, moves)| format!("only {who} {}", list_moves(moves)));
    let description = description.collect::<Vec<_>>().join(", and ");
    if is_card(step) {
        let problem = format!("the cards that can come differ: {description}");
        // The state does not hold the deck, so no call to the rules shows the difference.
        return Some(Flaw::of(Check::Agreement, &calls::step_of(position), problem, String::new()));
    }
    let (call, expression) = listing_call(rules, position, step, secrets)?;
    let assertion = match only_ours.first() {
        Some(chosen) => format!("assert(!_lists({expression}, {chosen}));"),
        None => format!("assert({expression}.length == {});", theirs.len()),
    };
    Some(Flaw::of(Check::Agreement, &call, format!("the legal moves differ: {description}"), assertion))
}

/// The call that lists the moves which are compared, and that call in Solidity.
fn listing_call(
    rules: &mut RulesRunner,
    position: &Position,
    step: Step,
    secrets: &Secrets,
) -> Option<(Call<Vec<u8>>, String)> {
    if !rules.is_audited() || !is_choice(step) {
        return Some((calls::legal_moves_of(position), "rules.legalMovesOf(board)".into()));
    }
    let hand = secrets.hand(rules.seat(position).ok()?);
    Some((calls::moves_for(position, hand), format!("rules.movesFor(board, {})", Dialect::State.whole_hand(hand))))
}

fn list_moves(names: &[String]) -> String {
    let shown: Vec<String> = names.iter().take(MOVES_SHOWN).map(|name| excerpt(name)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

fn cells_differ(rules: &mut RulesRunner, position: &Position, theirs: &[u8]) -> Option<Flaw> {
    let ours = rules.cells(position).ok().filter(|ours| ours != theirs)?;
    let assertion = match ours.iter().zip(theirs).position(|(ours, theirs)| ours != theirs) {
        Some(cell) => format!("assert(rules.cellsOf(board)[{cell}] == {});", theirs[cell]),
        None => format!("assert(rules.cellsOf(board).length == {});", theirs.len()),
    };
    let problem = if theirs.len() == ours.len() {
        format!("the cells differ. The reference has:\n{}", rules.draw(theirs))
    } else {
        format!("the cells differ: the rules have {}, and the reference has {}", ours.len(), theirs.len())
    };
    Some(Flaw::of(Check::Agreement, &calls::cells_of(position), problem, assertion))
}

fn statuses_differ(rules: &mut RulesRunner, position: &Position, theirs: &str) -> Option<Flaw> {
    let ours = Some(rules.status_text(position).unwrap_or_default()).filter(|ours| ours != theirs)?;
    let problem = format!("statusText is {ours:?}, and the reference has \"{}\"", excerpt(theirs));
    let assertion = if theirs.len() <= TEXT_LIMIT {
        format!("assert(_same(rules.statusText(board), {}));", literal(theirs))
    } else {
        format!("assert(keccak256(bytes(rules.statusText(board))) == {});", keccak256(theirs))
    };
    Some(Flaw::of(Check::Agreement, &calls::status_text(position), problem, assertion))
}

fn counters_differ(rules: &mut RulesRunner, position: &Position, theirs: &[i64]) -> Option<Flaw> {
    let ours = rules.counters(position);
    let (problem, assertion) = if ours.len() != theirs.len() {
        let problem = format!("the rules have {}, and the reference has {}", ours.len(), theirs.len());
        (problem, format!("assert(rules.countersOf(board).length == {});", theirs.len()))
    } else {
        let index = ours.iter().zip(theirs).position(|(ours, theirs)| ours.value != *theirs)?;
        let Counter { name, value, .. } = &ours[index];
        let problem = format!("counter {index}, {name:?}, is {value}, and the reference has {}", theirs[index]);
        (problem, format!("assert(rules.countersOf(board)[{index}].value == {});", theirs[index]))
    };
    Some(Flaw::of(
        Check::Agreement,
        &calls::counters_of(position),
        format!("the counters differ: {problem}"),
        assertion,
    ))
}
