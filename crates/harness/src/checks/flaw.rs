//! The kinds of check, and the record of a check that failed.

use alloy_primitives::U256;
use turngrid_bindings::ITurnGame::Outcome;
use turngrid_rules::{Call, Error, Line};

use crate::secrets::words_of_round;

/// One property that a game's rules must have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// The game's description, board shape, legend and other declarations are well formed.
    Declarations,
    /// `isConsistent` returns true.
    Consistency,
    /// The step is one that the game declares, a seat is to move, and there are legal moves, none of them twice.
    Turn,
    /// An honest player can go on: the mover's hand allows some of the legal moves, or the deck has a card that the
    /// rules accept.
    Options,
    /// At a hidden move or a face-down card, `applySecret` advances the state.
    Secret,
    /// The cards that are dealt together with a flip go to the same places, whichever card is flipped.
    Run,
    /// A seat that must say "hit" or "miss" is allowed only one answer.
    Answer,
    /// Each seat's cards and hidden moves decide something. This check needs many matches.
    IdleSecrets,
    /// Rules that override `movesFor` declare hands.
    DeclaredHands,
    /// `guessHidden` gives as many moves as the seat has hidden, or none.
    Guesses,
    /// `getMatch` works in an unfinished position. After a lie, nothing else has to.
    Readable,
    /// No single step takes more than its share of the gas for a call of the audit. A playout checks this.
    AuditGas,
    /// `repetitionKey` does not revert.
    RepetitionKey,
    /// This move is accepted if it is listed, and refused with `InvalidMove()` if not.
    Move(u8),
    /// The cells fill the grid, and have symbols.
    Cells,
    /// Each move has a name of its own.
    Names,
    /// Each alias means one move.
    Aliases,
    /// `evaluate` does not revert.
    Evaluation,
    /// `statusText` and `positionName` are short lines, and the counters can be shown.
    Texts,
    /// `eventText` gives short lines.
    Events,
    /// If a show is due, the hands with these random words have names, and showing them does not lead to another show.
    Show([U256; 2]),
    /// Hands have names and cells, and a show has a short line.
    Hands,
    /// In an audited game, hands have names and cells when the match is over too.
    LastHands,
    /// A hand with this random word has a name, whichever seat holds it.
    Hand(U256),
    /// If a show is due, two hands with the same name give the same result.
    ShowFollowsNames,
    /// Hands with the same name give the same result, even if they differ in a card or a hidden move.
    /// This check needs the whole round.
    SecretsFollowNames,
    /// In a simultaneous round, the names of the second seat's moves do not reveal the first seat's move.
    SecondNames,
    /// Random play ends. A playout checks this.
    Ending,
    /// A reference implementation agrees with the rules. [`Reference`](crate::reference::Reference) checks this.
    Agreement,
}

impl Check {
    /// The checks of functions that the referee never calls: those for display, and those for bots.
    pub const OF_DISPLAY_AND_BOTS: [Self; 10] = [
        Self::Cells,
        Self::Names,
        Self::Aliases,
        Self::Evaluation,
        Self::Texts,
        Self::Hands,
        Self::SecondNames,
        Self::Events,
        Self::Guesses,
        Self::DeclaredHands,
    ];

    /// Whether the check reads the hands or the deck, besides the position.
    pub fn reads_secrets(self) -> bool {
        use Check::*;
        matches!(self, Options | Run | Answer | Guesses | Show(_) | Hands | LastHands | Hand(_) | ShowFollowsNames)
    }

    pub fn holds_after_the_end(self) -> bool {
        matches!(self, Self::Consistency | Self::Cells | Self::Texts | Self::LastHands | Self::Agreement)
    }

    /// Whether the check applies to a single position, and so can be repeated along a line of play.
    pub fn can_be_repeated(self) -> bool {
        use Check::*;
        !matches!(self, Declarations | Ending | AuditGas | Readable | SecretsFollowNames | IdleSecrets)
    }
}

/// A check that failed.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub check: Check,
    pub problem: Box<str>,
    /// The calldata of the call that shows the flaw. `None` blames the move that led to the position.
    pub call: Option<Box<[u8]>>,
    /// Solidity that fails while the flaw is there, given `rules`, `board` and `outcome`. It is empty if there is none.
    pub assertion: Box<str>,
}

impl Flaw {
    pub fn of<R>(check: Check, call: &Call<R>, problem: String, assertion: String) -> Self {
        Self { call: Some(call.calldata[..].into()), ..Self::of_the_last_move(check, problem, assertion) }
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
    /// The random words of the hands in the line's last round.
    pub words: [U256; 2],
}

impl Finding {
    /// Places a flaw at the end of a line that has not ended, where the hands' random words do not matter.
    pub fn at_the_end(line: Line, flaw: Flaw) -> Self {
        Self { flaw, line, outcome: Outcome::Ongoing, words: Default::default() }
    }

    /// Places a flaw at `index` in [`Line::all_positions`], and cuts the line there. `outcome` and `words` are those at
    /// the end of the whole line.
    pub fn on(line: &Line, outcome: Outcome, words: [U256; 2], index: usize, flaw: Flaw) -> Self {
        let shorter = line.up_to(index);
        Self {
            flaw,
            outcome: if shorter == *line { outcome } else { Outcome::Ongoing },
            words: words_of_round(line, shorter.shows().len()).unwrap_or(words),
            line: shorter,
        }
    }
}

/// Why a check stopped.
pub(super) enum CheckError {
    CallFailed(Error),
    Flaw(Flaw),
}

impl From<Error> for CheckError {
    fn from(error: Error) -> Self {
        Self::CallFailed(error)
    }
}

impl From<Flaw> for CheckError {
    fn from(flaw: Flaw) -> Self {
        Self::Flaw(flaw)
    }
}

/// Fails a check, with the call that shows the flaw, a description, and a Solidity assertion for the forge test.
pub(super) fn fail<R>(check: Check, call: &Call<R>, problem: String, assertion: String) -> Result<(), CheckError> {
    Err(Flaw::of(check, call, problem, assertion).into())
}
