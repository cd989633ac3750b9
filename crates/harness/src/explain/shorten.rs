//! Shrinks the line of play that leads to a flaw.

use std::collections::{HashSet, VecDeque};

use rand::{SeedableRng, seq::IndexedRandom};
use rand_chacha::ChaCha8Rng;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Line, Position, RulesRunner, Step};

use crate::{
    checks::{Check, Checker, Finding},
    hands::random_hands,
    playout::Walk,
    reference::Reference,
    repetitions::Repetitions,
    secrets::{Secrets, words_of_round},
};

/// Each of the three searches stops after `MAX_LINES` lines or `MAX_GAS` gas.
const MAX_LINES: usize = 1500;
const MAX_GAS: u64 = 250_000_000;

struct LineSearch<'a> {
    checker: &'a mut Checker,
    reference: Option<&'a Reference>,
    best: Finding,
    passed: HashSet<(Position, Secrets)>,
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
            let walk = self.walk(following(&moves));
            if self.improves(&walk) {
                return true;
            }
            let end = walk.line.end();
            if walk.outcome == Outcome::Ongoing && seen.insert((end.clone(), self.what_matters(&walk.secrets))) {
                let options = walk.secrets.options(&mut self.checker.rules, end).unwrap_or_default();
                waiting.extend(options.into_iter().map(|chosen| [&moves[..], &[chosen]].concat()));
            }
        }
        true
    }

    fn try_random_lines(&mut self) {
        self.renew_budget();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        while self.has_budget() {
            let walk = self.walk(|legal| legal.choose(&mut rng).copied());
            self.improves(&walk);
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
                let walk = self.walk(following(&fewer));
                if !self.improves(&walk) {
                    from += run;
                }
            }
            run /= 2;
        }
    }

    /// Plays an honest line that is shorter than the best one. It stops early if the match ends or the rules fail.
    fn walk(&mut self, mut choose: impl FnMut(&[u8]) -> Option<u8>) -> Walk {
        let length = self.length();
        let rules = &mut self.checker.rules;
        let best = &self.best;
        let is_audited = rules.is_audited();
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let mut new_round = |round| {
            let last_words = || if is_audited { best.words } else { random_hands(&mut rng) };
            Secrets::new(words_of_round(&best.line, round).unwrap_or_else(last_words))
        };
        let mut walk = Walk::start(rules, new_round(0));
        let mut repetitions = Repetitions::default();
        let mut step = |walk: &mut Walk| {
            let position = &walk.position();
            if rules.step(position).ok()? == Step::Show {
                if walk.has_just_shown() {
                    return None;
                }
                return walk.show(rules, new_round(walk.line.shows().len() + 1)).ok();
            }
            let key = rules.repetition_key(position);
            let may_move = walk.line.moves().len() + 1 < length && repetitions.count(key) < Repetitions::DRAW;
            let chosen = choose(&may_move.then(|| walk.secrets.options(rules, position))?.ok()?)?;
            walk.play(rules, chosen).ok()
        };
        while walk.outcome == Outcome::Ongoing && step(&mut walk).is_some() {}
        walk
    }

    fn improves(&mut self, walk: &Walk) -> bool {
        self.lines_left -= 1;
        let found = match (self.best.flaw.check, self.reference) {
            // If the reference breaks down now, the difference that it has shown still stands.
            (Check::Agreement, Some(reference)) => reference
                .compare(&mut self.checker.rules, &walk.line, walk.outcome, walk.secrets.words())
                .ok()
                .and_then(|compared| compared.difference),
            (check, _) => self.first_failure(check, walk),
        };
        found.map(|found| self.best = found).is_some()
    }

    fn first_failure(&mut self, check: Check, Walk { line, outcome, secrets }: &Walk) -> Option<Finding> {
        let words = secrets.words();
        let mut positions = line.all_positions();
        positions.pop_if(|_| *outcome != Outcome::Ongoing && !check.holds_after_the_end());
        let all_secrets = Secrets::along(&mut self.checker.rules, line, words);
        for (index, (position, secrets)) in positions.into_iter().zip(all_secrets).enumerate() {
            let key = (position, if check.reads_secrets() { self.what_matters(&secrets) } else { Secrets::default() });
            if !self.passed.contains(&key)
                && let Err(flaw) = self.checker.check_with(check, &key.0, &secrets)
            {
                return Some(Finding::on(line, *outcome, words, index, flaw));
            }
            self.passed.insert(key);
        }
        None
    }

    /// The secrets that tell two visits of a position apart. Without an audit, the checks choose their own hands.
    fn what_matters(&self, secrets: &Secrets) -> Secrets {
        if self.checker.rules.is_audited() { secrets.clone() } else { Secrets::default() }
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
