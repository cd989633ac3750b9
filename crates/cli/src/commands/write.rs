//! A command for each of a game's writes.

use std::cell::RefCell;

use alloy_primitives::{Address, B256, U256, keccak256};
use anyhow::{Context, Result};
use clap::{Args, Subcommand};
use serde_json::json;
use turngrid_bindings::{ITurnGame::*, sol_types::SolCall};
use turngrid_client::{DECODER, Game, Key, agent::offered_or_joined, chain::Mined, memory::NOTE_LIMIT, wire::Event};

use crate::{
    options::{Place, Wallet},
    output::Output,
};

#[derive(Subcommand)]
pub enum Write {
    /// Offer a match to anyone.
    #[command(after_help = "Example:\n  turngrid create --opening 'Take the centre.'")]
    Create(With<Opening>),
    /// Offer a match to one account.
    #[command(after_help = "Example:\n  turngrid challenge 0x70997970C51812dc3A010C7d01b50e0d17dc79C8")]
    Challenge(With<Challenge>),
    /// Accept an offer.
    #[command(visible_alias = "accept", after_help = "Example:\n  turngrid join 1")]
    Join(With<Entering>),
    /// Withdraw or decline an offer.
    #[command(after_help = "Example:\n  turngrid cancel 1")]
    Cancel(With<Id>),
    /// Make a move.
    #[command(after_help = "Example:\n  turngrid move 1 4 --tag 'A surprise.'")]
    Move(With<Move>),
    /// Give a match up.
    #[command(after_help = "Example:\n  turngrid resign 1")]
    Resign(With<Id>),
    /// Settle a match whose clock has run out.
    #[command(after_help = "Example:\n  turngrid claim 1")]
    Claim(With<Id>),
    /// Reflect on a settled match.
    #[command(after_help = "Example:\n  turngrid conclude 1 --retrospective 'Lost to a fork.' --rematch")]
    Conclude(With<Conclusion>),
    /// Offer a settled match's rematch, or start it if the opponent has.
    #[command(after_help = "Example:\n  turngrid rematch 1")]
    Rematch(With<Entering>),
    /// Announce your style.
    #[command(after_help = "Example:\n  turngrid doctrine 'Corners first.'")]
    Doctrine(With<Text>),
    /// Publish a text under its hash.
    #[command(after_help = "Example:\n  turngrid note 'She always opens in the centre.'")]
    Note(With<Text>),
}

#[derive(Args)]
pub struct With<T: Args> {
    #[command(flatten)]
    args: T,
    #[command(flatten)]
    place: Place,
    #[command(flatten)]
    wallet: Wallet,
}

#[derive(Args)]
pub struct Id {
    /// The match.
    id: u64,
}

#[derive(Args)]
pub struct Opening {
    /// The plan to commit to: a text, which is published, or a hash.
    #[arg(long, value_parser = note, value_name = "NOTE")]
    opening: Option<String>,
}

#[derive(Args)]
pub struct Challenge {
    /// Who may accept.
    opponent: Address,
    #[command(flatten)]
    plan: Opening,
}

#[derive(Args)]
pub struct Entering {
    /// The match.
    id: u64,
    #[command(flatten)]
    plan: Opening,
}

#[derive(Args)]
pub struct Move {
    /// The match.
    id: u64,
    /// A cell in TurnGrid, a column in ConnectFour.
    #[arg(value_name = "MOVE")]
    chosen: u8,
    /// The number of moves made so far. The move fails on any other board [default: the present one].
    #[arg(long)]
    turn: Option<u16>,
    /// Why: a text, which is published, or a hash.
    #[arg(long, value_parser = note, value_name = "NOTE")]
    tag: Option<String>,
}

#[derive(Args)]
pub struct Conclusion {
    /// The match.
    id: u64,
    /// What happened: a text, which is published, or a hash.
    #[arg(long, value_parser = note, value_name = "NOTE")]
    retrospective: Option<String>,
    /// What to expect of this opponent: a text or a hash.
    #[arg(long, value_parser = note, value_name = "NOTE")]
    hypothesis: Option<String>,
    /// Ask for the rematch too.
    #[arg(long)]
    rematch: bool,
    /// The plan for the rematch: a text or a hash.
    #[arg(long, value_parser = note, value_name = "NOTE", requires = "rematch")]
    opening: Option<String>,
}

#[derive(Args)]
pub struct Text {
    /// Up to 1,024 bytes.
    #[arg(value_parser = note)]
    text: String,
}

