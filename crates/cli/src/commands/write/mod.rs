//! One command for each transaction that a player can send to a game.

mod arguments;
mod due_steps;
mod make_move;
mod receipt;

use alloy_primitives::Address;
use anyhow::Result;
use arguments::*;
use clap::{Args, Subcommand};
pub use due_steps::RESIGNED_AFTER_CHEAT;
use make_move::make_move;
use receipt::CommandReceipt;
use turngrid_bindings::IAuditedDealer::MatchEnding;
use turngrid_client::{Game, GuardedWrite, Key, Write as Action};

use crate::{
    options::{Place, Wallet},
    output::Output,
};

#[derive(Subcommand)]
pub enum Write {
    /// Offer a match to anyone.
    #[command(after_help = "Example:\n  turngrid create --opening 'Take the centre.'")]
    Create(GameCommand<OpeningArg>),
    /// Offer a match to one account.
    #[command(
        after_help = "Examples:\n  turngrid challenge steady\n  turngrid challenge 0x70997970C51812dc3A010C7d01b50e0d17dc79C8"
    )]
    Challenge(GameCommand<ChallengeArgs>),
    /// Accept an offer.
    #[command(visible_alias = "accept", after_help = "Example:\n  turngrid join 1")]
    Join(GameCommand<MatchAndOpening>),
    /// Withdraw or decline an offer.
    #[command(after_help = "Example:\n  turngrid cancel 1")]
    Cancel(GameCommand<MatchId>),
    /// Make a move.
    #[command(
        after_help = "Examples:\n  turngrid move 1 4 --tag 'A surprise.'\n  turngrid move 1 'raise 6' --game Holdem"
    )]
    Move(GameCommand<MoveArgs>),
    /// Offer a draw, or accept the opponent's offer. An offer expires when the other player moves.
    #[command(after_help = "Example:\n  turngrid draw 1")]
    Draw(GameCommand<DrawArgs>),
    /// Resign a match.
    #[command(after_help = "Example:\n  turngrid resign 1")]
    Resign(GameCommand<MatchId>),
    /// End a match in which a player has run out of time. That player loses.
    #[command(after_help = "Example:\n  turngrid claim 1")]
    Claim(GameCommand<MatchId>),
    /// Publish your reflection on a finished match: what happened, and what you expect of this opponent.
    #[command(after_help = "Example:\n  turngrid conclude 1 --retrospective 'Lost to a fork.' --rematch")]
    Conclude(GameCommand<ConcludeArgs>),
    /// Offer a rematch of a finished match, or accept the opponent's offer of one.
    #[command(after_help = "Example:\n  turngrid rematch 1")]
    Rematch(GameCommand<MatchAndOpening>),
    /// Publish your doctrine: a public statement of your style of play.
    #[command(after_help = "Example:\n  turngrid doctrine 'Corners first.'")]
    Doctrine(GameCommand<DoctrineArgs>),
    /// Set your display name in a game. Anyone can take any name, so it is always shown with your address.
    #[command(after_help = "Example:\n  turngrid name 'Corner Bot'")]
    Name(GameCommand<NameArgs>),
    /// Publish a note on chain, where it can be looked up by its keccak256 hash.
    #[command(after_help = "Example:\n  turngrid note 'She always opens in the centre.'")]
    Note(GameCommand<NoteArgs>),
}

/// A command's own arguments, with the options that choose the game and the key.
#[derive(Args)]
pub struct GameCommand<T: Args> {
    #[command(flatten)]
    args: T,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

impl Write {
    pub fn run(self, out: &Output) -> Result<()> {
        match self {
            Self::Create(command) => {
                command.send(out, |plan| Action::Offer { opponent: Address::ZERO, opening: plan.note() })
            }
            Self::Challenge(command) => {
                let opponent = command.place.account(&command.place.open()?, &command.args.opponent, out)?;
                command.send(out, |ChallengeArgs { plan, .. }| Action::Offer { opponent, opening: plan.note() })
            }
            Self::Join(command) => {
                command.send(out, |MatchAndOpening { id, plan }| Action::Accept { id, opening: plan.note() })
            }
            Self::Cancel(command) => command.send(out, |MatchId { id }| Action::Cancel { id }),
            Self::Move(command) => command.run(Place::open, out, |game, key, args| make_move(game, key, args, out)),
            Self::Draw(command) => command.run(Place::open, out, |game, key, DrawArgs { id, turn }| {
                let state = game.read_match(id)?;
                let offer = Action::OfferDraw { id, turn: turn.unwrap_or(state.total_turns) };
                end_match(game, key, id, offer.on(&state), out)
            }),
            Self::Resign(command) => command.run(Place::open, out, |game, key, MatchId { id }| {
                end_match(game, key, id, (&Action::Resign { id }).into(), out)
            }),
            Self::Claim(command) => command.send(out, |MatchId { id }| Action::Claim { id }),
            Self::Conclude(command) => command.send_to_memory(out, |args| Action::Conclude {
                id: args.id,
                retrospective: args.retrospective.unwrap_or_default(),
                hypothesis: args.hypothesis.unwrap_or_default(),
                rematch: args.rematch.then(|| args.opening.unwrap_or_default()),
            }),
            Self::Rematch(command) => {
                command.send_to_memory(out, |MatchAndOpening { id, plan }| Action::Rematch { id, opening: plan.note() })
            }
            Self::Doctrine(command) => command.send_to_memory(out, |DoctrineArgs { text }| Action::Doctrine(text)),
            Self::Name(command) => command.send(out, |NameArgs { text }| Action::Name(text)),
            Self::Note(command) => command.send_to_memory(out, |NoteArgs { text }| Action::Publish(text)),
        }
    }
}

/// Sends an action that may end a match. If a closing audit follows, the player's key for it is sent too.
fn end_match(game: &Game, key: &Key, id: u64, action: GuardedWrite, out: &Output) -> Result<CommandReceipt> {
    let written = game.write(key, action)?;
    let is_ending = written.mined.event::<MatchEnding>().is_some();
    Ok(if is_ending { due_steps::follow(game, key, id, written.into(), out) } else { written.into() })
}

impl<T: Args> GameCommand<T> {
    fn send(self, out: &Output, action: impl FnOnce(T) -> Action) -> Result<()> {
        self.run(Place::open, out, |game, key, args| Ok(game.write(key, &action(args))?.into()))
    }

    /// Sends an action of `IRivalryMemory`, which needs no TurnGame.
    fn send_to_memory(self, out: &Output, action: impl FnOnce(T) -> Action) -> Result<()> {
        self.run(Place::open_memory, out, |game, key, args| Ok(game.write(key, &action(args))?.into()))
    }

    fn run(
        self,
        open: fn(&Place) -> Result<Game>,
        out: &Output,
        write: impl FnOnce(&Game, &Key, T) -> Result<CommandReceipt>,
    ) -> Result<()> {
        let game = open(&self.place)?;
        let explain =
            |error: anyhow::Error| error.downcast().map_or_else(|other| other, |it| self.place.point_to_earlier(it));
        write(&game, &self.wallet.key(&*game.chain)?, self.args).map_err(explain)?.print(&game, out)
    }
}
