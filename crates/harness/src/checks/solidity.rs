//! Builds the Solidity assertions that go into a failure's forge test.

use std::fmt::Display;

use alloy_primitives::{hex, keccak256};
use alloy_sol_types::SolValue;
use turngrid_bindings::Artifact;
use turngrid_rules::Hand;

use crate::secrets::holds_something;

/// How Solidity writes positions and hands, which differs between the two kinds of rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Packed,
    State,
}

impl Dialect {
    pub fn of(game: &Artifact) -> Self {
        if game.has_state() { Self::State } else { Self::Packed }
    }

    pub fn position_type(self) -> &'static str {
        match self {
            Self::Packed => "uint192",
            Self::State => "bytes memory",
        }
    }

    pub fn first_position(self) -> &'static str {
        match self {
            Self::Packed => "rules.initialBoard()",
            Self::State => "rules.initialState()",
        }
    }

    /// The argument for a hand whose random word is `word`.
    pub fn hand(self, word: impl Display) -> String {
        match self {
            Self::Packed => word.to_string(),
            Self::State => format!("_hand({word})"),
        }
    }

    /// The argument for a hand, with its cards and hidden moves.
    pub fn whole_hand(self, hand: &Hand) -> String {
        if !holds_something(hand) {
            return self.hand(hand.random);
        }
        format!("_handOf({}, hex\"{}\", hex\"{}\")", hand.random, hex::encode(&hand.cards), hex::encode(&hand.hidden))
    }

    /// The call that shows A's and B's hands in `board`.
    pub fn apply_show(self, [a, b]: &[Hand; 2]) -> String {
        format!("rules.applyShow(board, {}, {})", self.whole_hand(a), self.whole_hand(b))
    }

    /// An assertion that `call` gives the same result after either move. In `call`, `#` stands for the board.
    pub fn assert_same_after(self, call: &str, first: u8, second: u8) -> String {
        let position = self.position_type();
        let [one, other] =
            ["one", "other"].map(|board| format!("keccak256(abi.encode(rules.{}))", call.replace('#', board)));
        format!(
            "({position} one,) = rules.applyMove(board, {first});\n\
             ({position} other,) = rules.applyMove(board, {second});\n\
             assert({one} == {other});"
        )
    }
}

/// Returns an assertion that fails for as long as `expression` evaluates to `text`.
pub(super) fn assert_text_changes(expression: &str, text: &str) -> String {
    format!("assert(!_same({expression}, {}));", literal(text))
}

/// Formats a text as a Solidity literal of type `bytes`.
pub(crate) fn literal(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"\\".contains(&byte));
    if is_plain { format!("\"{text}\"") } else { format!("hex\"{}\"", hex::encode(text)) }
}

/// Returns an assertion that fails for as long as `expression` evaluates to `value`.
pub(super) fn assert_value_changes(expression: &str, value: &impl SolValue) -> String {
    let hash = keccak256(value.abi_encode());
    format!("assert(keccak256(abi.encode({expression})) != {hash});")
}
