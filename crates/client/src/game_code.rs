//! What a game's runtime code says of itself, with no request to a node.

use alloy_primitives::{Address, Bytes, FixedBytes};
use alloy_sol_types::{SolCall, SolEvent};
use turngrid_bindings::Clocks;
use turngrid_bindings::ITurnGame::{
    GameCreated, MovePlayed, OFFER_TIMEOUTCall, TURN_TIMEOUTCall, rulesCall, supportsInterfaceCall,
};
use turngrid_evm::Evm;

/// The ERC-165 id of `ITurnGame`, which no release changes.
const TURN_GAME: FixedBytes<4> = FixedBytes(0xe232dfef_u32.to_be_bytes());

/// The runtime code at an address.
#[derive(Clone)]
pub(crate) struct GameCode {
    pub address: Address,
    pub code: Bytes,
}

impl GameCode {
    pub fn is_game(&self) -> bool {
        self.ask(supportsInterfaceCall { interfaceId: TURN_GAME }) == Some(true)
    }

    /// Whether it has `ITurnGameExtras`, which games deployed by version 0.1.0 lack.
    pub fn has_extras(&self) -> bool {
        self.ask(rulesCall).is_some()
    }

    /// The contract that holds its rules, unless they are compiled in.
    pub fn separate_rules(&self) -> Option<Address> {
        self.ask(rulesCall).filter(|rules| *rules != self.address)
    }

    pub fn clocks(&self) -> Option<Clocks> {
        Some(Clocks { turn: self.ask(TURN_TIMEOUTCall)?, offer: self.ask(OFFER_TIMEOUTCall)? })
    }

    /// Whether it can log offers and moves, as the minimal listing does.
    pub fn logs_matches(&self) -> bool {
        let has = |topic: &[u8]| self.code.windows(topic.len()).any(|window| window == topic);
        has(GameCreated::SIGNATURE_HASH.as_slice()) && has(MovePlayed::SIGNATURE_HASH.as_slice())
    }

    fn ask<C: SolCall>(&self, call: C) -> Option<C::Return> {
        let mut evm = Evm::new();
        evm.set_code(self.address, self.code.clone());
        evm.read(self.address, &call).ok()
    }
}
