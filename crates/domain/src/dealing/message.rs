use alloy_primitives::{B256, Bytes, U256};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    IAuditedDealer::{auditCall, dealCardsCall, hideMovesCall},
    IDealer::{answerSealCall, commitCall, openCall, revealCall, sealCall, showHandCall},
    ITurnGame::submitMoveAtCall,
    dealing::Link,
};

use super::round::DeckMessage;
use crate::{matches::Match, position::Move};

/// What a player sends to the dealer. It has no `Debug`, because a link is secret until it is sent.
#[derive(Clone, PartialEq, Eq)]
pub enum Message {
    /// The heads of the player's two hash chains.
    Commit {
        /// For rolls and seals.
        roll_head: Link,
        /// For hands.
        hand_head: Link,
    },
    /// The player's next roll link.
    Reveal(Link),
    /// A move, encrypted with the player's next roll link.
    Seal(u64),
    /// An open move in answer to a sealed one, with the player's next roll link.
    Answer(Move, Link),
    /// The move that the player sealed, with the link that proves it.
    Open(Move, Link),
    /// The player's next hand link, which shows its hand.
    ShowHand(Link),
    /// An ordinary move.
    Move(Move),
    /// The seals of one hidden move, or of several in a row.
    Hide(Vec<u64>),
    /// The player's bytes for the cards that are due.
    Deck(DeckMessage),
    /// A call that continues the audit.
    Audit,
}

impl Message {
    /// The function's signature and the calldata. A move names the match's present position, so it lands on no other.
    pub fn to_abi(self, state: &Match) -> (&'static str, Bytes) {
        fn encode<C: SolCall>(call: C) -> (&'static str, Bytes) {
            (C::SIGNATURE, call.abi_encode().into())
        }

        let id = U256::from(state.id);
        let turn = state.total_turns;
        let board = state.position.board();
        match self {
            Self::Commit { roll_head, hand_head } => {
                encode(commitCall { id, rollHead: roll_head, handHead: hand_head })
            }
            Self::Reveal(link) => encode(revealCall { id, link }),
            Self::Seal(sealed) => encode(sealCall { id, turn, board, sealedMove: sealed }),
            Self::Answer(r#move, link) => encode(answerSealCall { id, r#move, turn, board, link }),
            Self::Open(r#move, link) => encode(openCall { id, r#move, link }),
            Self::ShowHand(link) => encode(showHandCall { id, link }),
            Self::Move(r#move) => encode(submitMoveAtCall { id, r#move, turn, board, tag: B256::ZERO }),
            Self::Hide(seals) => encode(hideMovesCall { id, sealedMoves: seals, turn, board }),
            Self::Deck(message) => encode(dealCardsCall { id, message: message.bytes, turn, board }),
            Self::Audit => encode(auditCall { id }),
        }
    }
}