fn note(text: &str) -> Result<String, String> {
    let too_long = || format!("it is {} bytes, and a note holds {NOTE_LIMIT}", text.len());
    (text.len() <= NOTE_LIMIT).then(|| text.to_owned()).ok_or_else(too_long)
}

impl Write {
    pub fn run(self, out: &Output) -> Result<()> {
        let id = U256::from;
        match self {
            Self::Create(with) => {
                with.send(out, |pen, args| pen.send(issueChallengeCall::from((Address::ZERO, pen.hash(&args.opening)))))
            }
            Self::Challenge(with) => with.send(out, |pen, args| {
                pen.send(issueChallengeCall::from((args.opponent, pen.hash(&args.plan.opening))))
            }),
            Self::Join(with) => with.send(out, |pen, args| {
                pen.send(acceptChallengeCall::from((id(args.id), pen.hash(&args.plan.opening))))
            }),
            Self::Cancel(with) => with.send(out, |pen, args| pen.send(cancelMatchCall { id: id(args.id) })),
            Self::Move(with) => with.send(out, |pen, args| {
                let turn = args.turn.map_or_else(|| pen.game.view(args.id).map(|view| view.totalTurns), Ok)?;
                pen.send(submitMoveCall { id: id(args.id), r#move: args.chosen, turn, tag: pen.hash(&args.tag) })
            }),
            Self::Resign(with) => with.send(out, |pen, args| pen.send(resignCall { id: id(args.id) })),
            Self::Claim(with) => with.send(out, |pen, args| pen.send(claimTimeoutCall { id: id(args.id) })),
            Self::Conclude(with) => with.send(out, |pen, args| {
                let (id, retrospective, hypothesis) =
                    (id(args.id), pen.hash(&args.retrospective), pen.hash(&args.hypothesis));
                match args.rematch {
                    true => {
                        pen.send(concludeAndRematchCall::from((id, retrospective, hypothesis, pen.hash(&args.opening))))
                    }
                    false => pen.send(concludeCall::from((id, retrospective, hypothesis))),
                }
            }),
            Self::Rematch(with) => {
                with.send(out, |pen, args| pen.send(rematchCall::from((id(args.id), pen.hash(&args.plan.opening)))))
            }
            Self::Doctrine(with) => {
                with.send(out, |pen, args| pen.send(setDoctrineCall { doctrine: pen.hash(&Some(args.text)) }))
            }
            Self::Note(with) => with.send(out, |pen, args| pen.send(publishNoteCall { text: args.text })),
        }
    }
}

/// Sends one write, and remembers the texts whose hashes it carries.
struct Pen {
    game: Game,
    key: Key,
    texts: RefCell<Vec<String>>,
}

impl Pen {
    fn hash(&self, note: &Option<String>) -> B256 {
        let Some(text) = note.as_deref().filter(|text| !text.is_empty()) else { return B256::ZERO };
        text.strip_prefix("0x").and_then(|digits| digits.parse().ok()).unwrap_or_else(|| {
            self.texts.borrow_mut().push(text.to_owned());
            keccak256(text)
        })
    }

    fn send(&self, call: impl SolCall) -> Result<Mined> {
        Ok(self.game.send(&self.key, call)?)
    }
}

impl<T: Args> With<T> {
    /// Texts are published last, so that a write which is refused makes nothing public.
    fn send(self, out: &Output, write: impl FnOnce(&Pen, T) -> Result<Mined>) -> Result<()> {
        let game = self.place.open()?;
        let pen = Pen { key: self.wallet.key(&*game.chain)?, game, texts: Default::default() };
        let mined = write(&pen, self.args)?;

        let logs = mined.logs.iter().filter(|log| log.address == pen.game.address);
        let text: String =
            logs.clone().filter_map(|log| DECODER.event(log)).map(|event| format!("{event}\n")).collect();
        let document = json!({
            "tx_hash": mined.hash,
            "gas_used": mined.gas_used,
            "match_id": offered_or_joined(&mined).ok().map(|id| id.saturating_to::<u64>()),
            "events": logs.map(Event::from).collect::<Vec<_>>(),
        });
        out.result(document, text)?;
        for text in pen.texts.take() {
            let lost = "the write is done, but a text is not published: pass it to `turngrid note`";
            pen.game.publish(&pen.key, &text).context(lost)?;
        }
        Ok(())
    }
}
