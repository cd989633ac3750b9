//! The arguments of each command that sends a transaction.

use clap::Args;
use turngrid_bindings::limits::NAME_LIMIT;
use turngrid_client::Note;

use crate::options;

#[derive(Args)]
pub struct MatchId {
    /// The match's id.
    pub id: u64,
}

#[derive(Args)]
pub struct OpeningArg {
    /// Your plan for the match: a text, which is published, or the hash of a text.
    #[arg(long, value_name = "NOTE")]
    pub opening: Option<Note>,
}

#[derive(Args)]
pub struct ChallengeArgs {
    /// Who may accept: an address, a devnet's bot, or a name that only one player has.
    #[arg(value_parser = options::account)]
    pub opponent: String,
    #[command(flatten)]
    pub plan: OpeningArg,
}

#[derive(Args)]
pub struct MatchAndOpening {
    /// The match's id.
    pub id: u64,
    #[command(flatten)]
    pub plan: OpeningArg,
}

#[derive(Args)]
pub struct MoveArgs {
    /// The match's id.
    pub id: u64,
    /// The move's name or number, such as 4 in tic-tac-toe or e2e4 in chess. Put several moves of one turn in quotes,
    /// with spaces between them. In a game with dice or cards, leave the move out to send only the secrets that are due.
    #[arg(value_name = "MOVE")]
    pub chosen: Option<String>,
    /// The number of moves made so far. The move is refused at any other turn [default: the current turn].
    #[arg(long, requires = "chosen")]
    pub turn: Option<u16>,
    /// Your reason for the move: a text, which is published, or the hash of a text.
    #[arg(long, value_name = "NOTE", requires = "chosen")]
    pub tag: Option<Note>,
}

#[derive(Args)]
pub struct DrawArgs {
    /// The match's id.
    pub id: u64,
    /// The number of moves made so far. The offer is refused at any other turn [default: the current turn].
    #[arg(long)]
    pub turn: Option<u16>,
}

#[derive(Args)]
pub struct NameArgs {
    /// The name, of up to 32 bytes. An empty name removes your name.
    #[arg(value_parser = player_name)]
    pub text: String,
}

#[derive(Args)]
pub struct ConcludeArgs {
    /// The match's id.
    pub id: u64,
    /// What happened: a text, which is published, or a hash.
    #[arg(long, value_name = "NOTE")]
    pub retrospective: Option<Note>,
    /// What to expect of this opponent: a text or a hash.
    #[arg(long, value_name = "NOTE")]
    pub hypothesis: Option<Note>,
    /// Also offer or accept a rematch.
    #[arg(long)]
    pub rematch: bool,
    /// The plan for the rematch: a text or a hash.
    #[arg(long, value_name = "NOTE", requires = "rematch")]
    pub opening: Option<Note>,
}

#[derive(Args)]
pub struct DoctrineArgs {
    /// A text, which is published, or a hash.
    pub text: Note,
}

#[derive(Args)]
pub struct NoteArgs {
    /// The note, of up to 1,024 bytes.
    #[arg(value_parser = |text: &str| Note::text(text).map(|_| text.to_owned()))]
    pub text: String,
}

impl OpeningArg {
    pub fn note(self) -> Note {
        self.opening.unwrap_or_default()
    }
}

fn player_name(text: &str) -> Result<String, String> {
    match text.len() {
        ..=NAME_LIMIT => Ok(text.to_owned()),
        length => Err(format!("it is {length} bytes, and a name holds {NAME_LIMIT}")),
    }
}
