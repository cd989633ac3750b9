//! The rules by which a campaign's model plays: either an independent Rust model, or the game's own contract.

use std::collections::HashMap;

use alloy_primitives::{U256, aliases::U192, keccak256};
use turngrid_bindings::{Artifact, ITurnGame::*};
use turngrid_rules::{Hand, Line, Position, Step};

use crate::{
    Fault,
    checks::{Check, Checker, Finding, Flaw, Subject},
    next_actor::describe_position,
    secrets::{Secrets, holds_something},
};

/// In most positions, moves are tried only until they have cost this much gas. That is all 256 in a small game.
const GAS_FOR_TRYING_MOVES: u64 = 400_000;
/// In the first position, and in one of this many, all are tried whatever they cost.
const THOROUGH_EVERY: u8 = 128;
/// In a `StateRules` game, the checks that play does not need may use about this much gas for each position. If they
/// cost more, they run in only some positions, but in at least one of `RAREST_CHECKS`.
const GAS_FOR_OPTIONAL_CHECKS: u64 = 100_000;
const RAREST_CHECKS: u64 = 16;

/// A position, as a model of the rules sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelPosition {
    /// The contract's own form of the position, or `None` from a model that knows nothing of it.
    pub board: Option<Position>,
    /// Row by row from the top, as indexes into the game's legend.
    pub cells: Vec<u8>,
    /// Who moves, or gets a face-down card, if the outcome is `Ongoing` and no roll, flip or show is due.
    pub to_move: Seat,
    /// The legal moves, rolls or flipped cards, if the outcome is `Ongoing`.
    pub moves: Vec<u8>,
    /// What the last move did.
    pub outcome: Outcome,
}

impl ModelPosition {
    /// What the contract should give as `MatchView.board`, if the model knows.
    pub(crate) fn board_value(&self) -> Option<U192> {
        self.board.as_ref().map(Position::board)
    }
}

/// The rules against which a [`Campaign`](crate::Campaign) checks a game's matches.
///
/// # Errors
///
/// A method returns a [`Fault`] if the rules are broken in that position. The campaign then fails with that fault.
pub trait RulesModel {
    /// The position before the first move.
    fn initial(&mut self) -> Result<ModelPosition, Fault>;
    /// The position after one of `position.moves`.
    fn after(&mut self, position: &ModelPosition, chosen: u8) -> Result<ModelPosition, Fault>;
    /// Equal for positions that count as the same for a draw by repetition. Zero, the default, is never counted.
    fn repetition_key(&mut self, _position: &ModelPosition) -> Result<U192, Fault> {
        Ok(U192::ZERO)
    }
    /// For a dealt game: what happens next in an unfinished position.
    fn step(&mut self, _position: &ModelPosition) -> Result<Step, Fault> {
        Ok(Step::Move)
    }
    /// For a game with hands: the position after A's and B's are shown.
    fn after_show(&mut self, _position: &ModelPosition, _hands: [U256; 2]) -> Result<ModelPosition, Fault> {
        Err(Fault("a show is due, and the model has no after_show".into()))
    }
    /// For a game with cards or hidden moves: like `after_show`, with all that the hands hold.
    fn after_whole_hands(&mut self, position: &ModelPosition, hands: &[Hand; 2]) -> Result<ModelPosition, Fault> {
        self.after_show(position, hands.each_ref().map(|hand| hand.random))
    }
    /// For a game with cards or hidden moves: the position after a face-down card or a hidden move, whatever it was.
    fn after_secret(&mut self, _position: &ModelPosition) -> Result<ModelPosition, Fault> {
        Err(Fault("a secret step is due, and the model has no after_secret".into()))
    }
    /// For an audited game: those of `position.moves` that the mover's hand allows.
    fn moves_for(&mut self, position: &ModelPosition, _hand: &Hand) -> Result<Vec<u8>, Fault> {
        Ok(position.moves.clone())
    }
    /// For a game with cards: how many the deck has.
    fn deck_size(&mut self) -> u8 {
        0
    }
}

/// The move or show that leads from one position to the next.
#[derive(Clone)]
enum Transition {
    Move(u8),
    Secret,
    Show(Box<[Hand; 2]>),
}

