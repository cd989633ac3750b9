//! Checks what the audit relies on: `movesFor`, `isForced` and `applySecret`. It also checks `guessHidden`.

use alloy_primitives::keccak256;
use alloy_sol_types::SolError;
use turngrid_bindings::{
    ITurnGame::{InvalidMove, Seat},
    StateRules::movesDependOnHandsCall,
    limits::AUDIT_GAS_LIMIT,
};
use turngrid_evm::Error as Cause;
use turngrid_rules::{
    Call, Hand, Move, Position, RulesRunner, Step, calls,
    steps::{is_card, is_choice, is_secret},
};

use super::{
    checker::{Checker, first_duplicate},
    flaw::{Check, CheckError, Flaw, fail},
};
use crate::{next_actor::describe_moves, secrets::Secrets};

/// The most gas that the rules may use for one step of an audit. A call of the audit starts another step until it has
/// used 800,000 gas, and then needs some more to store its progress.
pub const AUDIT_STEP_LIMIT: u64 = AUDIT_GAS_LIMIT / 2;
/// A longer list of moves is not taken for the answers to a shot.
const MOST_ANSWERS: usize = 16;

/// What can come next in honest play.
pub(crate) struct Options {
    /// As [`Secrets::options`] gives them.
    pub moves: Vec<Move>,
    /// The gas of `movesFor`, if an audit would call it.
    pub audit_gas: u64,
}

impl Options {
    pub fn unaudited(moves: Vec<Move>) -> Self {
        Self { moves, audit_gas: 0 }
    }
}

impl Checker {
    /// Runs [`Check::Options`].
    pub(super) fn honest_options(&mut self, position: &Position, secrets: &Secrets) -> Result<Options, CheckError> {
        let step = self.rules.step(position)?;
        let (seat, legal) = self.rules.turn(position)?;
        if is_card(step) {
            return self.cards_that_can_come(position, step, secrets).map(Options::unaudited);
        }
        if !self.rules.is_audited() || !is_choice(step) {
            return Ok(Options::unaudited(legal));
        }
        let before = self.rules.work();
        let allowed = self.allowed_moves(position, secrets.hand(seat), &legal)?;
        let audit_gas = self.rules.work() - before;
        if step == Step::Hide || allowed.len() < legal.len() {
            self.moves_are_audited(step, secrets.hand(seat))?;
        }
        self.forced_move(position, secrets.hand(seat), &allowed)?;
        if step == Step::Both {
            self.second_seat_is_free(position, &secrets.hands[1 - seat as usize], legal[0], &allowed)?;
        }
        Ok(Options { moves: allowed, audit_gas })
    }

    fn allowed_moves(&mut self, position: &Position, hand: &Hand, legal: &[Move]) -> Result<Vec<Move>, CheckError> {
        let call = calls::moves_for(position, hand);
        let allowed = self.rules.call(&call)?;
        let (problem, assertion) = if allowed.is_empty() {
            let problem = "allows no move, so an honest player would lose. List a move such as a pass in \
                           legalMovesOf, and allow it where the hand has nothing else";
            (problem.to_owned(), "assert(allowed.length != 0);".to_owned())
        } else if let Some(extra) = allowed.iter().find(|chosen| !legal.contains(chosen)) {
            let problem = format!(
                "allows move {extra}, which legalMovesOf does not list. legalMovesOf must list every move that some \
                 hand allows, and movesFor only narrows that list"
            );
            (problem, format!("assert(!_lists(allowed, {extra}) || _lists(rules.legalMovesOf(board), {extra}));"))
        } else if let Some((first, second)) = first_duplicate(&allowed) {
            let assertion = format!("assert(allowed.length <= {second} || allowed[{first}] != allowed[{second}]);");
            (format!("lists move {} twice", allowed[first]), assertion)
        } else {
            return Ok(allowed);
        };
        let problem = format!("movesFor {problem}. The mover holds {}", self.describe_hand(hand));
        let assertion = format!("uint8[] memory allowed = {};\n{assertion}", self.moves_for_expression(hand));
        Err(Flaw::of(Check::Options, &call, problem, assertion).into())
    }

    /// Checks a step in which the mover's hand matters. The audit replays moves only if the rules ask it to.
    fn moves_are_audited(&mut self, step: Step, hand: &Hand) -> Result<(), CheckError> {
        let call = Call::of(&movesDependOnHandsCall);
        if self.call_if_implemented(&call)? != Some(false) {
            return Ok(());
        }
        let why = if step == Step::Hide { "the game has Step.Hide" } else { "movesFor narrows the legal moves" };
        let problem =
            format!("movesDependOnHands is false, but {why}, and the audit would not check that: return true");
        let assertion = format!(
            "if (rules.movesDependOnHands()) return;\nassert(rules.stepOf(board) != Step.Hide);\n\
             assert({}.length == rules.legalMovesOf(board).length);",
            self.moves_for_expression(hand)
        );
        fail(Check::Options, &call, problem, assertion)
    }

