//! What to offer for gas.

use std::time::{Duration, Instant};

use alloy::providers::{Provider, utils::EIP1559_BASE_FEE_MULTIPLIER};

use crate::{Error, Node, Result, lock};

/// Calls that are sent together share one estimate.
const SHELF_LIFE: Duration = Duration::from_secs(1);

/// In wei for a unit of gas.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Fees {
    pub most: u128,
    /// `None` on a chain that has one price, which `most` then is.
    pub tip: Option<u128>,
}

impl Fees {
    /// What a transaction would pay now, if these are the market's. The rest is room for the base fee to rise.
    fn price(self) -> u128 {
        self.tip.map_or(self.most, |tip| (self.most - tip) / EIP1559_BASE_FEE_MULTIPLIER + tip)
    }

    fn within(self, cap: u128) -> Self {
        Self { most: self.most.min(cap), tip: self.tip.map(|tip| tip.min(cap)) }
    }

    /// Fees that can replace a transaction with these. Pools ask for a tenth more of both, and this is a quarter.
    pub fn outbid(self, market: Self, cap: u128) -> Option<Self> {
        let raised = |fee: u128| fee.saturating_add(fee / 4 + 1);
        let tip = self.tip.map(|tip| raised(tip).max(market.tip.unwrap_or(0)));
        let bid = Self { most: raised(self.most).max(market.most), tip }.within(cap);
        (bid != self).then_some(bid)
    }
}

impl Node {
    /// The node's price for gas, in wei.
    pub fn gas_price(&self) -> Result<u128> {
        self.ask("eth_gasPrice", || self.provider.get_gas_price())
    }

    /// The fees of a new transaction, or an error if it would pay more than the cap.
    pub(super) fn fees(&self) -> Result<Fees> {
        let mut estimate = lock(&self.market);
        let market = match *estimate {
            Some((market, since)) if since.elapsed() < SHELF_LIFE => market,
            _ => estimate.insert((self.estimate_fees()?, Instant::now())).0,
        };
        if market.price() > self.fee_cap {
            return Err(Error::FeeAboveCap { price: market.price(), cap: self.fee_cap });
        }
        Ok(market.within(self.fee_cap))
    }

    pub(super) fn forget_fees(&self) {
        *lock(&self.market) = None;
    }

    fn estimate_fees(&self) -> Result<Fees> {
        let estimate = match self.ask("eth_feeHistory", || self.provider.estimate_eip1559_fees()) {
            Err(Error::Refused { .. }) => return Ok(Fees { most: self.gas_price()?, tip: None }),
            estimate => estimate?,
        };
        // Recent blocks may be empty, and the node knows the least that it takes. On a free chain that is nothing.
        let tip = match self.ask("eth_maxPriorityFeePerGas", || self.provider.get_max_priority_fee_per_gas()) {
            Err(Error::Refused { .. }) => estimate.max_priority_fee_per_gas,
            suggested => suggested?,
        };
        let most = (estimate.max_fee_per_gas - estimate.max_priority_fee_per_gas).saturating_add(tip);
        Ok(Fees { most, tip: Some(tip) })
    }
}