/// A [`RulesModel`] that calls the game's own pure functions. Each new position is checked against the referee's
/// requirements. In an audited game a lie may have led to the position, so only what a lie must leave working is
/// checked.
pub struct ContractRules {
    checker: Checker,
    checked: HashMap<Position, ModelPosition>,
    /// From where, and how, each position but the first was first reached.
    came_from: HashMap<Position, (Position, Transition)>,
    /// The optional checks run in one of this many positions. The first position's gas decides the number.
    optional_every: u64,
    pub(crate) first_finding: Option<Finding>,
}

impl ContractRules {
    /// Loads the rules of a compiled game.
    ///
    /// # Panics
    ///
    /// Panics if `boardShape` or `initialBoard` fails.
    #[track_caller]
    pub fn of(game: &'static Artifact) -> Self {
        match Checker::of(&Subject::of(game)) {
            Ok(checker) => Self {
                checker,
                checked: HashMap::new(),
                came_from: HashMap::new(),
                optional_every: 1,
                first_finding: None,
            },
            Err(flaw) => panic!("{}", flaw.problem),
        }
    }

    fn arrive(
        &mut self,
        from: &Position,
        transition: Transition,
        (next, outcome): (Position, Outcome),
    ) -> Result<ModelPosition, Fault> {
        if next != self.checker.rules.initial() {
            self.came_from.entry(next.clone()).or_insert((from.clone(), transition));
        }
        self.describe(&next, outcome)
    }

    fn describe(&mut self, position: &Position, outcome: Outcome) -> Result<ModelPosition, Fault> {
        if let Some(known) = self.checked.get(position).filter(|known| known.outcome == outcome) {
            return Ok(known.clone());
        }
        self.check(position, outcome).map_err(|flaw| self.keep(flaw, position, outcome))?;
        let rules = &mut self.checker.rules;
        rules.take_logs();
        let turn = (outcome == Outcome::Ongoing).then(|| rules.turn(position).expect("it was checked"));
        let (to_move, moves) = turn.unwrap_or((Seat::A, Vec::new()));
        let cells = rules.cells(position).expect("it was checked");
        let described = ModelPosition { board: Some(position.clone()), cells, to_move, moves, outcome };
        self.checked.insert(position.clone(), described.clone());
        Ok(described)
    }

    fn check(&mut self, position: &Position, outcome: Outcome) -> Result<(), Flaw> {
        let is_running = outcome == Outcome::Ongoing;
        if self.checker.rules.is_audited() {
            return self.checker.check(if is_running { Check::Readable } else { Check::Cells }, position);
        }
        let applies = |check: &Check| is_running || check.holds_after_the_end();
        for check in [Check::Consistency, Check::Turn, Check::Cells].into_iter().filter(applies) {
            self.checker.check(check, position)?;
        }
        let is_first = *position == self.checker.rules.initial();
        if is_running && !is_first && !position.board().as_limbs()[0].is_multiple_of(self.optional_every) {
            return Ok(());
        }
        let before = self.checker.rules.work();
        for check in Check::OF_DISPLAY_AND_BOTS.into_iter().filter(|check| applies(check) && *check != Check::Cells) {
            self.checker.check(check, position)?;
        }
        if is_first && self.checker.rules.has_state() {
            let gas = self.checker.rules.work() - before;
            self.optional_every = gas.div_ceil(GAS_FOR_OPTIONAL_CHECKS).min(RAREST_CHECKS);
        }
        if is_running { self.try_moves(position) } else { Ok(()) }
    }

    /// Tries legal and illegal moves. The choice of moves is derived from the position alone, so a replayed sequence
    /// fails in the same way.
    fn try_moves(&mut self, position: &Position) -> Result<(), Flaw> {
        let checker = &mut self.checker;
        let [start, stride, luck, ..] = keccak256(position.board().to_be_bytes::<24>()).0;
        let thorough = *position == checker.rules.initial() || luck % THOROUGH_EVERY == 0;
        let listed = checker.rules.turn(position).expect("it was checked").1;
        let past_the_last = listed.iter().max().map(|last| last.wrapping_add(1));
        let shuffled = (0..=u8::MAX).map(|step| start.wrapping_add(step.wrapping_mul(stride | 1)));
        let mut spent = 0;
        for r#move in past_the_last.into_iter().chain(shuffled) {
            if !thorough && spent > GAS_FOR_TRYING_MOVES {
                break;
            }
            let before = checker.rules.work();
            checker.try_move(position, r#move, listed.contains(&r#move))?;
            spent += checker.rules.work() - before;
        }
        Ok(())
    }

