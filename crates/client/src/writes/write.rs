//! Everything that a player can do in a game, and the call that does it in each release's ABI.

use alloy_primitives::{Address, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{IAuditedDealer::endingOfCall, ITurnGame::*};
use turngrid_domain::{Match, Move, dealing::Ending};

use super::note::Note;
use crate::{chain::Call, contract::GameContract};

/// One thing that a player does. `id` is a match's.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the arguments that ITurnGame documents")]
pub enum Write {
    /// Offers a match to one account, or to anyone for the zero address.
    Offer { opponent: Address, opening: Note },
    /// Accepts an offer.
    Accept { id: u64, opening: Note },
    /// Withdraws or declines an offer.
    Cancel { id: u64 },
    /// Moves, if `turn` moves have been made so far.
    Move { id: u64, chosen: Move, turn: u16, tag: Note },
    /// Makes consecutive open or hidden moves of one player, if `turn` moves have been made so far. The tag is on the first.
    ///
    /// They go in one transaction if the game has `submitTurnAt` and they fit the gas limit, and otherwise in several.
    /// If the match is drawn before the last move, by repetition or at the turn limit, the rest are left out.
    Turn { id: u64, moves: Vec<Move>, turn: u16, tag: Note },
    /// Offers a draw, or accepts the opponent's offer, if `turn` moves have been made so far.
    OfferDraw { id: u64, turn: u16 },
    /// Gives a match up. If the referee is an `AuditedDealer`, the player must then [reveal](crate::Game::deal) its hand.
    Resign { id: u64 },
    /// Settles a match whose clock has run out.
    Claim { id: u64 },
    /// Reflects on a settled match and, given an opening for it, asks for the rematch.
    Conclude { id: u64, retrospective: Note, hypothesis: Note, rematch: Option<Note> },
    /// Offers a settled match's rematch, or starts it if the opponent has.
    Rematch { id: u64, opening: Note },
    /// Announces a style.
    Doctrine(Note),
    /// Takes a name, or drops it for an empty one.
    Name(String),
    /// Publishes a text under its hash.
    Publish(String),
}

/// A write, and the view of its match that it was decided on, if there was one.
///
/// With a view, a move, an offer of a draw or a resignation lands only on that position, and an acceptance only on that
/// creator's offer, whatever is replaced or reorganised meanwhile.
#[derive(Clone, Debug)]
pub struct GuardedWrite {
    /// What to do.
    pub write: Write,
    /// What the player saw.
    pub state: Option<Match>,
}

impl GuardedWrite {
    /// The call that lands only on what the player saw, as far as the game's release allows.
    pub(crate) fn call(&self, game: &GameContract) -> Call {
        let call = self.call_at_position(game);
        match self.write {
            // A second resignation, from another process with this key, would give up the audit that exposes a cheat.
            Write::Resign { id } if game.is_audited() => {
                let is_not_ending = |data: &[u8]| {
                    endingOfCall::abi_decode_returns(data)
                        .is_ok_and(|it| Ending::from_abi(it.outcome, it.reason).is_none())
                };
                call.only_if(game.call(endingOfCall { id: U256::from(id) }), is_not_ending)
            }
            _ => call,
        }
    }

    fn call_at_position(&self, game: &GameContract) -> Call {
        let Some(state) = &self.state else { return self.write.call(game) };
        let id = U256::from(state.id);
        let board = state.position.board();
        let is_guarded = game.edition().has_guarded_writes();
        match self.write {
            Write::Move { chosen, turn, ref tag, .. } if is_guarded => {
                game.call(submitMoveAtCall { id, r#move: chosen, turn, board, tag: tag.hash() })
            }
            Write::OfferDraw { turn, .. } if is_guarded => game.call(offerDrawAtCall { id, turn, board }),
            Write::Resign { .. } if is_guarded => game.call(resignAtCall { id, turn: state.total_turns, board }),
            Write::Accept { ref opening, .. } if is_guarded => {
                game.call(acceptChallengeFromCall::from((id, state.creator, opening.hash())))
            }
            // The nearest thing that an earlier deployment allows.
            Write::Move { .. } | Write::OfferDraw { .. } | Write::Resign { .. } => {
                let stands =
                    move |data: &[u8]| getMatchCall::abi_decode_returns(data).is_ok_and(|now| now.board == board);
                self.write.call(game).only_if(game.call(getMatchCall { id }), stands)
            }
            _ => self.write.call(game),
        }
    }
}

impl From<&Write> for GuardedWrite {
    fn from(write: &Write) -> Self {
        Self { write: write.clone(), state: None }
    }
}

impl Write {
    /// This write, decided on a view of its match.
    pub fn on(self, state: &Match) -> GuardedWrite {
        GuardedWrite { write: self, state: Some(state.clone()) }
    }

    fn call(&self, game: &GameContract) -> Call {
        let word = |id: &u64| U256::from(*id);
        match self {
            Self::Offer { opponent, opening } => game.call(issueChallengeCall::from((*opponent, opening.hash()))),
            Self::Accept { id, opening } => game.call(acceptChallengeCall::from((word(id), opening.hash()))),
            Self::Cancel { id } => game.call(cancelMatchCall { id: word(id) }),
            Self::Move { id, chosen, turn, tag } => {
                game.call(submitMoveCall { id: word(id), r#move: *chosen, turn: *turn, tag: tag.hash() })
            }
            Self::Turn { .. } => unreachable!("a turn's calls come from TurnParts"),
            Self::OfferDraw { id, turn } => game.call(offerDrawCall { id: word(id), turn: *turn }),
            Self::Resign { id } => game.call(resignCall { id: word(id) }),
            Self::Claim { id } => game.call(claimTimeoutCall { id: word(id) }),
            Self::Conclude { id, retrospective, hypothesis, rematch } => {
                let id = word(id);
                let retrospective = retrospective.hash();
                let hypothesis = hypothesis.hash();
                match rematch {
                    Some(opening) => {
                        game.call(concludeAndRematchCall::from((id, retrospective, hypothesis, opening.hash())))
                    }
                    None => game.call(concludeCall::from((id, retrospective, hypothesis))),
                }
            }
            Self::Rematch { id, opening } => game.call(rematchCall::from((word(id), opening.hash()))),
            Self::Doctrine(doctrine) => game.call(setDoctrineCall { doctrine: doctrine.hash() }),
            Self::Name(name) => game.call(setNameCall { name: name.clone() }),
            Self::Publish(text) => game.call(publishNoteCall { text: text.clone() }),
        }
    }

    /// The match whose rematch it offers or starts, if it does.
    pub(super) fn rematch_of(&self) -> Option<u64> {
        match self {
            Self::Rematch { id, .. } | Self::Conclude { id, rematch: Some(_), .. } => Some(*id),
            _ => None,
        }
    }

    /// The text of its tag, which is published after it.
    pub(super) fn tag_text(&self) -> Option<&str> {
        match self {
            Self::Move { tag: Note::Text(text), .. } | Self::Turn { tag: Note::Text(text), .. } => Some(text),
            _ => None,
        }
    }

    /// The texts that are published before it. A move's tag is not among them, since a clock is running.
    pub(super) fn texts(&self) -> Vec<&Note> {
        match self {
            Self::Offer { opening, .. } | Self::Accept { opening, .. } | Self::Rematch { opening, .. } => vec![opening],
            Self::Conclude { retrospective, hypothesis, rematch, .. } => {
                [retrospective, hypothesis].into_iter().chain(rematch).collect()
            }
            Self::Doctrine(doctrine) => vec![doctrine],
            _ => Vec::new(),
        }
    }
}
