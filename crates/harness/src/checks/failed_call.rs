//! Turns a call to the rules that failed into a [`Flaw`].

use alloy_primitives::U256;
use alloy_sol_types::{Panic, Revert, SolError};
use turngrid_bindings::{Artifact, limits::STATE_LIMIT};
use turngrid_evm::{Decoder, Error as Cause};
use turngrid_rules::{Error, Hand, gas_limit};

use super::{
    flaw::{Check, Flaw},
    padding::{PADDING_ADVICE, padded_run},
    solidity::Dialect,
};
use crate::secrets::holds_something;

const MALFORMED_STATE: &str = "reverted with no reason, as abi.decode does when the state is malformed: initialState, \
                               applyMove and applyShow must abi.encode exactly the types that are decoded";

pub(super) fn flaw_from_failed_call(game: &Artifact, check: Check, error: &Error) -> Flaw {
    let Error { function, calldata, .. } = error;
    let (arguments, about) = describe_arguments(Dialect::of(game), error);
    let mut problem = format!("{function}{about} {}", describe_failure(game, error));
    if matches!(*function, "handName" | "cellsFor") && problem.contains("out-of-bounds") && game.has_state() {
        problem += ". Clients call it in every state, also before a seat has all its cards and hidden moves";
    }
    let call = format!("rules.{function}{{gas: {}}}({arguments})", gas_limit(calldata));
    let assertion = if error.invalid_state.is_some() {
        let results = if matches!(*function, "initialState" | "applySecret") {
            "bytes memory next"
        } else {
            "(bytes memory next,)"
        };
        format!("{results} = {call};\nassert(next.length != 0 && next.length <= {STATE_LIMIT});")
    } else {
        format!("{call};")
    };
    Flaw { call: Some(calldata[..].into()), ..Flaw::of_the_last_move(check, problem, assertion) }
}

/// Returns a call's arguments as Solidity, and as words that follow the function's name in a message.
fn describe_arguments(dialect: Dialect, Error { function, calldata, .. }: &Error) -> (String, String) {
    let words: Vec<U256> = calldata[4..].chunks(32).map(U256::from_be_slice).collect();
    let hand = |index: usize| match dialect {
        Dialect::Packed => Hand::from(words[index]),
        Dialect::State => decode_hand(&words[words[index].to::<usize>() / 32..]),
    };
    let argument = |index| dialect.whole_hand(&hand(index));
    let name = |index| match hand(index) {
        hand if holds_something(&hand) => format!("{{cards: {:?}, hidden: {:?}}}", hand.cards, hand.hidden),
        hand => format!("{:#x}", hand.random),
    };
    match *function {
        _ if words.is_empty() => (String::new(), String::new()),
        "pieceStyle" => (words[0].to_string(), format!(" of cell value {}", words[0])),
        "cardName" => (words[0].to_string(), format!(" of card {}", words[0])),
        "applyMove" | "moveName" | "moveAliases" | "eventText" => {
            (format!("board, {}", words[1]), format!(" of move {}", words[1]))
        }
        "movesFor" => (format!("board, {}", argument(1)), format!(" of the hand {}", name(1))),
        "handName" | "cellsFor" => {
            (format!("board, Seat({}), {}", words[1], argument(2)), format!(" of the hand {}", name(2)))
        }
        "applyShow" | "showText" => {
            (format!("board, {}, {}", argument(1), argument(2)), format!(" of the hands {} and {}", name(1), name(2)))
        }
        "cardsDue" => (format!("board, {}", words[1]), String::new()),
        "guessHidden" => (format!("board, Seat({}), {}", words[1], words[2]), String::new()),
        _ => ("board".into(), String::new()),
    }
}

/// Reads a `Hand` from the words of its ABI encoding: the random word, and the offsets of two lists.
fn decode_hand(words: &[U256]) -> Hand {
    let list = |field: usize| {
        let list = &words[words[field].to::<usize>() / 32..];
        list[1..=list[0].to::<usize>()].iter().map(|item| item.to::<u8>()).collect()
    };
    Hand { random: words[0], cards: list(1), hidden: list(2) }
}

/// Describes how a call failed, as in "reverted with InvalidMove()".
pub(super) fn describe_failure(game: &Artifact, error: &Error) -> String {
    if let Some(state) = &error.invalid_state {
        let is_mostly_padding = 32 * padded_run(state) > state.len() / 2;
        return if is_mostly_padding { format!("{}. {PADDING_ADVICE}", error.problem()) } else { error.problem() };
    }
    let takes_a_state =
        game.has_state() && error.calldata.len() > 4 && !matches!(error.function, "pieceStyle" | "cardName");
    match &error.cause {
        Cause::Reverted(data) if data.is_empty() && takes_a_state => MALFORMED_STATE.into(),
        Cause::Reverted(data) => match (Panic::abi_decode(data), Revert::abi_decode(data)) {
            (Ok(panic), _) => format!("reverted with {panic}"),
            (_, Ok(revert)) => format!("reverted with {:?}", revert.reason),
            _ => format!("reverted with {}", Decoder::new([&**game.abi]).explain_revert(data)),
        },
        Cause::Halted(reason) if reason.contains("gas") => {
            format!("did not end within {} gas, which is its limit", gas_limit(&error.calldata))
        }
        _ => error.problem(),
    }
}
