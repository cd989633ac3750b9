//! Shrinks the line of play that leads to a flaw.

use std::collections::{HashSet, VecDeque};

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Line, Position, RulesRunner, Step};

use crate::{
    checks::{Check, Checker, Finding},
    hands::random_hands,
    reference::Reference,
    repetitions::Repetitions,
};

/// Each of the three searches stops after `MAX_LINES` lines or `MAX_GAS` gas.
const MAX_LINES: usize = 1500;
const MAX_GAS: u64 = 250_000_000;

struct LineSearch<'a> {
    checker: &'a mut Checker,
    reference: Option<&'a Reference>,
    best: Finding,
    passed: HashSet<Position>,
    lines_left: usize,
    gas_limit: u64,
}

/// Returns the shortest line that the searches find on which the same check fails.
pub(super) fn shorten(checker: &mut Checker, reference: Option<&Reference>, found: Finding) -> Finding {
    let mut search =
        LineSearch { checker, reference, best: found, passed: HashSet::new(), lines_left: 0, gas_limit: 0 };
    if !search.try_every_short_line() {
        search.try_random_lines();
        search.leave_moves_out();
    }
    search.best
}

/// Removes the moves that only return to an earlier position. The line must have no shows.
pub(super) fn without_loops(rules: &RulesRunner, line: &Line) -> Line {
    let positions = line.positions();
    let mut steps = Vec::new();
    let last_visit = |turn: usize| positions.iter().rposition(|position| *position == positions[turn]).unwrap_or(turn);
    let mut turn = last_visit(0);
    while let Some(&chosen) = line.moves().get(turn) {
        steps.push((chosen, positions[turn + 1].clone()));
        turn = last_visit(turn + 1);
    }
    Line::recall(rules, steps)
}

impl LineSearch<'_> {
    /// Searches breadth first, and returns whether the search went far enough to prove that no line is shorter.
    fn try_every_short_line(&mut self) -> bool {
        self.renew_budget();
        let mut waiting = VecDeque::from([Vec::new()]);
        let mut seen = HashSet::new();
        while let Some(moves) = waiting.pop_front().filter(|moves| moves.len() < self.length()) {
            if !self.has_budget() {
                return false;
            }
            let (line, outcome) = self.walk(following(&moves));
            if self.improves(&line, outcome) {
                return true;
            }
            if outcome == Outcome::Ongoing && seen.insert(line.end().clone()) {
                let legal = self.checker.rules.turn(line.end()).map(|(_, legal)| legal).unwrap_or_default();
                waiting.extend(legal.into_iter().map(|chosen| [&moves[..], &[chosen]].concat()));
            }
        }
        true
    }

    fn try_random_lines(&mut self) {
        self.renew_budget();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        while self.has_budget() {
            let (line, outcome) = self.walk(|legal| legal.choose(&mut rng).copied());
            self.improves(&line, outcome);
        }
    }

    /// Tries to delete runs of moves. Runs of even length come first, because deleting one leaves every other move with
    /// its player.
    fn leave_moves_out(&mut self) {
        self.renew_budget();
        let mut run = self.length().next_power_of_two() / 2;
        while run > 0 {
            let mut from = 0;
            while from + run <= self.length() && self.has_budget() {
                let moves = self.best.line.moves();
                let fewer = [&moves[..from], &moves[from + run..]].concat();
                let (line, outcome) = self.walk(following(&fewer));
                if !self.improves(&line, outcome) {
                    from += run;
                }
            }
            run /= 2;
        }
    }

    /// Plays a legal line that is shorter than the best one. It stops early if the match ends or the rules fail.
    fn walk(&mut self, mut choose: impl FnMut(&[u8]) -> Option<u8>) -> (Line, Outcome) {
        let length = self.length();
        let rules = &mut self.checker.rules;
        let mut line = Line::start(rules);
        let mut outcome = Outcome::Ongoing;
        let mut repetitions = Repetitions::default();
        let shows = self.best.line.shows();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut step = |rules: &mut RulesRunner, line: &mut Line| {
            if rules.step(line.end()).ok()? == Step::Show {
                let hands = shows
                    .get(line.shows().len())
                    .map_or_else(|| random_hands(&mut rng), |show| show.hands.each_ref().map(|hand| hand.random));
                let follows_a_show = line.shows().last().is_some_and(|show| show.turn == line.moves().len());
                return if follows_a_show { None } else { line.show(rules, hands.map(Into::into)).ok() };
            }
            let key = rules.repetition_key(line.end());
            let may_move = line.moves().len() + 1 < length && repetitions.count(key) < Repetitions::DRAW;
            let legal = may_move.then(|| rules.turn(line.end()))?.ok()?.1;
            line.play(rules, choose(&legal)?).ok()
        };
        while outcome == Outcome::Ongoing {
            let Some(next) = step(rules, &mut line) else { break };
            outcome = next;
        }
        (line, outcome)
    }

    fn improves(&mut self, line: &Line, outcome: Outcome) -> bool {
        self.lines_left -= 1;
        let found = match (self.best.flaw.check, self.reference) {
            // If the reference breaks down now, the difference that it has shown still stands.
            (Check::Agreement, Some(reference)) => {
                reference.compare(&mut self.checker.rules, line, outcome).ok().and_then(|compared| compared.difference)
            }
            (check, _) => self.first_failure(check, line, outcome),
        };
        found.map(|found| self.best = found).is_some()
    }

    fn first_failure(&mut self, check: Check, line: &Line, outcome: Outcome) -> Option<Finding> {
        let mut positions = line.all_positions();
        positions.pop_if(|_| outcome != Outcome::Ongoing && !check.holds_after_the_end());
        for (index, position) in positions.into_iter().enumerate() {
            if !self.passed.contains(&position)
                && let Err(flaw) = self.checker.check(check, &position)
            {
                return Some(Finding::on(line, outcome, index, flaw));
            }
            self.passed.insert(position);
        }
        None
    }

    fn length(&self) -> usize {
        self.best.line.moves().len()
    }

    fn renew_budget(&mut self) {
        self.lines_left = MAX_LINES;
        self.gas_limit = self.checker.rules.work() + MAX_GAS;
    }

    fn has_budget(&self) -> bool {
        self.length() > 0 && self.lines_left > 0 && self.checker.rules.work() < self.gas_limit
    }
}

/// Returns a chooser that plays `moves` in order, and skips those that are not legal.
fn following(moves: &[u8]) -> impl FnMut(&[u8]) -> Option<u8> {
    let mut moves = moves.iter().copied();
    move |legal| moves.find(|chosen| legal.contains(chosen))
}
