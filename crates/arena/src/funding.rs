//! Funds the players' accounts on a node, registers their names, and returns what they have not spent.

use alloy_primitives::{Address, U256};
use turngrid_client::{Game, Key, Write, chain::Call};

use crate::{ChainMode, Result, competitor::Competitor};

/// The most bytes that a player's name can have on chain.
const NAME_LIMIT: usize = 32;
/// A player keeps one part in this many of its allowance, to pay for the transfer that returns the rest.
const FEE_RESERVE_DIVISOR: u64 = 50;

pub struct Funder<'a> {
    /// The key that pays. There is none when each match has a private chain.
    host: Option<&'a Key>,
    /// The wei that each player should hold.
    allowance: U256,
}

impl<'a> Funder<'a> {
    /// Each player may be in `jobs` matches at once.
    pub fn new(chain_mode: &'a ChainMode, jobs: usize) -> Self {
        match chain_mode {
            ChainMode::Private => Self { host: None, allowance: U256::ZERO },
            ChainMode::Shared { host, allowance } => Self { host: Some(host), allowance: allowance * U256::from(jobs) },
        }
    }

    /// Registers each player's name on a shared chain, in the games that store names.
    pub fn register_names(&self, games: &[Game], competitors: &[Competitor]) -> Result<()> {
        for game in games.iter().filter(|game| self.host.is_some() && game.edition().has_extras()) {
            for Competitor { player, key, address, .. } in competitors {
                self.fund(game, &[*address])?;
                let name = &player.name[..player.name.floor_char_boundary(NAME_LIMIT)];
                game.write(key, &Write::Name(name.into()))?;
            }
        }
        Ok(())
    }

    /// Sends the allowance to each account that holds less.
    pub fn fund(&self, game: &Game, accounts: &[Address]) -> Result<()> {
        let Some(host) = self.host.filter(|_| !self.allowance.is_zero()) else { return Ok(()) };
        for account in accounts {
            if game.chain.balance(*account)? < self.allowance {
                game.chain.send(host, &Call::payment(*account, self.allowance))?;
            }
        }
        Ok(())
    }

    /// Sends a player's balance back to the key that paid. No command of the user's can reach a player's account.
    pub fn return_unspent(&self, game: &Game, competitor: &Competitor) -> Result<()> {
        let Some(host) = self.host.filter(|_| !self.allowance.is_zero()) else { return Ok(()) };
        let fee_reserve = self.allowance / U256::from(FEE_RESERVE_DIVISOR);
        let unspent = game.chain.balance(competitor.address)?.saturating_sub(fee_reserve);
        if unspent > fee_reserve {
            game.chain.send(&competitor.key, &Call::payment(host.address(), unspent))?;
        }
        Ok(())
    }
}