    fn forced_move(&mut self, position: &Position, hand: &Hand, allowed: &[Move]) -> Result<(), CheckError> {
        let call = calls::is_forced(position);
        if !self.rules.call(&call)? || allowed.len() == 1 {
            return Ok(());
        }
        let problem = format!(
            "isForced is true, but movesFor allows {} moves. Return true only where every hand leaves exactly one. \
             The mover holds {}",
            allowed.len(),
            self.describe_hand(hand)
        );
        let assertion = format!("assert(!rules.isForced(board) || {}.length == 1);", self.moves_for_expression(hand));
        fail(Check::Options, &call, problem, assertion)
    }

    /// The audit catches only what `movesFor` forbids, so it must forbid every answer but the true one.
    pub(super) fn one_answer(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        if !self.rules.is_audited() || self.rules.step(position)? != Step::Move {
            return Ok(());
        }
        let (seat, legal) = self.rules.turn(position)?;
        if !asks_hit_or_miss(&mut self.rules, position, &legal) {
            return Ok(());
        }
        let hand = secrets.hand(seat);
        let call = calls::moves_for(position, hand);
        let allowed = self.rules.call(&call)?;
        if allowed.len() <= 1 {
            return Ok(());
        }
        let problem = format!(
            "seat {seat:?} can lie about a hit, and still pass every audit: movesFor lets it choose among {}. \
             Override movesFor to allow only the answer that is true of the hand. If a false answer is part of the \
             game, name the moves as claims, such as \"claim hit\". The mover holds {}",
            describe_moves(&mut self.rules, position, &allowed),
            self.describe_hand(hand)
        );
        fail(Check::Answer, &call, problem, format!("assert({}.length == 1);", self.moves_for_expression(hand)))
    }

    /// The second seat of a simultaneous round seals its move first, but the audit checks it after the first seat's.
    fn second_seat_is_free(
        &mut self,
        position: &Position,
        hand: &Hand,
        usual: Move,
        first_moves: &[Move],
    ) -> Result<(), CheckError> {
        // One first move is enough, since each position tries another.
        let chosen = first_moves[position.board().as_limbs()[0] as usize % first_moves.len()];
        self.try_move(position, chosen, true)?;
        let [sealed_in, audited_in] = [usual, chosen].map(|first| self.rules.apply(position, first));
        let call = calls::moves_for(&audited_in?.0, hand);
        if self.rules.moves_for(&sealed_in?.0, hand)? == self.rules.call(&call)? {
            return Ok(());
        }
        let [a, b] = [usual, chosen].map(|first| self.rules.move_name(position, first));
        let problem = format!(
            "movesFor lets the second seat's moves depend on the first's choice: they differ after {a} and after \
             {b}, so an honest player could fail the audit"
        );
        let asked = format!("movesFor(#, {})", self.dialect().whole_hand(hand));
        fail(Check::Options, &call, problem, self.dialect().assert_same_after(&asked, usual, chosen))
    }

    /// Only the referee of a game that declares hands ever calls `movesFor`.
    pub(super) fn undeclared_moves_for(&mut self, position: &Position) -> Result<(), CheckError> {
        if self.rules.features().is_none_or(|features| features.hands) || !is_choice(self.rules.step(position)?) {
            return Ok(());
        }
        let hand = Hand::default();
        let call = calls::moves_for(position, &hand);
        let legal = self.rules.turn(position)?.1;
        if self.call_if_implemented(&call).is_ok_and(|allowed| allowed.is_none_or(|allowed| allowed == legal)) {
            return Ok(());
        }
        let problem = "the rules override movesFor, but no audit would call it, so a player could make any legal \
                       move: override features(), and return true for `hands`";
        let assertion = format!(
            "(,, bool hands) = rules.features();\nif (hands) return;\n\
             assert(keccak256(abi.encode({})) == keccak256(abi.encode(rules.legalMovesOf(board))));",
            self.moves_for_expression(&hand)
        );
        fail(Check::DeclaredHands, &call, problem.into(), assertion)
    }

