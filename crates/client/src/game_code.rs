//! What a game's runtime code says of itself, with no request to a node.

use alloy_primitives::{Address, Bytes, FixedBytes};
use alloy_sol_types::{SolCall, SolEvent};
use turngrid_bindings::{
    Clocks,
    IAuditedDealer::auditorCall,
    ITurnGame::{GameCreated, MovePlayed, OFFER_TIMEOUTCall, TURN_TIMEOUTCall, rulesCall, supportsInterfaceCall},
    interface_ids,
};
use turngrid_evm::Evm;
use turngrid_index::Edition;

/// The runtime code at an address.
#[derive(Clone)]
pub(crate) struct GameCode {
    pub address: Address,
    pub code: Bytes,
}

impl GameCode {
    pub fn is_game(&self) -> bool {
        Edition::of(&self.code).is_some()
    }

    pub fn is_dealt(&self) -> bool {
        self.supports(interface_ids::DEALER) || self.is_audited()
    }

    pub fn is_audited(&self) -> bool {
        self.supports(interface_ids::AUDITED_DEALER)
    }

    /// The shared `Auditor` that an `AuditedDealer` calls.
    pub fn auditor(&self) -> Option<Address> {
        self.ask(auditorCall).filter(|_| self.is_audited())
    }

    /// Whether it claims an ERC-165 interface.
    pub fn supports(&self, interface: FixedBytes<4>) -> bool {
        self.ask(supportsInterfaceCall { interfaceId: interface }) == Some(true)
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