    /// Records the first flaw, with a line of play that leads to it.
    fn keep(&mut self, flaw: Flaw, position: &Position, outcome: Outcome) -> Fault {
        let fault = Fault(format!("{}, in {}", flaw.problem, describe_position(position)));
        let mut moves = Vec::new();
        let mut shows = Vec::new();
        let mut after = position;
        while let Some((before, transition)) = self.came_from.get(after) {
            match transition {
                Transition::Move(chosen) => moves.push(*chosen),
                Transition::Secret => moves.push(0),
                Transition::Show(hands) => shows.push((**hands).clone()),
            }
            after = before;
        }
        let line = Line::replay_dealt(&mut self.checker.rules, moves.into_iter().rev(), shows.into_iter().rev());
        let line = line.expect("it was played before");
        self.first_finding.get_or_insert(Finding { outcome, ..Finding::at_the_end(line, flaw) });
        fault
    }
}

impl RulesModel for ContractRules {
    fn initial(&mut self) -> Result<ModelPosition, Fault> {
        self.describe(&self.checker.rules.initial(), Outcome::Ongoing)
    }

    fn after(&mut self, position: &ModelPosition, chosen: u8) -> Result<ModelPosition, Fault> {
        let from = own_form(position)?;
        self.checker.try_move(&from, chosen, true).map_err(|flaw| self.keep(flaw, &from, Outcome::Ongoing))?;
        let reached = self.checker.rules.apply(&from, chosen).expect("it was checked");
        self.arrive(&from, Transition::Move(chosen), reached)
    }

    fn step(&mut self, position: &ModelPosition) -> Result<Step, Fault> {
        Ok(self.checker.rules.step(&own_form(position)?)?)
    }

    fn after_show(&mut self, position: &ModelPosition, hands: [U256; 2]) -> Result<ModelPosition, Fault> {
        self.after_whole_hands(position, &hands.map(Hand::from))
    }

    fn after_whole_hands(&mut self, position: &ModelPosition, hands: &[Hand; 2]) -> Result<ModelPosition, Fault> {
        let from = own_form(position)?;
        let secrets = Secrets { hands: hands.clone(), drawn: Vec::new() };
        if let Err(flaw) = self.checker.check_with(Check::Show(secrets.words()), &from, &secrets) {
            // The line that is kept knows no cards, so a flaw that depends on them is reported with its calls instead.
            let depends_on_secrets = hands.iter().any(holds_something);
            return Err(if depends_on_secrets {
                Fault(flaw.problem.into())
            } else {
                self.keep(flaw, &from, Outcome::Ongoing)
            });
        }
        let reached = self.checker.rules.apply_show(&from, hands)?;
        self.arrive(&from, Transition::Show(hands.clone().into()), reached)
    }

    fn after_secret(&mut self, position: &ModelPosition) -> Result<ModelPosition, Fault> {
        let from = own_form(position)?;
        self.checker.check(Check::Secret, &from).map_err(|flaw| self.keep(flaw, &from, Outcome::Ongoing))?;
        let next = self.checker.rules.apply_secret(&from)?;
        self.arrive(&from, Transition::Secret, (next, Outcome::Ongoing))
    }

    fn moves_for(&mut self, position: &ModelPosition, hand: &Hand) -> Result<Vec<u8>, Fault> {
        Ok(self.checker.rules.moves_for(&own_form(position)?, hand)?)
    }

    fn deck_size(&mut self) -> u8 {
        self.checker.rules.deck_size()
    }

    fn repetition_key(&mut self, position: &ModelPosition) -> Result<U192, Fault> {
        if position.outcome != Outcome::Ongoing {
            return Ok(U192::ZERO);
        }
        let position = own_form(position)?;
        self.checker.key(&position).map_err(|flaw| self.keep(flaw, &position, Outcome::Ongoing))
    }
}

fn own_form(position: &ModelPosition) -> Result<Position, Fault> {
    position.board.clone().ok_or_else(|| Fault("the position comes from another model of the rules".into()))
}
