//! Holds the answers of a game's rules to what the referee and the players rely on.

mod dealt;
mod labels;
mod play;

use alloy_primitives::{Address, Bytes, Selector, U256, hex};
use alloy_sol_types::{Panic, Revert, SolCall, SolError};
use turngrid_bindings::{
    Artifact, Clocks,
    ITurnGame::{Outcome, Seat},
};
use turngrid_evm::{Decoder, Error as Cause, Evm};
use turngrid_rules::{Error, Line, Position, RulesRunner, Step, gas_limit};

use crate::mutant;

/// A game, and the code that holds its rules once it is deployed.
#[derive(Clone)]
pub(crate) struct Subject {
    pub game: &'static Artifact,
    pub code: Bytes,
}

impl Subject {
    pub fn of(game: &'static Artifact) -> Self {
        let init_code = if game.is_rules { game.creation_code.into() } else { game.init_code(Clocks::default()) };
        let mut evm = Evm::new();
        let deployed = evm.deploy(Address::ZERO, mutant::apply(game, init_code));
        // A constructor that asks broken rules fails, and they can still show where they are broken.
        Self { game, code: deployed.map_or_else(|_| game.runtime_code.into(), |address| evm.account(address).code) }
    }
}

/// One thing that must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// What the rules say of the game as a whole is well formed.
    Declarations,
    /// `isConsistent` says yes.
    Consistency,
    /// There is a mover, and a list of different moves.
    Turn,
    /// `repetitionKey` answers.
    RepetitionKey,
    /// This move is accepted if it is listed, and refused with `InvalidMove()` if not.
    Move(u8),
    /// The cells fill the grid, and have symbols.
    Cells,
    /// Each move has a name of its own.
    Names,
    /// Each alias means one move.
    Aliases,
    /// `evaluate` answers.
    Evaluation,
    /// `statusText` and `positionName` are short lines.
    Texts,
    /// If a show is due, these hands have names, and showing them leads on.
    Show([U256; 2]),
    /// Hands have names.
    Hands,
    /// Where both move at once, the names of the second seat's moves give nothing away.
    SecondNames,
    /// Random play ends. A playout checks this.
    Ending,
    /// Another program's rules say the same. A [`Reference`](crate::reference::Reference) checks this.
    Agreement,
}

impl Check {
    /// What only people and bots ask, and playing does not need.
    pub const BESIDE_PLAY: [Self; 7] =
        [Self::Cells, Self::Names, Self::Aliases, Self::Evaluation, Self::Texts, Self::Hands, Self::SecondNames];

    pub fn holds_after_the_end(self) -> bool {
        matches!(self, Self::Consistency | Self::Cells | Self::Texts | Self::Agreement)
    }

    /// Whether it can be tried in one position after another.
    pub fn can_be_repeated(self) -> bool {
        !matches!(self, Self::Declarations | Self::Ending)
    }
}

/// A check that failed.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub check: Check,
    pub problem: Box<str>,
    /// The calldata of the call that is to blame. With none, it is the move that led to the position.
    pub call: Option<Box<[u8]>>,
    /// Solidity that fails while the flaw is there, given `rules`, `board` and `outcome`.
    pub assertion: Box<str>,
}

impl Flaw {
    pub fn of(check: Check, call: &impl SolCall, problem: String, assertion: String) -> Self {
        Self { call: Some(call.abi_encode().into()), ..Self::of_the_last_move(check, problem, assertion) }
    }

    pub fn of_the_last_move(check: Check, problem: String, assertion: String) -> Self {
        Self { check, problem: problem.into(), call: None, assertion: assertion.into() }
    }
}

/// A flaw, in the last position of a line.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub flaw: Flaw,
    pub line: Line,
    pub outcome: Outcome,
}

impl Finding {
    /// A flaw in one of [`Line::all_positions`], of a line that has `outcome`.
    pub fn on(line: &Line, outcome: Outcome, index: usize, flaw: Flaw) -> Self {
        let shorter = line.up_to(index);
        Self { flaw, outcome: if shorter == *line { outcome } else { Outcome::Ongoing }, line: shorter }
    }
}

/// Why a check stopped.
enum Stop {
    NoAnswer(Error),
    Flaw(Flaw),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::NoAnswer(error)
    }
}

impl From<Flaw> for Stop {
    fn from(flaw: Flaw) -> Self {
        Self::Flaw(flaw)
    }
}

/// Traced rules, and the checks that can be made of them.
pub(crate) struct Checker {
    pub rules: RulesRunner,
    game: &'static Artifact,
    /// A compiled-in game may lack optional functions, and so may an artifact of an earlier library.
    selectors: Vec<Selector>,
}

impl Checker {
    pub fn of(Subject { game, code }: &Subject) -> Result<Self, Flaw> {
        let rules = RulesRunner::traced(code.clone()).map_err(|error| no_answer(game, Check::Declarations, &error))?;
        Ok(Self { rules, game, selectors: game.abi.functions().map(|function| function.selector()).collect() })
    }

