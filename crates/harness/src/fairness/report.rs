//! What a survey says about secrecy and chance. Field names are also the keys of `turngrid test --json`.

use serde::Serialize;

use crate::survey::Range;

/// What chance and secrets do in the random matches of a game that has a dealer.
#[derive(Clone, Debug, Serialize)]
pub struct Dealing {
    /// The rolls in a match.
    pub rolls: Range,
    /// The equally likely outcomes of a roll, in a sample of the matches, or `None` if those had no roll.
    pub roll_outcomes: Option<Range>,
    /// The rounds of simultaneous moves in a match.
    pub sealed_rounds: Range,
    /// The shows in a match.
    pub shows: Range,
    /// How often each hand comes for A and for B, at a match's first show, if the hands use their random words.
    pub hands: Option<[HandOdds; 2]>,
    /// The hidden moves in a match.
    pub hidden_moves: Range,
    /// The cards that are dealt or turned up in a match.
    pub cards: Range,
    /// How many cards the deck has.
    pub deck_size: u8,
}

/// The names of a sample of random hands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HandOdds {
    /// The size of the sample.
    pub deals: usize,
    /// Each name that came, in alphabetical order.
    pub names: Vec<HandCount>,
}

/// How often one hand came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct HandCount {
    /// Its `handName`.
    pub name: String,
    /// The number of deals that gave it.
    pub count: usize,
}

/// Something that is allowed, but is very unlikely to be meant.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    /// What it is about.
    pub kind: WarningKind,
    /// What was observed, and what to do about it.
    pub message: String,
    /// The moves that lead to an example, if it is about a position.
    pub line: Option<String>,
}

impl Warning {
    pub(crate) fn new(kind: WarningKind, message: String) -> Self {
        Self { kind, message, line: None }
    }
}

/// The kinds of [`Warning`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WarningKind {
    /// The game declares or describes a roll, a sealed round, a card or a show, and no match had one.
    UnusedStep,
    /// The board hides a move or a roll that anyone can read on chain.
    PublicSecret,
    /// A player chooses what chance decides elsewhere.
    ChosenRoll,
    /// A roll lists the throws of several dice as if they were equally likely.
    UnevenRoll,
    /// No roll makes a difference.
    IdleRoll,
    /// A seat never has a choice.
    NoChoice,
    /// A hand is a remainder of a few bits, so some hands come more often than others.
    BiasedHand,
    /// The seats get the same hands, but with different odds.
    UnequalSeats,
    /// All the dice of a hand are always equal.
    EqualDice,
    /// Every move gives a seat another hand.
    ChangingHand,
    /// A seat's hand makes no difference to any show.
    IdleHand,
    /// A round ends with no show, so the next is played with the same hands.
    SkippedShow,
    /// Cards come from random words or from rolls, so one card can be in two places.
    RepeatedCard,
    /// A player can say anything about its hand, and no audit would object.
    UncheckedMove,
    /// A player is asked for moves that its hand always decides.
    UnforcedMove,
    /// Most guesses of `guessHidden` contradict the match.
    WrongGuess,
    /// The state has 32 bytes for each cell.
    PaddedGrid,
    /// The reference never followed a move.
    IdleReference,
}
