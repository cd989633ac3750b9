//! Follows the hidden moves and the deck messages of a match's present round, which the dealer only logs.

use alloy_primitives::{Address, U256};
use alloy_sol_types::{SolEvent, SolEventInterface};
use turngrid_bindings::{IAuditedDealer::IAuditedDealerEvents, IDealer::HandsShown, ITurnGame::GameJoined};
use turngrid_domain::{
    Match,
    dealing::{DealEvent, DealLog, Round},
};
use turngrid_evm::Evm;

/// Reads each log once, so that a step costs the same however long the round has been.
pub(super) struct RoundReader {
    deal_log: DealLog,
    logs_read: usize,
    /// [`Evm::restores`] when the logs were last read.
    restores: u64,
}

impl RoundReader {
    pub fn new(evm: &Evm, id: u64) -> Self {
        Self { deal_log: DealLog::new(id), logs_read: 0, restores: evm.restores() }
    }

    /// Takes in the new logs of the match in `game`, and returns its present round.
    pub fn read(&mut self, evm: &Evm, game: Address, state: &Match) -> &Round {
        if self.restores != evm.restores() || self.logs_read > evm.logs().len() {
            *self = Self::new(evm, state.id);
        }
        let id = U256::from(state.id).into();
        let newest_first = evm.logs()[self.logs_read..].iter().rev().map(|entry| &entry.log);
        let mut events = Vec::new();
        for log in newest_first.filter(|log| log.address == game && log.topics().get(1) == Some(&id)) {
            let signature = log.topics()[0];
            let starts_the_round = [HandsShown::SIGNATURE_HASH, GameJoined::SIGNATURE_HASH].contains(&signature);
            if starts_the_round {
                self.deal_log = DealLog::new(state.id);
                break;
            }
            // Most logs are moves, and failing to decode one is slow.
            if IAuditedDealerEvents::SELECTORS.contains(&signature.0) {
                let event = IAuditedDealerEvents::decode_raw_log(log.topics(), &log.data.data).ok();
                events.push(event.and_then(|event| DealEvent::from_audited_abi(&event, state.player_a)));
            }
        }
        for event in events.into_iter().rev() {
            self.deal_log.apply(event.expect("the dealer logs only valid events"));
        }
        self.logs_read = evm.logs().len();
        self.deal_log.round()
    }
}
