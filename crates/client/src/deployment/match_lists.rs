//! `MatchLists`, the contract that answers a game's lists. A game uses the shared deployment, or else its own copy.
//!
//! Its bytecode depends on the settings that the game was compiled with, so it is taken from the game's constructor.

use alloy_primitives::{Address, Bytes};
use turngrid_bindings::IListSource::matchListsCall;
use turngrid_evm::Evm;

use crate::{
    Result,
    chain::{Chain, unless_reverted},
};

/// solc's init code for a contract with no constructor has about 30 bytes before the runtime code.
const LONGEST_PROLOGUE: usize = 100;

/// The `MatchLists` of a game that was constructed on a private EVM.
#[derive(Clone)]
pub(super) struct MatchLists {
    pub address: Address,
    pub code: Bytes,
}

impl MatchLists {
    /// Returns `None` for a game from before 0.4.0, which answers its lists itself.
    pub fn of(built: &mut Evm, game: Address) -> Option<Self> {
        let address = built.read(game, &matchListsCall).ok()?;
        Some(Self { address, code: built.account(address).code })
    }

    /// Finds its init code within that of the game. The CREATE2 address of those bytes is where the game looks for it.
    pub fn init_code_within(&self, game: &[u8]) -> Option<Bytes> {
        let offset = (0..game.len()).find(|offset| game[*offset..].starts_with(&self.code))?;
        let end = offset + self.code.len();
        let starts = (offset.saturating_sub(LONGEST_PROLOGUE)..offset).rev();
        // The prologue copies from an absolute offset, so it returns the right code only if it is run from its start.
        starts.map(|start| Bytes::copy_from_slice(&game[start..end])).find(|init_code| {
            let mut evm = Evm::new();
            evm.deploy_at(self.address, init_code.clone()).is_ok() && evm.account(self.address).code == self.code
        })
    }

    /// Whether the game on the chain forwards its lists to a contract with this code.
    pub fn is_used_by(&self, chain: &dyn Chain, game: Address) -> Result<bool> {
        let Some(used) = match_lists_of(chain, game)? else { return Ok(false) };
        Ok(chain.code(used)? == self.code)
    }
}

/// Returns the address that a game forwards its lists to, or `None` for a game from before 0.4.0.
pub fn match_lists_of(chain: &dyn Chain, game: Address) -> Result<Option<Address>> {
    Ok(unless_reverted(chain.view(game, &matchListsCall))?)
}
