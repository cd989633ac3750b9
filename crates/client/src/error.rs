use std::{
    io,
    path::{Path, PathBuf},
};

use alloy_primitives::Address;
use turngrid_bindings::{ITurnGame::ITurnGameErrors, limits::NOTE_LIMIT};

use crate::{chain, deployment::Difference};

/// The result of anything that the client does.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What can go wrong. No message holds a key, or the secret parts of a URL.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The chain, or a contract on it, failed.
    #[error(transparent)]
    Chain(#[from] chain::Error),
    /// The game's rules failed.
    #[error(transparent)]
    Rules(#[from] turngrid_rules::Error),
    /// The contract does not answer as a game does.
    #[error("the contract at {0} is not a TurnGame")]
    NotAGame(Address),
    /// A TurnGame is needed, and the contract implements only `IRivalryMemory`.
    #[error(
        "the contract at {0} is not a TurnGame, but a game that implements only IRivalryMemory, so its matches are \
         played through its own functions: `note`, `doctrine`, `conclude`, `rematch`, `rivalry` and `show` work on it"
    )]
    OnlyMemory(Address),
    /// A TurnGame is needed, and the contract is an app of another kind.
    #[error(
        "the contract at {0} is not a TurnGame, but an app with a manifest: `inspect`, `verify` and `publish` work on it"
    )]
    OnlyApp(Address),
    /// The contract has no notes, doctrines or rivalries.
    #[error(
        "the contract at {0} is not a TurnGame, and does not implement IRivalryMemory, so it keeps no notes or rivalries"
    )]
    NoMemory(Address),
    /// No game of this build has this name.
    #[error("there is no game {0:?}: this build has {names}", names = game_names())]
    UnknownGame(String),
    /// A game is neither recorded nor where this build would deploy it.
    #[error(
        "there is no contract at {address}, where {name} would be with the default clocks, and {} {lack}: \
         run this in the folder that has the record, pass --address, or run `turngrid deploy`",
        record.display(),
        lack = if record.exists() { "does not name it" } else { "is missing" }
    )]
    NotRecorded {
        /// The game.
        name: String,
        /// Where it was looked for.
        address: Address,
        /// The record that was looked in.
        record: PathBuf,
    },
    /// A gateway's operator lists no game of this name.
    #[error("the gateway's operator lists no {0}: pass --address")]
    NotListed(String),
    /// The game was deployed before draws could be offered and names chosen.
    #[error("the game at {0} was deployed by version 0.1.0, which has no draw offers and no names")]
    NoExtras(Address),
    /// A text is not an address.
    #[error("an address is 0x and 40 hex digits")]
    NotAnAddress,
    /// An address in mixed case fails its checksum.
    #[error("its checksum is wrong, so it may hold a typing error")]
    WrongChecksum,
    /// No player of the game has the name that was typed.
    #[error("no player has that name: give an address{}", bots.iter().map(|bot| format!(", or {bot}")).collect::<String>())]
    NoSuchName {
        /// The bots that could be named instead.
        bots: Vec<String>,
    },
    /// Several players have the name that was typed.
    #[error(
        "{} players have that name, so give an address, such as {}",
        .0.len(),
        .0.iter().take(5).map(Address::to_string).collect::<Vec<_>>().join(" or ")
    )]
    SharedName(Vec<Address>),
    /// A text has this many bytes, which is too many.
    #[error("it is {0} bytes, and a note holds {NOTE_LIMIT}")]
    NoteTooLong(usize),
    /// A call that should have offered or started a match logged none.
    #[error("the contract took the call, but logged no match")]
    NoMatchLogged,
    /// The logs of a match are not all there.
    #[error("the node lacks some logs of match {0}: it may be behind, or have dropped them")]
    MissingLogs(u64),
    /// A secret is due in this match, but must wait.
    #[error(
        "the opponent's last step in match {0} is not safely mined yet, and could still be taken back: try again soon"
    )]
    NotYetSafe(u64),
    /// A move was not sent, because another has been for the same turn of this match.
    #[error(
        "another move has been sent for this turn of match {0}, and a relay that saw both could pick between them: \
         give that move again, or run `play` or `tick`, which send it again"
    )]
    OtherMoveSent(u64),
    /// A secret was not sent, because the steps that are said to lead to it in this match are not believable.
    #[error(
        "the node or gateway claims step after step in match {0}, or moves that this program did not make, so no more \
         secrets are sent to it: unless another program plays with this key, use another node or gateway"
    )]
    ImplausibleSteps(u64),
    /// What a dealer holds for the player in this match was not derived from its key.
    #[error("the secrets of match {0} were made by another program, so only that one can go on with it")]
    ForeignSecret(u64),
    /// A move was not sent, because the rules do not list it.
    #[error("{0} is not a legal move")]
    NotALegalMove(u8),
    /// A legal move was not sent, because it would lose the match at the audit. The move is not named, since that would
    /// tell a reader about the hand.
    #[error("the player's hand does not allow that move, which would lose match {0} at the audit")]
    NotAllowedByHand(u64),
    /// A move was not sent, because the player has none to make in this match.
    #[error("the player has no move to make in match {0} now")]
    NoMoveDue(u64),
    /// The rules leave the player no step in this match, although nothing has been sent that could be a cheat.
    #[error("the rules leave the player no possible step in match {0}")]
    NoPossibleStep(u64),
    /// A resignation was not sent, because this match waits only for its closing audit.
    #[error("match {0} has ended, and waits for its closing audit: run `play` or `tick` to reveal your hand")]
    AlreadyEnding(u64),
    /// Moves were not sent, because they are not consecutive moves of one player, all open or all hidden.
    #[error("these moves are not one turn of match {0}")]
    NotOneTurn(u64),
    /// A match's logs do not lead to the position that was read just before.
    #[error("the chain was reorganised while match {0} was being read")]
    Reorganised(u64),

    /// A contract's code is over a limit.
    #[error(transparent)]
    TooLarge(#[from] turngrid_bindings::TooLarge),
    /// A game's rules could give two different answers to the same call.
    #[error(transparent)]
    Impure(#[from] turngrid_evm::Impure),
    /// A deployment failed in a simulation.
    #[error("the constructor of {name} {cause}")]
    Constructor {
        /// The contract.
        name: &'static str,
        /// How it failed.
        cause: String,
    },
    /// A deployment left other code than was built.
    #[error("{name} at {address}: {difference}")]
    WrongCode {
        /// The contract.
        name: String,
        /// Where it was deployed.
        address: Address,
        /// How the code differs.
        difference: Difference,
    },
    /// A deployment record is malformed, or is another version's or another chain's.
    #[error("{}: {problem}", path.display())]
    BadRecord {
        /// The record.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },

    /// A note was refused, because it holds the secret with this name.
    #[error("a note was refused, because it holds {0}")]
    SecretInNote(String),
}

impl Error {
    /// The game's own error, if this is a revert with one.
    pub fn game_error(&self) -> Option<ITurnGameErrors> {
        if let Self::Chain(error) = self { error.decoded() } else { None }
    }

    /// Whether a TurnGame was needed, and the contract is something else.
    pub fn is_not_a_game(&self) -> bool {
        matches!(self, Self::NotAGame(_) | Self::OnlyMemory(_) | Self::OnlyApp(_))
    }

    /// Whether a contract failed the call, as opposed to anything on the way to it.
    pub fn is_from_contract(&self) -> bool {
        matches!(self, Self::Chain(error) if error.is_from_contract())
    }

    /// Whether a call was not made, because what it was decided on has changed.
    pub fn is_outdated(&self) -> bool {
        matches!(self, Self::Chain(chain::Error::Outdated))
    }

    /// Whether a transaction may still be waiting in a mempool. Another one sent now would take its place.
    pub fn is_unsettled(&self) -> bool {
        matches!(self, Self::Chain(error) if error.is_unsettled())
    }

    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::File { path, cause }
    }
}

fn game_names() -> String {
    turngrid_bindings::games().map(|game| game.name).collect::<Vec<_>>().join(", ")
}

impl From<turngrid_evm::Error> for Error {
    fn from(error: turngrid_evm::Error) -> Self {
        Self::Chain(error.into())
    }
}

impl From<turngrid_index::Error> for Error {
    fn from(error: turngrid_index::Error) -> Self {
        match error {
            turngrid_index::Error::Chain(error) => Self::Chain(error),
            turngrid_index::Error::MissingLogs(id) => Self::MissingLogs(id),
        }
    }
}
