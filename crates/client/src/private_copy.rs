//! Copies a deployed game, without its matches, to an embedded chain of its own.

use std::sync::{Arc, OnceLock};

use alloy_primitives::{Address, Bytes, U256};
use turngrid_bindings::{IListSource::matchListsCall, MatchLists, interface_ids};
use turngrid_evm::{Account, Evm, Remote};

use crate::{Error, Result, chain::Embedded, contract::GameContract, game_code::GameCode};

/// Where a copy has its `MatchLists`.
const LISTS_ADDRESS: Address = Address::repeat_byte(0x11);

impl GameContract {
    /// An embedded chain that has this game at `address`, with these rules. Rules that are a whole game take the place
    /// of the referee too.
    pub(crate) fn embedded_chain_with(&self, address: Address, rules_code: Bytes) -> Result<Embedded> {
        self.check()?;
        let chain = Embedded::new();
        let mut game = GameCode { address, code: rules_code.clone() };
        if !game.is_game() {
            game.code = self.code().code.clone();
            let rules_address = game.separate_rules().ok_or(Error::NotAGame(address))?;
            chain.evm().set_code(rules_address, rules_code);
        }
        chain.evm().set_code(address, game.code.clone());
        if let Some(slot) = lists_slot(&game) {
            let lists_code = self.lists_code()?;
            chain.evm().set_code(LISTS_ADDRESS, lists_code);
            chain.evm().set_storage(address, slot, LISTS_ADDRESS.into_word().into());
        }
        if let Some(auditor) = game.auditor() {
            let auditor_code = self.chain.contract_code(auditor)?;
            chain.evm().set_code(auditor, auditor_code);
        }
        Ok(chain)
    }

    /// The code of the game's own `MatchLists`, or this build's if the game has none.
    fn lists_code(&self) -> Result<Bytes> {
        if !self.code().supports(interface_ids::LIST_SOURCE) {
            return Ok(MatchLists::ARTIFACT.runtime_code.into());
        }
        Ok(self.chain.contract_code(self.read(matchListsCall)?)?)
    }
}

/// The storage slot in which a game keeps the address of its `MatchLists`, if it has one. The slot depends on how the
/// game's author inherits, so the getter is run to see what it reads.
fn lists_slot(game: &GameCode) -> Option<U256> {
    if !game.supports(interface_ids::LIST_SOURCE) {
        return None;
    }
    let first_slot = Arc::new(OnceLock::new());
    let mut evm = Evm::fork(Box::new(SlotRecorder(first_slot.clone())), Evm::CHAIN_ID, 0, 0);
    evm.set_code(game.address, game.code.clone());
    evm.read(game.address, &matchListsCall).ok()?;
    first_slot.get().copied()
}

/// An empty chain that remembers the first slot that is read.
struct SlotRecorder(Arc<OnceLock<U256>>);

impl Remote for SlotRecorder {
    fn account(&self, _: Address) -> Result<Account, String> {
        Ok(Account::default())
    }

    fn storage(&self, _: Address, slot: U256) -> Result<U256, String> {
        self.0.get_or_init(|| slot);
        Ok(U256::ZERO)
    }
}
