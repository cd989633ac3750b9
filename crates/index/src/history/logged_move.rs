use turngrid_domain::Move;
use turngrid_rules::Mover;

/// One turn of a match: a move, a roll or a card.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoggedMove {
    /// The move's number in the game's rules. It is zero for a [secret](TurnKind::is_secret), even after its show.
    pub chosen: Move,
    /// Who made it.
    pub by: Mover,
    /// How it was made.
    pub kind: TurnKind,
    /// Its block's timestamp.
    pub time: u64,
}

/// How a turn was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TurnKind {
    /// A player moved in the open, or opened a sealed move.
    Open,
    /// A player made a hidden move.
    Hidden,
    /// The dealer rolled.
    Roll,
    /// A card went into a player's hand.
    FaceDown,
    /// A card was turned face up.
    FaceUp,
}

impl TurnKind {
    /// Whether the logs leave the turn's value out. A [replay](super::PastMatch::replay) has it once the hands are revealed.
    pub fn is_secret(self) -> bool {
        matches!(self, Self::Hidden | Self::FaceDown)
    }
}
