//! `Auditor`, the shared contract that decides the audits of an `AuditedDealer`.

use alloy_primitives::Address;
use turngrid_bindings::{Auditor, IAuditedDealer::auditorCall};

use crate::{
    Result,
    chain::{Chain, unless_reverted},
};

/// Returns the address of a game's auditor, or `None` for a game that has no audits.
pub fn auditor_of(chain: &dyn Chain, game: Address) -> Result<Option<Address>> {
    Ok(unless_reverted(chain.view(game, &auditorCall))?)
}

/// Whether a game leaves its audits to other code than this build's `Auditor`.
pub(super) fn has_forged_auditor(chain: &dyn Chain, game: Address) -> Result<bool> {
    let Some(auditor) = auditor_of(chain, game)? else { return Ok(false) };
    Ok(chain.code(auditor)?[..] != *Auditor::ARTIFACT.runtime_code)
}
