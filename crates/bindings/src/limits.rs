//! The limits that the contracts and the chains set.

use alloy_sol_types::SolCall;

use crate::{
    IAuditedDealer::auditCall,
    ITurnGame::{
        acceptChallengeCall, acceptChallengeFromCall, concludeAndRematchCall, createMatchCall, issueChallengeCall,
        joinMatchCall, rematchCall,
    },
};

/// The most bytes that a note can hold.
pub const NOTE_LIMIT: usize = 1024;

/// The most bytes that a player's name can have.
pub const NAME_LIMIT: usize = 32;

/// The most characters of a move's or a seat's name that clients show.
pub const LABEL_LIMIT: usize = 32;

/// The most characters of a legend's symbol, or of a cell's name, that clients show.
pub const SYMBOL_LIMIT: usize = 8;

/// The most matches that a page can hold.
pub const PAGE_LIMIT: usize = 100;

/// The most active matches and unexpired offers that an account can hold.
pub const LIVE_LIMIT: usize = 64;

/// The turn at which a match with no dealer is drawn. A dealer has [its own limit](crate::dealing::TURN_LIMIT).
pub const TURN_LIMIT: u16 = 1000;

/// The most bytes that the state of a `StateRules` game can have.
pub const STATE_LIMIT: usize = 2048;

/// The most cards that a deck can have.
pub const DECK_LIMIT: u8 = 64;

/// The most cards that one deck message is for.
pub const RUN_LIMIT: usize = 16;

/// The gas that each call of an audit must stay below.
pub const AUDIT_GAS_LIMIT: u64 = 2_000_000;

/// The most bytes that a manifest may have.
pub const MANIFEST_LIMIT: usize = 64 * 1024;

/// The most bytes of runtime code that a contract may have (EIP-170).
pub const CODE_SIZE_LIMIT: usize = 24_576;

/// The most bytes of init code that a contract may have (EIP-3860).
pub const INIT_CODE_SIZE_LIMIT: usize = 2 * CODE_SIZE_LIMIT;

/// The gas, at Cancun's prices, by which a call to a game can outgrow its estimate, beyond the margin that every call gets.
pub fn headroom(calldata: &[u8]) -> u64 {
    match calldata.first_chunk::<4>().copied().unwrap_or_default() {
        // If the opponent withdraws, a call that would have accepted a rematch offers one.
        rematchCall::SELECTOR | concludeAndRematchCall::SELECTOR => 250_000,
        // Matches that the caller enters after the estimate lengthen the search for a free slot in its list.
        createMatchCall::SELECTOR
        | issueChallengeCall::SELECTOR
        | joinMatchCall::SELECTOR
        | acceptChallengeCall::SELECTOR
        | acceptChallengeFromCall::SELECTOR => 60_000,
        // If the opponent's call lands first, this one does the audit's next part, and may settle the match too.
        auditCall::SELECTOR => 400_000,
        _ => 0,
    }
}
