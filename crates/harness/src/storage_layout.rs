//! The storage slots of a dealer that a [`Table`](crate::Table) overwrites to fix a roll or a hand.
//!
//! The contract suite `storage_layout` compares these declarations with the compiler's storage layout.

use alloy_primitives::{U256, keccak256};
use alloy_sol_types::SolValue;
use turngrid_bindings::{ITurnGame::Seat, dealing::Purpose};

/// Returns the slot of the mapping `Dealing._deals`, which is in the same place in `StateDealer` and
/// `AuditedDealer`, and in another in `Dealer`.
pub fn deals_slot(has_state: bool) -> u64 {
    if has_state { 19 } else { 18 }
}

/// Returns how many slots after the start of a `Dealing.Deal` struct a seat's latest link is. The link is in the low 192
/// bits of that slot.
pub fn link_offset(seat: Seat, purpose: Purpose) -> u64 {
    let seat_offset = if seat == Seat::A { 0 } else { 2 };
    match purpose {
        Purpose::Rolls => seat_offset,
        Purpose::Hands => seat_offset + 1,
    }
}

/// Returns the slot of a seat's latest link in the match `id`.
pub(crate) fn link_slot(has_state: bool, id: U256, seat: Seat, purpose: Purpose) -> U256 {
    let deal: U256 = keccak256((id, deals_slot(has_state)).abi_encode()).into();
    deal + U256::from(link_offset(seat, purpose))
}
