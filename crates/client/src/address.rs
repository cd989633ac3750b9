//! Addresses as people give them.

use alloy_primitives::Address;

use crate::{Error, Game, Result, chain::call_account};

/// Reads an address in one letter case, or in mixed case with a true checksum.
pub fn parse_address(text: &str) -> Result<Address> {
    let text = text.trim();
    let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
    let address: Address = digits.parse().map_err(|_| Error::NotAnAddress)?;
    let is_mixed = digits != digits.to_lowercase() && digits != digits.to_uppercase();
    if is_mixed && address.to_checksum(None)[2..] != *digits {
        return Err(Error::WrongChecksum);
    }
    Ok(address)
}

/// The player that an address stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// The address itself.
    Itself(Address),
    /// The call account of the key with that address, since the key plays through a gateway.
    CallAccount {
        /// The address that was given.
        key: Address,
        /// The account that the game sees.
        account: Address,
    },
    /// The address itself, for want of any sign of it or of its call account on the chain.
    Unseen {
        /// The address that was given.
        address: Address,
        /// The account that the game would see, if it is a key's that plays through a gateway.
        call_account: Address,
    },
}

impl Identity {
    /// Looks an address up. One that has matches of its own in the game always stands for itself.
    pub fn of(game: &Game, address: Address) -> Result<Self> {
        let (account, found) = (call_account::account_of(address)?, game.chain.account(address)?);
        let is_in_use = found.nonce > 0 || !found.code.is_empty();
        let has_played = |player| -> Result<bool> {
            Ok(!game.history_of(player, 1)?.matches.is_empty() || !game.live_matches(player)?.is_empty())
        };
        Ok(match game.chain.code(account)?.is_empty() {
            true if !is_in_use => Self::Unseen { address, call_account: account },
            false if !is_in_use || (!has_played(address)? && has_played(account)?) => {
                Self::CallAccount { key: address, account }
            }
            _ => Self::Itself(address),
        })
    }

    /// The account to play, or to look for.
    pub fn account(self) -> Address {
        match self {
            Self::Itself(address) | Self::Unseen { address, .. } => address,
            Self::CallAccount { account, .. } => account,
        }
    }

    /// What whoever gave the address should know.
    pub fn remark(self) -> Option<String> {
        match self {
            Self::Itself(_) => None,
            Self::CallAccount { key, account } => Some(format!("{key} plays through a gateway, as {account}")),
            Self::Unseen { address, call_account } => Some(format!(
                "{address} has sent nothing yet: if it is a key that plays through a gateway, name {call_account}"
            )),
        }
    }
}
