//! Checks a match's logs against the records that an `AuditedDealer` keeps for its audit.
//!
//! A player reads its cards from the logs, and resigns if they are impossible. So it must not trust a log that the
//! contract does not vouch for.

use alloy_primitives::{Bytes, U256, aliases::U192};
use alloy_sol_types::SolCall;
use turngrid_bindings::{
    IAuditedDealer::{RoundRecord, endingOfCall, recordOfCall},
    IDealer::dealOfCall,
    ITurnGame::getBareMatchCall,
};
use turngrid_chain::{BlockId, Call, Error, Result};
use turngrid_domain::{
    Match,
    dealing::{DealLog, Ending},
};

use crate::{history::PastMatch, reader::GameReader};

impl PastMatch {
    /// The hash of the match's state after `block`, if the contract then has the turns, the links, the deck messages and
    /// the ending of these logs. It takes one request on most nodes, and a gateway cannot answer it.
    pub(crate) fn board_if_recorded(&self, id: u64, contract: GameReader, block: BlockId) -> Result<Option<U192>> {
        let blocks = contract.chain.blocks().ok_or(Error::NeedsNode("read past state"))?;
        let id = U256::from(id);
        let calls = [
            Call::new(contract.address, &getBareMatchCall { id }),
            Call::new(contract.address, &dealOfCall { id }),
            Call::new(contract.address, &recordOfCall { id, record: RoundRecord::Deck }),
            Call::new(contract.address, &recordOfCall { id, record: RoundRecord::Transcript }),
            Call::new(contract.address, &endingOfCall { id }),
        ];
        let answers = blocks.read_all_at(&calls, block)?.unwrap_or_default();
        Ok(self.board_if_agreed(&answers))
    }

    /// Whether the contract now has the deck messages of these logs.
    pub(super) fn has_deck_record_of(&self, id: u64, contract: GameReader) -> Result<bool> {
        let record = contract.call(recordOfCall { id: U256::from(id), record: RoundRecord::Deck })?;
        Ok(self.has_deck_messages_of(&record))
    }

    fn board_if_agreed(&self, answers: &[Bytes]) -> Option<U192> {
        let [view, deal, deck, transcript, ending] = answers else { return None };
        let state = Match::from_abi(&getBareMatchCall::abi_decode_returns(view).ok()?, true);
        let held = dealOfCall::abi_decode_returns(deal).ok()?;
        let ending = endingOfCall::abi_decode_returns(ending).ok()?;
        let logged = self.deal_log().map(DealLog::final_state).unwrap_or_default();
        let agrees = self.covers(&state)
            && self.status == state.status
            && self.reason == state.reason
            && self.moves.len() == usize::from(state.total_turns)
            && logged.roll_links == held.rollLinks
            && logged.hand_links == held.handLinks
            && logged.ending == Ending::from_abi(ending.outcome, ending.reason)
            && self.has_deck_messages_of(&recordOfCall::abi_decode_returns(deck).ok()?)
            && self.transcript() == recordOfCall::abi_decode_returns(transcript).ok()?[..];
        agrees.then(|| state.position.board())
    }

    fn has_deck_messages_of(&self, record: &[u8]) -> bool {
        self.deal_log().map_or(record.is_empty(), |log| log.round().matches(record))
    }
}
