//! Which player.

use alloy_primitives::Address;
use anyhow::Result;
use turngrid_client::{Game, Identity};

use crate::output::Output;

/// The account that a typed address stands for in a game. It says so if that is, or may be, another.
pub fn account(game: &Game, typed: Address, out: &Output) -> Result<Address> {
    if typed.is_zero() {
        return Ok(typed);
    }
    let identity = Identity::of(game, typed)?;
    identity.remark().into_iter().for_each(|remark| out.notice(format!("note: {remark}")));
    Ok(identity.account())
}
