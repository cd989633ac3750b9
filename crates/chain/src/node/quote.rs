//! What a deployment would cost, before what it depends on is there.

use alloy::{eips::BlockNumberOrTag as Tag, rpc::types::TransactionRequest};
use alloy_primitives::{Address, Bytes, U64, bytes};
use serde::Deserialize;
use serde_json::{Map, json};

use super::transaction::request;
use crate::{Call, Chain, Error, Node, Result, create2};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    gas_limit: U64,
}

impl Node {
    /// The gas of deploying init code through the CREATE2 factory, as if that were there, and as if the `given`
    /// addresses had that code. It fails where sending would, for a cap on gas.
    ///
    /// The init code must have run elsewhere, for `at_cancun` gas. That stands in if the node cannot say.
    pub fn estimate_deployment(
        &self,
        from: Address,
        init_code: &[u8],
        given: &[(Address, Bytes)],
        at_cancun: u64,
    ) -> Result<u64> {
        let mut given = given.to_vec();
        if self.code(create2::FACTORY)?.is_empty() {
            given.push((create2::FACTORY, create2::factory_code()));
        }
        let block: Block = self.request("eth_getBlockByNumber", json!([Tag::Latest, false]))?;
        let limit = block.gas_limit.to();
        let can_say = given.is_empty() || self.takes_given_code(from);
        let needed = match can_say.then(|| self.estimate_given(&request(Some(from), &create2::call(init_code)), &given))
        {
            Some(Ok(needed)) => needed,
            // The factory reverts with no data when the code runs out of gas.
            Some(Err(error)) if error.is_from_contract() => {
                let rough = self.scale_gas(at_cancun)?;
                return Err(Error::OverGasCap(format!("it takes roughly {rough}, and a block holds {limit}")));
            }
            None | Some(Err(Error::Refused { .. })) => self.scale_gas(at_cancun)?,
            Some(Err(error)) => return Err(error),
        };
        if needed > limit { Err(Error::TooMuchGas { needed, limit }) } else { Ok(needed) }
    }

    /// What a transaction would pay for a unit of gas now, and the most that it would offer, in wei.
    pub fn fees_per_gas(&self) -> Result<(u128, u128)> {
        let fees = self.fees()?;
        Ok((self.gas_price()?.min(fees.most), fees.most))
    }

    /// Some nodes refuse such code, and others pass over it.
    fn takes_given_code(&self, from: Address) -> bool {
        let (to, reverts) = (Address::repeat_byte(0x9a), bytes!("5f5ffd"));
        let call = Call { to, data: bytes!("00"), ..Call::default() };
        self.estimate_given(&request(Some(from), &call), &[(to, reverts)]).is_err_and(|error| error.is_from_contract())
    }

    fn estimate_given(&self, request: &TransactionRequest, given: &[(Address, Bytes)]) -> Result<u64> {
        let state: Map<_, _> = given.iter().map(|(at, code)| (at.to_string(), json!({ "code": code }))).collect();
        let mut params = vec![json!(request), json!(Tag::Latest)];
        params.extend((!state.is_empty()).then(|| state.into()));
        Ok(self.request::<U64>("eth_estimateGas", params.into())?.to())
    }
}