    pub(super) fn secret_step(&mut self, position: &Position) -> Result<(), CheckError> {
        let step = self.rules.step(position)?;
        if !is_secret(step) {
            return Ok(());
        }
        let call = calls::apply_secret(position);
        let problem = match self.rules.call(&call) {
            Ok(next) if next != *position => return Ok(()),
            Ok(_) => format!(
                "applySecret returns the state unchanged, so Step.{step:?} would repeat for ever. Count the secret \
                 in the state, or go on to the next step"
            ),
            Err(error) if error.cause == Cause::Reverted(InvalidMove.abi_encode().into()) => format!(
                "applySecret reverted with InvalidMove() at Step.{step:?}. That step calls applySecret in place of \
                 applyMove: override it, and return the public state after the secret"
            ),
            Err(error) => return Err(error.into()),
        };
        let assertion = "assert(keccak256(rules.applySecret(board)) != keccak256(board));";
        fail(Check::Secret, &call, problem, assertion.into())
    }

    pub(super) fn guesses(&mut self, position: &Position, secrets: &Secrets) -> Result<(), CheckError> {
        if !self.rules.is_audited() {
            return Ok(());
        }
        let random = keccak256(position.board().to_be_bytes::<24>()).into();
        for seat in [Seat::A, Seat::B] {
            let call = calls::guess_hidden(position, seat, random);
            let guessed = self.rules.call(&call)?.len();
            let made = secrets.hand(seat).hidden.len();
            if guessed != 0 && guessed != made {
                let problem = format!(
                    "guessHidden gives {guessed} moves for seat {seat:?}, which has made {made} hidden moves since \
                     the last show. Return one for each, or an empty list"
                );
                let assertion = format!(
                    "uint256 guessed = rules.guessHidden(board, Seat.{seat:?}, {random}).length;\n\
                     assert(guessed == 0 || guessed == {made});"
                );
                return fail(Check::Guesses, &call, problem, assertion);
            }
        }
        Ok(())
    }

    /// The flaw of a step that costs the audit too much gas. `chosen` is `None` for a show.
    pub fn unauditable(&mut self, position: &Position, secrets: &Secrets, chosen: Option<Move>, gas: u64) -> Flaw {
        let step = self.rules.step(position).expect("it was checked");
        let seat = self.rules.turn(position).expect("it was checked").0;
        let [a, b] = secrets.hands.each_ref().map(|hand| self.dialect().whole_hand(hand));
        let limit = format!("{{gas: {AUDIT_STEP_LIMIT}}}");
        let (functions, assertion) = match chosen {
            None => ("applyShow", format!("rules.resolveShow{limit}(board, {a}, {b});")),
            Some(chosen) => (
                if is_secret(step) { "movesFor and applySecret" } else { "movesFor and applyMove" },
                format!(
                    "rules.replayStep{limit}(board, Step.{step:?}, {chosen}, {});",
                    if seat == Seat::A { a } else { b }
                ),
            ),
        };
        let problem = format!(
            "the audit needs {gas} gas for this one step, which may have {AUDIT_STEP_LIMIT} of the {AUDIT_GAS_LIMIT} \
             for a call of the audit. Make {functions} cheaper"
        );
        match chosen {
            None => Flaw::of(Check::AuditGas, &calls::apply_show(position, &secrets.hands), problem, assertion),
            Some(_) => Flaw::of(Check::AuditGas, &calls::moves_for(position, secrets.hand(seat)), problem, assertion),
        }
    }

    /// Describes a hand by its parts, since `handName` may be the faulty function.
    pub(super) fn describe_hand(&mut self, hand: &Hand) -> String {
        let cards: Vec<String> = hand.cards.iter().map(|card| self.rules.card_name(*card)).collect();
        let hidden: Vec<String> = hand.hidden.iter().map(Move::to_string).collect();
        match (cards.join(" "), hidden.join(" ")) {
            (cards, hidden) if cards.is_empty() && hidden.is_empty() => {
                format!("only the random word {:#x}", hand.random)
            }
            (cards, hidden) if hidden.is_empty() => format!("the cards [{cards}]"),
            (cards, hidden) if cards.is_empty() => format!("the hidden moves [{hidden}]"),
            (cards, hidden) => format!("the cards [{cards}] and the hidden moves [{hidden}]"),
        }
    }

    fn moves_for_expression(&self, hand: &Hand) -> String {
        format!("rules.movesFor(board, {})", self.dialect().whole_hand(hand))
    }
}

/// Whether a position's legal moves include one that is named "hit" and one that is named "miss".
pub(crate) fn asks_hit_or_miss(rules: &mut RulesRunner, position: &Position, legal: &[Move]) -> bool {
    if !(2..=MOST_ANSWERS).contains(&legal.len()) {
        return false;
    }
    let names = rules.move_names(position).unwrap_or_default();
    let is_listed = |answer: &&str| names.iter().any(|name| name.trim_end_matches('!').eq_ignore_ascii_case(answer));
    ["hit", "miss"].iter().all(is_listed)
}
