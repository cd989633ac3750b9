//! The limits that the contracts and the chains set.

use alloy_sol_types::SolCall;

use crate::ITurnGame::{
    acceptChallengeCall, concludeAndRematchCall, createMatchCall, issueChallengeCall, joinMatchCall, rematchCall,
};

/// The most bytes that a note can hold.
pub const NOTE_LIMIT: usize = 1024;

/// The most matches that a page can hold.
pub const PAGE_LIMIT: usize = 100;

/// The most active matches and unexpired offers that an account can hold.
pub const LIVE_LIMIT: usize = 64;

/// The turn at which a match is drawn.
pub const TURN_LIMIT: u16 = 1000;

/// The gas by which a call to a game can outgrow its estimate, beyond the margin that every call gets.
pub fn headroom(calldata: &[u8]) -> u64 {
    match calldata.first_chunk::<4>().copied().unwrap_or_default() {
        // If the opponent withdraws, a call that would have accepted a rematch offers one.
        rematchCall::SELECTOR | concludeAndRematchCall::SELECTOR => 250_000,
        // The caller's other entries, which the estimate may not have seen, lengthen the search for a free place.
        createMatchCall::SELECTOR
        | issueChallengeCall::SELECTOR
        | joinMatchCall::SELECTOR
        | acceptChallengeCall::SELECTOR => 60_000,
        _ => 0,
    }
}