    /// [`of`](Self::of), with [`Check::Declarations`] made.
    pub fn with_declarations(subject: &Subject) -> Result<Self, Flaw> {
        let mut checker = Self::of(subject)?;
        checker.check(Check::Declarations, checker.rules.initial).map(|()| checker)
    }

    pub fn check(&mut self, check: Check, position: Position) -> Result<(), Flaw> {
        let checked = match check {
            Check::Declarations => self.declarations(),
            Check::Consistency => self.consistency(position),
            Check::Turn => self.mover_and_moves(position).map(drop),
            Check::RepetitionKey => self.key(position).map(drop).map_err(Stop::Flaw),
            Check::Move(chosen) => self.any_move(position, chosen),
            Check::Cells => self.cells(position),
            Check::Names => self.names(position),
            Check::Aliases => self.aliases(position),
            Check::Evaluation => self.evaluation(position),
            Check::Texts => self.texts(position),
            Check::Show(hands) => self.show(position, hands),
            Check::Hands => self.hands(position),
            Check::SecondNames => self.second_names(position),
            Check::Ending | Check::Agreement => unreachable!("{check:?} is about a whole line"),
        };
        checked.map_err(|stop| self.flaw(check, stop))
    }

    /// [`Check::Turn`], and what it was made of.
    pub fn turn(&mut self, position: Position) -> Result<(Step, Seat, Vec<u8>), Flaw> {
        let turn = self.mover_and_moves(position);
        turn.map_err(|stop| self.flaw(Check::Turn, stop))
    }

    fn flaw(&self, check: Check, stop: Stop) -> Flaw {
        match stop {
            Stop::NoAnswer(error) => no_answer(self.game, check, &error),
            Stop::Flaw(flaw) => flaw,
        }
    }

    /// The answer of an optional function, if the game has it.
    fn ask_if_there<C: SolCall>(&mut self, call: C) -> Result<Option<C::Return>, Error> {
        self.selectors.contains(&C::SELECTOR.into()).then(|| self.rules.ask(call)).transpose()
    }
}

fn no_answer(game: &Artifact, check: Check, Error { function, calldata, cause }: &Error) -> Flaw {
    let (arguments, about) = match calldata[4..].chunks(32).map(U256::from_be_slice).collect::<Vec<_>>()[..] {
        [] => (String::new(), String::new()),
        [_, chosen] => (format!("board, {chosen}"), format!(" of move {chosen}")),
        [_, seat, hand] if *function == "handName" => (format!("board, Seat({seat}), {hand}"), String::new()),
        [_, a, b] => (format!("board, {a}, {b}"), format!(" of the hands {a:#x} and {b:#x}")),
        _ => ("board".into(), String::new()),
    };
    let problem = format!("{function}{about} {}", in_words(game, calldata, cause));
    let assertion = format!("rules.{function}{{gas: {}}}({arguments});", gas_limit(calldata));
    Flaw { call: Some(calldata[..].into()), ..Flaw::of_the_last_move(check, problem, assertion) }
}

/// As in "reverted with InvalidMove()".
fn in_words(game: &Artifact, calldata: &[u8], cause: &Cause) -> String {
    match cause {
        Cause::Reverted(data) => match (Panic::abi_decode(data), Revert::abi_decode(data)) {
            (Ok(panic), _) => format!("reverted with {panic}"),
            (_, Ok(revert)) => format!("reverted with {:?}", revert.reason),
            _ => format!("reverted with {}", Decoder::new([&**game.abi]).explain_revert(data)),
        },
        Cause::Halted(reason) if reason.contains("gas") => {
            format!("did not end within {} gas, which is all that it may have", gas_limit(calldata))
        }
        Cause::BadReturn(_) => "returned data of another type".into(),
        other => other.to_string(),
    }
}

/// Ends a check with a flaw: the call that is to blame, the problem, and the Solidity that asserts it away.
fn fail(check: Check, call: &impl SolCall, problem: String, assertion: String) -> Result<(), Stop> {
    Err(Flaw::of(check, call, problem, assertion).into())
}

/// Solidity that fails while an expression gives this very text.
fn changes(expression: &str, text: &str) -> String {
    format!("assert(!_same({expression}, {}));", literal(text))
}

/// A text as a Solidity literal of type `bytes`.
pub(crate) fn literal(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte));
    if is_plain { format!("\"{text}\"") } else { format!("hex\"{}\"", hex::encode(text)) }
}

/// The places of the first two equal items.
fn first_clash<T: PartialEq>(items: &[T]) -> Option<(usize, usize)> {
    (1..items.len()).find_map(|second| Some((items[..second].iter().position(|item| *item == items[second])?, second)))
}
